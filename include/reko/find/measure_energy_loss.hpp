// SPDX-License-Identifier: Apache-2.0
// dE/dx of fitted tracks: the truncated mean of their hits' charges, over path and gain.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>

#include <reko/find/ionisation.hpp>
#include <reko/find/layer_geometry.hpp>
#include <reko/find/merged_tracks.hpp>
#include <reko/kalman/helix_state.hpp>
#include <reko/math/helix.hpp>

namespace reko {

/// Of a batch's input hits.
template <class Memory>
struct HitCharges {
  Span<const Index, Memory> offsets;  ///< for each event
  Span<const float, Memory> charge;   ///< a hit is left out unless this is positive and finite
  Span<const std::uint8_t, Memory> sector;
};

template <class Memory>
struct ChargeCalibration {
  Span<const float, Memory> pad_lengths;  ///< for each layer, in mm along x
  Span<const float, Memory> gains{};      ///< empty, or one for each layer of each sector
};

struct EnergyLossConfig {
  float bz = 0;  ///< tesla
  /// Of n sorted values, those from floor(low n) to below floor(high n) are averaged.
  float low = 2.0F / 128, high = 77.0F / 128;
  float edge_width = 0;  ///< mm: a hit this near to its sector's border may have lost charge, and is left out
  bool uses_shared = false;
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const EnergyLossConfig& config) {
  const detail::Require require("EnergyLossConfig");
  require.that(std::isfinite(config.bz) && std::isfinite(config.edge_width), "bz and edge_width must be finite");
  require.that(config.low >= 0 && config.low < config.high && config.high <= 1, "0 <= low < high <= 1 must hold");
}

namespace detail {

struct MeasureEnergyLoss {
  static constexpr const char* label = "reko::measure_energy_loss";
  static constexpr float steepest = 0.95F;  // |sin phi|
  EnergyLossConfig config;
  TrackSources tracks;
  HitCharges<AnyMemory> input;
  ChargeCalibration<AnyMemory> calibration;
  const float* half_widths;
  ConstColumns<HelixStateFields, AnyMemory> states;
  const std::uint8_t* hit_used;
  Columns<EnergyLossFields, AnyMemory> losses;

  struct Shared {
    float values[max_sector_layers];
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Index track, Shared& shared) const {
    const SourcedHits own = tracks.of(track);
    const bool is_fitted = own.count() > 0 && states.status[track] == HelixStatus::ok;
    int count = 0;
    for_each_in_step(team, is_fitted ? lesser(own.count(), int{max_sector_layers}) : 0, [&](int k, bool exists) {
      const float value = exists ? loss_at(own, k, states.helix[track], states.alpha[track]) : 0;
      const bool counts = value > 0 && is_finite(value);
      const int place = team.append(counts, count);
      if (counts) shared.values[place] = value;
    });
    team.barrier();

    constexpr int W = Team::lanes;
    const auto first = static_cast<int>(config.low * static_cast<float>(count));
    const auto end = static_cast<int>(config.high * static_cast<float>(count));
    Floats<W> sums{};
    for_each_pack(team, count, [&](int start, int remaining) {
      const Floats<W> values = load<W>(shared.values + start, remaining);
      const Ints<W> numbers = lane_numbers<W>() + start;
      // Positive floats are ordered as their bits are. An equal value comes first if its hit does.
      const auto bits = same_bits<Ints<W>>(values);
      Ints<W> rank{};
      for (int other = 0; other < count; ++other) {
        rank += same_bits<std::int32_t>(shared.values[other]) < bits + (other < numbers ? 1 : 0) ? 1 : 0;
      }
      sums += both(rank >= first, rank < end) ? values : Floats<W>{};
    });
    const float sum = team.reduce(across_lanes<float, W>(sums, Sum{}), Sum{});
    if (team.rank() != 0) return;
    losses.dedx[track] = end > first ? sum / static_cast<float>(end - first) : 0;
    losses.hits[track] = static_cast<std::uint16_t>(end > first ? count : 0);
  }

  /// 0 for a hit that is left out.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float loss_at(const SourcedHits& own, int k, const Helix<float>& helix,
                                                          float alpha) const {
    const Row<FrameHitFields> hit = own.hits.row(k);
    const int unwanted = later_leg_hit | (config.uses_shared ? 0 : shared_hit);
    const std::size_t layers = calibration.pad_lengths.size();
    if (hit_used[own.first + k] == 0 || (hit.flags & unwanted) != 0 || !own.has_source(k) || hit.layer >= layers ||
        magnitude(hit.y) > half_widths[hit.layer] - config.edge_width)
      return 0;
    const std::size_t row = input.sector[own.source(k)] * layers + hit.layer;
    const float gain = calibration.gains.size() == 0 ? 1 : row < calibration.gains.size() ? calibration.gains[row] : 0;
    const auto [c, s] = turn_by(hit.alpha - alpha);
    const float sin_phi = helix.sin_phi * c - cosine_of(helix.sin_phi) * s +
                          curvature(helix.q_over_pt, config.bz) * (hit.x - helix.x * c - helix.y * s);
    if (!(magnitude(sin_phi) < steepest && gain > 0)) return 0;
    const float path =
        calibration.pad_lengths[hit.layer] * square_root((1 + helix.tan_dip * helix.tan_dip) / (1 - sin_phi * sin_phi));
    return input.charge[own.source(k)] / (gain * path);
  }
};

}  // namespace detail

/// A row of `losses` for each track, from the hits of its first leg that its fit used, up to 192. The path across a
/// layer follows the fitted helix. `states` and `hit_used` are those of fit_helices(). Needs no workspace.
template <class Exec>
void measure_energy_loss(const Exec& exec, const EnergyLossConfig& config,
                         const LayerGeometry<MemoryOf<Exec>>& geometry,
                         const ChargeCalibration<MemoryOf<Exec>>& calibration,
                         const HitCharges<MemoryOf<Exec>>& charges, const MergedTracks<MemoryOf<Exec>>& tracks,
                         const ConstColumns<HelixStateFields, MemoryOf<Exec>>& states,
                         const Span<const std::uint8_t, MemoryOf<Exec>>& hit_used,
                         const Columns<EnergyLossFields, MemoryOf<Exec>>& losses,
                         const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("measure_energy_loss");
  validate(config);
  require.that(status.is_bound() && geometry.layers.is_bound() && calibration.pad_lengths.is_bound() &&
                   calibration.gains.is_bound() && charges.offsets.is_bound() && charges.charge.is_bound() &&
                   charges.sector.is_bound() && states.is_bound() && hit_used.is_bound() && losses.is_bound(),
               "an argument has a null pointer, or more than 2^30 rows");
  require.equal("the number of pad_lengths", calibration.pad_lengths.size(), geometry.layers.size());
  if (calibration.gains.size() > 0) require.equal("the number of gains", calibration.gains.size(), geometry.rows());
  require.equal("the number of charges.offsets", charges.offsets.size(), status.size() + 1);
  require.equal("the size of charges.sector", charges.sector.size(), charges.charge.size());
  require.at_least("the size of states", states.size(), tracks.hits.segments());
  require.at_least("the size of losses", losses.size(), tracks.hits.segments());
  require.at_least("the size of hit_used", hit_used.size(), tracks.hits.rows.size());
  const detail::TrackSources sources(require, tracks, charges.offsets.data(), charges.charge.size(), status);
  sources.launch(exec, detail::MeasureEnergyLoss{config,
                                                 sources,
                                                 {charges.offsets, charges.charge, charges.sector},
                                                 {calibration.pad_lengths, calibration.gains},
                                                 geometry.layers.half_width,
                                                 states,
                                                 hit_used.data(),
                                                 losses});
}

}  // namespace reko
