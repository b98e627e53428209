// SPDX-License-Identifier: Apache-2.0
// Preloaded by scripts/as-card, it makes an NVIDIA GPU report a smaller card's limits, which Kokkos then enforces.

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string>

#define REKO_QUOTED(name) #name
#define REKO_SYMBOL(name) REKO_QUOTED(name)  // CUDA 12 renames its functions by macros

namespace {

std::size_t limit(const char* variable) {
  const char* text = std::getenv(variable);
  return std::stoul(text != nullptr ? text : "");
}

template <class Number>
void lower(Number& value, std::size_t most) {
  value = std::min(value, static_cast<Number>(most));
}

/// Allocates the memory that the card lacks, for as long as the process runs.
void keep_memory_beyond(std::size_t bytes, int device) {
  std::size_t free = 0, total = 0;
  void* kept = nullptr;
  if (cudaSetDevice(device) == cudaSuccess && cudaMemGetInfo(&free, &total) == cudaSuccess &&
      (free <= bytes || cudaMalloc(&kept, free - bytes) == cudaSuccess)) {
    return;
  }
  std::fputs("error: the GPU's memory cannot be limited\n", stderr);
  std::exit(EXIT_FAILURE);
}

}  // namespace

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  using Function = decltype(cudaGetDeviceProperties);
  const auto real = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, REKO_SYMBOL(cudaGetDeviceProperties)));
  const cudaError_t error = real(properties, device);
  if (error != cudaSuccess) return error;
  lower(properties->maxThreadsPerMultiProcessor, limit("REKO_CARD_THREADS"));
  lower(properties->maxBlocksPerMultiProcessor, limit("REKO_CARD_BLOCKS"));
  lower(properties->sharedMemPerMultiprocessor, limit("REKO_CARD_SHARED_KIB") << 10U);
  lower(properties->sharedMemPerBlockOptin, limit("REKO_CARD_SHARED_KIB") << 10U);
  keep_memory_beyond(limit("REKO_CARD_FREE_MIB") << 20U, device);
  return error;
}
