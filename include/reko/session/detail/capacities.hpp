// SPDX-License-Identifier: Apache-2.0
// The capacities of one batch's outputs, and what a Session has learned from earlier batches.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <reko/core/status.hpp>
#include <reko/session/estimate.hpp>

namespace reko::detail {

class Capacities {
 public:
  /// `learned` must outlive this object.
  explicit Capacities(std::vector<Estimate>& learned) : learned_(&learned) {}

  void clear() { outputs_.clear(); }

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
    for (Output& output : outputs_) {
      if ((*learned_)[output.estimate].quantity == quantity) output.rows = rows;
    }
  }

  /// Adds what the events with overflow need. False if nothing changes.
  bool grow(std::span<const Status<AnyMemory>> statuses) {
    bool grew = false;
    for (Output& output : outputs_) {
      Estimate& estimate = (*learned_)[output.estimate];
      const std::size_t rows = std::min(rows_needed(estimate, output.rows, statuses), max_rows - 1);
      if (rows <= output.rows) continue;
      grew = true;
      output.rows = rows;
      if (estimate.max_for_each_event > 0) {
        estimate.margin = std::max(estimate.margin, rows);
      } else if (output.input > 0) {
        estimate.per_input =
            std::max(estimate.per_input, 1.05 * static_cast<double>(rows) / static_cast<double>(output.input));
      }
    }
    return grew;
  }

 private:
  struct Output {
    std::size_t estimate, input, rows;
  };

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
};

}  // namespace reko::detail
