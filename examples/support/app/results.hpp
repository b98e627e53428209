// SPDX-License-Identifier: Apache-2.0
// What the experiments' results share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <reko/core/table.hpp>
#include <reko/event/vertex.hpp>

namespace common {

/// Track t has hits[hit_offsets[t], hit_offsets[t + 1]).
struct TrackHits {
  std::vector<std::uint32_t> hit_offsets{0}, hits{};

  [[nodiscard]] std::span<const std::uint32_t> hits_of(std::size_t track) const {
    return std::span(hits).subspan(hit_offsets[track], hit_offsets[track + 1] - hit_offsets[track]);
  }
  /// The hits since the last call are a track's.
  void end_track() { hit_offsets.push_back(static_cast<std::uint32_t>(hits.size())); }

  friend bool operator==(const TrackHits&, const TrackHits&) = default;
};

using Vertices = reko::Table<reko::PrimaryVertexFields>;

/// What an event or a run has lost: counts above 0, by what was dropped and then by cause.
struct Dropped {
  std::map<std::string, std::map<std::string, std::uint64_t>> counts;

  void add(const std::string& what, const std::string& cause, std::uint64_t count) {
    if (count > 0) counts[what][cause] += count;
  }
  void add(const Dropped& more) {
    more.for_each(
        [this](const std::string& what, const std::string& cause, std::uint64_t count) { add(what, cause, count); });
  }
  /// visit(what, cause, count), in the order of the alphabet.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (const auto& [what, causes] : counts) {
      for (const auto& [cause, count] : causes) visit(what, cause, count);
    }
  }
  /// By default for all causes.
  [[nodiscard]] std::uint64_t of(const std::string& what, const std::string& cause = "") const {
    std::uint64_t sum = 0;
    for_each([&](const std::string& own, const std::string& why, std::uint64_t count) {
      sum += own == what && (cause.empty() || why == cause) ? count : 0;
    });
    return sum;
  }
  void merge(auto& merger) { merger.sum(counts); }

  friend bool operator==(const Dropped&, const Dropped&) = default;
};

}  // namespace common
