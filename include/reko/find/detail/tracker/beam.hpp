// SPDX-License-Identifier: Apache-2.0
// An event's beam, from the tracks that it has so far.
#pragma once

#include <reko/find/detail/tracker/state.hpp>

namespace reko::detail::tracker {

/// A team for each event. Least squares, with weights that fall for tracks that miss the beam by more than a scale,
/// which halves in each round. The sums are of integers, so their order changes nothing.
struct FindBeam {
  static constexpr const char* label = "reko::find_tracks::beam";
  Tracker all;
  float expected_x, expected_y;

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    constexpr float unit = 1e-4F, prior = 0.01F, contradiction = 14;  // the second is 1 / mm^2, and the third a chi2
    if (!is_ok(all.events.status, event)) return;
    // `seeded` is free between two passes, and now lists the tracks.
    const Index first = all.events.offsets[event];
    Index* const rows = all.seeded + first;
    const auto count = static_cast<int>(exclusive_sums<Index>(
        team, static_cast<int>(all.events.offsets[event + 1] - first),
        [&](int i) { return all.plan.sizes[first + i] > 0 ? 1U : 0U; },
        [&](int i, Index before) {
          if (all.plan.sizes[first + i] > 0) rows[before] = first + i;
        }));
    team.barrier();
    float x = 0, y = 0, xx = 0, xy = 0, yy = 0;
    for (int round = 0; round < 10; ++round) {
      const float scale = 8 / static_cast<float>(1 << round);
      std::int64_t sums[5]{};
      for_each(team, count, [&](int i) {
        const Candidate& own = all.candidates[rows[i]];
        const float miss = limited(own.d0 + (expected_x + x) * own.sin - (expected_y + y) * own.cos, 1e3F);
        const float width2 = scale * scale + greater(own.var_d0, 0.0F), spread = width2 + miss * miss / 9;
        const float weight = width2 * reciprocal(spread * spread) / unit;
        const float terms[] = {own.sin * own.sin, -own.sin * own.cos, own.cos * own.cos, -own.sin * miss,
                               own.cos * miss};
        for (int k = 0; k < 5; ++k) sums[k] += static_cast<std::int64_t>(limited(weight * terms[k], 1e9F));
      });
      float s[5];
      for (int k = 0; k < 5; ++k) s[k] = static_cast<float>(team.reduce(sums[k], Sum{})) * unit;
      xx = s[0] * 1.001F + prior;
      xy = s[1];
      yy = s[2] * 1.001F + prior;
      const float per_determinant = reciprocal(xx * yy - xy * xy);
      x += (yy * s[3] - xy * s[4]) * per_determinant;
      y += (xx * s[4] - xy * s[3]) * per_determinant;
    }
    if (team.rank() != 0) return;
    const bool has_moved = count >= 3 && x * (xx * x + 2 * xy * y) + yy * y * y > contradiction;
    all.counts.beam_x[event] = expected_x + (has_moved ? x : 0);
    all.counts.beam_y[event] = expected_y + (has_moved ? y : 0);
    all.counts.beam_error[event] = has_moved ? square_root(greater(xx, yy) * reciprocal(xx * yy - xy * xy)) : 0;
  }
};

}  // namespace reko::detail::tracker
