// SPDX-License-Identifier: Apache-2.0
// One pass of the full filter, from a track's outermost hit to the beam.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/flat.hpp>
#include <reko/find/detail/prolongation/layer_steps.hpp>
#include <reko/kalman/detail/helix/referenced_filter.hpp>
#include <reko/kalman/helix_fit_config.hpp>

namespace reko::detail {

/// Sparse layers, with the hits that each track has there.
struct LayersOfTracks {
  LayerSteps steps;
  ConstRagged<LayerHitFields, AnyMemory> hits;
  LayerMatchFields<ConstPointer> found;

  /// The row of a track's hit, or no_layer_hit if it names none of this event and layer.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index row(Index event, std::size_t track, int layer) const {
    const std::size_t own = std::size_t{hits.offsets[event]} + found.hits[track][layer];
    const bool exists = own < lesser<std::size_t>(hits.offsets[event + 1], hits.rows.size()) &&
                        hits.rows.layer[own] == layer && steps.has_hits(layer);
    return exists ? static_cast<Index>(own) : no_layer_hit;
  }
  /// The innermost and the outermost layer with a hit; count and -1 if there is none.
  KOKKOS_FORCEINLINE_FUNCTION void ends(Index event, std::size_t track, int& first, int& last) const {
    first = steps.count;
    last = -1;
    for (int layer = 0; layer < steps.count; ++layer) {
      if (row(event, track, layer) == no_layer_hit) continue;
      first = lesser(first, layer);
      last = layer;
    }
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION FramePlane plane(Index own, int layer) const {
    return steps.plane_of_hit(layer, hits.rows.sector[own], hits.rows.x[own], hits.rows.y[own]);
  }
};

template <class Field, class Errors>
struct RefitWithLayers {
  static constexpr const char* label = "reko::refit_with_layers";
  HelixFitConfig config;
  Field field;
  UniformMaterial material;
  Errors errors;
  LayersOfTracks inner, outer;
  RowEvents events;
  ConstRagged<FrameHitFields, AnyMemory> own_hits;
  const std::uint8_t* hit_used;
  HelixStateFields<ConstPointer> states;
  DriftingTimes times;
  Columns<HelixStateFields, AnyMemory> at_beam;
  const float* masses;

  struct Pass {
    FramedFilter filter;
    Index event;
    std::size_t track;
    int hits;
    float mass;
  };

  KOKKOS_FUNCTION void operator()(std::size_t track) const {
    const Index event = events.event_of(track);
    if (event == events.events()) return;
    Pass p{{{states.helix[track], states.covariance[track], states.chi2[track]}, states.alpha[track]},
           event,
           track,
           states.hits[track],
           read_masses<float>(masses, static_cast<int>(track))};
    Row<HelixStateFields> result{};
    result.status = states.status[track] == HelixStatus::ok ? refit(p) : states.status[track];
    if (result.status == HelixStatus::ok) {
      const int ndf = states.ndf[track] + 2 * (p.hits - states.hits[track]);
      result = {p.filter.alpha,
                p.filter.helix,
                p.filter.covariance,
                p.filter.chi2,
                static_cast<std::uint16_t>(lesser(greater(ndf, 0), 0xFFFF)),
                static_cast<std::uint16_t>(p.hits),
                HelixStatus::ok};
    }
    at_beam.set_row(track, result);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION HelixStatus refit(Pass& p) const {
    int innermost = 0, outermost = 0, unused = 0;
    inner.ends(p.event, p.track, innermost, unused);
    outer.ends(p.event, p.track, unused, outermost);
    if (innermost == inner.steps.count && outermost < 0) return HelixStatus::bad_hits;
    FramedFilter& filter = p.filter;
    const float fixed_q = q_without_field(filter, field, config.pt_without_field);
    const DriftingTime time = times.of(p.track);

    // Without outer hits, the given state is already the result of this part.
    if (outermost >= 0) {
      const Index first = own_hits.offsets[p.track], end = own_hits.offsets[p.track + 1];
      if (first > end || end > own_hits.rows.size() || end - first > max_helix_hits) return HelixStatus::bad_hits;
      // The first hits throw the momentum about, so the material sees the one that is known.
      const float known_q = fixed_q == 0 ? filter.helix.q_over_pt : fixed_q;
      if (!start_at(p, outermost, time) || !pass_layers(p, outer, outermost, 0, known_q)) return HelixStatus::too_steep;
      outer.steps.loosen(filter, time);
      pass_own_hits(p, first, end, known_q);
    }
    inner.steps.loosen(filter, time);
    if (!pass_layers(p, inner, inner.steps.count - 1, innermost, fixed_q)) return HelixStatus::too_steep;

    REKO_DETAIL_KEEP_LOOP
    for (int round = 0; round < 3; ++round) {  // more than one if the field changes on the way
      const BeamApproach<float> beam = nearest_to_beam(filter.helix, filter.alpha, filter.bz_in(field));
      if (!filter.go_to({angle_of(beam.cos_phi, beam.sin_phi), 0}, field, NoMaterial{}, 0))
        return HelixStatus::too_steep;
      if (magnitude(filter.helix.sin_phi) < 1e-4F) break;
    }
    const bool valid = is_finite(filter.helix) && is_finite(filter.chi2) && is_positive(filter.covariance);
    return valid ? HelixStatus::ok : HelixStatus::bad_covariance;
  }

  /// Takes the state to the outermost hit, and forgets all but a thousandth of what it knew.
  KOKKOS_FORCEINLINE_FUNCTION bool start_at(Pass& p, int layer, const DriftingTime& time) const {
    constexpr float looseness = 1000;
    FramedFilter& filter = p.filter;
    if (!filter.go_to(outer.plane(outer.row(p.event, p.track, layer), layer), field, NoMaterial{}, 0, true))
      return false;
    const Symmetric<float, 5>& c = filter.covariance;
    filter.covariance =
        Symmetric<float, 5>::diagonal({c(0, 0) * looseness, c(1, 1) * looseness, c(2, 2) * looseness,
                                       c(3, 3) * looseness, lesser(c(4, 4) * looseness, max_var_q_over_pt)});
    outer.steps.loosen(filter, time);
    filter.chi2 = 0;
    p.hits = 0;
    return true;
  }

  /// From layer `from` inwards, for as long as the track meets layers. False unless it gets through layer `needed`.
  KOKKOS_FORCEINLINE_FUNCTION bool pass_layers(Pass& p, const LayersOfTracks& layers, int from, int needed,
                                               float fixed_q) const {
    const LayerSteps& steps = layers.steps;
    float bz = p.filter.bz_in(field);
    REKO_DETAIL_KEEP_LOOP
    for (int layer = from; layer >= 0; --layer) {
      const Index row = layers.row(p.event, p.track, layer);
      const FramePlane plane = row == no_layer_hit ? FramePlane{} : layers.plane(row, layer);
      if (!steps.go_to(layer, row != no_layer_hit, plane, p.filter, bz, field, {fixed_q, p.mass}, false))
        return layer < needed;
      if (row != no_layer_hit) {
        if (!p.filter.update(steps.y_on_plane(layers.hits.rows.y[row]), layers.hits.rows.z[row],
                             steps.layers.var_y[layer], steps.layers.var_z[layer])) {
          return false;
        }
        ++p.hits;
      }
      steps.cross(layer, p.filter, false, Traveller{fixed_q, p.mass});
    }
    return true;
  }

  /// Those that the fit used, weighted as there.
  KOKKOS_FORCEINLINE_FUNCTION void pass_own_hits(Pass& p, Index first, Index end, float fixed_q) const {
    Index leg_end = first;
    while (leg_end < end && (own_hits.rows.flags[leg_end] & later_leg_hit) == 0) ++leg_end;
    float last_z = 0;
    REKO_DETAIL_KEEP_LOOP
    for (Index row = leg_end; row-- > first;) {
      const Row<FrameHitFields> hit = own_hits.rows.row(row);
      if (hit_used[row] == 0 || !p.filter.go_to({hit.alpha, hit.x}, field, for_mass(material, p.mass), fixed_q))
        continue;
      if (hit.z * last_z < 0) p.filter.covariance(1, 1) += config.crossing_variance;
      last_z = hit.z;
      HitVariances<float> own = errors(int{hit.layer}, hit.z, p.filter.helix.sin_phi, p.filter.helix.tan_dip);
      if ((hit.flags & shared_hit) != 0) {
        own = {config.shared_scale * (own.y + config.shared_variance),
               config.shared_scale * (own.z + config.shared_variance)};
      }
      p.hits += p.filter.update(hit.y, hit.z, own.y, own.z) ? 1 : 0;
    }
  }
};

}  // namespace reko::detail
