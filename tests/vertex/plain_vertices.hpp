// SPDX-License-Identifier: Apache-2.0
// The vertex finders' methods with their default cuts, in double precision and with no thought for speed. Tracks are
// states at their closest approach to a beam along the z axis.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include <reko/core/columns.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/vertex/peak_config.hpp>

namespace reko::test::plain {

using Tracks = std::vector<Row<LineStateFields>>;
using Vector3 = std::array<double, 3>;
using Matrix3 = std::array<Vector3, 3>;

/// The inverse covariance of a track's closest approach, as a sum over the three axes of its ellipsoid.
inline Matrix3 ellipsoid(double tx, double ty, double variance) {
  const double slope = std::hypot(tx, ty);
  const double norm = std::sqrt(1 + slope * slope);
  const Matrix3 axes{{{ty / slope, -tx / slope, 0},
                      {tx / slope / norm, ty / slope / norm, -slope / norm},
                      {tx / norm, ty / norm, 1 / norm}}};
  const Vector3 variances{variance, variance, variance * std::pow(std::min(1 / slope, 2048.0), 2)};
  Matrix3 sum{};
  for (int n = 0; n < 27; ++n) sum[n / 9][n / 3 % 3] += axes[n % 3][n / 9] * axes[n % 3][n / 3 % 3] / variances[n % 3];
  return sum;
}

/// One pass over all bins.
inline std::vector<double> peaks(const std::vector<float>& h, const PeakConfig& config) {
  std::vector<double> found;
  double sum = 0, moment = 0;
  int width = 0;
  bool falling = false;
  for (std::size_t i = 0; i < h.size(); ++i) {
    const float before = i > 0 ? h[i - 1] : 0;
    if (h[i] >= config.threshold) {
      ++width;
      sum += h[i];
      moment += static_cast<double>(i) * h[i];
      falling |= before > h[i] + config.split_drop && before > config.split_ratio * h[i];
    }
    if (width > 0 && (h[i] < config.threshold || i + 1 == h.size() || (falling && h[i] > before))) {
      if (width >= config.min_width && sum >= config.min_integral) found.push_back(-100 + 0.1 * (moment / sum + 0.5));
      sum = moment = width = 0;
      falling = false;
    }
  }
  return found;
}

inline std::vector<double> beamline_histogram(const Tracks& tracks) {
  std::vector<double> h(5600);
  for (const auto& t : tracks) {
    const double sigma = std::sqrt(t.var_position / (double{t.tx} * t.tx + double{t.ty} * t.ty));
    if (t.x * t.x + t.y * t.y >= 10 * t.var_position || sigma >= (t.z < -341 ? 10 : 1.5)) continue;
    if (t.z <= -541 || t.z >= 859) continue;
    const auto below = [&](int edge) {
      const double u = std::clamp((-541 + 0.25 * edge - t.z) / (std::sqrt(7) * sigma), -1.0, 1.0);
      return 0.5 + 15. / 16 * u * (1 - 2. / 3 * u * u + u * u * u * u / 5);
    };
    for (int bin = 1; bin <= 5598; ++bin) h[bin] += (bin == 5598 ? 1 : below(bin + 1)) - (bin == 1 ? 0 : below(bin));
  }
  return h;
}

/// The seeds of the cluster h[first, end).
inline void add_cluster_seeds(const std::vector<double>& h, int first, int end, std::vector<double>& seeds) {
  const auto sum_to = [&](int bin) {  // a dip's bin is shared
    double sum = bin == first || bin == end ? 0 : h[bin] / 2;
    for (int i = first; i < bin; ++i) sum += h[i];
    return sum;
  };
  const double least = first < 800 ? 1.75 : 2.5;
  if (sum_to(end) <= least) return;

  std::vector<int> turns{first};  // then maxima and dips by turns
  for (int i = first; i < end; ++i) {
    const bool rose = i == first || h[i] > h[i - 1];
    const bool rises = i + 1 < end && h[i + 1] > h[i];
    if (rose == rises) continue;
    turns.push_back(i);
    if (const std::size_t n = turns.size(); rose && n > 2) {
      const int earlier = turns[n - 3];
      if (std::min(h[earlier], h[i]) - h[turns[n - 2]] > 0.75) continue;
      turns.resize(n - 2);
      turns.back() = h[earlier] > h[i] ? earlier : i;
    }
  }
  turns.push_back(end);

  std::vector<int> tops;
  for (std::size_t k = 1; k < turns.size(); k += 2) {
    if (sum_to(turns[k + 1]) - sum_to(turns[k - 1]) > least) tops.push_back(turns[k]);
  }
  if (tops.empty()) tops.push_back(turns[1]);
  for (const int m : tops) {
    const double d1 = h[m] - h[m - 1], d2 = h[m] - h[m + 1];
    seeds.push_back(-541 + 0.25 * (m + 0.5 + (d1 + d2 > 0 ? (d1 - d2) / (2 * (d1 + d2)) : 0)));
  }
}

inline std::vector<double> beamline_seeds(const Tracks& tracks) {
  const std::vector<double> h = beamline_histogram(tracks);
  std::vector<double> seeds;
  for (int first = 0, end = 0; first < 5600; first = end + 1) {
    for (end = first; h[end] >= 0.25 / (end < 800 ? 100 : 15);) ++end;
    if (end > first) add_cluster_seeds(h, first, end, seeds);
  }
  return seeds;
}

struct Vertex {
  Vector3 at;
  Matrix3 covariance;
  double tracks;
};

inline Matrix3 inverse(const Matrix3& m) {
  Matrix3 cofactors{};
  for (int n = 0; n < 9; ++n) {
    const auto at = [&](int i, int j) { return m[(n / 3 + i) % 3][(n + j) % 3]; };
    cofactors[n % 3][n / 3] = at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
  }
  const double determinant = m[0][0] * cofactors[0][0] + m[0][1] * cofactors[1][0] + m[0][2] * cofactors[2][0];
  for (int n = 0; n < 9; ++n) cofactors[n / 3][n % 3] /= determinant;
  return cofactors;
}

inline std::optional<Vertex> fit_one_seed(const Tracks& tracks, const std::vector<float>& seeds, std::size_t seed) {
  Vertex v{{0, 0, seeds[seed]}, {}, 0};
  for (int step = 0; step < 7; ++step) {
    Matrix3 hessian{};
    Vector3 gradient{};
    int used = 0;
    v.tracks = 0;
    for (const auto& t : tracks) {
      const auto rx = [&](const Vector3& p) { return p[0] - t.x - t.tx * (p[2] - t.z); };
      const auto ry = [&](const Vector3& p) { return p[1] - t.y - t.ty * (p[2] - t.z); };
      const auto chi2 = [&](const Vector3& p) { return (rx(p) * rx(p) + ry(p) * ry(p)) / t.var_position; };
      if (std::abs(t.z) >= 1000 || chi2(v.at) >= 12) continue;
      double all = std::exp(-2) + std::exp(-chi2(v.at) / 2);
      for (std::size_t k = 0; k < seeds.size(); ++k) all += k == seed ? 0 : std::exp(-chi2({0, 0, seeds[k]}) / 2);
      const double w = std::exp(-chi2(v.at) / 2) / all;
      const Vector3 jx{1, 0, -t.tx}, jy{0, 1, -t.ty};
      for (int i = 0; i < 3; ++i) {
        gradient[i] += w * (rx(v.at) * jx[i] + ry(v.at) * jy[i]) / t.var_position;
        for (int j = 0; j < 3; ++j) hessian[i][j] += w * (jx[i] * jx[j] + jy[i] * jy[j]) / t.var_position;
      }
      v.tracks += w;
      ++used;
    }
    if (used < (v.at[2] < -341 ? 3 : 4)) return {};
    v.covariance = inverse(hessian);
    const double z_before = v.at[2];
    for (int n = 0; n < 9; ++n) v.at[n / 3] -= v.covariance[n / 3][n % 3] * gradient[n % 3];
    if (std::abs(v.at[2] - z_before) < 5e-4) break;
  }
  if (v.at[0] * v.at[0] + v.at[1] * v.at[1] >= 0.3) return {};
  return v;
}

inline std::vector<Vertex> vertices(const Tracks& tracks, const std::vector<float>& seeds) {
  std::vector<Vertex> fits, kept;
  for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
    if (const auto fit = fit_one_seed(tracks, seeds, seed)) fits.push_back(*fit);
  }
  for (const Vertex& v : fits) {
    const auto beats = [&](const Vertex& other) {
      return other.tracks > v.tracks &&
             std::pow(other.at[2] - v.at[2], 2) < 25 * (other.covariance[2][2] + v.covariance[2][2]);
    };
    if (std::ranges::none_of(fits, beats)) kept.push_back(v);
  }
  return kept;
}

}  // namespace reko::test::plain
