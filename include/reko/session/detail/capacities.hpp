// SPDX-License-Identifier: Apache-2.0
// The capacities of one batch's outputs, and what a Session has learned from earlier batches.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <reko/core/status.hpp>
#include <reko/session/estimate.hpp>

namespace reko::detail {

class Capacities {
 public:
  /// `learned` must outlive this object.
  explicit Capacities(std::vector<Estimate>& learned) : learned_(&learned) {}

  void clear() {
    outputs_.clear();
    last_overflows_ = 0;
  }

  /// For the batch's output number `output`, which keeps the capacity that it has.
  std::size_t of(std::size_t output, const Estimate& guess, std::size_t input) {
    if (output == outputs_.size()) {
      auto known = std::ranges::find_if(*learned_, [&](const Estimate& own) {
        return own.quantity == guess.quantity && std::string_view(own.name) == guess.name;
      });
      if (known == learned_->end()) known = learned_->insert(known, guess);
      const auto rows = static_cast<std::size_t>(known->per_input * static_cast<double>(input)) + known->margin;
      outputs_.push_back({static_cast<std::size_t>(known - learned_->begin()), input, std::min(rows, max_rows - 1)});
    }
    outputs_.at(output).input = input;
    return outputs_[output].rows;
  }

  /// The largest for a quantity, or 0.
  [[nodiscard]] std::size_t of(Quantity quantity) const {
    std::size_t rows = 0;
    for (const Output& output : outputs_) {
      if ((*learned_)[output.estimate].quantity == quantity) rows = std::max(rows, output.rows);
    }
    return rows;
  }

  void set(Quantity quantity, std::size_t rows) {
    last_overflows_ = 0;
    for (Output& output : outputs_) {
      if ((*learned_)[output.estimate].quantity == quantity) output.rows = rows;
    }
  }

  /// Adds what the events with overflow need. False if nothing changes, or if the last growth left the same overflows,
  /// as an output of a fixed size does. An output's density is learned only once it fits.
  bool grow(std::span<const Status<AnyMemory>> statuses) {
    const std::uint64_t overflows = digest_of_overflows(statuses);
    const bool helps = std::exchange(last_overflows_, overflows) != overflows;
    bool grew = false;
    for (Output& output : outputs_) {
      Estimate& estimate = (*learned_)[output.estimate];
      const std::size_t rows =
          overflows == 0 ? 0 : std::min(rows_needed(estimate, output.rows, statuses), max_rows - 1);
      if (rows <= output.rows) {
        if (std::exchange(output.has_grown, false)) learn(estimate, output);
      } else if (helps) {
        output.rows = rows;
        grew = output.has_grown = true;
      }
    }
    return grew;
  }

 private:
  struct Output {
    std::size_t estimate, input, rows;
    bool has_grown = false;
  };

  static void learn(Estimate& estimate, const Output& output) {
    if (estimate.max_for_each_event > 0) {
      estimate.margin = std::max(estimate.margin, output.rows);
    } else if (output.input > 0) {
      estimate.per_input =
          std::max(estimate.per_input, 1.05 * static_cast<double>(output.rows) / static_cast<double>(output.input));
    }
  }

  /// 0 if there are none.
  static std::uint64_t digest_of_overflows(std::span<const Status<AnyMemory>> statuses) {
    std::uint64_t digest = 0;
    for (const Status<AnyMemory>& status : statuses) {
      for (std::size_t event = 0; event < status.size(); ++event) {
        if (status.fault[event] != Fault::overflow) continue;
        for (const std::uint64_t part : {std::uint64_t{event}, std::uint64_t{status.needed[event]},
                                         static_cast<std::uint64_t>(status.quantity[event])})
          digest = (digest + part + 1) * 0x9E3779B97F4A7C15U;
      }
    }
    return digest;
  }

  static std::size_t rows_needed(const Estimate& estimate, std::size_t rows,
                                 std::span<const Status<AnyMemory>> statuses) {
    for (const Status<AnyMemory>& status : statuses) {
      for (std::size_t event = 0; event < status.size(); ++event) {
        if (status.fault[event] != Fault::overflow || status.quantity[event] != estimate.quantity) continue;
        const std::size_t needed = status.needed[event];
        if (estimate.max_for_each_event == 0) rows += needed;
        if (needed <= estimate.max_for_each_event) rows = std::max(rows, needed);
      }
    }
    return rows;
  }

  std::vector<Estimate>* learned_;
  std::vector<Output> outputs_;
  std::uint64_t last_overflows_ = 0;
};

}  // namespace reko::detail
