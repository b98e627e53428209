// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/mu3e/score.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

#include "support/app/run_log.hpp"
#include "support/io/text.hpp"
#include "support/scoring/mu3e/matching.hpp"

namespace mu3e {
namespace {

using common::fixed_text;
using common::number_text;
using common::percent_text;
using common::ratio;
using common::summary_line;

using reko::KeepReason;

bool overflowed(KeepReason reason) { return reason != KeepReason::none && reason != KeepReason::vertex; }

void count(KeptFrames& kept, KeepReason reason) {
  ++kept.frames;
  if (reason != KeepReason::none) ++(overflowed(reason) ? kept.by_overflow : kept.by_vertex);
}

/// For each particle the first track that has its first four hits.
std::vector<std::optional<std::size_t>> match(const Truth& truth, const ChunkResult& result, std::size_t frame) {
  std::vector<std::optional<std::size_t>> matches(truth.particles.size());
  for (std::size_t track = result.track_offsets.at(frame); track < result.track_offsets.at(frame + 1); ++track) {
    const auto& hits = result.tracks.hits[track].in_layer;
    const std::uint32_t particle = truth.labels.at(hits[0]).particle;
    bool is_true = particle != HitLabel::noise;
    for (std::uint32_t i = 0; i < std::size(hits); ++i)
      is_true = is_true && truth.labels.at(hits[i]) == HitLabel{particle, i};
    if (is_true && !matches.at(particle)) matches[particle] = track;
  }
  return matches;
}

void score_tracks(Score& score, const Truth& truth, const ChunkResult& result, std::size_t frame) {
  score.tracks += result.track_offsets.at(frame + 1) - result.track_offsets.at(frame);
  for (const auto& [index, track] : match_particles(truth, result, frame)) {
    const TrueParticle& particle = truth.particles[index];
    ++score.all_particles.reconstructible;
    score.signal_particles.reconstructible += particle.is_signal;
    if (track) {
      const auto own = result.momenta[*track];
      ++score.all_particles.found;
      score.signal_particles.found += particle.is_signal;
      const double error = std::hypot(own.px, own.py, own.pz) / std::hypot(particle.px, particle.py, particle.pz) - 1;
      // On a grid the sums are exact, so they do not depend on how frames are shared out.
      const auto on_grid = [](double value) { return std::nearbyint(value * 0x1p30) * 0x1p-30; };
      score.momentum_error_sum += on_grid(error);
      score.momentum_error_squares += on_grid(error * error);
    }
  }
}

std::string kept_text(const KeptFrames& kept, const std::string& which) {
  const auto precise = [](double share) { return fixed_text(100 * share, 3) + " %"; };
  return precise(kept.share()) + " kept (" + precise(kept.vertex_share()) + " by a vertex, " +
         precise(kept.overflow_share()) + " by overflow) of " + number_text(kept.frames) + " frames " + which;
}

std::string found_text(const FoundParticles& particles) {
  return percent_text(particles.efficiency()) + " of " + number_text(particles.reconstructible);
}

}  // namespace

std::vector<ParticleMatch> match_particles(const Truth& truth, const ChunkResult& result, std::size_t frame) {
  std::vector<ParticleMatch> counted;
  if (overflowed(result.frames.reason.at(frame))) return counted;
  const auto matches = match(truth, result, frame);
  for (std::size_t i = 0; i < matches.size(); ++i) {
    if (truth.particles[i].is_reconstructible) counted.push_back({i, matches[i]});
  }
  return counted;
}

void Score::add(const Truth& truth, const ChunkResult& result, std::size_t frame) {
  const KeepReason reason = result.frames.reason.at(frame);
  ++frames;
  hits += truth.labels.size();
  triplets += result.frames.triplets[frame];
  if (truth.has_signal()) {
    ++frames_with_signal;
    const auto is_lost = [](const TrueParticle& p) { return p.is_signal && !p.is_reconstructible; };
    if (std::ranges::none_of(truth.particles, is_lost)) count(signal, reason);
  } else {
    count(ordinary, reason);
  }
  if (has_tracks && !overflowed(reason)) score_tracks(*this, truth, result, frame);
}

void Score::add(std::span<const Truth> truths, std::span<const ChunkResult> results) {
  std::size_t total = 0;
  for (const ChunkResult& result : results) total += result.frames.size();
  if (total != truths.size()) throw std::invalid_argument("Score: the results and the truths are of different frames");
  auto truth = truths.begin();
  for (const ChunkResult& result : results) {
    for (std::size_t frame = 0; frame < result.frames.size(); ++frame) add(*truth++, result, frame);
  }
}

double Score::momentum_bias() const { return momentum_error_sum * ratio(1, all_particles.found); }

double Score::momentum_resolution() const {
  return std::sqrt(std::abs(momentum_error_squares * ratio(1, all_particles.found) - std::pow(momentum_bias(), 2)));
}

std::string Score::describe() const {
  const auto mean = [&](std::uint64_t sum) { return fixed_text(ratio(sum, frames), 1); };
  std::string text =
      summary_line("Truth", number_text(frames) + " frames, " + number_text(frames_with_signal) +
                                " with a signal decay; a frame has " + mean(hits) + " hits, " + mean(triplets) +
                                " triplets" + (has_tracks ? ", " + mean(tracks) + " tracks" : ""));
  if (signal.frames > 0) text += summary_line("Signal", kept_text(signal, "with a reconstructible signal"));
  if (ordinary.frames > 0) text += summary_line("Ordinary", kept_text(ordinary, "with no signal"));
  if (all_particles.reconstructible > 0) {
    const bool has_signal = signal_particles.reconstructible > 0;
    text += summary_line("Found", found_text(all_particles) + " reconstructible particles" +
                                      (has_signal ? "; " + found_text(signal_particles) + " from the signal" : ""));
    text += summary_line(
        "Momentum", "resolution " + percent_text(momentum_resolution()) + ", bias " + percent_text(momentum_bias()));
  }
  return text;
}

void Score::add_to(common::Report& report) const {
  report.set("/truth/frames", frames);
  report.set("/truth/frames_with_signal", frames_with_signal);
  report.set("/truth/hits_per_frame", ratio(hits, frames));
  report.set("/truth/triplets_per_frame", ratio(triplets, frames));
  for (const auto& [place, kept] : {std::pair{std::string("/truth/signal"), signal}, {"/truth/ordinary", ordinary}}) {
    report.set(place + "/frames", kept.frames);
    report.set(place + "/kept", kept.share());
    report.set(place + "/kept_by_vertex", kept.vertex_share());
    report.set(place + "/kept_by_overflow", kept.overflow_share());
  }
  if (!has_tracks) return;
  report.set("/truth/tracks_per_frame", ratio(tracks, frames));
  report.set("/truth/particles/reconstructible", all_particles.reconstructible);
  report.set("/truth/particles/efficiency", all_particles.efficiency());
  report.set("/truth/signal_particles/reconstructible", signal_particles.reconstructible);
  report.set("/truth/signal_particles/efficiency", signal_particles.efficiency());
  report.set("/truth/momentum_resolution", momentum_resolution());
  report.set("/truth/momentum_bias", momentum_bias());
}

}  // namespace mu3e
