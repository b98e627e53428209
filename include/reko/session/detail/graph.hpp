// SPDX-License-Identifier: Apache-2.0
// Work that is enqueued again and again, with the same arguments.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

#include <Kokkos_Core.hpp>

namespace reko::detail {

template <class Exec>
struct Graph {
  template <class Enqueue>
  void launch(const Exec& /*exec*/, const Enqueue& enqueue) {
    enqueue();
  }
};

#if defined(KOKKOS_ENABLE_CUDA)

/// Captures the work at its second launch, since Kokkos sets a kernel up at its first.
template <>
struct Graph<Kokkos::Cuda> {
  template <class Enqueue>
  void launch(const Kokkos::Cuda& exec, const Enqueue& enqueue) {
    if (!has_run_) {
      enqueue();
      has_run_ = true;
      return;
    }
    if (!graph_) capture(exec.cuda_stream(), enqueue);
    check(cudaGraphLaunch(graph_.get(), exec.cuda_stream()));
  }

 private:
  static void check(cudaError_t error) {
    if (error != cudaSuccess)
      throw std::runtime_error(std::string("reko::Job::resubmit: ") + cudaGetErrorString(error));
  }

  template <class Enqueue>
  void capture(cudaStream_t stream, const Enqueue& enqueue) {
    cudaGraph_t captured = nullptr;
    // Relaxed, because Kokkos 5.0 calls cudaMalloc, for no bytes, at each team launch.
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    try {
      enqueue();
    } catch (...) {
      if (cudaStreamEndCapture(stream, &captured) == cudaSuccess) cudaGraphDestroy(captured);
      throw;
    }
    check(cudaStreamEndCapture(stream, &captured));
    cudaGraphExec_t graph = nullptr;
    const cudaError_t error = cudaGraphInstantiateWithFlags(&graph, captured, 0);
    cudaGraphDestroy(captured);
    check(error);
    graph_.reset(graph, cudaGraphExecDestroy);
  }

  std::shared_ptr<std::remove_pointer_t<cudaGraphExec_t>> graph_;
  bool has_run_ = false;
};

#endif

}  // namespace reko::detail
