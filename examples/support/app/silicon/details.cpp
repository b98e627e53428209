// SPDX-License-Identifier: Apache-2.0
#include "support/app/silicon/details.hpp"

#include <array>
#include <cmath>
#include <cstddef>

namespace silicon {

Details::Details(common::RunLog& log)
    : log_(&log),
      hits_(log.add_detail_table("hit_positions", {{common::Cell::u32, "hit"}, {common::Cell::f32, "x,y,z", "mm"}})),
      particles_(log.add_detail_table("true_particles", {{common::Cell::u32, "particle"},
                                                         {common::Cell::u8, "primary"},
                                                         {common::Cell::f32, "pt", "GeV"},
                                                         {common::Cell::f32, "eta"},
                                                         {common::Cell::u8, "found"},
                                                         {common::Cell::u32, "hits,track?"},
                                                         {common::Cell::f32, "phi_pull?,theta_pull?,q_over_p_pull?"}})),
      vertices_(log.add_detail_table("true_vertices", {{common::Cell::f32, "x,y,z", "mm"},
                                                       {common::Cell::u32, "particles"},
                                                       {common::Cell::u8, "found"},
                                                       {common::Cell::f32, "z_residual?", "mm"}})) {}

void Details::record(std::uint64_t number, const Event& event, const std::optional<Matches>& matches) const {
  if (!hits_) return;
  log_->add_later(32 * event.data.size(), [*this, number, &event, &matches](common::Sheet& sheet) {
    const auto along = [&](float Point::*axis) {
      return [&event, axis](std::size_t hit) { return event.data[hit].at.*axis; };
    };
    sheet[hits_].add_rows(0, event.data.size(),
                          {{"event", number},
                           {"hit", common::row_number},
                           {"x", along(&Point::x)},
                           {"y", along(&Point::y)},
                           {"z", along(&Point::z)}});
    if (!matches || !event.truth) return;
    for (std::size_t i = 0; i < matches->particles.size(); ++i) {
      const Particle& particle = event.truth->particles[i];
      const ParticleMatch& own = matches->particles[i];
      if (own.hits < min_particle_hits) continue;
      const auto pull = [&](std::size_t k) { return own.pulls ? std::optional(own.pulls->at(k)) : std::nullopt; };
      sheet[particles_].add_row(number, i, particle.is_primary(), particle.pt(), particle.eta(), own.track.has_value(),
                                own.hits, own.track, pull(0), pull(1), pull(2));
    }
    for (const CollisionMatch& own : matches->collisions)
      sheet[vertices_].add_row(number, own.at.x, own.at.y, own.at.z, own.particles, own.vertices > 0, own.z_residual);
  });
}

}  // namespace silicon
