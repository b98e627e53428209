// SPDX-License-Identifier: Apache-2.0
#include "support/app/sharing.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace common {

std::vector<Share> share_files(std::span<const std::uint64_t> bytes, int ranks) {
  constexpr double min_part = 0.25;  // of a stretch: less is not worth reading the whole file for
  const auto total = static_cast<double>(std::accumulate(bytes.begin(), bytes.end(), std::uint64_t{0}));
  std::vector<Share> shares(bytes.size());
  double end = 0;  // in stretches
  for (std::size_t i = 0; i < bytes.size() && total > 0; ++i) {
    const double begin = end;
    end += ranks * (static_cast<double>(bytes[i]) / total);
    Share& share = shares[i];
    share.first_rank = std::min(static_cast<int>((begin + end) / 2), ranks - 1);
    if (end - begin <= 1) continue;
    share.weights.clear();
    for (auto rank = static_cast<int>(begin); rank < ranks && rank < end; ++rank) {
      const double part = std::min<double>(end, rank + 1) - std::max<double>(begin, rank);
      if (part < min_part) continue;
      if (share.weights.empty()) share.first_rank = rank;
      share.weights.push_back(part);
    }
  }
  return shares;
}

void Dealer::pass(std::uint64_t events) {
  constexpr std::uint64_t blocks_in_share = 32;  // so the shares differ by 3 % at most
  events_ += events;
  dealt_[turn_] += events;
  const std::uint64_t block = events_ - block_start_;
  if (events == 0 || dealt_.size() == 1 || block * blocks_in_share * dealt_.size() < events_) return;
  block_start_ = events_;
  const auto load = [&](std::size_t i) { return static_cast<double>(dealt_[i] + block) / share_.weights[i]; };
  turn_ = 0;
  for (std::size_t i = 1; i < dealt_.size(); ++i) {
    if (load(i) < load(turn_)) turn_ = i;
  }
}

void number_blocks(std::vector<Block>& blocks) {
  std::ranges::sort(blocks, {}, [](const Block& block) { return std::pair(block.step, block.start); });
  std::map<int, std::uint64_t> in_rank;
  std::uint64_t in_job = 0;
  for (Block& block : blocks) {
    block.first_in_rank = std::exchange(in_rank[block.rank], in_rank[block.rank] + block.events);
    block.first_in_job = std::exchange(in_job, in_job + block.events);
  }
}

std::uint64_t event_in_job(std::span<const Block> own, std::uint64_t event) {
  const auto after = std::ranges::upper_bound(own, event, {}, &Block::first_in_rank);
  if (after == own.begin()) return event;
  const Block& block = *(after - 1);
  return block.first_in_job + (event - block.first_in_rank);
}

}  // namespace common
