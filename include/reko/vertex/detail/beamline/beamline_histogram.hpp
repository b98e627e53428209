// SPDX-License-Identifier: Apache-2.0
// The density of one event's tracks along the beam, in integers, so that the order of the tracks does not matter.
#pragma once

#include <cstdint>

#include <reko/core/detail/loops.hpp>
#include <reko/vertex/beamline_finder_config.hpp>
#include <reko/vertex/detail/perigee_track.hpp>

namespace reko::detail {

/// A window of the histogram. Neighbouring windows overlap, so that each seed is well inside one of them.
struct BeamlineHistogram {
  static constexpr int window_bins = 4096;
  static constexpr int overlap = 128;
  static constexpr std::int32_t one_track = 1 << 20;
  static constexpr int widest_pack = 16;
  static constexpr int group = 64;  ///< bins that a CPU reads at once, from a multiple of this

  std::uint32_t counts[window_bins + widest_pack];
  int tracks_beyond;  ///< in the next window, or later ones

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float tracks(int bin) const {
    return static_cast<float>(counts[bin]) * (1.0F / one_track);
  }

  /// Collective, and ends with a barrier. The window has `bins` bins, from the histogram's bin `start`. False if a bin
  /// has reached 4096 tracks, which it cannot hold.
  template <class Team, class States>
  KOKKOS_FORCEINLINE_FUNCTION bool fill(const Team& team, const BeamlineFinderConfig& config, const States& states,
                                        int start, int bins) {
    constexpr int W = Team::lanes;
    for_each(team, (bins + group - 1) / group * group + widest_pack, [&](int bin) { counts[bin] = 0; });
    if (team.rank() == 0) tracks_beyond = 0;
    team.barrier();
    const float per_mm = 1 / config.bin_length;
    bool is_full = false;
    for_each_pack(team, static_cast<int>(states.size()), [&](int first, int remaining) {
      const auto track = load_beam_track<W>(config.beam, states, first, remaining);
      const Floats<W> centre =
          rounded_product(track.z - config.z_min, broadcast<W>(per_mm)) - static_cast<float>(start);
      const Floats<W> sigma_z = reciprocal(square_root((track.tx * track.tx + track.ty * track.ty) * track.weight));
      const Floats<W> max_sigma_z = track.z < config.gas_below_z ? broadcast<W>(config.gas.max_sigma_z)
                                                                 : broadcast<W>(config.collisions.max_sigma_z);
      const auto used = sigma_z < max_sigma_z && centre > 0 && centre < static_cast<float>(config.bins - start) &&
                        (track.x * track.x + track.y * track.y) * track.weight < config.max_beam_chi2;
      const Floats<W> half_width = root_7 * per_mm * sigma_z;
      for_each_lane(used && centre > static_cast<float>(window_bins - overlap),
                    [&](int) { team.fetch_add(tracks_beyond, 1); });
      for_each_lane(used && centre < static_cast<float>(bins),
                    [&](int i) { is_full |= spread(team, lane(centre, i), lane(half_width, i), bins); });
    });
    return !any_thread(team, is_full);
  }

 private:
  static constexpr float root_7 = 2.6457513F;  // the half-width of (1 - u^2)^2, in standard deviations

  /// The integral of (1 - u^2)^2 from -1, as a share of one_track.
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION static Ints<W> share_below(Floats<W> u) {
    u = limited(u, 1.0F);
    const Floats<W> e = 1 - u * u;
    return convert<Ints<W>>(static_cast<float>(one_track) * (0.5F + u * polynomial(e, 1. / 2, 1. / 4, 3. / 16)));
  }

  /// Adds one track; both lengths are in bins. The end bins stay empty, and the track's own first and last bins take
  /// what lies beyond them. True if a bin wraps around.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION bool spread(const Team& team, float centre, float half_width, int bins) {
    constexpr int W = Team::lanes;
    const auto first = static_cast<int>(greater(centre - half_width, 1.0F));
    const auto last = static_cast<int>(lesser(centre + half_width, static_cast<float>(bins - 2)));
    const float per_bin = quick_reciprocal(half_width);
    const auto share_up_to = [&](Ints<W> edge) {
      const Ints<W> share = share_below<W>((convert<Floats<W>>(edge) - centre) * per_bin);
      return edge > last ? broadcast<W>(one_track) : share;
    };
    Ints<W> wrapped{};
    Ints<W> below{};
    for (int start = first; start <= last; start += W) {
      const Ints<W> bin = lane_numbers<W>() + start;
      if constexpr (W > 1) below = bin > first ? share_up_to(bin) : Ints<W>{};
      const Ints<W> through = share_up_to(bin + 1);
      const auto added = convert<Words<W>>(greater(through - below, Ints<W>{}));  // rounding can dent the flat tails
      Words<W> sum;
      if constexpr (W > 1) {
        sum = load<W>(counts + start) + added;
        store<W>(counts + start, sum);
      } else {
        sum = team.fetch_add(counts[start], added) + added;
        below = through;
      }
      wrapped |= sum < added ? 1 : 0;
    }
    return any_lane(wrapped != 0);
  }
};

}  // namespace reko::detail
