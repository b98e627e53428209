// SPDX-License-Identifier: Apache-2.0
#include "support/app/mu3e/field_check.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <unordered_set>

#include "support/io/text.hpp"

namespace mu3e {
namespace {

struct ChargedMomentum {
  double momentum;  // MeV
  int charge;
};

/// Counts things of either charge.
struct Tally {
  int positive = 0, negative = 0;

  void add(int charge) {
    positive += charge > 0 ? 1 : 0;
    negative += charge < 0 ? 1 : 0;
  }
  [[nodiscard]] int excess() const { return positive - negative; }
  [[nodiscard]] int all() const { return positive + negative; }
  /// The excess in standard deviations of chance.
  [[nodiscard]] double sigmas() const { return excess() / std::sqrt(std::max(all(), 1)); }
};

Tally tally_above(std::span<const ChargedMomentum> tracks, double least) {
  Tally tally;
  for (const auto& [momentum, charge] : tracks) tally.add(momentum > least ? charge : 0);
  return tally;
}

/// The momentum below which the positrons' excess reaches `count`. `tracks` are by rising momentum.
double momentum_at(std::span<const ChargedMomentum> tracks, double count) {
  int below = 0;
  for (const auto& [momentum, charge] : tracks) {
    below += charge;
    if (below >= count) return momentum;
  }
  return 0;
}

std::string strength_fault(std::vector<ChargedMomentum> tracks, float bz) {
  // In MeV. The edge is where 95 % of the positrons are below. At least a fifth should be above the least edge.
  constexpr double true_edge = 53, min_edge = 45, max_edge = 60;
  const Tally all = tally_above(tracks, 0), fast = tally_above(tracks, min_edge);
  if (all.excess() < 100 || all.sigmas() < 5) return {};
  std::ranges::sort(tracks, {}, &ChargedMomentum::momentum);
  const double edge = momentum_at(tracks, 0.95 * all.excess()), expected = 0.2 * all.excess();
  const bool is_low = edge < min_edge && expected - fast.excess() > 4 * std::sqrt(expected + fast.all());
  const bool is_high = edge > max_edge && tally_above(tracks, max_edge).sigmas() > 5;
  const bool has_one_momentum = momentum_at(tracks, 0.25 * all.excess()) > 0.8 * edge;  // as in a test beam
  if (has_one_momentum || !(is_low || is_high)) return {};
  return "the field's strength seems wrong: with bz = " + common::number_text(bz) +
         " the positrons' momenta end near " + common::fixed_text(edge, 0) + " MeV, but a muon's decay gives up to " +
         common::number_text(true_edge) +
         ". They suggest about --set bz=" + common::fixed_text(bz * true_edge / edge, 2);
}

/// A track comes back through the first layer only if one turn moves it less than that layer's length.
std::vector<float> steep_curvatures(const ChunkResult& result, std::size_t frame) {
  constexpr float min_cos_theta = 0.25F;
  std::vector<std::size_t> order(result.track_offsets[frame + 1] - result.track_offsets[frame]);
  std::iota(order.begin(), order.end(), result.track_offsets[frame]);
  std::ranges::stable_sort(order, {}, [&](std::size_t track) { return result.tracks.chi2[track]; });
  std::unordered_set<std::uint16_t> used;
  std::vector<float> curvatures;
  for (const std::size_t track : order) {
    const auto& hits = result.tracks.hits[track].in_layer;
    if (std::ranges::any_of(hits, [&](std::uint16_t hit) { return used.contains(hit); })) continue;
    used.insert(std::begin(hits), std::end(hits));
    if (std::abs(std::cos(result.tracks.theta[track])) > min_cos_theta) curvatures.push_back(result.tracks.k[track]);
  }
  return curvatures;
}

Tally steep_tally(std::span<const FieldSighting> frames, float bz) {
  std::unordered_set<float> seen;
  Tally tally;
  for (const FieldSighting& frame : frames) {
    for (const float k : frame.steep_curvatures) {
      if (std::isnormal(k) && seen.insert(k).second) tally.add(k * bz < 0 ? 1 : -1);
    }
  }
  return tally;
}

}  // namespace

Settings field_probe_settings(const Settings& stated) {
  Settings probe;
  // A field that is stated too strong would leave too little room for scattering.
  probe.bz = -std::clamp(stated.bz, -1.0F, 1.0F);
  probe.max_radius = 400 / std::abs(probe.bz);
  probe.track_chi2 = 12;
  probe.max_tracks = std::clamp(stated.max_tracks, 0, 512);
  return probe;
}

std::vector<FieldSighting> sightings_in(const ChunkResult& result) {
  std::vector<FieldSighting> frames(result.frames.size());
  for (std::size_t frame = 0; frame < frames.size(); ++frame) {
    const auto k = result.tracks.k.begin();
    frames[frame].curvatures.assign(k + result.track_offsets[frame], k + result.track_offsets[frame + 1]);
    frames[frame].steep_curvatures = steep_curvatures(result, frame);
    frames[frame].has_mirrored_decay = result.frames.reason[frame] == reko::KeepReason::vertex;
  }
  return frames;
}

std::string field_fault(std::span<const FieldSighting> frames, float bz) {
  constexpr double mev_per_tesla_mm = 0.299792458;
  constexpr std::size_t max_quiet_tracks = 40;  // among more, a vertex may come by chance
  std::unordered_set<float> seen;               // hot pixels give the same track again and again
  std::vector<ChargedMomentum> spectrum;        // from frames of several tracks, as a beam of muons gives
  Tally by_frame, by_track;
  int mirrored = 0;
  for (const FieldSighting& frame : frames) {
    Tally own;
    for (const float k : frame.curvatures) {
      if (!std::isnormal(k) || !seen.insert(k).second) continue;
      const int charge = k * bz < 0 ? 1 : -1;
      spectrum.push_back({mev_per_tesla_mm * std::abs(bz / k), charge});
      own.add(charge);
      by_track.add(charge);
    }
    if (own.all() < 3) spectrum.resize(spectrum.size() - static_cast<std::size_t>(own.all()));
    by_frame.add(own.excess());
    if (frame.has_mirrored_decay && own.excess() < 0 && frame.curvatures.size() <= max_quiet_tracks) ++mirrored;
  }
  if (by_frame.positive > 2 * by_frame.negative) return strength_fault(spectrum, bz);
  // A frame's tracks share hits, so they count only where the frames agree too.
  const bool is_sure = by_frame.sigmas() < -5.5 || (by_frame.sigmas() < -3 && by_track.sigmas() < -6) || mirrored >= 3;
  const Tally steep = steep_tally(frames, bz);
  if (!(steep.negative > 2 * steep.positive && steep.sigmas() < -4) &&
      !(by_frame.negative > 2 * by_frame.positive && is_sure)) {
    return {};
  }
  return "the field's sign seems wrong: with bz = " + common::number_text(bz) + " there are " +
         common::number_text(by_track.negative) + " tracks of electrons and " + common::number_text(by_track.positive) +
         " of positrons, but muons decay to positrons. Use --set bz=" + common::number_text(-bz) +
         ", unless x and y are mirrored or exchanged. If the hits are not of muons' decays, --set check_field=false";
}

}  // namespace mu3e
