// SPDX-License-Identifier: Apache-2.0
// Fitted primary vertices.
#pragma once

#include <cstddef>

#include <reko/core/columns.hpp>
#include <reko/core/span.hpp>
#include <reko/event/vertex.hpp>

namespace reko {

/// As with VertexSeeds, every event has the same room. A flagged event has a count of 0.
template <class Memory>
struct PrimaryVertices {
  Span<Index, Memory> counts;                 ///< one for each event
  Columns<PrimaryVertexFields, Memory> rows;  ///< in the order of their seeds; those of event e start at e * room()

  [[nodiscard]] KOKKOS_FUNCTION std::size_t room() const {
    return counts.size() == 0 ? 0 : rows.size() / counts.size();
  }
  /// One event's vertices. Reads its count, so the caller must be able to access Memory.
  KOKKOS_FUNCTION Columns<PrimaryVertexFields, Memory> operator[](std::size_t event) const {
    return rows.slice(event * room(), counts[event]);
  }
};

}  // namespace reko
