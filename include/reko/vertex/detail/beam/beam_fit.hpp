// SPDX-License-Identifier: Apache-2.0
// An annealed, robust fit of the beam to the tracks' signed distances from it.
#pragma once

#include <cstddef>

#include <reko/core/detail/batch.hpp>
#include <reko/core/ragged.hpp>
#include <reko/vertex/detail/beam_track.hpp>
#include <reko/vertex/measured_beam.hpp>

namespace reko::detail {

/// One pass over the tracks. The parameters are the beam's x, y, tx and ty.
struct BeamSums {
  double matrix[4][4], gradient[4];  ///< of the normal equations
  double support;                    ///< what the fit maximises
  int tracks, tracks_from_beam, events;

  /// `blur` is added in quadrature to the track's error. Its weight falls as 1 / chi2^2 far from the beam.
  KOKKOS_FORCEINLINE_FUNCTION void add(const BeamMeasurementConfig& config, const BeamTrack<float>& track, float blur) {
    const float slope2 = track.tx * track.tx + track.ty * track.ty;
    if (!(slope2 > 1e-8F && magnitude(track.z) < config.max_z)) return;
    const float per_slope = 1 / Kokkos::sqrt(slope2);
    const float across_x = -track.ty * per_slope, across_y = track.tx * per_slope;
    const float distance = track.x * across_x + track.y * across_y;
    const float variance = 1 / track.weight + config.width * config.width + blur * blur;
    const float chi2 = distance * distance / variance;
    const float nearness = 4 / (4 + chi2);
    const double weight = nearness * nearness / variance;
    const double derivative[4]{across_x, across_y, double{across_x} * track.z, double{across_y} * track.z};
    for (int i = 0; i < 4; ++i) {
      gradient[i] += weight * derivative[i] * distance;
      for (int k = 0; k <= i; ++k) matrix[i][k] += weight * derivative[i] * derivative[k];
    }
    support += nearness;
    ++tracks;
    tracks_from_beam += chi2 < MeasuredBeam::max_chi2 ? 1 : 0;
  }

  /// Collective. Leaves every thread with the sums of all, and the matrix whole. Each thread counts all `events`.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void join(const Team& team) {
    for (int i = 0; i < 4; ++i) {
      gradient[i] = team.reduce(gradient[i], Sum{});
      for (int k = 0; k <= i; ++k) matrix[k][i] = matrix[i][k] = team.reduce(matrix[i][k], Sum{});
    }
    support = team.reduce(support, Sum{});
    tracks = team.reduce(tracks, Sum{});
    tracks_from_beam = team.reduce(tracks_from_beam, Sum{});
  }

  /// Turns the matrix, which must be positive definite, into its inverse.
  KOKKOS_FORCEINLINE_FUNCTION void invert() {
    for (int pivot = 0; pivot < 4; ++pivot) {
      const double scale = 1 / matrix[pivot][pivot];
      matrix[pivot][pivot] = 1;
      for (int k = 0; k < 4; ++k) matrix[pivot][k] *= scale;
      for (int i = 0; i < 4; ++i) {
        if (i == pivot) continue;
        const double factor = matrix[i][pivot];
        matrix[i][pivot] = 0;
        for (int k = 0; k < 4; ++k) matrix[i][k] -= factor * matrix[pivot][k];
      }
    }
  }
};

struct MeasureBeam {
  static constexpr const char* label = "reko::measure_beam";
  BeamMeasurementConfig config;
  ConstRagged<LineStateFields, AnyMemory> tracks;
  MeasuredBeam* result;
  AnyStatus status;

  /// Fits from afar and from nearby, since a few stray tracks can mislead the first, and keeps the better.
  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t /*task*/) const {
    double best_support = -1;
    REKO_DETAIL_KEEP_LOOP
    for (int start = 0; start < 2; ++start) {
      MeasuredBeam beam{.line = config.expected};
      double support = 0;
      float blur = start == 0 ? config.reach : config.width;
      for (; blur > config.width / 50; blur *= 0.6F) support = step(team, blur, beam);
      if (support <= best_support) continue;
      best_support = support;
      if (!beam.found) beam.line = config.expected;
      if (team.rank() == 0) *result = beam;
    }
  }

  /// Collective. One Gauss-Newton step. Returns the support of the line that it started from.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION double step(const Team& team, float blur, MeasuredBeam& beam) const {
    BeamLine& line = beam.line;
    BeamSums sums{};
    for (std::size_t event = 0; event < status.size(); ++event) {
      if (!is_ok(status, event)) continue;
      const LineStates states = tracks[event];
      sums.events += states.size() > 0 ? 1 : 0;
      for_each(team, static_cast<int>(states.size()),
               [&](int i) { sums.add(config, load_beam_track<1>(line, states, i, 1), blur); });
    }
    sums.join(team);
    auto& m = sums.matrix;
    const double weight = m[0][0] + m[1][1] + 1e-30;
    const double z = (m[0][2] + m[1][3]) / weight;
    const double length2 = greater((m[2][2] + m[3][3]) / weight - z * z, 1e-6);

    const BeamLine& expected = config.expected;
    const double back[4]{expected.x - line.x, expected.y - line.y, expected.tx - line.tx, expected.ty - line.ty};
    for (int i = 0; i < 4; ++i) {
      const double prior = i < 2 ? config.reach : config.slope_prior;
      m[i][i] += 1 / (prior * prior);
      sums.gradient[i] += back[i] / (prior * prior);
    }
    sums.invert();
    const auto change = [&](int i) {
      double sum = 0;
      for (int k = 0; k < 4; ++k) sum += m[i][k] * sums.gradient[k];
      return static_cast<float>(sum);
    };
    line = {line.x + change(0), line.y + change(1), line.tx + change(2), line.ty + change(3)};

    // An event's tracks share the offsets of its collisions, so the width averages out only over events.
    const double of_width = double{config.width} * config.width / greater(sums.events, 1);
    const auto root = [](double variance) { return static_cast<float>(Kokkos::sqrt(variance)); };
    beam.z = static_cast<float>(z);
    beam.length = root(length2);
    beam.sigma_x = root(m[0][0] + z * (2 * m[0][2] + z * m[2][2]) + of_width);
    beam.sigma_y = root(m[1][1] + z * (2 * m[1][3] + z * m[3][3]) + of_width);
    beam.sigma_tx = root(m[2][2] + of_width / length2);
    beam.sigma_ty = root(m[3][3] + of_width / length2);
    beam.tracks = static_cast<std::uint32_t>(sums.tracks);
    beam.tracks_from_beam = static_cast<std::uint32_t>(sums.tracks_from_beam);
    beam.found = sums.tracks_from_beam >= config.min_tracks &&
                 static_cast<float>(sums.tracks_from_beam) >= config.min_share * static_cast<float>(sums.tracks) &&
                 magnitude(line.tx) <= 0.1F && magnitude(line.ty) <= 0.1F;
    return sums.support;
  }
};

}  // namespace reko::detail
