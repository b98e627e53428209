// SPDX-License-Identifier: Apache-2.0
#include "support/app/mu3e/details.hpp"

#include <cmath>

#include "support/formats/mu3e/chunks.hpp"
#include "support/scoring/mu3e/matching.hpp"

namespace mu3e {

Details::Details(bool has_tracks, common::RunLog& log)
    : has_tracks_(has_tracks),
      hits_(log.add_detail_table("hit_positions.csv", "event,hit,pixel_layer,hit_x,hit_y,hit_z")),
      particles_(log.add_detail_table(
          "true_particles.csv", "event,particle,signal,charge,p,pt,eta,found,track,q_over_p_residual,q_over_p_error")) {
}

void Details::add_hits(std::uint64_t number, const InputChunk& chunk, std::size_t frame) {
  if (hits_ == nullptr) return;
  Frame hits;
  ValidChunk(chunk.data.words).copy(frame, hits);
  const std::vector<std::uint32_t>& rows = chunk.frames[frame].rows;
  std::uint32_t position = 0;
  for (std::size_t layer = 0; layer < hits.layers.size(); ++layer) {
    for (const reko::ChunkHit& hit : hits.layers.at(layer)) {
      hits_->add_row(number, rows.empty() ? position : rows.at(position), layer, hit.x, hit.y, hit.z);
      ++position;
    }
  }
}

void Details::add_particles(std::uint64_t number, const Truth& truth, const ChunkResult& result, std::size_t frame) {
  if (particles_ == nullptr || !has_tracks_) return;
  for (const ParticleMatch& match : match_particles(truth, result, frame)) {
    const TrueParticle& particle = truth.particles[match.particle];
    const float pt = std::hypot(particle.px, particle.py), p = std::hypot(pt, particle.pz);
    const auto write = [&](const auto&... found) {
      particles_->add_row(number, match.particle, particle.is_signal != 0, particle.charge, p, pt,
                          std::asinh(particle.pz / pt), found...);
    };
    if (match.track) {
      const auto own = result.momenta[*match.track];
      const float q_over_p = static_cast<float>(own.charge) / std::hypot(own.px, own.py, own.pz);
      write(true, *match.track - result.track_offsets[frame], q_over_p - static_cast<float>(particle.charge) / p,
            std::abs(q_over_p * result.tracks.sigma_k[*match.track] / result.tracks.k[*match.track]));
    } else {
      write(false, "", "", "");
    }
  }
}

}  // namespace mu3e
