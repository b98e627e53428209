// SPDX-License-Identifier: Apache-2.0
// A Reconstructor that keeps count of the device memory that it uses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <utility>

#include "support/app/alice/reconstructor.hpp"

namespace alice {

/// The sum over all streams. Any thread may use it.
class MemoryMeter {
 public:
  void change(std::size_t before, std::size_t after) {
    const std::scoped_lock lock(mutex_);
    bytes_ = bytes_ - before + after;
    peak_ = std::max(peak_, bytes_);
  }
  [[nodiscard]] std::size_t peak() const {
    const std::scoped_lock lock(mutex_);
    return peak_;
  }

 private:
  mutable std::mutex mutex_;
  std::size_t bytes_ = 0, peak_ = 0;
};

/// Its buffers never shrink, so it counts for its largest batch.
class MeteredReconstructor : private Reconstructor {
 public:
  /// `meter` must outlive this object.
  MeteredReconstructor(common::Stream& stream, const Settings& settings, MemoryMeter& meter)
      : Reconstructor(stream, settings), meter_(&meter) {}
  ~MeteredReconstructor() { meter_->change(bytes_, 0); }

  void upload() {
    const std::size_t bytes = std::max(bytes_, batch().upload_bytes() + batch().working_memory().size());
    meter_->change(std::exchange(bytes_, bytes), bytes);
    Reconstructor::upload();
  }
  using Reconstructor::download;
  using Reconstructor::grow;
  using Reconstructor::pack;
  using Reconstructor::reconstruct;
  using Reconstructor::unpack;

 private:
  MemoryMeter* meter_;
  std::size_t bytes_ = 0;
};

}  // namespace alice
