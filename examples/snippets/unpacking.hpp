// SPDX-License-Identifier: Apache-2.0
// The examples of docs/unpacking.md.
#pragma once

#include <cstddef>

#include <reko/raw.hpp>

#include "core.hpp"

namespace snippets {

// [super-pixels]
inline reko::Ragged<reko::PixelBlockFields, Memory> decode_banks(const Exec& exec, reko::Carver<Memory>& memory,
                                                                 const reko::SuperPixelBanks<Memory>& banks,
                                                                 const reko::Status<Memory>& status) {
  const reko::PixelLayout layout(208, 768, 256);  // the VELO's sensors, columns and rows
  const reko::Limits limits{.events = status.size(), .rows = banks.words.size()};
  const auto blocks = memory.ragged<reko::PixelBlockFields>(limits.events, limits.rows);
  const auto workspace = memory.workspace(reko::decode_super_pixels_workspace_bytes(exec, limits));

  reko::decode_super_pixels(exec, layout, banks, blocks, workspace, status);
  return blocks;
}
// [/super-pixels]

// [feds]
struct Unpacked {
  reko::Ragged<reko::StripDigiFields, Memory> digis;
  reko::FedReport<Memory> report;
};

inline Unpacked unpack_feds(const Exec& exec, reko::Carver<Memory>& memory, const reko::FedCabling<Memory>& cabling,
                            const reko::FedBuffers<Memory>& input, const reko::Status<Memory>& status) {
  const std::size_t events = status.size(), modules = cabling.size() / reko::fed_channels_in_module;
  const Unpacked out{.digis = memory.ragged<reko::StripDigiFields>(events * modules, 8 * input.words.size()),
                     .report = {.buffer_faults = memory.span<reko::FedFault>(input.buffers.rows.size()),
                                .counts = memory.span<Index>(events * reko::fed_fault_kinds)}};
  const std::size_t bytes = reko::unpack_fed_buffers_workspace_bytes(exec, {.events = events}, modules);

  reko::unpack_fed_buffers(exec, {}, cabling, input, out.digis, out.report, memory.workspace(bytes), status);
  return out;
}
// [/feds]

}  // namespace snippets
