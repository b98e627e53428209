// SPDX-License-Identifier: Apache-2.0
// A track's t0, and its hits for that t0.
#pragma once

#include <reko/find/merged_tracks.hpp>
#include <reko/find/track_times.hpp>
#include <reko/find/transform_drift_hits.hpp>
#include <reko/math/helix.hpp>

namespace reko::detail {

/// The helix through three hits, which are in one frame and in order of flight.
struct ThreeHitArc {
  float middle_share;  ///< of the path from the first to the last
  float impact, z_at_beam;

  KOKKOS_FORCEINLINE_FUNCTION ThreeHitArc(const DriftPosition& a, const DriftPosition& b, const DriftPosition& c) {
    const float bx = b.x - a.x, by = b.y - a.y, cx = c.x - a.x, cy = c.y - a.y;
    const float ab2 = bx * bx + by * by, ac2 = cx * cx + cy * cy, bc2 = (cx - bx) * (cx - bx) + (cy - by) * (cy - by);
    const float k = 2 * (bx * cy - by * cx) * reciprocal(square_root(ab2 * ac2 * bc2));
    // The direction at the first hit lies half the turn before the chord to the second.
    const float per_ab = reciprocal(square_root(ab2)), sine = limited(k * ab2 * per_ab / 2, 1),
                cosine = cosine_of(sine);
    const float cos_phi = (bx * cosine + by * sine) * per_ab, sin_phi = (by * cosine - bx * sine) * per_ab;
    const auto path_to = [&](float x, float y) {
      return path_towards(k, x * cos_phi + y * sin_phi, y * cos_phi - x * sin_phi);
    };
    const float to_middle = path_to(bx, by), to_last = path_to(cx, cy);
    middle_share = to_middle * reciprocal(to_last);
    const Helix<float> helix{a.x * cos_phi + a.y * sin_phi,     a.y * cos_phi - a.x * sin_phi, a.z, 0,
                             (c.z - a.z) * reciprocal(to_last), k / curvature(1.0F, 1.0F)};
    const BeamApproach<float> beam = nearest_to_beam(helix, 0.0F, 1.0F);
    impact = square_root(beam.x * beam.x + beam.y * beam.y);
    z_at_beam = beam.z;
  }
};

struct EstimateTrackTimes {
  static constexpr const char* label = "reko::estimate_track_times";
  TrackTimeConfig config;
  DriftReadout readout;
  TrackSources tracks;
  Columns<TrackTimeFields, AnyMemory> times;

  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Crew& crew, Index track) const {
    const SourcedHits own = tracks.of(track);
    float earliest = Kokkos::Experimental::finite_max_v<float>, latest = -earliest;
    int first_leg = own.count();  // its length; 0 if a hit is not the input's
    for_each(crew, own.count(), [&](int k) {
      if (!own.has_source(k) || !has_row(readout.chamber, readout.read.rows.row(own.source(k)))) {
        first_leg = 0;
        return;
      }
      earliest = lesser(readout.read.rows.time[own.source(k)], earliest);
      latest = greater(readout.read.rows.time[own.source(k)], latest);
      if ((own.hits.flags[k] & later_leg_hit) != 0) first_leg = lesser(first_leg, k);
    });
    earliest = crew.reduce(earliest, Least{});
    latest = crew.reduce(latest, Most{});
    first_leg = crew.reduce(first_leg, Least{});
    if (crew.rank() == 0) times.set_row(track, first_leg > 0 ? estimate(own, first_leg, earliest, latest) : Time{});
  }

 private:
  using Time = Row<TrackTimeFields>;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Time estimate(const SourcedHits& own, int first_leg, float earliest,
                                                          float latest) const {
    const DriftChamber<AnyMemory>& chamber = readout.chamber;
    const float per_mm = 1 / chamber.drift_velocity, drift_time = chamber.drift_length * per_mm;
    const float least = lesser(latest - drift_time, earliest);  // with `earliest`, keeps all hits in the chamber
    const auto within = [&](float t0) { return lesser(greater(t0, least), earliest); };
    const int chosen[3]{0, first_leg / 2, first_leg - 1};
    const auto side = [&](int i) { return side_of(chamber, readout.read.rows.sector[own.source(chosen[i])]); };

    Time time{within(readout.read.rows.time[own.source(0)] - drift_time + config.z_over_x * own.hits.x[0] * per_mm),
              0.29F * (earliest - least), TimeSource::drift_volume};
    // The corrections depend on t0, so a second round sees truer hits.
    const int rounds = first_leg < 3 ? 0 : chamber.corrections.size() > 0 ? 2 : 1;
    REKO_DETAIL_KEEP_LOOP
    for (int round = 0; round < rounds; ++round) {
      DriftPosition at[3];
      REKO_DETAIL_UNROLL
      for (int i = 0; i < 3; ++i) {
        const DriftPosition local = readout.position(own.source(chosen[i]), time.t0);
        const auto [c, s] = turn_by(own.hits.alpha[chosen[i]] - own.hits.alpha[0]);
        at[i] = {local.x * c - local.y * s, local.x * s + local.y * c, local.z};
      }
      const ThreeHitArc arc(at[0], at[1], at[2]);
      if (side(0) != side(2)) {  // a later t0 moves each side outwards; the three must lie on one line
        const auto kink = [&](float a, float b, float c) { return b - a - arc.middle_share * (c - a); };
        const float shift = -kink(at[0].z, at[1].z, at[2].z) / kink(side(0), side(1), side(2));
        if (!is_finite(shift)) break;
        time = {time.t0 + limited(shift, chamber.drift_length) * per_mm, config.crossing_error * per_mm,
                TimeSource::central_electrode};
      } else if (arc.impact <= config.max_impact && is_finite(arc.z_at_beam)) {
        time = {within(time.t0 - side(0) * arc.z_at_beam * per_mm), config.vertex_spread * per_mm,
                TimeSource::beam_line};
      }
    }
    return time;
  }
};

struct CorrectTrackHits {
  static constexpr const char* label = "reko::correct_track_hits";
  DriftReadout readout;
  TrackSources tracks;
  ConstColumns<TrackTimeFields, AnyMemory> times;

  template <class Crew>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Crew& crew, Index track) const {
    const SourcedHits own = tracks.of(track);
    for_each(crew, own.count(), [&](int k) {
      constexpr float nowhere = Kokkos::Experimental::quiet_NaN_v<float>;
      DriftPosition at{nowhere, nowhere, nowhere};
      if (own.has_source(k) && has_row(readout.chamber, readout.read.rows.row(own.source(k)))) {
        at = readout.position(own.source(k), times.t0[track]);
      }
      own.hits.x[k] = at.x;
      own.hits.y[k] = at.y;
      own.hits.z[k] = at.z;
    });
  }
};

}  // namespace reko::detail
