// SPDX-License-Identifier: Apache-2.0
// From CMS's zero-suppressed FED buffers to digis.
#pragma once

#include <cstddef>

#include <reko/core/detail/allot_segments.hpp>
#include <reko/core/limits.hpp>
#include <reko/raw/detail/fed/fed_digi_blocks.hpp>
#include <reko/raw/fed_buffers.hpp>
#include <reko/raw/strip_digis.hpp>

namespace reko {

/// For up to limits.events events.
template <class Exec>
std::size_t unpack_fed_buffers_workspace_bytes(const Exec& /*exec*/, const Limits& limits, std::size_t modules) {
  return detail::scratch_bytes<detail::UnpackScratch>(limits.events, modules);
}

/// Writes a digi for each sample, zeros included, of each cabled channel that has no FedFault. Samples wider than a
/// byte are reduced to one: 254 stands for 254 to 1022, and 255 for 1023. If no channel is cabled twice, a digi for
/// each byte of input is always enough.
template <class Exec>
void unpack_fed_buffers(const Exec& exec, const FedConfig& config, const FedCabling<MemoryOf<Exec>>& cabling,
                        const FedBuffers<MemoryOf<Exec>>& input, const Ragged<StripDigiFields, MemoryOf<Exec>>& digis,
                        const FedReport<MemoryOf<Exec>>& report, const Workspace<MemoryOf<Exec>>& workspace,
                        const Status<MemoryOf<Exec>>& status) {
  using Traits = detail::Traits<Exec>;
  const detail::Require require("unpack_fed_buffers");
  const std::size_t events = status.size();
  const std::size_t modules = detail::require_fed_arguments(require, cabling, input, report, status);
  require.ragged("digis", digis, events * modules);
  const auto scratch = detail::carve<detail::UnpackScratch>(require, workspace, events, modules);

  const detail::FedUnpacking unpacking{detail::walk_feds(exec, config, cabling, input, report, scratch.walk, status),
                                       modules, digis, scratch, status};
  detail::launch_fed_channels(exec, detail::CountFedDigis{unpacking});
  detail::allot_segments<Traits::whole_event>(exec, detail::ModuleDigiCounts{scratch.pair_digis, modules},
                                              scratch.event_digis, scratch.event_offsets, digis, Quantity::digis,
                                              status);
  detail::launch_fed_channels(exec, detail::FillFedDigis{unpacking, config.keep_ten_bits});
}

}  // namespace reko
