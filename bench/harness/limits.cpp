// SPDX-License-Identifier: Apache-2.0
#include "harness/limits.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <reko/core.hpp>
#include <reko/core/detail/pack_math.hpp>

#include "harness/timer.hpp"

namespace bench::limits {

using Exec = Kokkos::DefaultExecutionSpace;
using Floats = Kokkos::View<float*, Exec::memory_space>;

constexpr bool on_cpu = reko::detail::is_host<Exec>;

struct Copy {
  static constexpr const char* label = "bench::copy";
  const float* from;
  float* to;

  KOKKOS_FUNCTION void operator()(std::size_t i) const { to[i] = from[i]; }
};

/// Enough independent chains to hide the latency of each, and few enough for AVX2's registers.
struct MultiplyAdd {
  static constexpr const char* label = "bench::multiply_add";
  static constexpr int lanes = on_cpu ? reko::detail::host_lanes : 1;
  static constexpr int chains = 12, unrolled = 16, rounds = 256;
  static constexpr double flops = 2.0 * lanes * chains * unrolled * rounds;
  float factor, term;
  float* sums;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    reko::detail::Floats<lanes> values[chains];
    for (int c = 0; c < chains; ++c) {
      values[c] = reko::detail::convert<reko::detail::Floats<lanes>>(reko::detail::lane_numbers<lanes>() + c) + sums[i];
    }
    for (int round = 0; round < rounds; ++round) {
      REKO_DETAIL_UNROLL
      for (int step = 0; step < unrolled; ++step) {
        REKO_DETAIL_UNROLL
        for (int c = 0; c < chains; ++c) values[c] = values[c] * factor + term;
      }
    }
    for (int c = 1; c < chains; ++c) values[0] += values[c];
    float sum = 0;
    for (int lane = 0; lane < lanes; ++lane) sum += reko::detail::lane(values[0], lane);
    sums[i] = sum;
  }
};

namespace {

double min_seconds(const Action& enqueue) {
  Timer timer;
  double least = timer.time(enqueue);
  for (int round = 0; round < (on_cpu ? 4 : 20); ++round) least = std::min(least, timer.time(enqueue));
  return least;
}

/// Either the system's copy or a kernel may be the faster.
double copy_rate() {
  constexpr std::size_t size = std::size_t{1} << (on_cpu ? 27U : 28U);
  const Exec exec;
  const Floats from("from", size), to("to", size);
  const double by_system = min_seconds([&] { Kokkos::deep_copy(exec, to, from); });
  const double by_kernel = min_seconds([&] { reko::detail::launch_range(exec, size, Copy{from.data(), to.data()}); });
  return 2.0 * sizeof(float) * size / std::min(by_system, by_kernel);
}

double arithmetic_rate() {
  const Exec exec;
  const std::size_t tasks = static_cast<std::size_t>(exec.concurrency()) * (on_cpu ? 2000 : 8);
  const Floats sums("sums", tasks);
  const MultiplyAdd kernel{0.5F, 1, sums.data()};
  return MultiplyAdd::flops * static_cast<double>(tasks) /
         min_seconds([&] { reko::detail::launch_range(exec, tasks, kernel); });
}

}  // namespace
}  // namespace bench::limits

const bench::MachineLimits& bench::machine_limits() {
  static const MachineLimits measured{limits::copy_rate(), limits::arithmetic_rate()};
  return measured;
}
