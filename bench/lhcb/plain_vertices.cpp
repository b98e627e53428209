// SPDX-License-Identifier: Apache-2.0
// The tests' reference does the peaks and the fit. Its histogram visits every bin for every track, so that is here.
#include "lhcb/plain_vertices.hpp"

#include "vertex/plain_vertices.hpp"

namespace bench {
namespace {

namespace plain = reko::test::plain;

constexpr int bins = 5600;
constexpr double start = -541, end = 859, bin_width = 0.25;

/// The bins [first, last] that a track adds to; none if it fails the cuts.
struct Reach {
  double half_width = 0;
  int first = 1, last = 0;

  explicit Reach(const PlainTrack& t) {
    const double sigma = std::sqrt(t.var_position / (t.tx * t.tx + t.ty * t.ty));
    if (!(t.x * t.x + t.y * t.y < 10 * t.var_position && sigma < (t.z < -341 ? 10 : 1.5) && t.z > start && t.z < end))
      return;
    const auto bin = [](double z) { return std::clamp(static_cast<int>((z - start) / bin_width), 1, bins - 2); };
    half_width = std::sqrt(7) * sigma;
    first = bin(t.z - half_width);
    last = bin(t.z + half_width);
  }
};

}  // namespace

std::size_t histogram_entries(const PlainTracks& tracks) {
  std::size_t entries = 0;
  for (const PlainTrack& track : tracks) {
    const Reach reach(track);
    entries += reach.last + 1 - reach.first;
  }
  return entries;
}

std::vector<float> plain_seeds(const PlainTracks& tracks) {
  std::vector<double> histogram(bins);
  for (const PlainTrack& track : tracks) {
    const Reach reach(track);
    double before = 0;
    for (int bin = reach.first; bin <= reach.last; ++bin) {
      const double u = bin == reach.last ? 1 : (start + bin_width * (bin + 1) - track.z) / reach.half_width;
      const double below = 0.5 + u * (15. / 16 + u * u * (3. / 16 * u * u - 5. / 8));
      histogram[bin] += below - before;
      before = below;
    }
  }
  std::vector<double> seeds;
  for (int first = 0, after = 0; first < bins; first = after + 1) {
    for (after = first; histogram[after] >= bin_width / (after < 800 ? 100 : 15);) ++after;
    if (after > first) plain::add_cluster_seeds(histogram, first, after, seeds);
  }
  return {seeds.begin(), seeds.end()};
}

std::vector<float> plain_vertices(const PlainTracks& tracks, const std::vector<float>& seeds) {
  plain::Tracks rows;
  rows.reserve(tracks.size());
  for (const PlainTrack& t : tracks) {
    if (t.var_position > 0) rows.push_back({t.x, t.y, t.z, t.tx, t.ty, t.var_position, 0, 0, 0, 0, 0, {}});
  }
  std::vector<float> z;
  for (const plain::Vertex& vertex : plain::vertices(rows, seeds)) z.push_back(static_cast<float>(vertex.at[2]));
  return z;
}

}  // namespace bench
