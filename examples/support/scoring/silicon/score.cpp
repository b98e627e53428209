// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/silicon/score.hpp"

#include <cmath>
#include <cstddef>

#include "support/app/run_log.hpp"

namespace silicon {
namespace {

constexpr float stiff_pt = 1;
constexpr std::array region_names{"barrel", "endcaps"};
constexpr std::array pull_names{"phi", "theta", "q_over_p"};

std::string figure_text(double value, int decimals) {
  return std::isfinite(value) ? common::fixed_text(value, decimals) : "-";
}

}  // namespace

void Score::add(const Truth& truth, const EventResult& result, const Matches& matches) {
  ++events;
  if (matches.weight > 0) {
    ++weighted_events;
    sum_of_scores += matches.found_weight / matches.weight;
  }
  for (std::size_t i = 0; i < truth.particles.size(); ++i) {
    const Particle& particle = truth.particles[i];
    const ParticleMatch& own = matches.particles[i];
    if (own.hits < min_particle_hits) continue;
    (particle.is_primary() ? primaries : secondaries).add(own.track.has_value());
    const float eta = std::abs(particle.eta());
    if (!(particle.is_primary() && particle.pt() > stiff_pt && eta < 3)) continue;
    stiff_primaries.at(static_cast<std::size_t>(eta)).add(own.track.has_value());
    for (std::size_t k = 0; own.pulls && k < own.pulls->size(); ++k) pulls.at(eta < 1 ? 0 : 1)[k].add((*own.pulls)[k]);
  }
  for (std::size_t t = 0; t < result.tracks(); ++t) {
    fakes.add(matches.is_fake[t]);
    if (const auto fit = result.perigee(t); fit && fit->pt() > stiff_pt) stiff_fakes.add(matches.is_fake[t]);
  }
  for (const CollisionMatch& collision : matches.collisions) {
    if (collision.particles >= min_collision_particles) collisions.add(collision.vertices > 0);
    if (!collision.z_residual) continue;
    split_vertices += collision.vertices - 1;
    vertex_z.add(*collision.z_residual);
  }
  fake_vertices.part += matches.fake_vertices;
  fake_vertices.whole += result.vertices.size();
}

std::string describe(const Score& score) {
  using common::number_text;
  constexpr auto row = common::table_row<38, 10>;
  const auto share = [&](const std::string& name, const Share& own) {
    return row(name, {number_text(own.part), number_text(own.whole), common::percent_text(own.rate())});
  };
  std::string text = common::summary_line(
      "Score", figure_text(score.trackml(), 4) +
                   " on primaries, by TrackML's rule (events with truth: " + number_text(score.events) + ")");
  text += row("particles need 4 labelled hits", {"count", "of", "share"});
  text += share("found primaries", score.primaries);
  for (std::size_t i = 0; i < score.stiff_primaries.size(); ++i)
    text += share("  above 1 GeV, |eta| " + number_text(i) + " to " + number_text(i + 1), score.stiff_primaries.at(i));
  text += share("found secondaries", score.secondaries) + share("fake tracks", score.fakes) +
          share("  above 1 GeV", score.stiff_fakes) + share("found collisions", score.collisions) +
          share("fake vertices", score.fake_vertices);
  text += row("pulls of primaries above 1 GeV", {"mean", "RMS", "core"});
  for (std::size_t region = 0; region < region_names.size(); ++region) {
    for (std::size_t k = 0; k < pull_names.size(); ++k) {
      const auto& own = score.pulls.at(region).at(k);
      text += row(std::string(pull_names.at(k)) + " in the " + region_names.at(region),
                  {figure_text(own.mean(), 2), figure_text(own.rms(), 2), figure_text(own.core(), 2)});
    }
  }
  const auto& z = score.vertex_z;
  return text + row("residuals of the vertices in z, um",
                    {figure_text(1000 * z.mean(), 1), figure_text(1000 * z.rms(), 1), figure_text(1000 * z.core(), 1)});
}

void add_to_report(const Score& score, common::Report& report) {
  const auto found = [&](const std::string& place, const char* whole, const Share& own) {
    report.set("/physics/" + place + "/" + whole, own.whole);
    report.set("/physics/" + place + "/found", own.part);
    report.set("/physics/" + place + "/efficiency", own.rate());
  };
  const auto fake = [&](const std::string& place, const char* whole, const Share& own) {
    report.set("/physics/" + place + whole, own.whole);
    report.set("/physics/" + place + "fakes", own.part);
    report.set("/physics/" + place + "fake_rate", own.rate());
  };
  const auto spread = [&](const std::string& place, const auto& own) {
    report.set("/physics/" + place + "/count", own.count());
    report.set("/physics/" + place + "/mean", own.mean());
    report.set("/physics/" + place + "/rms", own.rms());
    report.set("/physics/" + place + "/core", own.core());
  };
  report.set("/physics/events", score.events);
  report.set("/physics/score", score.trackml());
  found("primaries", "particles", score.primaries);
  found("secondaries", "particles", score.secondaries);
  fake("", "tracks", score.fakes);
  fake("above_1_gev/", "tracks", score.stiff_fakes);
  for (std::size_t i = 0; i < score.stiff_primaries.size(); ++i)
    found("above_1_gev/primaries_by_eta/" + common::number_text(i), "particles", score.stiff_primaries.at(i));
  for (std::size_t region = 0; region < region_names.size(); ++region) {
    for (std::size_t k = 0; k < pull_names.size(); ++k)
      spread(std::string("pulls/") + region_names.at(region) + "/" + pull_names.at(k), score.pulls.at(region).at(k));
  }
  found("vertices", "collisions", score.collisions);
  fake("vertices/", "vertices", score.fake_vertices);
  report.set("/physics/vertices/split", score.split_vertices);
  spread("vertices/z_residual", score.vertex_z);
}

}  // namespace silicon
