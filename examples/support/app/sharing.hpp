// SPDX-License-Identifier: Apache-2.0
// Which rank takes which files and events. Every rank that asks gets the same answers, so none needs to ask another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace common {

/// The ranks that read a file.
struct Share {
  int first_rank = 0;
  std::vector<double> weights{1};  // of the ranks from there on

  [[nodiscard]] int end_rank() const { return first_rank + static_cast<int>(weights.size()); }
  static auto fields(auto& self) { return std::tie(self.first_rank, self.weights); }
};

/// Gives each rank a stretch of the files, of about equal bytes, in the order of both. Only a file that exceeds such
/// a stretch goes to several.
std::vector<Share> share_files(std::span<const std::uint64_t> bytes, int ranks);

/// Deals out the events of one file in blocks, by weight. Blocks start as single events and grow with the events
/// dealt, so that their number follows the logarithm of the file's length.
class Dealer {
 public:
  explicit Dealer(Share share) : share_(std::move(share)), dealt_(share_.weights.size()) {}

  /// Who takes the next item, and where in the file that rank's block starts.
  [[nodiscard]] int rank() const { return share_.first_rank + static_cast<int>(turn_); }
  [[nodiscard]] std::uint64_t block_start() const { return block_start_; }
  [[nodiscard]] std::uint64_t events() const { return events_; }

  /// Passes an item that completes this many events. After one that completes none, the same rank goes on.
  void pass(std::uint64_t events);

 private:
  Share share_;
  std::vector<std::uint64_t> dealt_;
  std::size_t turn_ = 0;
  std::uint64_t events_ = 0, block_start_ = 0;
};

/// Events that follow each other in the input, and went to one rank.
struct Block {
  std::uint64_t step = 0, start = 0;  // the first one's file, and its position there
  std::uint64_t events = 0;
  int rank = 0;
  std::uint64_t first_in_rank = 0, first_in_job = 0;
};

/// Sorts the blocks of all ranks into input order, and numbers their events.
void number_blocks(std::vector<Block>& blocks);

/// The job's number for an event of the rank that has these numbered blocks. Goes on counting after the last.
std::uint64_t event_in_job(std::span<const Block> own, std::uint64_t event);

}  // namespace common
