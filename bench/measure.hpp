// SPDX-License-Identifier: Apache-2.0
// Timing and checking, for all benchmarks.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {

inline bool any_answer_wrong = false;

/// Returns `holds`; if false, the benchmark and the program fail.
inline bool check(benchmark::State& state, bool holds, const char* failure) {
  if (!holds) {
    any_answer_wrong = true;
    state.SkipWithError(failure);
  }
  return holds;
}

/// Wall-clock seconds. `work` must wait for what it enqueues.
template <class Work>
double seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Repeated times of one thing. A benchmark takes its own and its baseline's in turn, so both see the same machine.
class Times {
 public:
  template <class Work>
  double time(const Work& work) {
    samples_.push_back(seconds(work));
    return samples_.back();
  }
  void add(double sample) { samples_.push_back(sample); }
  [[nodiscard]] bool empty() const { return samples_.empty(); }
  [[nodiscard]] double median() { return quantile(0.5); }
  /// `share` is below 1.
  [[nodiscard]] double quantile(double share) {
    std::ranges::sort(samples_);
    return samples_.at(static_cast<std::size_t>(share * static_cast<double>(samples_.size())));
  }

 private:
  std::vector<double> samples_;
};

}  // namespace bench
