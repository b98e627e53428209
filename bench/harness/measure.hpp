// SPDX-License-Identifier: Apache-2.0
// Registering, checking, timing and reporting, for all benchmarks. docs/benchmarks.md has the method.
#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "harness/timer.hpp"
#include "support/app/stream.hpp"

namespace bench {

using Body = std::function<void(benchmark::State&)>;

inline bool on_device() { return common::Runtime::on_device(); }

/// A part of a benchmark's name: "/KEY:VALUE".
std::string part(const char* key, std::size_t value);

/// An exception in `body` fails that benchmark, and the others go on.
void add(const std::string& name, int rounds, benchmark::TimeUnit unit, Body body);
/// The same, but it runs after all those, and only if the filter contains `word`. Any filter contains "".
void add_last(const std::string& word, const std::string& name, int rounds, benchmark::TimeUnit unit, Body body);

/// For samples that hold device memory.
void before_finalize(const Action& action);

/// Runs what the flags select, and returns the exit code: 1 if a benchmark failed.
int run_benchmarks();

/// Returns `holds`; if false, the benchmark and the program fail.
bool check(benchmark::State& state, bool holds, const char* failure);

/// Repeated times of one thing.
class Times {
 public:
  double add(double sample) { return samples_.emplace_back(sample); }
  [[nodiscard]] double median() { return quantile(0.5); }
  /// `share` is below 1.
  [[nodiscard]] double quantile(double share);

 private:
  std::vector<double> samples_;
};

/// Does something, and returns the seconds that it takes.
using Trial = std::function<double()>;

/// Times `calls` calls back to back, and gives the mean. With 0 they are as many as fill 5 ms, up to 200.
Trial on_streams(Action enqueue, int calls = 0, std::vector<common::Stream> streams = std::vector<common::Stream>(1));
/// By the wall clock. Once it has taken 3 s in all, or 0.1 s beside a GPU, it gives its median and does not run again.
Trial on_host(Action work);

void take_turns(benchmark::State& state, std::span<const Trial> trials, std::span<double> medians);

/// Each round runs all the trials, so that they see the same machine. The first gives the benchmark's own time.
/// Returns their medians, with 0 for an empty one.
template <class... Trials>
std::array<double, sizeof...(Trials)> medians_of(benchmark::State& state, const Trials&... trials) {
  const std::array<Trial, sizeof...(Trials)> all{Trial(trials)...};
  std::array<double, sizeof...(Trials)> medians{};
  take_turns(state, all, medians);
  return medians;
}

/// What one timed call does.
struct Work {
  double items = 0;  ///< events, tracks, keys: the same kind at every size
  double bytes = 0;  ///< the least that must be read and written
  double flops = 0;

  Work() = default;
  template <class Items, class Bytes, class Flops>
  Work(Items own_items, Bytes own_bytes, Flops own_flops)
      : items(static_cast<double>(own_items)),
        bytes(static_cast<double>(own_bytes)),
        flops(static_cast<double>(own_flops)) {}

  [[nodiscard]] Work times(double factor) const { return {factor * items, factor * bytes, factor * flops}; }
  Work& operator+=(const Work& more) {
    return *this = Work(items + more.items, bytes + more.bytes, flops + more.flops);
  }
};

/// Sets items_per_s, speedup, bytes, flops and share_of_limit.
void report(benchmark::State& state, const Work& work, double seconds, double baseline_items_per_s);

/// `count` a second.
template <class Count>
double rate(Count count, double seconds) {
  return static_cast<double>(count) / seconds;
}

}  // namespace bench
