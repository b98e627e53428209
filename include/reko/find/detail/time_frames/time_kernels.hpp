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
  float impact, z_at_beam, radius;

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
    radius = reciprocal(magnitude(k));
  }
};

/// Sums for the line z + side * shift = a + b * path through hits on both sides of the central electrode.
struct CrossingSums {
  float n = 0, p = 0, s = 0, z = 0, pp = 0, ps = 0, pz = 0, sz = 0, zz = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(float path, float side, float own_z) {
    n += 1, p += path, s += side, z += own_z;
    pp += path * path, ps += path * side, pz += path * own_z, sz += side * own_z, zz += own_z * own_z;
  }
  /// The hits' error is their scatter about the line, to which `usual_error` counts as half a hit more.
  KOKKOS_FORCEINLINE_FUNCTION void solve(float usual_error, float& shift, float& variance) const {
    const float path2 = pp - p * p / n, path_side = ps - p * s / n, path_z = pz - p * z / n;
    const float side2 = n - s * s / n - path_side * path_side / path2;
    const float side_z = sz - s * z / n - path_side * path_z / path2;
    shift = -side_z / side2;
    const float squares = zz - z * z / n - path_z * path_z / path2 + side_z * shift;
    variance = (greater(squares, 0.0F) + usual_error * usual_error / 2) / ((n - 2.5F) * side2);
  }
};

struct EstimateTrackTimes {
  static constexpr const char* label = "reko::estimate_track_times";
  TrackTimeConfig config;
  DriftReadout readout;
  TrackSources tracks;
  Columns<TrackTimeFields, AnyMemory> times;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Index track) const {
    const SourcedHits own = tracks.of(track);
    float earliest = Kokkos::Experimental::finite_max_v<float>, latest = -earliest;
    int first_leg = own.count();  // its length; 0 if a hit is not the input's
    for_each(team, own.count(), [&](int k) {
      if (!own.has_source(k) || !has_row(readout.chamber, readout.read.rows.row(own.source(k)))) {
        first_leg = 0;
        return;
      }
      earliest = lesser(readout.read.rows.time[own.source(k)], earliest);
      latest = greater(readout.read.rows.time[own.source(k)], latest);
      if ((own.hits.flags[k] & later_leg_hit) != 0) first_leg = lesser(first_leg, k);
    });
    earliest = team.reduce(earliest, Least{});
    latest = team.reduce(latest, Most{});
    first_leg = team.reduce(first_leg, Least{});
    if (team.rank() != 0) return;
    Time time = first_leg > 0 ? estimate(own, first_leg, earliest, latest) : Time{};
    if (time.source == TimeSource::central_electrode) time = at_crossing(own, first_leg, time.t0);
    times.set_row(track, time);
  }

 private:
  using Time = Row<TrackTimeFields>;
  static constexpr float hit_error = 1;  // mm, in z: no limit from the drift volume is sharper
  /// A decay that makes a track miss the beam moves it about as far in z. These are the errors for a unit of impact.
  /// A track that turns within the chamber may also have spiralled along z.
  static constexpr float beam_line_spread = 0.6F, drift_volume_spread = 0.9F, looper_factor = 2.5F;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float side_of_hit(const SourcedHits& own, int k) const {
    return side_of(readout.chamber, readout.read.rows.sector[own.source(k)]);
  }
  /// In the frame of the track's first hit.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION DriftPosition position(const SourcedHits& own, int k, float t0) const {
    const DriftPosition local = readout.position(own.source(k), t0);
    const auto [c, s] = turn_by(own.hits.alpha[k] - own.hits.alpha[0]);
    return {local.x * c - local.y * s, local.x * s + local.y * c, local.z};
  }

  /// Improves a t0 by the hits near the electrode, between which the track has hardly scattered.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Time at_crossing(const SourcedHits& own, int first_leg, float t0) const {
    constexpr int reach = 10;
    int crossing = first_leg - 1;  // becomes a hit on the last one's side, after one on the first one's
    for (int before = 0; crossing - before > 1;) {
      const int middle = (before + crossing) / 2;
      (side_of_hit(own, middle) == side_of_hit(own, 0) ? before : crossing) = middle;
    }
    const int first = greater(crossing - reach, 0);
    CrossingSums sums;
    DriftPosition last{};
    float path = 0;
    REKO_DETAIL_KEEP_LOOP
    for (int k = first; k < lesser(crossing + reach, first_leg); ++k) {
      const DriftPosition at = position(own, k, t0);
      if (k > first) path += square_root((at.x - last.x) * (at.x - last.x) + (at.y - last.y) * (at.y - last.y));
      sums.add(path, side_of_hit(own, k), at.z);
      last = at;
    }
    float shift = 0, variance = 0;
    sums.solve(hit_error, shift, variance);
    const float per_mm = 1 / readout.chamber.drift_velocity;
    const bool is_solved = variance > 0 && is_finite(variance + shift);
    return {
        is_solved ? t0 + limited(shift, readout.chamber.drift_length) * per_mm : t0,
        square_root((is_solved ? variance : hit_error * hit_error) + config.crossing_error * config.crossing_error) *
            per_mm,
        TimeSource::central_electrode};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Time estimate(const SourcedHits& own, int first_leg, float earliest,
                                                          float latest) const {
    const DriftChamber<AnyMemory>& chamber = readout.chamber;
    const float per_mm = 1 / chamber.drift_velocity, drift_time = chamber.drift_length * per_mm;
    const float least = lesser(latest - drift_time, earliest);  // with `earliest`, keeps all hits in the chamber
    const auto within = [&](float t0) { return lesser(greater(t0, least), earliest); };
    const int chosen[3]{0, first_leg / 2, first_leg - 1};
    const auto side = [&](int i) { return side_of_hit(own, chosen[i]); };

    Time time{within(readout.read.rows.time[own.source(0)] - drift_time + config.z_over_x * own.hits.x[0] * per_mm),
              drift_time, TimeSource::drift_volume};
    // The corrections depend on t0, so a second round sees truer hits.
    const int rounds = first_leg < 3 ? 0 : chamber.corrections.size() > 0 ? 2 : 1;
    REKO_DETAIL_KEEP_LOOP
    for (int round = 0; round < rounds; ++round) {
      DriftPosition at[3];
      REKO_DETAIL_UNROLL
      for (int i = 0; i < 3; ++i) at[i] = position(own, chosen[i], time.t0);
      const ThreeHitArc arc(at[0], at[1], at[2]);
      const bool loops = 2 * arc.radius < chamber.layers.x[chamber.layers.size() - 1];
      const float miss = loops ? looper_factor * arc.impact : arc.impact;
      if (side(0) != side(2)) {  // a later t0 moves each side outwards; the three must lie on one line
        const auto kink = [&](float a, float b, float c) { return b - a - arc.middle_share * (c - a); };
        const float shift = -kink(at[0].z, at[1].z, at[2].z) / kink(side(0), side(1), side(2));
        if (!is_finite(shift)) break;
        time = {time.t0 + limited(shift, chamber.drift_length) * per_mm, 0, TimeSource::central_electrode};
      } else if (arc.impact <= config.max_impact && is_finite(arc.z_at_beam)) {
        time = {within(time.t0 - side(0) * arc.z_at_beam * per_mm),
                Kokkos::hypot(config.vertex_spread, beam_line_spread * miss) * per_mm, TimeSource::beam_line};
      } else if (time.source == TimeSource::drift_volume && arc.impact > config.max_impact) {
        time.error = drift_volume_spread * miss * per_mm;
      }
    }
    // It is no worse than that of a track which may lie anywhere in the chamber.
    const float range = earliest - least, off_centre = time.t0 - (least + range / 2);
    time.error =
        greater(lesser(time.error, square_root(range * range / 12 + off_centre * off_centre)), hit_error * per_mm);
    return time;
  }
};

struct CorrectTrackHits {
  static constexpr const char* label = "reko::correct_track_hits";
  DriftReadout readout;
  TrackSources tracks;
  ConstColumns<TrackTimeFields, AnyMemory> times;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Index track) const {
    const SourcedHits own = tracks.of(track);
    for_each(team, own.count(), [&](int k) {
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
