// SPDX-License-Identifier: Apache-2.0
// The strip pipeline with its buffers, on one stream.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cms/event.hpp"
#include "cms/settings.hpp"
#include "common/stage_observer.hpp"
#include "common/stream.hpp"

namespace cms {

/// Conditions in device memory, for all streams. They never change: to replace them, give the next batch others.
class SharedConditions {
 public:
  /// `sensors` is empty or has one for each module. A `thickness` above 0 replaces those of the modules. Waits for the
  /// copy. Throws std::invalid_argument for conditions out of range.
  explicit SharedConditions(const Conditions& conditions, std::span<const Sensor> sensors = {}, float thickness = 0);
  ~SharedConditions();

 private:
  friend class Reconstructor;
  struct State;
  std::unique_ptr<State> state_;
};

/// Room in the outputs, for a whole batch.
struct Capacities {
  std::size_t clusters = 0;
  std::size_t amplitudes = 0;

  friend bool operator==(const Capacities&, const Capacities&) = default;
};

using common::StageObserver;

/// For each batch: pack, upload, reconstruct, download, wait for the stream, then unpack unless `grow` asks for another
/// pass. One thread at a time may use an object.
class Reconstructor {
 public:
  /// `stream` must outlive this object. Throws std::invalid_argument for settings out of range.
  Reconstructor(common::Stream& stream, const Settings& settings);
  ~Reconstructor();

  /// Lays out a batch in pinned memory: DigiEvents, which fit or overflow together, or FedEvents that share their
  /// conditions. Allocates only when a buffer has to grow. Without `capacities` they follow from the size of the input,
  /// and from what earlier batches needed.
  void pack(std::span<const EventData* const> events, const std::optional<Capacities>& capacities = {});
  /// Enqueues the one copy to the device.
  void upload();
  /// Enqueues the kernels, calling `after_stage` (if any) as each stage is enqueued. May be repeated on one upload.
  void reconstruct(const StageObserver& after_stage = {});
  /// Enqueues the one copy to the host.
  void download();
  /// True if an event overflowed and the buffers were enlarged: reconstruct and download again.
  bool grow();
  /// One result for each packed event.
  [[nodiscard]] std::vector<EventResult> unpack() const;

  [[nodiscard]] Capacities capacities() const;
  /// The device memory that this batch uses for outputs, intermediate results and workspace.
  [[nodiscard]] std::span<std::byte> working_memory() const;
  [[nodiscard]] std::size_t upload_bytes() const;
  [[nodiscard]] std::size_t download_bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cms
