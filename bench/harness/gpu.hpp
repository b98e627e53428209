// SPDX-License-Identifier: Apache-2.0
// Direct calls of CUDA or HIP. A CPU has none of this.
#pragma once

#include <reko/core/detail/gpu_errors.hpp>
#include <stdexcept>

#include "support/app/stream_space.hpp"

#if defined(REKO_DETAIL_GPU)
namespace bench {

inline void require_success(REKO_DETAIL_GPU(Error_t) error) {
  if (error == REKO_DETAIL_GPU(Success)) return;
  static_cast<void>(REKO_DETAIL_GPU(GetLastError)());  // so that later benchmarks do not meet it
  throw std::runtime_error(REKO_DETAIL_GPU(GetErrorString)(error));
}

inline REKO_DETAIL_GPU(Stream_t) native_stream(const common::Stream& stream) {
#if defined(KOKKOS_ENABLE_CUDA)
  return common::execution_space(stream).cuda_stream();
#else
  return common::execution_space(stream).hip_stream();
#endif
}

}  // namespace bench
#endif
