// SPDX-License-Identifier: Apache-2.0
#include "lhcb/work.hpp"

#include "lhcb/plain_vertices.hpp"

namespace bench {

VeloWork::VeloWork(const std::vector<lhcb::EventData>& events, std::span<const lhcb::EventResult> results,
                   lhcb::Finder finder) {
  constexpr std::size_t block = 5, hit = 18, sorted_hit = 20, track_hit = 16, state = 40, vertex = 40, word = 4;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const lhcb::EventResult& result = results[i];
    const std::size_t hits = result.clusters, tracks = result.tracks.size(), used = result.hits.size();
    std::size_t input = hit * hits, flops = 0;
    if (const auto* raw = std::get_if<lhcb::RawEvent>(&events[i % events.size()])) {
      const std::size_t banks = raw->sources.size(), blocks = raw->words.size() - banks;
      input = word * raw->words.size() + 7 * banks;
      flops = 19 * hits;
      decode += Work(1, input + block * blocks, 0);
      cluster += Work(1, block * blocks + hit * hits, flops);
    }
    sort += Work(1, (hit + sorted_hit) * hits, 5 * hits);
    search += Work(1, sorted_hit * hits + track_hit * used + word * tracks, 16 * used);
    fit += Work(1, 12 * used + (word + state) * tracks, 39 * used);
    tracking += Work(1, input + word * used + (word + state) * tracks, flops + 5 * hits + (16 + 39) * used);
    clusters += hits;

    const lhcb::FinderResult& found = result.found[finder];
    const std::size_t read = vertex_track_bytes * tracks + word * found.seeds;
    double weights = 0;
    for (const auto& own : found.vertices) weights += own.tracks;
    beamline_seeds += Work(1, read, found.seeds > 0 ? 10 * tracks + 12 * histogram_entries(rows_of(result.tracks)) : 0);
    vertex_fit += Work(1, read + vertex * found.vertices.size(), 50 * weights);
    vertices += found.vertices.size();
  }
}

}  // namespace bench
