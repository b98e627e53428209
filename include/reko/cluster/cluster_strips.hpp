// SPDX-License-Identifier: Apache-2.0
// Three-threshold clustering of strips, with exactly the result of the serial algorithm on every back end.
//
// In each module, in float and in the order of the strips, with N a strip's noise:
//  1. A digi is used if its strip is good and adc >= int(N * channel), and is a seed if also adc >= int(N * seed).
//     These thresholds stop at 255.
//  2. Used strips are linked across a gap of up to max_holes strips, or of up to max_bad that are all bad.
//  3. A chain is kept if it has a seed, spans at most max_size strips, and sum(N^2) * cluster^2 <= sum(adc)^2.
//  4. An amplitude is int(adc * inverse_gain + 0.5), reduced to a byte. 254 and 255 stay, and gaps get 0.
//  5. Up to max_adjacent_bad adjoining bad strips are appended on each side, as zeros.
//  6. If min_charge > 0, the cluster is kept only if charge * (1 / thickness) > min_charge.
//  7. The barycentre is the mean of the strips' centres, weighted by amplitude; the middle if the charge is 0.
#pragma once

#include <cmath>
#include <cstddef>

#include <reko/cluster/detail/strips/strip_kernels.hpp>
#include <reko/cluster/strip_clusters.hpp>
#include <reko/cluster/strip_conditions.hpp>
#include <reko/core/limits.hpp>
#include <reko/raw/strip_digis.hpp>

namespace reko {

/// Throws std::invalid_argument for a setting that is out of range.
inline void validate(const StripClusterConfig& config) {
  const detail::Require require("StripClusterConfig");
  const auto usable = [](float value) { return value >= 0 && std::isfinite(value); };
  require.that(usable(config.channel) && usable(config.seed) && usable(config.cluster) && usable(config.min_charge),
               "channel, seed, cluster and min_charge must be finite and not negative");
  require.that(config.max_holes >= 0 && config.max_bad >= 0 && config.max_adjacent_bad >= 0,
               "max_holes, max_bad and max_adjacent_bad must not be negative");
  require.that(config.max_size >= 1, "max_size must be at least 1");
}

/// For up to limits.events events and limits.rows digis.
template <class Exec>
std::size_t cluster_strips_workspace_bytes(const Exec& /*exec*/, const Limits& limits, std::size_t modules) {
  return detail::scratch_bytes<detail::StripScratch>(limits.events, modules, detail::staging_for_digis(limits.rows));
}

/// An adc above 255 counts as 254, or from 1023 on as 255. A cluster for each digi is always enough. An event gets
/// bad_input if its offsets are out of range, if a module's strips do not rise or pass its last, or if a module of the
/// conditions is out of range.
template <class Exec>
void cluster_strips(const Exec& exec, const StripClusterConfig& config,
                    const StripConditions<MemoryOf<Exec>>& conditions,
                    const ConstRagged<StripDigiFields, MemoryOf<Exec>>& digis,
                    const StripClusters<MemoryOf<Exec>>& output, const Workspace<MemoryOf<Exec>>& workspace,
                    const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("cluster_strips");
  const std::size_t events = status.size(), modules = conditions.modules.size(), rows = digis.rows.size();
  validate(config);
  require.bound("status", status);
  detail::require_conditions(require, conditions);
  require.ragged("digis", digis, events * modules);
  detail::require_strip_output(require, output, events, modules);
  const auto scratch =
      detail::carve<detail::StripScratch>(require, workspace, events, modules, detail::staging_for_digis(rows));

  detail::launch_strip_clustering(exec, {config, conditions}, detail::DigiSource{digis}, rows, output, scratch, status);
}

/// For any module.
KOKKOS_INLINE_FUNCTION std::size_t team_cluster_strips_workspace_bytes() { return sizeof(detail::StripTile); }

/// cluster_strips() for one module and a team, with a config and conditions that pass validate(). See Outcome for the
/// rules of a team call.
template <class Member, class Memory>
KOKKOS_FUNCTION Outcome team_cluster_strips(const Member& member, const StripClusterConfig& config,
                                            const StripConditions<Memory>& conditions, Index module,
                                            const ConstColumns<StripDigiFields, AnyMemory>& digis,
                                            const Columns<StripClusterFields, AnyMemory>& clusters,
                                            const Span<std::uint8_t, AnyMemory>& amplitudes,
                                            const Workspace<AnyMemory>& workspace) {
  const detail::StripRules rules(config, conditions);
  const Index offsets[2] = {0, static_cast<Index>(digis.size())};
  if (workspace.bytes() < team_cluster_strips_workspace_bytes()) return {Fault::too_large, offsets[1], Quantity::digis};
  if (module >= rules.modules.size() || !rules.is_sound(module) || digis.size() > rules.modules.strips[module]) {
    return detail::bad_input(Flaw::strip_module, module);
  }
  return detail::with_team(member, [&](const auto& team) {
    auto& tile = *reinterpret_cast<detail::StripTile*>(workspace.data());
    detail::load_modules(team, rules, {module, 1}, tile);
    const int used = detail::load_digis(team, rules, offsets, 1, digis, tile);
    if (used == detail::damaged_input) return detail::bad_input(Flaw::digi, module);
    const detail::TileTotals totals =
        detail::write_clusters(team, rules, used, tile, {clusters, amplitudes, module, 0});
    team.barrier();
    if (totals.clusters > clusters.size()) return Outcome{Fault::overflow, totals.clusters, Quantity::clusters};
    if (totals.amplitudes > amplitudes.size()) return Outcome{Fault::overflow, totals.amplitudes, Quantity::amplitudes};
    return Outcome{Fault::ok, totals.clusters, Quantity::clusters};
  });
}

}  // namespace reko
