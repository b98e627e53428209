// SPDX-License-Identifier: Apache-2.0
#pragma once

#include "support/io/record_work.hpp"

namespace common::test {

/// While it lives, this thread reads as one of two ranks that share each file.
class EverySecondPiece final : RecordShare {
 public:
  explicit EverySecondPiece(std::size_t rank) : turn_(rank) { current = this; }
  ~EverySecondPiece() { current = nullptr; }
  EverySecondPiece(const EverySecondPiece&) = delete;
  EverySecondPiece& operator=(const EverySecondPiece&) = delete;

 private:
  std::optional<Ticket> claim(std::uint64_t /*events*/) override {
    return leave_to_owner() ? std::optional(Ticket{}) : std::nullopt;
  }
  void redeem(Ticket /*ticket*/, const std::function<void()>& deliver) override { deliver(); }
  bool leave_to_owner() override { return ++turn_ % 2 == 0; }

  mutable std::size_t turn_;
};

}  // namespace common::test
