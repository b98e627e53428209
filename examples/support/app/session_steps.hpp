// SPDX-License-Identifier: Apache-2.0
// The Kokkos side of a Reconstructor.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include <reko/core/explain.hpp>
#include <reko/session/session.hpp>

#include "support/app/reconstructor.hpp"
#include "support/app/stream_space.hpp"

namespace common {

using Exec = Kokkos::DefaultExecutionSpace;
using Device = reko::MemoryOf<Exec>;
using Host = reko::HostMemoryOf<Exec>;

/// Empty unless the event is bad_input.
inline std::string damage_of(const reko::Row<reko::StatusFields>& status) {
  return status.fault == reko::Fault::bad_input ? reko::explain(status) : "";
}

/// Base is a Reconstructor. A Pipeline is called with a batch and an Input<Device>.
template <class Base, class Pipeline, template <class> class Input>
struct SessionSteps : Base {
  Stream stream;
  Pipeline pipeline;  // outlives the session, which waits for the kernels that read its constants
  reko::Session<Exec> session;
  Input<Host> input;
  std::optional<reko::Job<Exec, std::reference_wrapper<const Pipeline>, Input<Device>>> job;

  template <class... Arguments>
  explicit SessionSteps(const Stream& own, Arguments&&... arguments)
      : stream(own), pipeline(std::forward<Arguments>(arguments)...), session(execution_space(stream)) {}

  /// Once `input` is filled.
  void prepare() { job.emplace(session.prepare(std::cref(pipeline), input)); }

  /// Throws std::logic_error before the first prepare().
  static auto& packed(auto& self) {
    if (!self.job) throw std::logic_error("no batch has been packed");
    return *self.job;
  }
  /// Waits for the last download.
  [[nodiscard]] const auto& output() { return packed(*this).last_result(); }

  void upload() final { packed(*this).upload(); }
  void enqueue(const StageObserver& after_stage) final { packed(*this).enqueue(after_stage); }
  void download() final { packed(*this).download(); }
  void wait() final { stream.wait(); }
  void resubmit() final { packed(*this).resubmit(); }
  bool grow() final { return packed(*this).grow(); }
  [[nodiscard]] std::size_t capacity(reko::Quantity quantity) const final { return packed(*this).capacity(quantity); }
  void set_capacity(reko::Quantity quantity, std::size_t rows) final { packed(*this).set_capacity(quantity, rows); }
  [[nodiscard]] std::span<std::byte> working_memory() const final {
    const auto memory = packed(*this).working_memory();
    return {memory.data(), memory.size()};
  }
  [[nodiscard]] std::size_t upload_bytes() const final { return packed(*this).input_bytes(); }
  [[nodiscard]] std::size_t download_bytes() const final { return packed(*this).result_bytes(); }
};

}  // namespace common
