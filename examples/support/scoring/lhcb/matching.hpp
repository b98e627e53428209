// SPDX-License-Identifier: Apache-2.0
// Which track has which true particle, and likewise for vertices. The scores and the details both count by it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "support/app/lhcb/event.hpp"
#include "support/scoring/lhcb/score.hpp"
#include "support/scoring/lhcb/truth.hpp"

namespace lhcb {

struct ParticleMatch {
  std::array<bool, category_names.size()> categories{};  // in the order of Category
  std::uint64_t count = 0;                               // of the tracks that match it
  double purity_sum = 0, hit_efficiency_sum = 0;
  std::size_t best = 0, best_hits = 0;  // the first of those tracks with most of its hits
};

struct TrackMatches {
  std::vector<ParticleMatch> particles;  // one for each of the truth's
  std::uint64_t tracks = 0, ghosts = 0;
};

TrackMatches match_tracks(const Truth& truth, const EventResult& result);

struct VertexMatch {
  std::optional<reko::Row<reko::PrimaryVertexFields>> nearest{};  // of those that match it, if any
  std::uint64_t count = 0;
  bool is_reconstructible = false, is_isolated = false;
};

struct VertexMatches {
  std::vector<VertexMatch> vertices;  // one for each true one
  std::vector<float> unmatched_z;
};

VertexMatches match_vertices(std::span<const Vertex> truth, const Vertices& fitted);

}  // namespace lhcb
