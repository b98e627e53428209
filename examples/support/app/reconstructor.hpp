// SPDX-License-Identifier: Apache-2.0
// A pipeline in its Session, for code that does not include Kokkos.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <reko/core/faults.hpp>

#include "support/app/stream.hpp"

namespace common {

using StageObserver = std::function<void(std::string_view stage)>;

/// The steps of a packed batch on its stream, which are those of reko::Job. session_steps.hpp implements them.
class BatchSteps {
 public:
  virtual ~BatchSteps() = default;

  virtual void upload() = 0;
  virtual void enqueue(const StageObserver& after_stage) = 0;
  virtual void download() = 0;
  virtual void wait() = 0;
  virtual bool grow() = 0;
  virtual void resubmit() = 0;
  [[nodiscard]] virtual std::size_t capacity(reko::Quantity quantity) const = 0;
  virtual void set_capacity(reko::Quantity quantity, std::size_t rows) = 0;
  [[nodiscard]] virtual std::span<std::byte> working_memory() const = 0;
  [[nodiscard]] virtual std::size_t upload_bytes() const = 0;
  [[nodiscard]] virtual std::size_t download_bytes() const = 0;

  void reconstruct() { enqueue({}); }
  /// Takes the batch to its results, enlarging the outputs until they fit.
  void complete() {
    upload();
    do {
      reconstruct();
      download();
    } while (grow());
  }
};

/// A pipeline with its memory, on one stream. Each experiment has a make_reconstructor(stream, settings...), which
/// throws std::invalid_argument for settings out of range. One thread at a time may use an object.
template <class Data, class Result>
class Reconstructor : public BatchSteps {
 public:
  using Events = std::span<const Data* const>;

  /// Lays a batch out in pinned memory. Throws std::invalid_argument if its events cannot share one.
  virtual void pack(Events events) = 0;
  /// Waits for the last download, and gives a result for each packed event.
  [[nodiscard]] virtual std::vector<Result> unpack() = 0;

  [[nodiscard]] std::vector<Result> results_of(Events events) {
    pack(events);
    complete();
    return unpack();
  }
  [[nodiscard]] Result result_of(const Data& event) { return std::move(results_of(std::vector{&event}).at(0)); }
};

}  // namespace common
