// SPDX-License-Identifier: Apache-2.0
// The fit sweeps a filter along the track, to and fro. At each hit it joins the filter with the one that the last sweep
// left there, which knows the hits on the other side. That gives the unbiased residual and the smoothed state, from
// which the sweep goes on. So each sweep is a step of Gauss and Newton's iteration, and the last one is the smoother.
#pragma once

#include <reko/kalman/detail/surfaces/fit_writer.hpp>
#include <reko/kalman/detail/surfaces/track_seed.hpp>

namespace reko::detail::geo {

/// What a sweep leaves at a hit.
template <class Real>
struct alignas(std::max<std::size_t>(alignof(Real), 16)) SweptHit {
  OnPlane<Real> reference;
  Information<Real> filter;  ///< without this hit. All zero if the plane has changed since
};

template <class Real, class Field>
class TrackFitter {
  static constexpr int W = lanes_of<Real>;
  using Mask = MaskOf<Real>;
  using Lanes = IntsOf<Real>;
  using Scalar = ScalarOf<Real>;

 public:
  const TrackFitConfig& config;
  const Detector<AnyMemory>& detector;
  const Field& field;
  const MeasurementFields<ConstPointer>& hits;
  const TrackFits<AnyMemory, Scalar>& out;
  SweptHit<Scalar>* swept;
  TrackLanes<W> tracks;
  Particle<Real> particle;

  /// `are_in_range` says whose offsets are.
  KOKKOS_INLINE_FUNCTION void fit(const Mask& are_in_range) {
    Lanes status{}, coordinates{};
    int sound = -1;
    for (int l = 0; l < W; ++l) {
      int own = 0;
      const TrackStatus fault =
          l >= tracks.tracks || !lane(are_in_range, l)
              ? TrackStatus::bad_hits
              : check_measurements(hits, lane(tracks.first, l), lane(tracks.count, l), detector.surfaces.size(), own);
      set_lane(status, l, fault);
      set_lane(coordinates, l, own);
      if (fault == TrackStatus::ok) sound = l;
    }
    const TrackLanes<W> given = tracks;
    if (sound >= 0) {
      Mask tries = status == 0;
      // The other lanes read one sound hit.
      tracks.first = tries ? tracks.first : lane(tracks.first, sound);
      tracks.count = tries ? tracks.count : 1;
      REKO_DETAIL_KEEP_LOOP
      for (int attempt = 0; attempt < 4 && anywhere(tries); ++attempt) {
        const TrackSeeder<Real, Field> seeder(detector.surfaces, field, hits, tracks);
        const auto kind = static_cast<SeedKind>(greater(attempt - 1, 0));
        const Lanes own = iterate(seeder.seed(kind), attempt == 1 || attempt == 2, coordinates, tries);
        status = both(tries, attempt == 0 ? tries : own == 0) ? own : status;
        tries = both(tries, own >= static_cast<int>(TrackStatus::undetermined));
        tries = both(tries, own <= static_cast<int>(TrackStatus::not_converged));
      }
    }
    for (int l = 0; l < given.tracks; ++l) {
      if (lane(status, l) != 0) FitWriter<Real>{out, given}.write_failure(l, static_cast<TrackStatus>(lane(status, l)));
    }
  }

 private:
  /// What a sweep has found.
  struct Findings {
    Mask is_unsettled{};  ///< the reference has moved too far for the last sweep's filters
    Mask is_open{};       ///< the hits leave the position or the direction open
    Mask has_gap{};       ///< the filter has lost the hits before a surface that it missed
    Mask has_momentum{}, is_straight{};
    Real worst{};  ///< the most by which a hit's chi2 exceeds its cut
    Lanes worst_row{};
    Lanes cleared_row = broadcast<W>(-1);  ///< of an outlier that fits after all
    Real chi2{};
  };

  /// Sweeps until each of the lanes is done, and returns their status. A hit that is far off can drag the reference
  /// astray, so a wary fit keeps to its seed until it has dropped such hits.
  KOKKOS_INLINE_FUNCTION Lanes iterate(const TrackSeed<Real>& seed, bool is_wary, Lanes coordinates, Mask going) const {
    constexpr int patient_sweeps = 4, max_sweeps = 10;  // for one set of hits
    constexpr float far_off = 1000;                     // chi2
    const Vector3<Real> t = seed.ray.direction;
    const Vector3<Real> u =
        unit(blend<Real>(magnitude(t.z) < 0.7F, Vector3<Real>{-t.y, t.x, {}}, Vector3<Real>{{}, -t.z, t.y}));
    Navigator<Real> navigator{{seed.ray.point, u, cross(t, u), t},
                              {{{}, {}, {}, {}, seed.q_over_p}, as<Real>(1), {}},
                              particle,
                              config.propagation.tolerance};
    Lanes& status = navigator.status;
    status = failing(status, !is_finite(dot(t, t)), TrackStatus::undetermined);
    Mask holds = is_wary ? going : Mask{};
    Lanes used{}, outliers{}, returns{},
        age = broadcast<W>(-1);  // the sweeps since the stored filters had all they should
    for_each_lane(going, [&](int l) {
      for (int row = lane(tracks.first, l), end = row + lane(tracks.count, l); row < end; ++row) {
        out.hit_used[row] = hits.dimensions[row] > 0 ? 1 : 0;
        set_lane(used, l, lane(used, l) + out.hit_used[row]);
      }
    });

    REKO_DETAIL_KEEP_LOOP
    for (int number = 0; anywhere(going = both(going, status == 0)); ++number, age += 1) {
      Mask may_end = both(going, age > 0);
      const Findings found = sweep(number, going, may_end, holds, navigator);
      may_end = both(may_end, !found.has_gap);
      age = found.has_gap ? -1 : age;
      const Mask is_settled = both(both(may_end, !holds), !found.is_unsettled);
      holds = both(holds, either(!may_end, found.worst > far_off));
      const Lanes ndf = coordinates - (found.is_straight ? 4 : 5);
      status = failing(status, both(may_end, found.is_open), TrackStatus::undetermined);
      const Mask has_outlier =
          both(both(may_end, found.worst > 0), either(either(is_settled, holds), age >= patient_sweeps));
      const Mask takes_back =
          both(both(is_settled, !has_outlier), both(found.cleared_row >= 0, returns < config.max_outliers));
      const Mask ends = both(is_settled, !either(has_outlier, takes_back));
      const Mask lacks_momentum = both(both(navigator.thickness > 0, particle.known_q == 0), !found.has_momentum);
      status = failing(status, both(both(either(ends, has_outlier), !holds), lacks_momentum), TrackStatus::no_momentum);
      status = both(ends, status == 0) ? navigator.doubt : status;
      status = failing(status, both(ends, ndf < 0), TrackStatus::too_few_hits);
      status =
          failing(status, both(going, ends ? navigator.length < 0 : age >= max_sweeps), TrackStatus::not_converged);

      for_each_lane(both(either(has_outlier, takes_back), status == 0), [&](int l) {
        const bool drops = lane(has_outlier, l);
        const int row = lane(drops ? found.worst_row : found.cleared_row, l), change = drops ? -1 : 1;
        out.hit_used[row] = drops ? 0 : 1;
        set_lane(coordinates, l, lane(coordinates, l) + change * hits.dimensions[row]);
        set_lane(outliers, l, lane(outliers, l) - change);
        set_lane(age, l, -1);
        if (drops && (lane(outliers, l) > config.max_outliers || lane(ndf, l) <= hits.dimensions[row]))
          set_lane(status, l, TrackStatus::too_many_outliers);
      });
      returns += takes_back ? 1 : 0;
      for_each_lane(both(ends, status == 0), [&](int l) {
        const auto count = [l](const Lanes& own) { return static_cast<std::uint16_t>(lesser(lane(own, l), 0xFFFF)); };
        out.fits.set_row(lane(tracks.number, l),
                         {static_cast<float>(lane(found.chi2, l)), count(ndf), count(used - outliers), count(outliers),
                          count(navigator.holes), TrackStatus::ok});
      });
      going = both(going, !ends);
    }
    return status;
  }

  /// Even sweeps run along the flight. The first follows the seed from hit to hit in rough steps, and sees only their
  /// material.
  KOKKOS_FORCEINLINE_FUNCTION Findings sweep(int number, const Mask& going, const Mask& may_end, const Mask& holds,
                                             Navigator<Real>& navigator) const {
    const bool is_forwards = number % 2 == 0;
    // The third sweep ends most fits, and then only if it runs where the second has looked for material.
    const Mask has_looked = navigator.searches;
    navigator.searches = number == 0 ? Mask{} : number == 2 ? both(going, navigator.holes > 0) : going;
    navigator.tolerance = config.propagation.tolerance * (number == 0 ? 30 : 1);
    navigator.doubt = navigator.holes = Lanes{};
    navigator.thickness = navigator.length = Real{};
    Information<Real> filter = Information<Real>::loosest();
    Findings found;
    Lanes left_surface{};
    Real left_sense{};
    REKO_DETAIL_KEEP_LOOP
    for (int i = 0, longest = across_lanes<std::int32_t, W>(going ? tracks.count : 0, Most{}); i < longest; ++i) {
      const Lanes place = is_forwards ? broadcast<W>(i) : tracks.count - 1 - i, row = tracks.row(place);
      Mask is_here = both(going, tracks.count > i);
      const SurfaceHit<Real> hit(detector.surfaces, hits, row);
      SweptHit<Real> last = number > 0 ? gather_records<Real>(swept, row) : SweptHit<Real>{};
      if (number == 0) last.reference.angle = first_angle(hit, navigator.track.ray(navigator.plane));
      const Placement<Real> plane = hit.shape.plane(last.reference.angle);
      if (number == 0 || i > 0) {
        const auto is_own = [&](const Lanes& surface, Real sense, const Mask& lanes, bool is_thorough) {
          if (is_thorough) return has_hit_on(surface, sense, lanes);
          return either(both(hit.surface == surface, last.reference.sense == sense),
                        both(left_surface == surface, left_sense == sense));
        };
        const Ray<Real> before = number == 0 ? navigator.track.ray(navigator.plane) : Ray<Real>{};
        ThinMaterial<Real> material{};
        if (i > 0)
          material = gather_records<Real>(detector.surfaces.material, is_forwards ? left_surface : hit.surface);
        // A seed has the mean momentum, so a slow track that starts with it may lose too much.
        if (number == 0) material.grams = holds ? Real{} : material.grams;
        navigator.go_to(detector, field, {{plane, Real{}}, last.reference.sense, last.reference.angle},
                        as<Real>(is_forwards ? 1 : -1), material, is_here, filter, is_own);
        const Mask misses = both(is_here, navigator.status == static_cast<int>(TrackStatus::misses_surface));
        if (number < 4 && anywhere(misses)) {
          jump(hit, number == 0 ? on_circle_to(hit, before, navigator.track.x.q_over_p) : last.reference, misses,
               navigator, filter);
          if (number > 0) found.has_gap = either(found.has_gap, misses);
        }
        is_here = both(is_here, navigator.status == 0);
      } else {
        navigator.plane = plane;
        navigator.track = last.reference;
      }
      if (i == 0) filter = Information<Real>::loosest();

      Mask used{};
      for_each_lane(is_here, [&](int l) { set_lane(used, l, out.hit_used[lane(row, l)] != 0 ? -1 : 0); });
      OnPlane<Real> track = navigator.track;
      Mask turns_plane{};
      if (number == 0) {
        Real r[2];
        hit.residuals(track.x, track.angle, r);
        track.x.u += hit.axes.cos * r[0] - hit.axes.sin * r[1];
        track.x.v += hit.axes.sin * r[0] + hit.axes.cos * r[1];
      } else {
        turns_plane =
            smooth(hit, {row, place, is_here, both(is_here, may_end), holds, used}, filter, last, track, found);
      }
      filter.refer(navigator.track.x, track.x);
      scatter_records(swept, row, SweptHit<Real>{track, filter}, is_here);
      if (anywhere(turns_plane))
        scatter_records(swept, row, SweptHit<Real>{settled(hit.shape, track), {}}, turns_plane);
      hit.add_to(filter, track.x, track.angle, used);
      found.chi2 = is_here ? filter.chi2() : found.chi2;
      assign_where<Real>(is_here, navigator.track, track);
      left_surface = hit.surface;
      left_sense = track.sense;
    }
    if (number == 3) found.is_unsettled = either(found.is_unsettled, both(!has_looked, navigator.holes > 0));
    return found;
  }

  /// Makes `track`, to which `filter` refers, the smoothed one. Returns the lanes in which that needs another plane.
  REKO_DETAIL_INLINE_ALL KOKKOS_INLINE_FUNCTION Mask smooth(const SurfaceHit<Real>& hit, const Visit<Real>& visit,
                                                            Information<Real> filter, const SweptHit<Real>& last,
                                                            OnPlane<Real>& track, Findings& found) const {
    const TrackParameters<Real>& old = last.reference.x;
    filter.refer(track.x, old);
    filter.join(last.filter);
    const Mask writes = visit.may_end;
    if (out.residuals.size() > 0 && anywhere(writes))
      FitWriter<Real>{out, tracks}.write_residuals(hit, visit, filter, last.reference);
    const Real cut = config.outlier_chi2 + (hit.dimensions > 1 ? as<Real>(3.3F) : Real{});
    if (const Mask is_out = both(both(writes, !visit.used), hit.dimensions > 0); anywhere(is_out)) {
      Information<Real> trial = filter;
      hit.add_to(trial, old, track.angle, is_out);
      found.cleared_row = both(is_out, trial.chi2() < 0.9F * cut) ? visit.row : found.cleared_row;
    }
    hit.add_to(filter, old, track.angle, visit.used);

    const Mask is_fresh = last.filter.m(0, 0) == 0, counts = both(visit.is_here, !is_fresh);
    const TrackParameters<Real> change =
        blend<Real>(either(is_fresh, visit.holds), TrackParameters<Real>{}, filter.solution());
    const Real secant2 = last.reference.secant2();
    const Real tilt2 = (change.tu * change.tu + change.tv * change.tv) * reciprocal(secant2);
    const Real trust = lesser(0.5F * reciprocal(square_root(tilt2) + 1e-10F), as<Real>(1));
    track.x = {old.u + change.u, old.v + change.v, old.tu + trust * change.tu, old.tv + trust * change.tv,
               old.q_over_p + trust * change.q_over_p};
    const TrackParameters<Real>& x = track.x;

    Real variances[5];
    Matrix<Real, 5> factors = filter.covariance_factors(variances);
    const auto variance = [&](int i) {
      Real sum = variances[i];
      REKO_DETAIL_UNROLL
      for (int j = i + 1; j < 5; ++j) sum += factors(i, j) * factors(i, j) * variances[j];
      return sum;
    };
    const Real excess = filter.chi2() - cut;
    const Mask is_worst = both(counts, excess > found.worst);
    found.worst = is_worst ? excess : found.worst;
    found.worst_row = is_worst ? visit.row : found.worst_row;
    const Mask is_first = both(counts, visit.place == 0);
    found.has_momentum = either(found.has_momentum, both(is_first, tells_momentum(x.q_over_p, variances[4])));
    found.is_straight = either(found.is_straight, both(is_first, variances[4] > Information<Real>::loosest_var_q / 20));
    found.is_open =
        either(found.is_open,
               both(counts, either(variance(0) + variance(1) > 1e6F, variance(2) + variance(3) > secant2 * secant2)));

    // The last sweep's filters are wrong by the change times the Jacobian's, and by what the material makes of q / p.
    const Real dq2 = change.q_over_p * change.q_over_p;
    Mask is_settled =
        both(filter.significance2() * tilt2 < 4e-4F, dq2 < 4e-4F * x.q_over_p * x.q_over_p + 0.01F * variances[4]);
    Mask turns_plane{};
    if (anywhere(hit.shape.is_round())) {
      const Real turn = hit.shape.is_line()       ? x.tu
                        : hit.shape.is_cylinder() ? x.u * reciprocal(2 * hit.shape.radius)
                                                  : Real{};
      const Real depth2 = turn * turn * x.u * x.u;  // of the surface, behind the plane
      turns_plane = both(counts, either(magnitude(turn) > 0.01F, either(depth2 * x.tu * x.tu > 4e-4F * variance(0),
                                                                        depth2 * x.tv * x.tv > 4e-4F * variance(1))));
    }
    is_settled = both(both(is_settled, !is_fresh), !turns_plane);
    found.is_unsettled = either(found.is_unsettled, both(visit.is_here, !is_settled));

    const Mask is_end = either(visit.place == 0, out.last.size() > 0 ? visit.place == tracks.count - 1 : Mask{});
    const Mask is_wanted = out.smoothed.size() > 0 ? writes : both(writes, is_end);
    if (anywhere(is_wanted)) {
      const OnPlane<Real> own = settled(hit.shape, track);
      turn_rows(factors, hit.shape, own.x);
      FitWriter<Real>{out, tracks}.write_states(hit.surface, on_surface(hit.shape, own),
                                                positive_product(factors, variances), own.sense, visit, is_wanted);
    }
    return turns_plane;
  }

  /// At the hit, on the circle that leads there. It is not finite if the hit does not tell where it is.
  KOKKOS_INLINE_FUNCTION static OnPlane<Real> on_circle_to(const SurfaceHit<Real>& hit, const Ray<Real>& from, Real q) {
    const Vector3<Real> point = hit.strip().point, chord = unit(point - from.point);
    const Ray<Real> ray{
        point, (hit.is_spot() ? 2 * dot(chord, from.direction) : as<Real>(unbounded)) * chord - from.direction};
    const Real angle = hit.shape.angle_at(ray);
    return meet(hit.shape.plane(angle), angle, ray, q);
  }

  /// An early sweep may miss a surface that the track grazes. It then goes on from a guess, with a new filter.
  KOKKOS_INLINE_FUNCTION static void jump(const SurfaceHit<Real>& hit, const OnPlane<Real>& guess, Mask wanted,
                                          Navigator<Real>& navigator, Information<Real>& filter) {
    wanted = both(wanted, guess.secant2() < 1e8F);
    assign_where<Real>(wanted, navigator.plane, hit.shape.plane(guess.angle));
    assign_where<Real>(wanted, navigator.track, guess);
    assign_where<Real>(wanted, filter, Information<Real>::loosest());
    navigator.status = wanted ? 0 : navigator.status;
  }

  /// Where a hit does not tell a cylinder's azimuth, the track's tangent does.
  KOKKOS_FORCEINLINE_FUNCTION static Real first_angle(const SurfaceHit<Real>& hit, Ray<Real> ray) {
    const Mask is_told = both(!hit.shape.is_line(), hit.is_spot());
    if (!anywhere(both(hit.shape.is_round(), !is_told))) return hit.angle();
    const Gap<Real> gap = hit.shape.gap(ray);
    const Real path = gap.root(either(gap.value<0, gap.slope> 0) ? as<Real>(1) : as<Real>(-1));
    ray.point = ray.point + (is_finite(path) ? path : Real{}) * ray.direction;
    return is_told ? hit.angle() : hit.shape.angle_at(ray);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Mask has_hit_on(const Lanes& surface, Real sense, const Mask& lanes) const {
    Mask has{};
    for_each_lane(lanes, [&](int l) {
      for (int row = lane(tracks.first, l), end = row + lane(tracks.count, l); row < end; ++row) {
        if (static_cast<int>(hits.surface[row]) == lane(surface, l) && swept[row].reference.sense == lane(sense, l))
          set_lane(has, l, -1);
      }
    });
    return has;
  }
};

}  // namespace reko::detail::geo
