// SPDX-License-Identifier: Apache-2.0
// Blocks of memory that hold many columns, so that a batch moves in one copy.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <utility>

#include <reko/core.hpp>

namespace common {

/// Host memory that the device can copy from without waiting.
using StagingMemory = Kokkos::SharedHostPinnedSpace;

template <class Memory>
class Arena {
 public:
  explicit Arena(std::string label) : label_(std::move(label)) {}

  /// Calls carve(reko::Carver<Memory>&) to measure, and again to cut. A block that has to grow loses its contents.
  template <class Carve>
  void lay_out(const Carve& carve) {
    reko::Carver<Memory> carver;
    carve(carver);
    used_ = carver.bytes();
    if (used_ > block_.bytes().size()) {
      block_ = {};
      block_ = {label_, used_ + used_ / 8};
    }
    carver = reko::Carver<Memory>(block_.workspace());
    carve(carver);
  }

  [[nodiscard]] reko::Span<std::byte, Memory> used() const { return block_.bytes().slice(0, used_); }

 private:
  std::string label_;
  reko::Block<Memory> block_;
  std::size_t used_ = 0;
};

/// The same columns on the host and the device. A Layout<Memory> is built from (reko::Carver<Memory>&, sizes).
template <template <class> class Layout>
class Mirrored {
 public:
  using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;

  explicit Mirrored(const std::string& label) : host_arena_(label + "::host"), device_arena_(label) {}

  template <class Sizes>
  void lay_out(const Sizes& sizes) {
    host_arena_.lay_out([&](reko::Carver<StagingMemory>& carver) { host_ = {carver, sizes}; });
    device_arena_.lay_out([&](reko::Carver<DeviceMemory>& carver) { device_ = {carver, sizes}; });
  }
  void upload(const Kokkos::DefaultExecutionSpace& exec) const {
    reko::copy(exec, device_arena_.used(), host_arena_.used());
  }

  [[nodiscard]] const Layout<StagingMemory>& host() const { return host_; }
  [[nodiscard]] const Layout<DeviceMemory>& device() const { return device_; }
  [[nodiscard]] std::size_t bytes() const { return host_arena_.used().size(); }

 private:
  Arena<StagingMemory> host_arena_;
  Arena<DeviceMemory> device_arena_;
  Layout<StagingMemory> host_;
  Layout<DeviceMemory> device_;
};

/// A batch's working memory on the device. It starts with the Layout, which one copy takes to the host.
template <template <class> class Layout>
class Outputs {
 public:
  using DeviceMemory = Kokkos::DefaultExecutionSpace::memory_space;

  explicit Outputs(const std::string& label) : host_arena_(label + "::results"), device_arena_(label + "::working") {}

  /// carve_more(carver) cuts what stays on the device, and may use device().
  template <class Sizes, class CarveMore>
  void lay_out(const Sizes& sizes, std::size_t workspace_bytes, const CarveMore& carve_more) {
    host_arena_.lay_out([&](reko::Carver<StagingMemory>& carver) { host_ = {carver, sizes}; });
    device_arena_.lay_out([&](reko::Carver<DeviceMemory>& carver) {
      device_ = {carver, sizes};
      carve_more(carver);
      workspace_ = carver.workspace(workspace_bytes);
    });
  }
  void download(const Kokkos::DefaultExecutionSpace& exec) const {
    reko::copy(exec, host_arena_.used(), device_arena_.used().slice(0, bytes()));
  }

  [[nodiscard]] const Layout<StagingMemory>& host() const { return host_; }
  [[nodiscard]] const Layout<DeviceMemory>& device() const { return device_; }
  [[nodiscard]] const reko::Workspace<DeviceMemory>& workspace() const { return workspace_; }
  /// What `download` moves.
  [[nodiscard]] std::size_t bytes() const { return host_arena_.used().size(); }
  [[nodiscard]] std::span<std::byte> working_memory() const {
    return {device_arena_.used().data(), device_arena_.used().size()};
  }

 private:
  Arena<StagingMemory> host_arena_;
  Arena<DeviceMemory> device_arena_;
  Layout<StagingMemory> host_;
  Layout<DeviceMemory> device_;
  reko::Workspace<DeviceMemory> workspace_;
};

}  // namespace common
