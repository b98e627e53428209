// SPDX-License-Identifier: Apache-2.0
// Kokkos' lifetime and its execution space instances, for code that does not include Kokkos.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace common {

/// Initialises Kokkos unless that has been done, and finalises what it initialised. Must outlive every Stream.
class Runtime {
 public:
  Runtime();
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime(Runtime&&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  Runtime& operator=(Runtime&&) = delete;

  /// The name of the default execution space, such as "OpenMP" or "Cuda". Needs no Runtime.
  static std::string backend();
  /// Whether kernels run on an accelerator. Needs no Runtime.
  static bool on_device();
  /// False on a back end, such as Threads, whose streams are all one queue that only the main thread may use.
  static bool runs_streams_at_once();

 private:
  bool owns_kokkos_;
};

/// A queue of kernels and copies that run in order. Copies of a Stream are the same queue.
class Stream {
 public:
  struct Instance;  // defined in stream_space.hpp

  /// The default instance.
  Stream();
  explicit Stream(std::shared_ptr<const Instance> instance);

  /// Returns when all enqueued work is done.
  void wait() const;
  /// How many threads the stream's kernels can run at once.
  [[nodiscard]] int concurrency() const;
  [[nodiscard]] const Instance& instance() const { return *instance_; }

 private:
  std::shared_ptr<const Instance> instance_;
};

/// `count` independent streams, none of them the default instance. On OpenMP they share out the threads, and each has
/// at least one.
std::vector<Stream> make_streams(int count);

}  // namespace common
