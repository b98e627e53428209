// SPDX-License-Identifier: Apache-2.0
// From banks of Retina clusters to hits in the global frame.
#pragma once

#include <cstddef>

#include <reko/cluster/detail/pixels/retina_kernels.hpp>
#include <reko/cluster/hits.hpp>
#include <reko/cluster/pixel_geometry.hpp>
#include <reko/core/limits.hpp>
#include <reko/raw/retina_banks.hpp>

namespace reko {

/// For up to limits.events events.
template <class Exec>
std::size_t decode_retina_clusters_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::DecodeScratch>(limits.events);
}

/// Writes a retina_cluster_hit() for each word that is not padding, in the order of the input, so input.words.size()
/// rows are always enough. A word outside its sensor gives no hit, and is counted in `dropped_words`, which has a value
/// for each event. An event gets bad_input if a bank has another version, a wrong count, offsets out of range, or a
/// sensor that is unknown or that another bank has. It gets too_large if it has more than max_words_in_event words.
template <class Exec>
void decode_retina_clusters(const Exec& exec, const PixelGeometry<MemoryOf<Exec>>& geometry,
                            const RetinaBanks<MemoryOf<Exec>>& input, const Ragged<HitFields, MemoryOf<Exec>>& hits,
                            const Span<Index, MemoryOf<Exec>>& dropped_words,
                            const Workspace<MemoryOf<Exec>>& workspace, const Status<MemoryOf<Exec>>& status) {
  using Traits = detail::Traits<Exec>;
  const detail::Require require("decode_retina_clusters");
  const std::size_t events = status.size();
  require.bound("status", status);
  detail::require_geometry(require, geometry);
  require.at_most("the number of sensors", geometry.layout.sensors(), max_retina_sensors);
  const auto banks = detail::checked_banks(require, input, events);
  require.ragged("hits", hits, events);
  require.bound("dropped_words", dropped_words);
  require.equal("the size of dropped_words", dropped_words.size(), events);
  const auto scratch = detail::carve<detail::DecodeScratch>(require, workspace, events);

  detail::launch_teams<Traits::decode_retina>(
      exec, events, detail::CountRetinaClusters{geometry.layout, banks, scratch.counts, dropped_words.data(), status});
  detail::allot(exec, status, detail::allotment(scratch.counts, hits, Quantity::hits));
  detail::launch_teams<Traits::decode_retina>(
      exec, events, detail::PlaceRetinaClusters{detail::anywhere(geometry), banks, hits, status});
}

}  // namespace reko
