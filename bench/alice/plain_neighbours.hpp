// SPDX-License-Identifier: Apache-2.0
// The neighbour finder as plain scalar C++: each row is sorted by z, and a window is a binary search and a scan.
// It is for planes, with windows about a hit's own z. Lengths are mm.
#pragma once

#include <cstddef>
#include <cstdint>
#include <reko/find/neighbours.hpp>
#include <vector>

#include "alice/detector.hpp"
#include "support/app/alice/event.hpp"

namespace bench {

class PlainNeighbours {
 public:
  struct Hit {
    float y, z;
    std::uint32_t id;                                        ///< its position in the event
    std::uint32_t up = reko::no_link, down = reko::no_link;  ///< places in hits()
  };

  /// Sorts the clusters.
  PlainNeighbours(const reko::NeighbourConfig& config, const alice::Layout& layout, const alice::Clusters& event);

  void run();
  [[nodiscard]] const std::vector<Hit>& hits() const { return hits_; }
  /// Whether a row within two steps of the hit's has no hits. The library links over such rows, and this does not.
  [[nodiscard]] bool is_near_empty_row(std::uint32_t place) const;
  /// Of the last run: 4 for each hit in a window, and 5 for each pair of those.
  [[nodiscard]] std::size_t flops() const { return flops_; }

 private:
  struct Near {
    std::uint32_t place;
    float y, z;  ///< slopes
  };
  struct Choice {
    std::uint32_t up, down;
    float kink;
  };

  void find_near(const Hit& hit, int row, int step, std::vector<Near>& found) const;
  void choose(int row, std::uint32_t place);

  reko::NeighbourConfig config_;
  int layers_;
  std::vector<float> x_;
  std::vector<std::uint32_t> starts_;
  std::vector<Hit> hits_;
  std::vector<Choice> choices_;
  std::vector<Near> above_, below_;
  std::size_t flops_ = 0;
};

}  // namespace bench
