// SPDX-License-Identifier: Apache-2.0
// Where along the beam a finder expects vertices.
#pragma once

#include <cstddef>

#include <reko/core/span.hpp>

namespace reko {

/// Every event has the same room, z.size() / counts.size(), so no launcher needs memory that grows with the batch. An
/// event with more seeds gets overflow, and a flagged event a count of 0.
template <class Memory>
struct VertexSeeds {
  Span<Index, Memory> counts;  ///< one for each event
  Span<float, Memory> z;       ///< mm, rising within an event; those of event e start at e * room()

  [[nodiscard]] KOKKOS_FUNCTION std::size_t room() const { return counts.size() == 0 ? 0 : z.size() / counts.size(); }
  [[nodiscard]] KOKKOS_FUNCTION VertexSeeds slice(std::size_t first, std::size_t events) const {
    return {counts.slice(first, events), z.slice(first * room(), events * room())};
  }
};

}  // namespace reko
