// SPDX-License-Identifier: Apache-2.0
// The straight-line fit, with a track in each lane.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/pack_math.hpp>
#include <reko/core/detail/pack_memory.hpp>
#include <reko/core/ragged.hpp>
#include <reko/kalman/line_filter.hpp>
#include <reko/kalman/line_fit_config.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/kalman/track_hits.hpp>

namespace reko::detail {

inline constexpr int max_line_hits = 32768;  // so that ndf fits in 16 bits

/// Where a fit ends.
struct LineTarget {
  bool at_beam;
  float z;  ///< of a plane, if not at the beam
};

template <class Real, int W>
class LineFitter {
 public:
  using Reals = Pack<Real, W>;
  using Filter = LineFilter<Reals>;

  /// Each lane's track is `count` hits from row `first`. A lane without a track has both 0; row 0 must exist.
  KOKKOS_FORCEINLINE_FUNCTION LineFitter(const LineFitConfig& config, const TrackHitFields<ConstPointer>& hits,
                                         Ints<W> first, Ints<W> count)
      : config_(config), hits_(hits), first_(first), last_(first + greater(count - 1, Ints<W>{})) {}

  struct Result {
    Filter filter;
    Ints<W> backward;
    Ints<W> status;
  };

  /// A lane's momentum counts only if it is positive.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Result fit(LineTarget target, Reals momentum) const {
    const Filter chord = chord_of_track();
    const Reals noise = scattering_variance(chord.tx * chord.tx + chord.ty * chord.ty, momentum);
    const Reals last_z = read(hits_.z, last_);
    const auto backward = beam_z(chord) > greater(chord.z, last_z);
    // The state is best at the end that is filtered last: the one on the side of the beam, or of the plane.
    const auto falling = target.at_beam ? !backward : real(target.z + target.z) < chord.z + last_z;
    const auto as_stored = (chord.z > last_z) == falling;
    const Filter filter = run(chord, as_stored ? first_ : last_, as_stored ? last_ : first_, noise);

    const Reals end_z = target.at_beam ? beam_z(filter) : real(target.z);
    const Filter moved = carried(filter, noise, end_z);
    const auto filtered = is_finite(filter);
    const auto parallel = filtered && !is_finite(moved) && broadcast<W>(target.at_beam ? 1 : 0) == 1;
    Filter state = choose(parallel, filter, moved);
    const auto between_hits = !parallel && end_z > lesser(chord.z, last_z) && end_z < greater(chord.z, last_z);
    if (any_lane(between_hits)) state = choose(between_hits, smoothed(chord, noise, end_z, target.at_beam), state);
    const auto has_state = filtered && is_finite(state);
    const Ints<W> status = parallel ? static_cast<int>(FitStatus::parallel_to_beam) : static_cast<int>(FitStatus::ok);
    return {choose(has_state, state, Filter{}), backward && filtered ? 1 : 0,
            has_state ? status : static_cast<int>(FitStatus::not_finite)};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Reals real(float value) { return broadcast<W>(static_cast<Real>(value)); }
  KOKKOS_FORCEINLINE_FUNCTION static Reals read(const float* column, Ints<W> row) {
    return convert<Reals>(gather<W>(column, row));
  }
  KOKKOS_FORCEINLINE_FUNCTION static auto is_finite(const Filter& f) {
    const Reals sum = f.x + f.y + f.z + f.tx + f.ty + f.var_position + f.cov_position_slope + f.var_slope + f.chi2;
    return magnitude(sum) <= Kokkos::Experimental::finite_max_v<Real>;
  }
  template <class Mask>
  KOKKOS_FORCEINLINE_FUNCTION static Filter choose(const Mask& m, const Filter& a, const Filter& b) {
    return {m ? a.x : b.x,
            m ? a.y : b.y,
            m ? a.z : b.z,
            m ? a.tx : b.tx,
            m ? a.ty : b.ty,
            m ? a.var_position : b.var_position,
            m ? a.cov_position_slope : b.cov_position_slope,
            m ? a.var_slope : b.var_slope,
            m ? a.determinant : b.determinant,
            m ? a.chi2 : b.chi2};
  }

  /// A filter that has seen one hit, and knows the slopes only to 1.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Filter start_at(Ints<W> row, Reals tx, Reals ty) const {
    const Reals variance = real(config_.hit_error) * real(config_.hit_error);
    return {read(hits_.x, row),
            read(hits_.y, row),
            read(hits_.z, row),
            tx,
            ty,
            variance,
            real(0),
            real(1),
            variance,
            real(0)};
  }

  /// The line through the first and last hits, at the first.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Filter chord_of_track() const {
    Filter chord = start_at(first_, real(0), real(0));
    const Reals per_z = 1 / (read(hits_.z, last_) - chord.z);
    chord.tx = (read(hits_.x, last_) - chord.x) * per_z;
    chord.ty = (read(hits_.y, last_) - chord.y) * per_z;
    return chord;
  }

  /// NaN for a line that is parallel to the beam.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Reals beam_z(const Filter& f) const {
    return f.z +
           (f.tx * (real(config_.beam_x) - f.x) + f.ty * (real(config_.beam_y) - f.y)) / (f.tx * f.tx + f.ty * f.ty);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Reals scattering_variance(Reals slope_squared, Reals momentum) const {
    const Reals slope_scattering = real(config_.slope_scattering);
    const Reals assumed =
        real(config_.scattering) * real(config_.scattering) + slope_scattering * slope_scattering * slope_squared;
    const auto known = momentum > 0;
    if (config_.scattering_at_1_gev == 0 || !any_lane(known)) return assumed;
    const Reals angle = real(config_.scattering_at_1_gev) / momentum, path_squared = 1 + slope_squared;
    return known ? angle * angle * path_squared * square_root(path_squared) * (1 + slope_squared / 2) : assumed;
  }

  /// Through the material of its last hit, and on to z.
  KOKKOS_FORCEINLINE_FUNCTION static Filter carried(Filter filter, Reals noise, Reals z) {
    filter.scatter(noise);
    filter.move_to(z);
    return filter;
  }

  /// The state at a z between the first and last hits, from a filter on either side. With `at_beam` it then moves to
  /// its own closest approach, as far as the nearest hits allow.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Filter smoothed(const Filter& chord, Reals noise, Reals z,
                                                            bool at_beam) const {
    Ints<W> before = first_, after = lesser(first_ + 1, last_);
    for (;;) {
      const auto goes_on = after < last_ && (read(hits_.z, after) <= z) == (chord.z <= z);
      if (!any_lane(goes_on)) break;
      before = goes_on ? after : before;
      after = goes_on ? after + 1 : after;
    }
    Filter state = carried(run(chord, first_, before, noise), noise, z);
    state.combine(carried(run(chord, last_, after, noise), noise, z));
    if (at_beam) {
      const Reals one = read(hits_.z, before), other = read(hits_.z, after), closest = beam_z(state);
      const Reals above_lower = closest > lesser(one, other) ? closest : lesser(one, other);
      state.move_to(lesser(above_lower, greater(one, other)));
    }
    return state;
  }

  /// Filters the hits from `row` to `end`, both included.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Filter run(const Filter& chord, Ints<W> row, Ints<W> end,
                                                       Reals noise) const {
    const Ints<W> step = row < end ? 1 : -1;
    Filter filter = start_at(row, chord.tx, chord.ty);
    const Reals hit_variance = filter.var_position;
    while (any_lane(row != end)) {
      const auto has_more = row != end;
      row = has_more ? row + step : row;
      Filter next = carried(filter, noise, read(hits_.z, row));
      next.update(read(hits_.x, row), read(hits_.y, row), hit_variance);
      filter = choose(has_more, next, filter);
    }
    return filter;
  }

  LineFitConfig config_;
  TrackHitFields<ConstPointer> hits_;
  Ints<W> first_, last_;
};

/// Fits the `count` tracks of a pack, and writes their states from row `out_row`. Lanes with no hits get bad_hits.
template <class Real, int W>
KOKKOS_FORCEINLINE_FUNCTION void fit_pack(const LineFitConfig& config, LineTarget target,
                                          const TrackHitFields<ConstPointer>& hits, Ints<W> first, Ints<W> hit_count,
                                          Pack<Real, W> momentum, const LineStateOf<Real, Pointer>& out,
                                          std::size_t out_row, int count) {
  const auto has_hits = hit_count >= 2 && hit_count <= max_line_hits;
  typename LineFitter<Real, W>::Result fit{};
  if (any_lane(has_hits))
    fit = LineFitter<Real, W>(config, hits, has_hits ? first : 0, has_hits ? hit_count : 0).fit(target, momentum);
  const Ints<W> status = has_hits ? fit.status : static_cast<int>(FitStatus::bad_hits);
  store<W>(out.x + out_row, fit.filter.x, count);
  store<W>(out.y + out_row, fit.filter.y, count);
  store<W>(out.z + out_row, fit.filter.z, count);
  store<W>(out.tx + out_row, fit.filter.tx, count);
  store<W>(out.ty + out_row, fit.filter.ty, count);
  store<W>(out.var_position + out_row, fit.filter.var_position, count);
  store<W>(out.cov_position_slope + out_row, fit.filter.cov_position_slope, count);
  store<W>(out.var_slope + out_row, fit.filter.var_slope, count);
  store<W>(out.chi2 + out_row, fit.filter.chi2, count);
  store_narrowed<W>(out.ndf + out_row, convert<Words<W>>(2 * (has_hits ? hit_count : 2) - 4), count);
  store_narrowed<W>(out.backward + out_row, convert<Words<W>>(fit.backward), count);
  store_narrowed<W>(reinterpret_cast<std::uint8_t*>(out.status) + out_row, convert<Words<W>>(status), count);
}

template <class Real>
KOKKOS_FUNCTION LineStateOf<Real, Value> fit_one(const LineFitConfig& config, LineTarget target,
                                                 const ConstColumns<TrackHitFields, AnyMemory>& hits, float momentum) {
  LineStateOf<Real, Value> s{};
  fit_pack<Real, 1>(config, target, hits, 0, static_cast<int>(hits.size()), momentum,
                    {&s.x, &s.y, &s.z, &s.tx, &s.ty, &s.var_position, &s.cov_position_slope, &s.var_slope, &s.chi2,
                     &s.ndf, &s.backward, &s.status},
                    0, 1);
  return s;
}

template <class Real>
struct FitLines {
  static constexpr const char* label = "reko::fit_lines";
  LineFitConfig config;
  LineTarget target;
  const Index* track_count;
  ConstRagged<TrackHitFields, AnyMemory> track_hits;
  const float* momenta;  ///< may be null
  LineStateOf<Real, Pointer> states;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void run(std::size_t track) const {
    const std::size_t tracks = lesser<std::size_t>(*track_count, track_hits.segments());
    if (track >= tracks) return;
    const auto remaining = static_cast<int>(tracks - track);
    const Words<W> first = load<W>(track_hits.offsets.data() + track, remaining);
    const Words<W> end = load<W>(track_hits.offsets.data() + track + 1, remaining);
    const auto in_range = first <= end && end <= static_cast<Index>(track_hits.rows.size());
    const auto momentum = momenta != nullptr ? load<W>(momenta + track, remaining) : Pack<float, W>{};
    fit_pack<Real, W>(config, target, track_hits.rows, convert<Ints<W>>(first),
                      convert<Ints<W>>(in_range ? end - first : Words<W>{}), convert<Pack<Real, W>>(momentum), states,
                      track, remaining);
  }
};

}  // namespace reko::detail
