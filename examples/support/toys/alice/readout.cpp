// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/readout.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace alice::simulation {
namespace {

using common::Random;

constexpr double random_loss = 0.03;
constexpr double blind_edge = 1.8;
constexpr double dead_share = 0.01;
constexpr int patch_rows = 6, patch_pads = 20;  // about one front-end card
constexpr double tail_share = 0.02, tail_width = 3;
constexpr double noise_share = 0.02;
// The scale of the Landau variate in the charge of a pad of 1 cm, and its power of the pad's length.
constexpr double charge_width = 0.278, charge_width_power = -0.32;
constexpr double truncated_landau_mean = 0.15;  // of 159 variates, from 2/128 to 77/128 of them

/// The parametrisation grows without bound for paths along z, so it is cut at 2 cm.
double width_of(const std::array<double, 6>& c, double drift, double a) {
  const double variance = c[0] + c[1] * drift + c[2] * a + c[3] * drift * drift + c[4] * a * a + c[5] * drift * a;
  return std::sqrt(std::clamp(std::abs(variance), 1e-4, 4.0));
}

/// By Chambers, Mallows and Stuck. Its peak is at -0.223, and 4 wide.
double draw_landau(Random& random) {
  const double angle = random.uniform(0, std::numbers::pi);
  return -angle / std::tan(angle) - std::log(random.exponential() * std::sin(angle) / angle);
}

}  // namespace

Readout::Readout(int run, std::uint64_t seed, Chambers chambers)
    : chambers_(chambers), drift_velocity_(drift_velocity_of(run)), dead_pad_seed_(~seed) {
  const Layout& layout = layout_of_run(run);
  for (int row = 0; row < layout.rows(); ++row) {
    const int group = layout.group_of(row);
    rows_.push_back(
        {layout.x(row), layout.half_width(row), layout.groups[group].pad_length, layout.groups[group].pad_width,
         charge_width * std::pow(layout.groups[group].pad_length, charge_width_power), variances_of(run, group)});
  }
  signals_.resize(sector_count * rows_.size());
}

bool Readout::is_dead(int sector, int row, double y) const {
  const auto column = static_cast<int>(std::floor(y / (patch_pads * rows_[row].pad_width)));
  const int patch = (sector * 256 + row / patch_rows) * 256 + column + 128;
  return Random(dead_pad_seed_, patch).chance(dead_share);
}

void Readout::record(int sector, int row, const Vector& position, double expected, double landau,
                     std::uint32_t particle) {
  const double drift = full_drift_length - side_of(sector) * position.z;
  if (drift < 0 || drift > full_drift_length + overrun) return;
  if (std::abs(position.y) > rows_[row].half_width - blind_edge || is_dead(sector, row, position.y)) return;
  const std::size_t place = sector * rows_.size() + row;
  const double weight = expected * std::clamp(1 + 0.15 * (landau + 0.223), 0.1, 30.0);
  const double spread = std::clamp(1 + rows_[row].charge_width * (landau - truncated_landau_mean), 0.05, 30.0);
  const double charge = expected * spread * (chambers_.gains.empty() ? 1 : chambers_.gains[place]);
  signals_[place].push_back({static_cast<float>(position.x), static_cast<float>(position.y),
                             static_cast<float>(position.z), static_cast<float>(weight), particle,
                             static_cast<float>(charge)});
  ++recorded_;
}

void Readout::add(const Crossing& crossing, double delay, std::uint32_t particle, Random& random) {
  if (random.chance(random_loss)) return;
  const Row& row = rows_[crossing.row];
  const Vector& direction = crossing.direction;
  const double drift = full_drift_length - std::abs(crossing.position.z);
  const double scale = random.chance(tail_share) ? tail_width : 1;
  const double y_slope = direction.y / direction.x, z_slope = direction.z / direction.x;
  Vector measured = crossing.position - crossing.shift;
  measured.y += scale * width_of(row.variances.y, drift, y_slope * y_slope) * random.normal();
  measured.z += scale * width_of(row.variances.z, drift, z_slope * z_slope) * random.normal();
  measured.z -= side_of(crossing.sector) * drift_velocity_ * delay;
  const double expected = row.pad_length / std::abs(direction.x) * ionisation(crossing.beta_gamma);
  record(crossing.sector, crossing.row, measured, expected, draw_landau(random), particle);
}

void Readout::add_noise(Random& random) {
  for (int left = random.poisson(noise_share * static_cast<double>(recorded_)); left > 0; --left) {
    const auto sector = static_cast<int>(random.below(sector_count));
    const auto row = static_cast<int>(random.below(rows_.size()));
    Vector position{rows_[row].x, (rows_[row].half_width - blind_edge) * random.uniform(-1, 1),
                    side_of(sector) * random.uniform(-overrun, full_drift_length)};
    if (chambers_.bent_rows) position.x += row_shift(sector, position);
    record(sector, row, position, 1, draw_landau(random), no_particle);
  }
}

}  // namespace alice::simulation
