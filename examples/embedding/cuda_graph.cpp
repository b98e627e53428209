// SPDX-License-Identifier: Apache-2.0
// A plain CUDA or HIP host that captures the copies and the whole pipeline as a graph, and replays it on new events.
// It does not include Kokkos, and needs no GPU compiler.

#if defined(__HIP_PLATFORM_AMD__)
#include "embedding/cuda_names_for_hip.hpp"
#else
#include <cuda_runtime_api.h>
#endif

#include <cstdio>
#include <cstdlib>

#include "embedding/telescope.hpp"

namespace {

using Store = embedding::EventStore<16>;

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  std::fprintf(stderr, "error: %s\n", cudaGetErrorString(error));
  std::exit(1);
}

bool replays_match(cudaStream_t stream, Store* host, Store* device) {
  // [graph]
  const embedding::Tracker tracker(Store::capacity, stream);
  void* scratch = nullptr;
  check(cudaMalloc(&scratch, tracker.scratch_bytes()));
  const auto enqueue = [&] {
    check(cudaMemcpyAsync(&device->input, &host->input, sizeof host->input, cudaMemcpyHostToDevice, stream));
    tracker.enqueue(device->hits(), device->tracks(), scratch);
    check(cudaMemcpyAsync(&host->output, &device->output, sizeof host->output, cudaMemcpyDeviceToHost, stream));
  };

  host->simulate(0);
  enqueue();  // once before the capture, since Kokkos sets a kernel up at its first launch
  check(cudaStreamSynchronize(stream));

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  // Relaxed, because Kokkos 5.0 calls cudaMalloc, for no bytes, at each team launch.
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  enqueue();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  // [/graph]

  constexpr std::size_t batches = 50;
  std::size_t particles = 0, tracks = 0, different = 0;
  for (std::size_t batch = 1; batch <= batches; ++batch) {
    particles += host->simulate(batch);
    check(cudaGraphLaunch(replay, stream));
    check(cudaStreamSynchronize(stream));
    tracks += host->track_count();
    const auto replayed = host->result();

    enqueue();
    check(cudaStreamSynchronize(stream));
    different += replayed == host->result() ? 0 : 1;
  }
  std::printf("%zu tracks of %zu particles; %zu of %zu replays differ from plain launches\n", tracks, particles,
              different, batches);

  check(cudaGraphExecDestroy(replay));
  check(cudaGraphDestroy(graph));
  check(cudaFree(scratch));
  return different == 0 && embedding::is_plausible(tracks, particles);
}

}  // namespace

int main() {
  const auto kokkos = embedding::start_kokkos();
  cudaStream_t stream = nullptr;
  void *host = nullptr, *device = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMallocHost(&host, sizeof(Store)));
  check(cudaMalloc(&device, sizeof(Store)));

  const bool matched = replays_match(stream, static_cast<Store*>(host), static_cast<Store*>(device));

  check(cudaFree(device));
  check(cudaFreeHost(host));
  check(cudaStreamDestroy(stream));
  return matched ? 0 : 1;
}
