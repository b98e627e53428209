// SPDX-License-Identifier: Apache-2.0
// One rank's way through the inputs of a job of several.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "support/app/inputs.hpp"
#include "support/app/job.hpp"
#include "support/app/run_log.hpp"
#include "support/app/sharing.hpp"
#include "support/io/record_work.hpp"

namespace common {

struct SharingRules {
  InputFilter filter;
  /// Whether a file in a folder seems to hold something other than events. Only the balance depends on it.
  std::function<bool(const std::filesystem::path&)> is_side_file;
  bool needs_one_reader = false;
};

class InputPlan final : RecordShare {
 public:
  /// For all ranks at once: rank 0 lists the files, and tells each rank its own. `job` and `log` must outlive this
  /// object.
  InputPlan(std::span<const std::filesystem::path> inputs, const SharingRules& rules, Job& job, RunLog& log);

  /// This rank's, in order.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
  /// Reads this rank's files. `flush` must hand over the items that `read` holds back.
  void read(const FileReader& read, const std::function<void()>& flush);
  /// While reading: whether the next item, which completes this many events, is this rank's.
  bool takes(std::uint64_t events);
  /// While reading. Of the ranks that have met a problem, only the first reports.
  void add_problem(const Problem& problem);

  /// For all ranks at once, after the last event is recorded. Returns the numbered blocks: to rank 0 all, and to
  /// another its own. Throws std::runtime_error if ranks have found different events in one file.
  std::vector<Block> settle();

 private:
  struct Step {
    std::uint64_t number = 0;  // in input order
    std::size_t input = 0;
    std::filesystem::path file;
    bool is_named = false;  // on the command line
    Share share;

    static auto fields(auto& self) { return std::tie(self.number, self.input, self.file, self.is_named, self.share); }
  };

  /// What a rank has read.
  struct Account {
    std::vector<Block> blocks;
    std::vector<std::size_t> fruitful_inputs;                            // with an event or a problem
    std::vector<std::pair<std::uint64_t, std::uint64_t>> shared_events;  // of each step with several ranks

    static auto fields(auto& self) { return std::tie(self.blocks, self.fruitful_inputs, self.shared_events); }
  };

  std::optional<Ticket> claim(std::uint64_t events) override;
  void redeem(Ticket ticket, const std::function<void()>& deliver) override;
  bool leave_to_owner() override;

  std::vector<Step> list(std::span<const std::filesystem::path> inputs, const InputFilter& filter);
  void share_out(std::vector<Step> steps, const SharingRules& rules);
  std::vector<Block> gather();

  Job* job_;
  RunLog* log_;
  std::vector<Step> steps_;
  const Step* step_ = nullptr;
  std::optional<Dealer> dealer_;  // of a run of whole files, or of one shared file
  std::uint64_t dealer_step_ = 0;
  std::optional<Ticket> redeemed_;  // of the records that are being delivered
  bool is_left_to_owner_ = false;   // the next event
  Account account_;
  // On rank 0.
  std::map<std::size_t, std::pair<std::filesystem::path, std::uint64_t>> folders_;  // by input, with the last step
  std::map<std::uint64_t, std::filesystem::path> shared_files_;                     // by step
};

}  // namespace common
