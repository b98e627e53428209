// SPDX-License-Identifier: Apache-2.0
// Takes Kokkos' flags (--kokkos-num-threads=N) as well as Google Benchmark's. Exits with 1 if an answer was wrong.
#include <benchmark/benchmark.h>

#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <string>

#include "measure.hpp"

int main(int argc, char** argv) {
  setenv("OMP_PROC_BIND", "false", /*overwrite=*/0);  // Kokkos warns if it is not set
  const Kokkos::ScopeGuard kokkos(argc, argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("backend", Kokkos::DefaultExecutionSpace::name());
#if defined(KOKKOS_ENABLE_CUDA)
  benchmark::AddCustomContext("device", Kokkos::Cuda().cuda_device_prop().name);
#endif
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return bench::any_answer_wrong ? 1 : 0;
}
