// SPDX-License-Identifier: Apache-2.0
// What the experiments' results share.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <reko/core/table.hpp>
#include <reko/event/vertex.hpp>

#include "support/io/table.hpp"

namespace common {

/// Track t has hits[hit_offsets[t], hit_offsets[t + 1]).
struct TrackHits {
  std::vector<std::uint32_t> hit_offsets{0}, hits{};

  [[nodiscard]] std::span<const std::uint32_t> hits_of(std::size_t track) const {
    return std::span(hits).subspan(hit_offsets[track], hit_offsets[track + 1] - hit_offsets[track]);
  }
  /// The hits since the last call are a track's.
  void end_track() { hit_offsets.push_back(static_cast<std::uint32_t>(hits.size())); }
  /// To a table of event, track and hit.
  void write_hits(TableWriter& table, std::uint64_t event, std::uint64_t first_track = 0) const {
    for (std::size_t track = 0; track + 1 < hit_offsets.size(); ++track) {
      for (const std::uint32_t hit : hits_of(track)) table.add_row(event, first_track + track, hit);
    }
  }

  friend bool operator==(const TrackHits&, const TrackHits&) = default;
};

using Vertices = reko::Table<reko::PrimaryVertexFields>;

/// With the columns event, `label`, and sigma_x to sigma_z beside their own.
inline void write_vertices(TableWriter& table, std::uint64_t event, const Column& label, const Vertices& vertices) {
  const auto root = [](const std::vector<float>& variances) {
    return [&variances](std::size_t i) { return std::sqrt(variances[i]); };
  };
  table.add_rows(0, vertices.size(),
                 {{"event", event},
                  label,
                  {"sigma_x", root(vertices.var_x)},
                  {"sigma_y", root(vertices.var_y)},
                  {"sigma_z", root(vertices.var_z)}},
                 vertices);
}

/// What an event or a run has lost: counts above 0, by what was dropped and then by cause.
struct Dropped {
  static constexpr const char* columns = "event,what,cause,count";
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
  /// To a table with `columns`, if there is one.
  void write(TableWriter* table, std::uint64_t event) const {
    if (table != nullptr) for_each([&](const auto&... cells) { table->add_row(event, cells...); });
  }
  void merge(auto& merger) { merger.sum(counts); }

  friend bool operator==(const Dropped&, const Dropped&) = default;
};

}  // namespace common
