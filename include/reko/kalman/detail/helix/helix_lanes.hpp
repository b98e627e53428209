// SPDX-License-Identifier: Apache-2.0
// The hits, models and states of W tracks, one in each lane.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <reko/core/detail/pack_math.hpp>
#include <reko/core/detail/pack_memory.hpp>
#include <reko/core/ragged.hpp>
#include <reko/kalman/detail/helix/field_step.hpp>
#include <reko/kalman/detail/helix/track_mass.hpp>
#include <reko/kalman/frame_hits.hpp>
#include <reko/kalman/helix_state.hpp>
#include <reko/kalman/hit_errors.hpp>
#include <reko/math/field.hpp>

namespace reko::detail {

inline constexpr Index max_helix_hits = 32767;  // so that ndf fits in 16 bits

using FrameHitPointers = FrameHitFields<ConstPointer>;

template <class Real>
struct HitLanes {
  Real x, y, z, alpha;
};

template <class Real, int W = lanes_of<Real>>
KOKKOS_FORCEINLINE_FUNCTION HitLanes<Real> read_hits(const FrameHitPointers& hits, Ints<W> row) {
  return {convert<Real>(gather<W>(hits.x, row)), convert<Real>(gather<W>(hits.y, row)),
          convert<Real>(gather<W>(hits.z, row)), convert<Real>(gather<W>(hits.alpha, row))};
}

template <int W>
KOKKOS_FORCEINLINE_FUNCTION Ints<W> read_bytes(const std::uint8_t* column, Ints<W> row) {
  Ints<W> values{};
  REKO_DETAIL_UNROLL
  for (int i = 0; i < W; ++i) set_lane(values, i, column[lane(row, i)]);
  return values;
}

/// Each lane's track is `count` hits from row `first`. Both are 0 for one without hits, or with too many.
template <int W>
struct TrackLanes {
  Ints<W> first, count;
  Ints<W> number;  ///< of the track, which is the row of its state
  int tracks;      ///< the lanes that are in use

  /// Row `hit` of each track, or one that exists for a lane that has no such hit. Some lane must have hits.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Ints<W> row(Ints<W> hit) const {
    return first + greater(lesser(hit, count - 1), Ints<W>{});
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int longest() const { return across_lanes<std::int32_t, W>(count, Most{}); }
};

template <template <template <class> class> class Fields>
struct TrackBatchOf {
  const Index* track_count;
  ConstRagged<Fields, AnyMemory> hits;
  const float* masses = nullptr;
  Span<const Index, AnyMemory> chosen{};  ///< if not empty, lanes_by_length() takes only these tracks

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION std::size_t tracks() const {
    return lesser<std::size_t>(*track_count, chosen.size() > 0 ? chosen.size() : hits.segments());
  }

  /// The tracks from number `track` on.
  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TrackLanes<W> lanes(std::size_t track) const {
    if (track >= tracks()) return {Ints<W>{}, Ints<W>{}, Ints<W>{}, 0};
    return read<W>(track, lesser(static_cast<int>(tracks() - track), W));
  }

  /// The same, but each group of 16 Packs deals out its tracks by length, so that few lanes idle.
  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TrackLanes<W> lanes_by_length(std::size_t place) const {
    return lanes_by<W>(place, [](const TrackLanes<1>& track) { return track.count; });
  }

  /// Likewise, by key(track), an integer that leaves eight bits of its type free.
  template <int W, class Key>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TrackLanes<W> lanes_by(std::size_t place,
                                                                   [[maybe_unused]] const Key& key) const {
    TrackLanes<W> dealt{Ints<W>{}, Ints<W>{}, Ints<W>{}, 0};
    if (place >= tracks()) return dealt;
    if constexpr (W == 1) {
      return at(place);
    } else {
      constexpr int group = 16 * W;
      const std::size_t base = place - place % group;
      decltype(key(at(0))) keys[group];
      int size = 0;
      for (; size < group && base + size < tracks(); ++size) keys[size] = key(at(base + size)) * group + size;
      std::sort(keys, keys + size);
      for (std::size_t i = place - base; i < lesser<std::size_t>(place - base + W, size); ++i) {
        const TrackLanes<1> one = at(base + keys[i] % group);
        dealt.first[dealt.tracks] = one.first;
        dealt.count[dealt.tracks] = one.count;
        dealt.number[dealt.tracks] = one.number;
        dealt.tracks += one.tracks;
      }
      return dealt;
    }
  }

 private:
  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TrackLanes<W> read(std::size_t track, int in_use) const {
    const Words<W> first = load<W>(hits.offsets.data() + track, in_use);
    const Words<W> end = load<W>(hits.offsets.data() + track + 1, in_use);
    const auto valid = first < end && end <= static_cast<Index>(hits.rows.size()) && end - first <= max_helix_hits;
    return {convert<Ints<W>>(valid ? first : Words<W>{}), convert<Ints<W>>(valid ? end - first : Words<W>{}),
            lesser(lane_numbers<W>(), broadcast<W>(in_use - 1)) + static_cast<int>(track), in_use};
  }
  /// No track, for a chosen one that does not exist.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TrackLanes<1> at(std::size_t place) const {
    const std::size_t track = chosen.size() > 0 ? chosen[place] : place;
    return track < hits.segments() ? read<1>(track, 1) : TrackLanes<1>{};
  }
};

using TrackBatch = TrackBatchOf<FrameHitFields>;

/// A track's frame.
template <class Real>
struct Frame {
  Real alpha;
  Turn<Real> global;  ///< by alpha

  /// Becomes the frame of `next`, and returns the turn to it.
  KOKKOS_FORCEINLINE_FUNCTION Turn<Real> turn_to(Real next) {
    const auto changes = next != alpha;
    if (!anywhere(changes)) return {as<Real>(1), Real{}};
    const Turn<Real> turn = turn_by(next - alpha);
    const Turn<Real> turned = turn_by(next);
    *this = {next, {changes ? turned.cos : global.cos, changes ? turned.sin : global.sin}};
    return turn;
  }
};

/// The step to a hit, for a track with this variance of y. `frame` becomes the hit's.
template <class Real>
KOKKOS_FORCEINLINE_FUNCTION StepAim<Real> aim_at(const HitLanes<Real>& hit, Frame<Real>& frame, Real var_y,
                                                 MaskOf<Real> wanted) {
  const Turn<Real> turn = frame.turn_to(hit.alpha);
  return {turn, frame.global, hit.x, hit.y, hit.z, fit_tolerance(var_y), wanted};
}

template <class Real>
KOKKOS_FORCEINLINE_FUNCTION MaskOf<Real> is_finite(const Helix<Real>& h) {
  return is_finite(h.x + h.y + h.z + h.sin_phi + h.tan_dip + h.q_over_pt);
}

/// `status`, or `failure` where it is ok but a condition does not hold.
template <class Statuses, class Mask>
KOKKOS_FORCEINLINE_FUNCTION Statuses unless(const Mask& holds, HelixStatus failure, const Statuses& status) {
  return status == 0 && !holds ? static_cast<int>(failure) : status;
}

template <class Real>
struct StateLanes {
  Real alpha;
  Helix<Real> helix;
  Symmetric<Real, 5> covariance;
  Real chi2;
  Ints<lanes_of<Real>> ndf, hits, status;

  using Scalar = ScalarOf<Real>;

  /// The alpha, helix and covariance of `count` rows. Further lanes repeat the last.
  KOKKOS_FORCEINLINE_FUNCTION void read(const HelixStateOf<Scalar, ConstPointer>& from, std::size_t first, int count) {
    REKO_DETAIL_UNROLL
    for (int i = 0; i < lanes_of<Real>; ++i) {
      const std::size_t row = first + lesser(i, count - 1);
      set_lane(alpha, i, from.alpha[row]);
      put_in_lane(helix, i, from.helix[row]);
      put_in_lane(covariance, i, from.covariance[row]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write(int i, const HelixStateOf<Scalar, Pointer>& to, std::size_t row) const {
    HelixStateOf<Scalar, Value> s{};
    if (lane(status, i) == 0) {
      s.alpha = static_cast<float>(lane(alpha, i));
      s.helix = {lane(helix.x, i),       lane(helix.y, i),       lane(helix.z, i),
                 lane(helix.sin_phi, i), lane(helix.tan_dip, i), lane(helix.q_over_pt, i)};
      REKO_DETAIL_UNROLL
      for (int k = 0; k < covariance.size; ++k) s.covariance.elements[k] = lane(covariance.elements[k], i);
      s.chi2 = lane(chi2, i);
      s.ndf = static_cast<std::uint16_t>(lane(ndf, i));
      s.hits = static_cast<std::uint16_t>(lane(hits, i));
    }
    to.alpha[row] = s.alpha;
    to.helix[row] = s.helix;
    to.covariance[row] = s.covariance;
    to.chi2[row] = s.chi2;
    to.ndf[row] = s.ndf;
    to.hits[row] = s.hits;
    to.status[row] = static_cast<HelixStatus>(lane(status, i));
  }
};

}  // namespace reko::detail
