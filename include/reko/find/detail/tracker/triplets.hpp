// SPDX-License-Identifier: Apache-2.0
// The cells of the automaton. A doublet is two hits that point to the beam region, and two doublets that share their
// middle hit and lie on one helix make a triplet.
#pragma once

#include <reko/core/detail/pack_memory.hpp>
#include <reko/core/detail/pack_records.hpp>
#include <reko/find/detail/tracker/state.hpp>

namespace reko::detail::tracker {

/// Of one middle hit, with room for a store of W lanes at any place below `Size`.
template <int Size, int W>
struct Doublets {
  int count = 0;
  float slope[Size + W];  ///< dz over the path across the beam, along the flight
  float bend[Size + W];   ///< the curvature of the circle through the beam
  float per_r[Size + W];  ///< of the other hit
  float blur[Size + W];   ///< what the errors of its hits add to the variance of a kink in `slope`
  Index place[Size + W];

  /// W of them, where there are fewer than twice as many.
  KOKKOS_FORCEINLINE_FUNCTION void drop_first() {
    count -= W;
    if constexpr (W > 1) {
      store<W>(slope, load<W>(slope + W));
      store<W>(bend, load<W>(bend + W));
      store<W>(per_r, load<W>(per_r + W));
      store<W>(blur, load<W>(blur + W));
      store<W>(place, load<W>(place + W));
    }
  }
};

/// A middle hit's outer doublets are listed. Its inner ones pass by that list, W at a time.
template <class Field, int W>
class TripletFinder {
 public:
  KOKKOS_FORCEINLINE_FUNCTION TripletFinder(const Pass<Field>& pass, Index event, Index row, const LayerZone& zone)
      : pass_(pass),
        all_(pass.all),
        event_(event),
        row_(row),
        hit_(all_.points[row]),
        slab_(all_.hits[row].slab),
        zone_(zone),
        x_(hit_.at.x - all_.counts.beam_x[event]),
        y_(hit_.at.y - all_.counts.beam_y[event]),
        z_(hit_.at.z - pass.beam_z),
        r_(square_root(x_ * x_ + y_ * y_ + 1e-6F)),
        per_r_(reciprocal(r_)),
        phi_(angle_of(hit_.at.x + 1e-20F, hit_.at.y)),
        max_d0_(lesser(pass.cuts.max_d0, 0.9F * r_)),
        max_z0_(pass.max_z0 + pass.cuts.z0_margin) {}

  KOKKOS_INLINE_FUNCTION void find() {
    const Vector b = geo::field_at(pass_.field, hit_.at);
    const float slope = z_ * per_r_;
    const float by_q = geo::bending<float>() * greater(magnitude(b.z - slope * (b.x * x_ + b.y * y_) * per_r_), 0.1F);
    q_by_bend_ = reciprocal(by_q);
    max_bend_ = by_q * reciprocal(pass_.cuts.min_pt);
    // In a crowd, chance makes far more soft and displaced triplets than are kept. There the cuts get tighter.
    int round = 0;
    for (; round < max_rounds && !try_cuts(); ++round) {
      max_bend_ *= tightening;
      max_d0_ *= tightening;
    }
    all_.triplet_counts[row_] = static_cast<std::uint8_t>(count_);
    if (round > 0 || !is_whole_) Kokkos::atomic_inc(all_.counts.full_doublets + event_);
  }

 private:
  using Reals = Floats<W>;
  static constexpr int chunk = W > 1 ? 256 : 48, batch = W < 8 ? W : 8, max_rounds = 6;
  static constexpr float tightening = 0.6F;
  static constexpr int most_places = 4096,
                       most_trials = 2048;  // hits looked at to one side, and pairs of doublets fitted
  static constexpr float max_chi2 = 20;
  static constexpr float rough_chi2 = 9;  // in the first test of a pair, which takes its errors too large

  /// The rows of the other hits of doublets that may make a triplet.
  struct Pairs {
    int count;
    std::int32_t inner[batch], outer[batch];
    float outer_bend[batch];
  };

  /// Fails if there are too many outer doublets.
  KOKKOS_FORCEINLINE_FUNCTION bool try_cuts() {
    int paired = outer_.count = count_ = trials_ = 0;
    const bool fits = list(zone_.outer, 1, outer_, [&] {
      if (paired + outer_.count > pass_.cuts.max_doublets) return false;
      if (outer_.count >= chunk) paired += pair_all();
      return true;
    });
    if (fits && outer_.count > 0) pair_all();
    count_ = fits ? count_ : 0;
    return fits;
  }

  /// The variance that the middle layer adds to the azimuth.
  template <class Real>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Real scattering(Real q2, Real slope) const {
    const Real secant2 = 1 + slope * slope, across = slab_.is_disc ? magnitude(slope) + 0.1F : as<Real>(1);
    return slab_.scattering * q2 * (secant2 + pass_.mass * pass_.mass * q2) * reciprocal(across * square_root(secant2));
  }

  /// Where in a layer a doublet's other hit may lie. `way` is -1 for an inner one.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Window window_in(const TrackerLayer& layer, float error_across,
                                                             float way) const {
    const float slopes[] = {(z_ - max_z0_) * per_r_, (z_ + max_z0_) * per_r_};
    Window window{unbounded, -unbounded, phi_, 0};
    float far = layer.place + way * layer.half_depth;
    if (layer.is_disc) {
      const float rise = way * (layer.place - hit_.at.z), depth = rise < 0 ? -layer.half_depth : layer.half_depth;
      const float steep = rise < 0 ? slopes[0] : slopes[1], flat = rise < 0 ? slopes[1] : slopes[0];
      if (steep * rise <= 0) return window;
      const float nearest = r_ + way * 0.8F * (rise - depth) * reciprocal(steep);
      far = flat * rise > 0 ? r_ + way * 1.1F * (rise + depth) * reciprocal(flat) : way * 1e6F;
      window.low = lesser(nearest, far);
      window.high = greater(nearest, far);
      far = lesser(greater(far, layer.low), layer.high);
    } else {
      const float nearest = layer.place - way * layer.half_depth - r_, longest = far - r_;
      for (const float slope : slopes) {
        window.low = lesser(window.low, hit_.at.z + lesser(slope * nearest, slope * longest));
        window.high = greater(window.high, hit_.at.z + greater(slope * nearest, slope * longest));
      }
    }
    const auto swept = [&](float r) {  // the azimuth by which the softest track has turned
      const float sine = lesser(max_bend_ * r / 2, 0.95F);
      return sine * (1 + 0.35F * sine * sine);
    };
    const float per_far = reciprocal(greater(far, 1.0F)),
                off_axis = magnitude(hit_.at.x - x_) + magnitude(hit_.at.y - y_);
    window.half_phi = 1.1F * magnitude(swept(far) - swept(r_)) +
                      1.2F * (max_d0_ + 0.2F + off_axis) * magnitude(per_far - per_r_) + 3 * error_across * per_far;
    return window;
  }

  /// Appends the doublets to one side, while `goes_on`, which it asks after each W hits. Returns whether it has all.
  template <int Size, class GoesOn>
  KOKKOS_FORCEINLINE_FUNCTION bool list(const LayerPartners& partners, float way, Doublets<Size, W>& to,
                                        const GoesOn& goes_on) {
    const Vector at = hit_.at;
    const float x = x_, y = y_, r = r_, max_bend = max_bend_, own_z = 2 * hit_.var_z, own_radial = 2 * hit_.var_radial;
    int budget = most_places;
    for (int k = 0, count = pass_.cuts.steps_over_layers ? partners.all : partners.direct; budget > 0 && k < count;
         ++k) {
      const TrackerLayer& layer = all_.geometry.layers[partners.layers[k]];
      const LayerGrid& grid = all_.grid(event_, partners.layers[k]);
      if (!grid.has_hits) count = partners.all;
      const Window window = window_in(layer, grid.error_across, way);
      if (window.high < layer.low || window.low > layer.high) continue;
      const float along = grid.error_along * grid.error_along;
      const float var_z = own_z + (layer.is_disc ? 0 : along), var_radial = own_radial + (layer.is_disc ? along : 0);
      all_.for_ranges(layer, grid, window, [&](Index first, Index last) {
        const Index end = first + static_cast<Index>(lesser(static_cast<int>(last - first), budget));
        budget -= static_cast<int>(end - first);
        for (Index place = first; place < end; place += W) {
          const Reals dx = load<W>(all_.x + place) - at.x, dy = load<W>(all_.y + place) - at.y,
                      per_r = load<W>(all_.per_r + place);
          const Reals length2 = dx * dx + dy * dy + 1e-6F, per_length = way * reciprocal(square_root(length2));
          const Reals bend = 2 * per_r_ * (dy * x - dx * y) * per_length * per_r;
          const Reals arc = lesser(bend * bend, as<Reals>(max_bend * max_bend)) / 24;
          const Reals slope = (load<W>(all_.z + place) - at.z) * per_length * (1 - arc * length2);
          const Words<W> places = convert<Words<W>>(lane_numbers<W>()) + place;
          const unsigned bits =
              lane_bits(both(both(places<end, way*(dx * x + dy * y)> 0),
                             both(magnitude(z_ - slope * r * (1 + arc * r * r)) < max_z0_,
                                  magnitude(bend) < 1.1F * max_bend + 2.4F * (max_d0_ + 0.2F) * per_r_ * per_r)));
          if (W == 1 && bits == 0) continue;
          const auto append = [&](auto* column, const auto& values) {
            store<W>(column + to.count,
                     same_bits<std::decay_t<decltype(values)>>(compressed<W>(same_bits<Words<W>>(values), bits)));
          };
          append(to.slope, slope);
          append(to.bend, bend);
          append(to.per_r, per_r);
          append(to.blur, (var_z + slope * slope * var_radial) * per_length * per_length);
          append(to.place, places);
          to.count += Kokkos::Experimental::popcount_builtin(bits);
          if (goes_on()) continue;
          budget = 0;
          return;
        }
      });
    }
    return budget > 0;
  }

  /// Empties the list of outer doublets, and returns how many it had.
  KOKKOS_INLINE_FUNCTION int pair_all() {
    // From here on, `blur` and `per_r` are how far an inner doublet may differ: in its slope squared, and in its bend.
    const float lever = 2.4F * max_d0_ * per_r_;
    for (int j = 0; j < outer_.count; j += W) {
      const Reals slope = load<W>(outer_.slope + j), per_r = load<W>(outer_.per_r + j);
      const Reals q = lesser(magnitude(load<W>(outer_.bend + j)) + lever * per_r, as<Reals>(max_bend_)) * q_by_bend_;
      const Reals var_phi = scattering(q * q + 0.02F, slope);
      store<W>(outer_.blur + j, rough_chi2 * (var_phi * (1 + slope * slope) + load<W>(outer_.blur + j)));
      store<W>(outer_.per_r + j,
               6 * per_r_ * square_root(var_phi + 16 * hit_.var_across * per_r_ * per_r_) - lever * per_r);
    }
    Doublets<W, W> inner;
    Pairs pairs{};
    const auto pair_first = [&] {
      const Reals slope = load<W>(inner.slope);
      const unsigned listed = lane_bits(lane_numbers<W>() < inner.count);
      const Reals bend = load<W>(inner.bend), blur = rough_chi2 * load<W>(inner.blur),
                  play = lever * load<W>(inner.per_r);
      for (int j = 0; j < outer_.count; ++j) {
        const Reals kink = slope - outer_.slope[j];
        const Reals beyond =
            greater(kink * kink - blur - outer_.blur[j], magnitude(bend - outer_.bend[j]) - play - outer_.per_r[j]);
        if ((lane_bits(beyond < 0) & listed) == 0) continue;
        for_each_lane(both(beyond < 0, lane_numbers<W>() < inner.count), [&](int i) {
          pairs.inner[pairs.count] = static_cast<int>(all_.hit_at[inner.place[i]]);
          pairs.outer[pairs.count] = static_cast<int>(all_.hit_at[outer_.place[j]]);
          pairs.outer_bend[pairs.count++] = outer_.bend[j];
          if (pairs.count == batch) fit(pairs);
        });
      }
    };
    const bool has_all = list(zone_.inner, -1, inner, [&] {
      if (inner.count < W) return true;
      pair_first();
      inner.drop_first();
      return trials_ <= most_trials;
    });
    if (inner.count > 0) pair_first();
    if (pairs.count > 0) fit(pairs);
    is_whole_ = is_whole_ && has_all;
    const int count = outer_.count;
    outer_.count = 0;
    return count;
  }

  /// Keeps each triplet that is a helix from the beam region, and among the hit's best. Empties `pairs`.
  KOKKOS_INLINE_FUNCTION void fit(Pairs& pairs) {
    using Real = Floats<batch>;
    const auto row_of = [&](const std::int32_t* rows) {
      return lane_numbers<batch>() < pairs.count ? load<batch>(rows) : rows[0];
    };
    const HitPoint<Real> first = gather_records<Real>(all_.points, row_of(pairs.inner));
    const HitPoint<Real> last = gather_records<Real>(all_.points, row_of(pairs.outer));
    const Vector3<Real> middle{as<Real>(hit_.at.x), as<Real>(hit_.at.y), as<Real>(hit_.at.z)};
    const Vector3<Real> in = middle - first.at, out = last.at - middle, span = in + out;
    const Real a = square_root(in.x * in.x + in.y * in.y + 1e-6F), per_a = reciprocal(a);
    const Real b = square_root(out.x * out.x + out.y * out.y + 1e-6F), per_b = reciprocal(b);
    const Real per_span = reciprocal(square_root(span.x * span.x + span.y * span.y + 1e-6F));
    const Real bend = 2 * (in.x * out.y - in.y * out.x) * per_a * per_b * per_span;
    const Real sine = bend * a / 2, cosine = square_root(greater(1 - sine * sine, Real{}));
    const Real power =
        bend * r_ * r_ + 2 * (y_ * (in.x * cosine - in.y * sine) - x_ * (in.y * cosine + in.x * sine)) * per_a;
    const Real d0 = magnitude(power) * reciprocal(1 + square_root(greater(1 + bend * power, Real{})));
    const Real arc = bend * bend * (1.0F / 24);
    const Real slope = in.z * per_a * (1 - arc * a * a), kink = out.z * per_b * (1 - arc * b * b) - slope;

    const auto kink_variance = [&](const auto& variance) {
      return variance(first) * per_a * per_a + variance(hit_) * (per_a + per_b) * (per_a + per_b) +
             variance(last) * per_b * per_b;
    };
    const Real measured = kink_variance([](const auto&hit) { return hit.var_across; }),
               by_kink = 4 * per_span * per_span;
    const Real from_beam = magnitude(load<batch>(pairs.outer_bend)) + 2 * max_d0_ * per_a * per_b;
    const Real q = lesser(lesser(magnitude(bend), from_beam), as<Real>(max_bend_)) * q_by_bend_;
    const Real var_phi =
        scattering(q * q + 0.02F + lesser(measured * by_kink * q_by_bend_ * q_by_bend_, 0.1F * q * q), slope);
    const Real var_bend = (measured + var_phi) * by_kink, first_r = greater(r_ - a, as<Real>(1));
    const Real var_d0 = (2 * var_phi + var_bend * r_ * r_ / 4) * first_r * first_r + 4 * first.var_across;
    const Real var_kink = var_phi * (1 + slope * slope) +
                          kink_variance([&](const auto& hit) { return hit.var_z + slope * slope * hit.var_radial; });
    const Real beyond = greater(d0 - max_d0_, Real{}), softer = greater(magnitude(bend) - 1.05F * max_bend_, Real{});
    const Real chi2 = kink * kink * reciprocal(var_kink) + beyond * beyond * reciprocal(var_d0) +
                      softer * softer * reciprocal(var_bend);
    const Real cost = (chi2 + rough_log(var_kink * (var_d0 + d0 * d0) * a * b * a * b)) / 2;

    Triplet(&best)[Triplets::most] = all_.triplets[row_].best;
    const float worst = count_ == Triplets::most ? best[count_ - 1].cost : unbounded;
    for_each_lane(both(both(lane_numbers<batch>() < pairs.count, chi2 < max_chi2), cost < worst), [&](int i) {
      const Triplet own{static_cast<Index>(pairs.inner[i]),
                        static_cast<Index>(pairs.outer[i]),
                        lane(bend, i),
                        lane(var_bend, i),
                        lane(cost, i),
                        0,
                        0};
      insert_best(best, count_, own, [](const Triplet& triplet) { return triplet.cost; });
    });
    trials_ += pairs.count;
    pairs.count = 0;
  }

  const Pass<Field>& pass_;
  const Tracker& all_;
  Index event_, row_;
  HitPoint<float> hit_;
  Slab slab_;
  const LayerZone& zone_;
  float x_, y_, z_, r_, per_r_;  // from the beam
  float phi_, max_d0_, max_z0_;
  float q_by_bend_ = 0, max_bend_ = 0;
  int count_ = 0, trials_ = 0;
  bool is_whole_ = true;
  Doublets<chunk, W> outer_;
};

template <class Field, int W>
struct FindTriplets : Pass<Field> {
  using Pass<Field>::all;
  static constexpr const char* label = "reko::find_tracks::triplets";

  KOKKOS_FUNCTION void operator()(std::size_t place) const {
    const Index event = all.events.event_of(place);
    if (event == all.events.events() || all.hit_at[place] == no_hit) return;
    const Index row = all.hit_at[place];
    const TrackerLayer& layer = all.geometry.layers[all.layer_of[row]];
    const float along = layer.is_disc ? reciprocal(all.per_r[place]) : all.z[place];
    const LayerZone& zone = layer.zones[Tracker::slice_of(layer, along, TrackerLayer::zone_count)];
    if (zone.depth < this->cuts.min_depth ||
        zone.depth > this->cuts.max_depth + all.grid(event, static_cast<int>(all.layer_of[row])).empty_before ||
        zone.inner.all == 0 || zone.outer.all == 0)
      return;
    TripletFinder<Field, W>(*this, event, row, zone).find();
  }
};

}  // namespace reko::detail::tracker
