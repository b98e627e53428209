// SPDX-License-Identifier: Apache-2.0
#include "alice/plain_neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace bench {

using reko::no_link;

PlainNeighbours::PlainNeighbours(const reko::NeighbourConfig& config, const alice::Layout& layout,
                                 const alice::Clusters& event)
    : config_(config), layers_(layout.rows()), starts_(alice::sector_count * layers_ + 1), hits_(event.x.size()) {
  for (int layer = 0; layer < layers_; ++layer) x_.push_back(static_cast<float>(10 * layout.x(layer)));
  const auto row = [&](std::size_t i) { return event.sector[i] * layers_ + event.row[i]; };
  for (std::size_t i = 0; i < hits_.size(); ++i) ++starts_[row(i) + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  auto next = starts_;
  for (std::uint32_t i = 0; i < hits_.size(); ++i) hits_[next[row(i)]++] = {10 * event.y[i], 10 * event.z[i], i};
  for (std::size_t r = 0; r + 1 < starts_.size(); ++r) {
    std::ranges::sort(hits_.begin() + starts_[r], hits_.begin() + starts_[r + 1], {}, &Hit::z);
  }
}

bool PlainNeighbours::is_near_empty_row(std::uint32_t place) const {
  const auto row = static_cast<int>(std::ranges::upper_bound(starts_, place) - starts_.begin()) - 1;
  for (int step = -2 * config_.layer_step; step <= 2 * config_.layer_step; step += config_.layer_step) {
    const int layer = row % layers_ + step;
    if (layer >= 0 && layer < layers_ && starts_[row + step] == starts_[row + step + 1]) return true;
  }
  return false;
}

void PlainNeighbours::find_near(const Hit& hit, int row, int step, std::vector<Near>& found) const {
  const float own_x = x_[row % layers_], x = x_[row % layers_ + step], per_dx = 1 / (x - own_x);
  const float y = hit.y * (x / own_x);
  const float half_y = config_.y_window + config_.y_slope * std::abs(x - own_x);
  const float half_z = config_.z_window + config_.z_slope * std::abs(x - own_x);
  const Hit* const end = hits_.data() + starts_[row + step + 1];
  found.clear();
  for (const Hit* other =
           std::ranges::lower_bound(hits_.data() + starts_[row + step], end, hit.z - half_z, {}, &Hit::z);
       other != end && other->z <= hit.z + half_z; ++other) {
    if (std::abs(other->y - y) > half_y) continue;
    found.push_back(
        {static_cast<std::uint32_t>(other - hits_.data()), (other->y - y) * per_dx, (other->z - hit.z) * per_dx});
  }
}

void PlainNeighbours::choose(int row, std::uint32_t place) {
  const int layer = row % layers_, step = config_.layer_step;
  find_near(hits_[place], row, step, above_);
  if (above_.empty()) return;
  find_near(hits_[place], row, -step, below_);
  flops_ += 4 * (above_.size() + below_.size()) + 5 * above_.size() * below_.size();
  Choice& best = choices_[place];
  for (const Near& down : below_) {
    for (const Near& up : above_) {
      const float kink = (up.y - down.y) * (up.y - down.y) + (up.z - down.z) * (up.z - down.z);
      if (kink < best.kink) best = {up.place, down.place, kink};
    }
  }
  if (best.up == no_link) return;
  // A hit of the first or last layers has no pair, and takes the straightest offer.
  if (layer + 2 * step >= layers_ && best.kink < choices_[best.up].kink)
    choices_[best.up] = {no_link, place, best.kink};
  if (layer < 2 * step && best.kink < choices_[best.down].kink) choices_[best.down] = {place, no_link, best.kink};
}

void PlainNeighbours::run() {
  flops_ = 0;
  choices_.assign(hits_.size(), {no_link, no_link, config_.max_kink * config_.max_kink});
  for (int row = 0; row < alice::sector_count * layers_; ++row) {
    if (row % layers_ < config_.layer_step || row % layers_ + config_.layer_step >= layers_) continue;
    for (std::uint32_t place = starts_[row]; place < starts_[row + 1]; ++place) choose(row, place);
  }
  for (std::uint32_t place = 0; place < hits_.size(); ++place) {
    const Choice& own = choices_[place];
    hits_[place].up = own.up != no_link && choices_[own.up].down == place ? own.up : no_link;
    hits_[place].down = own.down != no_link && choices_[own.down].up == place ? own.down : no_link;
  }
}

}  // namespace bench
