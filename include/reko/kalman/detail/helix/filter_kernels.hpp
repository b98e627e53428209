// SPDX-License-Identifier: Apache-2.0
// One pass of a helix filter, with a track in each lane.
#pragma once

#include <cstddef>

#include <reko/kalman/detail/helix/helix_lanes.hpp>
#include <reko/kalman/detail/hit_reader.hpp>
#include <reko/kalman/full_filter.hpp>
#include <reko/kalman/simplified_filter.hpp>

namespace reko::detail {

template <class Mask, class Real>
KOKKOS_FORCEINLINE_FUNCTION FullFilter<Real> choose(const Mask& first, const FullFilter<Real>& a,
                                                    const FullFilter<Real>& b) {
  return {choose(first, a.helix, b.helix), choose(first, a.covariance, b.covariance), first ? a.chi2 : b.chi2};
}

/// A kind of filter: how it is made from a FullFilter and back, and how it gets to a hit.
template <class Field, class Material>
struct FullSteps {
  static constexpr const char* label = "reko::filter_helices";
  Field field;
  Material material;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static FullFilter<Real> from_full(const FullFilter<Real>& filter) {
    return filter;
  }
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static FullFilter<Real> to_full(const FullFilter<Real>& filter) {
    return filter;
  }
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> move(FullFilter<Real>& filter, Frame<Real>& frame, const HitLanes<Real>& hit,
                                                Real mass, MaskOf<Real> wanted) const {
    const HelixStep<Real> step =
        transport(filter.helix, filter.covariance, aim_at(hit, frame, filter.covariance(0, 0), wanted), field,
                  for_mass(material, mass), filter.helix.q_over_pt);
    filter.helix = step.helix;
    return step.ok;
  }
};

struct SimplifiedSteps {
  static constexpr const char* label = "reko::filter_helices_simplified";
  ConstantField field;

  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static SimplifiedFilter<Real> from_full(const FullFilter<Real>& f) {
    const Symmetric<Real, 5>& c = f.covariance;
    return {f.helix, {{c(0, 0), c(2, 0), c(2, 2), c(4, 0), c(4, 2), c(4, 4)}}, {{c(1, 1), c(3, 1), c(3, 3)}}, f.chi2};
  }
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION static FullFilter<Real> to_full(const SimplifiedFilter<Real>& f) {
    const Real zero{};
    return {f.helix,
            {{f.bend(0, 0), zero, f.dip(0, 0), f.bend(1, 0), zero, f.bend(1, 1), zero, f.dip(1, 0), zero, f.dip(1, 1),
              f.bend(2, 0), zero, f.bend(2, 1), zero, f.bend(2, 2)}},
            f.chi2};
  }
  template <class Real>
  KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> move(SimplifiedFilter<Real>& filter, Frame<Real>& frame,
                                                const HitLanes<Real>& hit, Real /*mass*/,
                                                MaskOf<Real> /*wanted*/) const {
    const Real bz = as<Real>(field.bz);
    const MaskOf<Real> turns = hit.alpha != frame.alpha;
    MaskOf<Real> ok = !turns;
    if (anywhere(turns)) {
      const Turn<Real> turn = frame.turn_to(hit.alpha);
      SimplifiedFilter<Real> turned = filter;
      ok = either(ok, turned.rotate(turn.cos, turn.sin, bz));
      filter.helix = choose(turns, turned.helix, filter.helix);
      filter.bend = choose(turns, turned.bend, filter.bend);
    }
    return both(ok, filter.move_to(hit.x, bz));
  }
};

template <class Real, class Steps, class Errors>
struct FilterHelices {
  static constexpr const char* label = Steps::label;
  Steps steps;
  Errors errors;
  TrackBatch batch;
  HelixStateOf<Real, ConstPointer> starts;
  HelixStateOf<Real, Pointer> states;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void run(std::size_t track) const {
    using Reals = Pack<Real, W>;
    const TrackLanes<W> tracks = batch.lanes<W>(track);
    if (tracks.tracks == 0) return;
    StateLanes<Reals> state{};
    state.read(starts, track, tracks.tracks);
    const MaskOf<Reals> finite_start = is_finite(state.helix) && is_finite(state.alpha);
    auto filter = Steps::from_full(FullFilter<Reals>{state.helix, state.covariance, Reals{}});
    Frame<Reals> frame{state.alpha, turn_by(state.alpha)};
    HitReader<Reals> reader(batch.hits.rows, tracks);
    const auto mass = read_masses<Reals>(batch.masses, tracks.number);

    // A lane runs on after its last hit, where its result is set aside.
    auto result = filter;
    MaskOf<Reals> ok = finite_start;
    MaskOf<Reals> passed = ok;
    const int longest = tracks.longest();
    for (int i = 0; i < longest && !scalar_fails(ok); ++i) {
      const HitLanes<Reals> hit = reader.read(i);
      ok = both(ok, steps.move(filter, frame, hit, mass, ok && i < tracks.count));
      const HitVariances<Reals> own =
          variances_of(errors, read_bytes<W>(batch.hits.rows.layer, tracks.row(broadcast<W>(i))), hit.z,
                       filter.helix.sin_phi, filter.helix.tan_dip);
      ok = both(ok, filter.update(hit.y, hit.z, own.y, own.z));
      if constexpr (W > 1) {
        if (const auto ends = tracks.count == i + 1; any_lane(ends)) {
          result = choose(ends, filter, result);
          passed = ends ? ok : passed;
          state.alpha = ends ? frame.alpha : state.alpha;
        }
      }
    }
    if constexpr (W == 1) {
      result = filter;
      passed = ok;
      state.alpha = frame.alpha;
    }

    const FullFilter<Reals> full = Steps::to_full(result);
    Ints<W> status = unless(tracks.count > 0, HelixStatus::bad_hits, Ints<W>{});
    status = unless(finite_start, HelixStatus::not_finite, status);
    for_each_lane(status == 0 && !passed,
                  [&](int i) { set_lane(status, i, failure(lane(tracks.first, i), lane(tracks.count, i))); });
    status = unless(is_positive(full.covariance), HelixStatus::bad_covariance, status);
    state = {state.alpha, full.helix, full.covariance, full.chi2, 2 * tracks.count, tracks.count, status};
    for (int i = 0; i < tracks.tracks; ++i) state.write(i, states, track + i);
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int failure(int first, int count) const {
    for (int row = first; row < first + count; ++row) {
      const HitLanes<float> hit = read_hits<float>(batch.hits.rows, row);
      if (!is_finite(hit.x + hit.y + hit.z + hit.alpha)) return static_cast<int>(HelixStatus::not_finite);
    }
    return static_cast<int>(HelixStatus::too_steep);
  }
};

}  // namespace reko::detail
