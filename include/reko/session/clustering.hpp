// SPDX-License-Identifier: Apache-2.0
// Unpacking and clustering on a Batch. Each call cuts the outputs of the launcher of its name, and returns them.
#pragma once

#include <cstddef>
#include <tuple>

#include <reko/cluster.hpp>
#include <reko/raw.hpp>
#include <reko/session/batch.hpp>

namespace reko {

template <class Exec>
auto decode_super_pixels(const Batch<Exec>& b, const PixelLayout& layout, const SuperPixelBanks<MemoryOf<Exec>>& input,
                         const Span<Index, MemoryOf<Exec>>& dropped_words = {}) {
  const Limits words{input.banks.segments(), input.words.size()};
  const auto status = b.status(words.events);
  const auto blocks = b.template ragged<PixelBlockFields>(words.events, words.rows);
  b.stage("decode_super_pixels", decode_super_pixels_workspace_bytes(b.exec(), words),
          [&](const auto& work) { decode_super_pixels(b.exec(), layout, input, blocks, dropped_words, work, status); });
  return blocks;
}

template <class Exec>
auto decode_retina_clusters(const Batch<Exec>& b, const PixelGeometry<MemoryOf<Exec>>& geometry,
                            const RetinaBanks<MemoryOf<Exec>>& input,
                            const Span<Index, MemoryOf<Exec>>& dropped_words) {
  const Limits words{input.banks.segments(), input.words.size()};
  const auto status = b.status(words.events);
  const auto hits = b.template ragged<HitFields>(words.events, words.rows);
  b.stage("decode_retina_clusters", decode_retina_clusters_workspace_bytes(b.exec(), words), [&](const auto& work) {
    decode_retina_clusters(b.exec(), geometry, input, hits, dropped_words, work, status);
  });
  return hits;
}

template <class Exec>
auto cluster_pixels(const Batch<Exec>& b, const PixelGeometry<MemoryOf<Exec>>& geometry,
                    const ConstRagged<PixelBlockFields, MemoryOf<Exec>>& blocks) {
  const Limits limits{blocks.segments(), blocks.rows.size()};
  const auto status = b.status(limits.events);
  const std::size_t capacity = b.capacity({"cluster_pixels", Quantity::hits, 0.8, 256}, limits.rows);
  const auto hits = b.template ragged<HitFields>(limits.events, capacity);
  b.stage("cluster_pixels", cluster_pixels_workspace_bytes(b.exec(), limits, capacity),
          [&](const auto& work) { cluster_pixels(b.exec(), geometry, blocks, hits, work, status); });
  return hits;
}

namespace detail {

template <class Exec>
FedReport<MemoryOf<Exec>> cut_fed_report(const Batch<Exec>& b, const FedBuffers<MemoryOf<Exec>>& input) {
  const std::size_t events = input.buffers.segments();
  return {b.template span<FedFault>(input.buffers.rows.size()), b.template span<Index>(events * fed_fault_kinds),
          b.template columns<FedVolumeFields>(events)};
}

/// For so many bytes of FED buffers. The estimates are a few per cent above CMS's simulated event.
template <class Exec>
StripClusters<MemoryOf<Exec>> cut_strip_clusters(const Batch<Exec>& b, std::size_t segments, std::size_t counts,
                                                 std::size_t bytes) {
  return {
      b.template ragged<StripClusterFields>(segments, b.capacity({"strips", Quantity::clusters, 0.119, 256}, bytes)),
      b.template span<std::uint8_t>(b.capacity({"strips", Quantity::amplitudes, 0.455, 1024}, bytes)),
      b.template columns<StripCountFields>(counts)};
}

}  // namespace detail

template <class Memory>
struct UnpackedFeds {
  Ragged<StripDigiFields, Memory> digis;
  FedReport<Memory> report;
};

template <class Exec>
auto unpack_fed_buffers(const Batch<Exec>& b, const FedConfig& config, const FedCabling<MemoryOf<Exec>>& cabling,
                        const FedBuffers<MemoryOf<Exec>>& input) {
  const Limits words{input.buffers.segments(), input.words.size()};
  const std::size_t modules = cabling.size() / fed_channels_in_module;
  const auto status = b.status(words.events);
  const UnpackedFeds<MemoryOf<Exec>> out{b.template ragged<StripDigiFields>(words.events * modules, 8 * words.rows + 1),
                                         detail::cut_fed_report(b, input)};
  b.stage("unpack_fed_buffers", unpack_fed_buffers_workspace_bytes(b.exec(), words, modules), [&](const auto& work) {
    unpack_fed_buffers(b.exec(), config, cabling, input, out.digis, out.report, work, status);
  });
  return out;
}

/// How cluster_strips() counts what it leaves out: see StripClusters::part_of_module.
template <class Memory>
struct StripParts {
  Span<const Index, Memory> of_module{};
  std::size_t count = 1;
};

namespace detail {

/// The digis would take `bytes` in FED buffers.
template <class Exec>
auto cluster_digis(const Batch<Exec>& b, const StripClusterConfig& config,
                   const StripConditions<MemoryOf<Exec>>& conditions,
                   const ConstRagged<StripDigiFields, MemoryOf<Exec>>& digis, const StripParts<MemoryOf<Exec>>& parts,
                   std::size_t bytes) {
  auto found = cut_strip_clusters(b, digis.segments(), b.events() * parts.count, bytes);
  found.part_of_module = parts.of_module;
  b.stage("cluster_strips",
          cluster_strips_workspace_bytes(b.exec(), {b.events(), digis.rows.size()}, conditions.modules.size()),
          [&](const auto& work) { cluster_strips(b.exec(), config, conditions, digis, found, work, b.status()); });
  return found;
}

}  // namespace detail

/// Conditions without modules make one event.
template <class Exec>
auto cluster_strips(const Batch<Exec>& b, const StripClusterConfig& config,
                    const StripConditions<MemoryOf<Exec>>& conditions,
                    const ConstRagged<StripDigiFields, MemoryOf<Exec>>& digis,
                    const StripParts<MemoryOf<Exec>>& parts = {}) {
  const std::size_t modules = conditions.modules.size();
  std::ignore = b.status(modules > 0 ? digis.segments() / modules : 1);
  return detail::cluster_digis(b, config, conditions, digis, parts, 9 * digis.rows.size() / 4);
}

template <class Exec>
auto cluster_strips(const Batch<Exec>& b, const StripClusterConfig& config,
                    const StripConditions<MemoryOf<Exec>>& conditions, const UnpackedFeds<MemoryOf<Exec>>& unpacked) {
  return detail::cluster_digis(b, config, conditions, unpacked.digis, {}, unpacked.digis.rows.size() - 1);
}

template <class Memory>
struct FedClusters {
  StripClusters<Memory> found;
  FedReport<Memory> report;
};

template <class Exec>
auto cluster_fed_buffers(const Batch<Exec>& b, const FedConfig& fed_config, const StripClusterConfig& config,
                         const FedCabling<MemoryOf<Exec>>& cabling, const StripConditions<MemoryOf<Exec>>& conditions,
                         const FedBuffers<MemoryOf<Exec>>& input) {
  const Limits words{input.buffers.segments(), input.words.size()};
  const std::size_t modules = conditions.modules.size();
  const auto status = b.status(words.events);
  const FedClusters<MemoryOf<Exec>> out{
      detail::cut_strip_clusters(b, words.events * modules, words.events, 8 * words.rows),
      detail::cut_fed_report(b, input)};
  b.stage("cluster_fed_buffers", cluster_fed_buffers_workspace_bytes(b.exec(), words, modules), [&](const auto& work) {
    cluster_fed_buffers(b.exec(), fed_config, config, cabling, conditions, input, out.found, out.report, work, status);
  });
  return out;
}

template <class Exec>
auto place_strip_clusters(const Batch<Exec>& b, const ConstColumns<StripSensorFields, MemoryOf<Exec>>& sensors,
                          const ConstRagged<StripClusterFields, MemoryOf<Exec>>& clusters) {
  const auto points = b.template columns<StripPointFields>(clusters.rows.size());
  b.stage("place_strip_clusters", [&] { place_strip_clusters(b.exec(), sensors, clusters, points); });
  return points;
}

}  // namespace reko
