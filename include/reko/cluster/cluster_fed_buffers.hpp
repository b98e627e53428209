// SPDX-License-Identifier: Apache-2.0
// From CMS's FED buffers straight to strip clusters.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <reko/cluster/cluster_strips.hpp>
#include <reko/cluster/detail/strips/counted_fed_source.hpp>
#include <reko/raw/fed_buffers.hpp>

namespace reko {
namespace detail {

template <class Exec>
struct FusedStripScratch {
  FedWalkScratch walk;
  CountedChannel* counted;
  StripScratch strips;

  /// The staging area has three times the input's bytes, of which CMS's events fill two.
  KOKKOS_FUNCTION FusedStripScratch(ScratchCarver& carver, std::size_t events, std::size_t modules, std::size_t words)
      : walk(carver, events),
        counted(carver.span<CountedChannel>(is_host<Exec> ? 0 : events * modules * fed_channels_in_module).data()),
        strips(carver, events, modules, 6 * words) {}
};

}  // namespace detail

/// Throws std::invalid_argument if a channel cannot exist, is cabled twice, or lies beyond its module's strips. Call it
/// on the host's copies, on loading.
inline void validate(const FedCabling<Kokkos::HostSpace>& cabling,
                     const StripConditions<Kokkos::HostSpace>& conditions) {
  const detail::Require require("FedCabling");
  require.bound("cabling", cabling);
  require.bound("conditions.modules", conditions.modules);
  require.equal("the size of cabling", cabling.size(), fed_channels_in_module * conditions.modules.size());
  std::vector<bool> is_taken(detail::fed_channel_count);
  for (std::size_t entry = 0; entry < cabling.size(); ++entry) {
    const std::size_t number = cabling[entry], module = entry / fed_channels_in_module,
                      pair = entry % fed_channels_in_module;
    const auto refuse = [&](const char* cause) {
      require.that(false, "pair " + std::to_string(pair) + " of module " + std::to_string(module) + " " + cause);
    };
    if (number == no_fed_channel) continue;
    if (number >= is_taken.size()) refuse("has a channel that cannot exist");
    if (is_taken[number]) refuse("has the channel of an earlier pair");
    if ((pair + 1) * strips_in_fed_channel > conditions.modules.strips[module]) refuse("is beyond the module's strips");
    is_taken[number] = true;
  }
}

/// For up to limits.events events and limits.rows words.
template <class Exec>
std::size_t cluster_fed_buffers_workspace_bytes(const Exec& /*exec*/, const Limits& limits, std::size_t modules) {
  return detail::scratch_bytes<detail::FusedStripScratch<Exec>>(limits.events, modules, limits.rows);
}

/// Gives the clusters of unpack_fed_buffers() and cluster_strips(), faster, since the digis never reach memory. The
/// conditions must have a gain for each 128 strips. The one difference is for a cabling that fails validate(): a
/// channel beyond its module's strips is dropped here, where its digis would make cluster_strips() flag the event.
template <class Exec>
void cluster_fed_buffers(const Exec& exec, const FedConfig& fed_config, const StripClusterConfig& config,
                         const FedCabling<MemoryOf<Exec>>& cabling, const StripConditions<MemoryOf<Exec>>& conditions,
                         const FedBuffers<MemoryOf<Exec>>& input, const StripClusters<MemoryOf<Exec>>& output,
                         const FedReport<MemoryOf<Exec>>& report, const Workspace<MemoryOf<Exec>>& workspace,
                         const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("cluster_fed_buffers");
  const std::size_t events = status.size(), words = input.words.size();
  validate(config);
  const std::size_t modules = detail::require_fed_arguments(require, cabling, input, report, status);
  detail::require_conditions(require, conditions);
  require.equal("the number of modules in the conditions", conditions.modules.size(), modules);
  require.equal("conditions.strips_per_gain", conditions.strips_per_gain, detail::FedSource::strips_per_gain);
  detail::require_strip_output(require, output, events, modules);
  const auto scratch = detail::carve<detail::FusedStripScratch<Exec>>(require, workspace, events, modules, words);

  const detail::FedSource source{detail::walk_feds(exec, fed_config, cabling, input, report, scratch.walk, status)};
  const auto cluster = [&](const auto& from, std::size_t digis) {
    detail::launch_strip_clustering(exec, {config, conditions}, from, digis, output, scratch.strips, status);
  };
  if constexpr (detail::is_host<Exec>) {
    cluster(source, 7 * words);
  } else {
    detail::launch_range(exec, events * cabling.size(),
                         detail::CountFedPieces{source, conditions.modules, scratch.counted, status});
    cluster(detail::CountedFedSource{input.words.data(), scratch.counted}, 5 * words);
  }
}

}  // namespace reko
