// SPDX-License-Identifier: Apache-2.0
// Offsets from counts, beside cub::DeviceScan (CUDA) or std::exclusive_scan (CPU), Kokkos::parallel_scan and a copy.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <numeric>
#include <random>
#include <reko/core.hpp>
#include <reko/scan/offsets.hpp>
#include <vector>

#if defined(KOKKOS_ENABLE_CUDA)
#include <cub/device/device_scan.cuh>
#endif

#include "measure.hpp"

namespace bench {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using reko::Index;
using Array = Kokkos::View<Index*, Memory>;

struct KokkosScan {
  const Index* counts;
  Index* offsets;

  KOKKOS_FUNCTION void operator()(int i, Index& sum, bool is_final) const {
    if (is_final) offsets[i] = sum;
    sum += counts[i];
  }
};

namespace {

void kokkos_scan(const Exec& exec, const Array& counts, const Array& offsets) {
  Kokkos::parallel_scan(Kokkos::RangePolicy<Exec>(exec, 0, counts.size()), KokkosScan{counts.data(), offsets.data()});
}

/// The platform's own scan.
class NativeScan {
 public:
  NativeScan(const Array& counts, const Array& offsets) : counts_(counts), offsets_(offsets) {
#if defined(KOKKOS_ENABLE_CUDA)
    std::size_t bytes = 0;
    cub::DeviceScan::ExclusiveSum(nullptr, bytes, counts.data(), offsets.data(), static_cast<int>(counts.size()));
    storage_ = {"cub", bytes};
#endif
  }

  void operator()([[maybe_unused]] const Exec& exec) const {
#if defined(KOKKOS_ENABLE_CUDA)
    std::size_t bytes = storage_.bytes().size();
    cub::DeviceScan::ExclusiveSum(storage_.bytes().data(), bytes, counts_.data(), offsets_.data(),
                                  static_cast<int>(counts_.size()), exec.cuda_stream());
#elif defined(KOKKOS_ENABLE_HIP)
    kokkos_scan(exec, counts_, offsets_);
#else
    std::exclusive_scan(counts_.data(), counts_.data() + counts_.size(), offsets_.data(), Index{0});
#endif
  }

 private:
  Array counts_, offsets_;
  reko::Block<Memory> storage_;
};

void offsets(benchmark::State& state) {
  const Exec exec;
  const std::size_t size = std::size_t{1} << state.range(0);
  const Array counts("counts", size);
  const Array ours("ours", size + 1);
  const Array theirs("theirs", size + 1);
  const auto host = Kokkos::create_mirror_view(counts);
  std::minstd_rand random(1);
  std::generate_n(host.data(), size, [&] { return static_cast<Index>(random() % 16); });
  Kokkos::deep_copy(counts, host);

  const reko::Block<Memory> work("work", reko::offsets_from_counts_workspace_bytes(exec, {.rows = size}));
  const reko::Buffer<reko::StatusFields, Memory> status("status", 1);
  reko::clear_status(exec, status.columns());
  const NativeScan native(counts, theirs);
  const auto scan = [&] {
    reko::offsets_from_counts(exec, ~Index{0}, counts, ours, work.workspace(), status.columns());
  };

  scan();
  native(exec);
  const auto our_answer = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, ours);
  const auto their_answer = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, theirs);
  if (!check(state, std::equal(our_answer.data(), our_answer.data() + size, their_answer.data()), "the offsets differ"))
    return;

  // Calls go back to back, as in a pipeline, so the time of a small one is that of launching it.
  const std::size_t calls = std::clamp<std::size_t>((std::size_t{1} << 26U) / size, 2, 200);
  const auto many = [&](const auto& call) {
    return [&, call] {
      for (std::size_t i = 0; i < calls; ++i) call();
      exec.fence();
    };
  };
  const reko::Span<Index, Memory> copy_target(theirs.data(), size);
  Times reko_times, native_times, kokkos_times, copy_times;
  for ([[maybe_unused]] auto round : state) {
    state.SetIterationTime(reko_times.time(many(scan)) / static_cast<double>(calls));
    native_times.time(many([&] { native(exec); }));
    kokkos_times.time(many([&] { kokkos_scan(exec, counts, theirs); }));
    copy_times.time(many([&] { reko::copy(exec, copy_target, reko::Span<Index, Memory>(counts)); }));
  }
  state.counters["baseline_us"] = 1e6 * native_times.median() / static_cast<double>(calls);
  state.counters["speedup"] = native_times.median() / reko_times.median();
  state.counters["speedup_over_kokkos"] = kokkos_times.median() / reko_times.median();
  state.counters["share_of_copy"] = copy_times.median() / reko_times.median();
}

BENCHMARK(offsets)->ArgName("log2")->DenseRange(14, 27)->UseManualTime()->Iterations(9)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace bench
