// SPDX-License-Identifier: Apache-2.0
// The selection with its buffers, on one stream.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mu3e/settings.hpp"
#include "support/app/mu3e/event.hpp"
#include "support/app/reconstructor.hpp"
#include "support/app/stream.hpp"

namespace mu3e {

class Reconstructor : public common::Reconstructor {
 public:
  /// `stream` must outlive this object. Throws std::invalid_argument for settings out of range.
  Reconstructor(common::Stream& stream, const Settings& settings);

  /// The chunks must be of one size.
  void pack(std::span<const Chunk* const> chunks);
  [[nodiscard]] std::vector<ChunkResult> unpack() const;

 private:
  struct State;
};

}  // namespace mu3e
