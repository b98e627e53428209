// SPDX-License-Identifier: Apache-2.0
// A pipeline in its Session, for code that does not include Kokkos.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include <reko/core/faults.hpp>

#include "support/app/stream.hpp"

namespace common {

using StageObserver = std::function<void(std::string_view stage)>;

/// The steps of a packed batch, which are those of reko::Job. session_steps.hpp implements them.
class BatchSteps {
 public:
  virtual ~BatchSteps() = default;

  virtual void upload() = 0;
  virtual void reconstruct(const StageObserver& after_stage) = 0;
  virtual void download() = 0;
  virtual void resubmit() = 0;
  virtual bool grow() = 0;
  [[nodiscard]] virtual std::size_t capacity(reko::Quantity quantity) const = 0;
  virtual void set_capacity(reko::Quantity quantity, std::size_t rows) = 0;
  [[nodiscard]] virtual std::span<std::byte> working_memory() const = 0;
  [[nodiscard]] virtual std::size_t upload_bytes() const = 0;
  [[nodiscard]] virtual std::size_t download_bytes() const = 0;
};

/// A pipeline with its memory, on one stream. Each experiment's adds `pack`, which lays a batch out in pinned memory,
/// and `unpack`, which waits and gives a result for each packed event.
///
/// For each batch: pack, upload, reconstruct, download, then unpack unless `grow` asks for another pass. One thread at
/// a time may use an object.
class Reconstructor {
 public:
  void upload() { steps_->upload(); }
  void reconstruct(const StageObserver& after_stage = {}) { steps_->reconstruct(after_stage); }
  void download() { steps_->download(); }
  bool grow() { return steps_->grow(); }
  /// The other steps, and the sizes.
  [[nodiscard]] BatchSteps& batch() const { return *steps_; }

 protected:
  explicit Reconstructor(std::unique_ptr<BatchSteps> steps) : steps_(std::move(steps)) {}

  /// Own is the type that the constructor was given.
  template <class Own>
  [[nodiscard]] Own& state() const {
    return static_cast<Own&>(*steps_);
  }

 private:
  std::unique_ptr<BatchSteps> steps_;
};

/// Takes a packed batch to its results, enlarging the outputs until they fit.
template <class Own>
void complete(Own& reconstructor, const Stream& stream) {
  reconstructor.upload();
  do {
    reconstructor.reconstruct();
    reconstructor.download();
    stream.wait();
  } while (reconstructor.grow());
}

}  // namespace common
