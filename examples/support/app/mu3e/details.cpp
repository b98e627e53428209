// SPDX-License-Identifier: Apache-2.0
#include "support/app/mu3e/details.hpp"

#include <cmath>
#include <utility>

#include "support/formats/mu3e/chunks.hpp"
#include "support/scoring/mu3e/matching.hpp"

namespace mu3e {
namespace {

using common::Cell;
using common::no_value;

const common::ColumnList true_particle_columns{
    {Cell::u32, "particle"}, {Cell::u8, "signal"},
    {Cell::i16, "charge"},   {Cell::f32, "p,pt", "MeV"},
    {Cell::f32, "eta"},      {Cell::u8, "found"},
    {Cell::u32, "track?"},   {Cell::f32, "q_over_p_residual?,q_over_p_error?", "1/MeV"}};

void write_hits(common::Rows& table, std::uint64_t number, const InputChunk& chunk, std::size_t frame) {
  Frame hits;
  ValidChunk(chunk.data.words).copy(frame, hits);
  const std::vector<std::uint32_t>& rows = chunk.frames[frame].rows;
  std::uint32_t position = 0;
  for (std::size_t layer = 0; layer < hits.layers.size(); ++layer) {
    for (const reko::ChunkHit& hit : hits.layers.at(layer)) {
      table.add_row(number, rows.empty() ? position : rows.at(position), layer, hit.x, hit.y, hit.z);
      ++position;
    }
  }
}

void write_particles(common::Rows& table, std::uint64_t number, const Truth& truth, const ChunkResult& result,
                     std::size_t frame) {
  for (const ParticleMatch& match : match_particles(truth, result, frame)) {
    const TrueParticle& particle = truth.particles[match.particle];
    const float pt = std::hypot(particle.px, particle.py), p = std::hypot(pt, particle.pz);
    const auto write = [&](const auto&... found) {
      table.add_row(number, match.particle, particle.is_signal != 0, particle.charge, p, pt,
                    std::asinh(particle.pz / pt), found...);
    };
    if (match.track) {
      const auto own = result.momenta[*match.track];
      const float q_over_p = static_cast<float>(own.charge) / std::hypot(own.px, own.py, own.pz);
      write(true, *match.track - result.track_offsets[frame], q_over_p - static_cast<float>(particle.charge) / p,
            std::abs(q_over_p * result.tracks.sigma_k[*match.track] / result.tracks.k[*match.track]));
    } else {
      write(false, no_value, no_value, no_value);
    }
  }
}

}  // namespace

Details::Details(bool has_tracks, common::RunLog& log)
    : has_tracks_(has_tracks),
      log_(&log),
      hits_(log.add_detail_table(
          "hit_positions", {{Cell::u32, "hit"}, {Cell::u8, "pixel_layer"}, {Cell::f32, "hit_x,hit_y,hit_z", "mm"}})),
      particles_(log.add_detail_table("true_particles", true_particle_columns)) {}

void Details::record(std::uint64_t first, const InputChunk& chunk, const ChunkResult& result,
                     std::vector<std::size_t> scored) const {
  if (!hits_) return;
  if (!has_tracks_) scored.clear();
  log_->add_later(
      8 * chunk.data.words.size(), [*this, first, &chunk, &result, scored = std::move(scored)](common::Sheet& sheet) {
        for (std::size_t frame = 0; frame < chunk.frames.size(); ++frame)
          write_hits(sheet[hits_], first + frame, chunk, frame);
        for (const std::size_t frame : scored)
          write_particles(sheet[particles_], first + frame, chunk.frames[frame].truth->truth, result, frame);
      });
}

}  // namespace mu3e
