// SPDX-License-Identifier: Apache-2.0
// The selection with its buffers, on one stream.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/stage_observer.hpp"
#include "common/stream.hpp"
#include "mu3e/event.hpp"
#include "mu3e/settings.hpp"

namespace mu3e {

/// Room in the outputs, for a whole batch.
struct Capacities {
  std::size_t frames = 0;
  std::size_t tracks = 0;

  friend bool operator==(const Capacities&, const Capacities&) = default;
};

/// Its calls come in the order that common::Lane makes them. One thread at a time may use an object.
class Reconstructor {
 public:
  /// `stream` must outlive this object. Throws std::invalid_argument for settings out of range.
  Reconstructor(common::Stream& stream, const Settings& settings);
  ~Reconstructor();

  /// The chunks must be of one size. Without `capacities` they follow from the chunks, and from what earlier batches
  /// needed.
  void pack(std::span<const Chunk* const> chunks, const std::optional<Capacities>& capacities = {});
  void upload();
  void reconstruct(const common::StageObserver& after_stage = {});
  void download();
  bool grow();
  [[nodiscard]] std::vector<ChunkResult> unpack() const;

  [[nodiscard]] Capacities capacities() const;
  /// The device memory that this batch uses for outputs and workspace.
  [[nodiscard]] std::span<std::byte> working_memory() const;
  [[nodiscard]] std::size_t upload_bytes() const;
  [[nodiscard]] std::size_t download_bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mu3e
