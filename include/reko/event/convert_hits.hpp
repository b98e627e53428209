// SPDX-License-Identifier: Apache-2.0
// Between the forms of a track's hits that the fits take. None of these launchers needs a workspace or a status. The
// last of `track_offsets` is the number of tracks, and the rows of later ones are left as they were.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/pack_math.hpp>
#include <reko/event/tracks.hpp>
#include <reko/kalman/hit_errors.hpp>

namespace reko {

/// A global hit in the frame of its own azimuth, which a track from the beam crosses towards +x.
KOKKOS_INLINE_FUNCTION Row<FrameHitFields> to_frame(const Row<TrackHitFields>& hit, std::uint8_t layer = 0) {
  return {Kokkos::hypot(hit.x, hit.y), 0, hit.z, Kokkos::atan2(hit.y, hit.x), layer, 0};
}

/// The errors in those frames of hits that measure x and y, each with this variance, on planes of fixed z.
struct DiscErrors {
  float variance = 0;  ///< mm^2

  template <class Real>
  KOKKOS_FUNCTION HitVariances<Real> operator()(int /*layer*/, Real /*z*/, Real sin_phi, Real tan_dip) const {
    const Real across = static_cast<Real>(variance) / detail::greater(1 - sin_phi * sin_phi, static_cast<Real>(0.01));
    return {across, across * detail::greater(tan_dip * tan_dip, static_cast<Real>(1e-4))};
  }
};

namespace detail {

/// Calls write(row, source, place) for each hit of a track, where `source` is the row that comes there.
template <class Write>
struct EachTrackHit {
  static constexpr const char* label = "reko::convert_hits";
  const Index* tracks;
  Span<const Index, AnyMemory> offsets;
  Index capacity;
  Write write;

  KOKKOS_FUNCTION void operator()(std::size_t track) const {
    if (track >= *tracks) return;
    const Index first = offsets[track], end = offsets[track + 1];
    if (first >= end || end > capacity) return;
    const bool reverses = write.reverses(first, end - 1);
    for (Index row = first; row < end; ++row) write(row, reverses ? first + end - 1 - row : row, row - first);
  }
};

template <class Exec, class Hits, class Output, class Write>
void launch_track_hits(const Exec& exec, const Require& require, const Span<const Index, AnyMemory>& track_offsets,
                       const Hits& hits, const Output& output, const Write& write) {
  require.bound("track_offsets", track_offsets);
  require.at_least("the number of track_offsets", track_offsets.size(), 1);
  require.ragged("hits", hits, hits.segments());
  require.bound("the output", output);
  require.at_least("the size of the output", output.size(), hits.rows.size());
  launch_range(exec, hits.segments(),
               EachTrackHit<Write>{track_offsets.data() + track_offsets.size() - 1, hits.offsets,
                                   static_cast<Index>(hits.rows.size()), write});
}

struct Outwards {
  ConstColumns<TrackHitFields, AnyMemory> hits;

  [[nodiscard]] KOKKOS_FUNCTION bool reverses(Index first, Index last) const {
    return Kokkos::hypot(hits.x[first], hits.y[first]) > Kokkos::hypot(hits.x[last], hits.y[last]);
  }
};

struct WriteOutwards : Outwards {
  Columns<TrackHitFields, AnyMemory> ordered;

  KOKKOS_FUNCTION void operator()(Index row, Index source, Index /*place*/) const {
    ordered.set_row(row, hits.row(source));
  }
};

struct WriteFrameHits : Outwards {
  Columns<FrameHitFields, AnyMemory> framed;
  std::uint32_t* ids;

  KOKKOS_FUNCTION void operator()(Index row, Index source, Index place) const {
    framed.set_row(row, to_frame(hits.row(source), static_cast<std::uint8_t>(lesser(place, Index{255}))));
    ids[row] = hits.id[source];
  }
};

struct WriteGlobalHits {
  ConstColumns<FrameHitFields, AnyMemory> hits;
  const std::uint32_t* ids;
  Columns<TrackHitFields, AnyMemory> global;

  KOKKOS_FUNCTION static bool reverses(Index /*first*/, Index /*last*/) { return false; }
  KOKKOS_FUNCTION void operator()(Index row, Index source, Index /*place*/) const {
    global.set_row(row, to_global(hits.row(source), ids[source]));
  }
};

}  // namespace detail

/// Copies each track's hits to the same rows of `ordered`, reversed if its first is farther from the z axis than its
/// last. That is the order of flight, for a track from the beam. The two must not overlap.
template <class Exec>
void order_hits_outwards(const Exec& exec, const Span<const Index, MemoryOf<Exec>>& track_offsets,
                         const ConstRagged<TrackHitFields, MemoryOf<Exec>>& hits,
                         const Columns<TrackHitFields, MemoryOf<Exec>>& ordered) {
  detail::launch_track_hits(exec, detail::Require("order_hits_outwards"), track_offsets, hits, ordered,
                            detail::WriteOutwards{{hits.rows}, ordered});
}

/// The same, with to_frame() for each hit. Its layer becomes its place on the track, up to 255.
template <class Exec>
void to_frame_hits(const Exec& exec, const Span<const Index, MemoryOf<Exec>>& track_offsets,
                   const ConstRagged<TrackHitFields, MemoryOf<Exec>>& hits,
                   const Columns<FrameHitFields, MemoryOf<Exec>>& framed,
                   const Columns<HitIdFields, MemoryOf<Exec>>& ids) {
  const detail::Require require("to_frame_hits");
  require.bound("ids", ids);
  require.at_least("the size of ids", ids.size(), hits.rows.size());
  detail::launch_track_hits(exec, require, track_offsets, hits, framed,
                            detail::WriteFrameHits{{hits.rows}, framed, ids.id});
}

/// to_global() for each hit of each track, into the same row of `global`.
template <class Exec>
void to_global_hits(const Exec& exec, const Span<const Index, MemoryOf<Exec>>& track_offsets,
                    const ConstRagged<FrameHitFields, MemoryOf<Exec>>& hits,
                    const ConstColumns<HitIdFields, MemoryOf<Exec>>& ids,
                    const Columns<TrackHitFields, MemoryOf<Exec>>& global) {
  const detail::Require require("to_global_hits");
  require.bound("ids", ids);
  require.at_least("the size of ids", ids.size(), hits.rows.size());
  detail::launch_track_hits(exec, require, track_offsets, hits, global,
                            detail::WriteGlobalHits{hits.rows, ids.id, global});
}

}  // namespace reko
