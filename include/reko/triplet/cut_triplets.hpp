// SPDX-License-Identifier: Apache-2.0
// The selection cuts, for a batch of triplets.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/triplet/detail/track_lanes.hpp>
#include <reko/triplet/triplet_cuts.hpp>
#include <reko/triplet/triplet_tracks.hpp>

namespace reko {
namespace detail {

template <class Real>
struct CutTriplets {
  static constexpr const char* label = "reko::cut_triplets";
  TripletCuts cuts;
  SpacePointOf<Real, ConstPointer> first, middle, last;
  std::uint8_t* passed;
  std::size_t size;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void run(std::size_t row) const {
    const RowLanes<W> rows(row, size);
    const auto a = rows.read(first), b = rows.read(middle), c = rows.read(last);
    const auto ra = square_root(a.x * a.x + a.y * a.y), rb = square_root(b.x * b.x + b.y * b.y);
    const auto passes =
        both(passes_pair_cut(cuts, a, ra, b, rb),
             passes_triplet_cuts(cuts, pair_hits(cuts, a, ra, b, rb), c, square_root(c.x * c.x + c.y * c.y)));
    rows.write_bytes(passed, passes ? broadcast<W>(1) : Ints<W>{});
  }
};

}  // namespace detail

/// passed[i] is 1 if row i of a, b and c passes all cuts, or else 0.
template <class Real = float, class Exec>
void cut_triplets(const Exec& exec, const TripletCuts& cuts,
                  const typename detail::TripletInputs<Real, MemoryOf<Exec>>::Points& a,
                  const typename detail::TripletInputs<Real, MemoryOf<Exec>>::Points& b,
                  const typename detail::TripletInputs<Real, MemoryOf<Exec>>::Points& c,
                  const Span<std::uint8_t, MemoryOf<Exec>>& passed) {
  using namespace detail;
  const Require require("cut_triplets");
  validate(cuts);
  require.bound("a", a);
  require_rows(require, "b", b, a.size());
  require_rows(require, "c", c, a.size());
  require.bound("passed", passed);
  require.at_least("the size of passed", passed.size(), a.size());
  launch_packs<Real>(exec, a.size(), CutTriplets<Real>{cuts, a, b, c, passed.data(), a.size()});
}

}  // namespace reko
