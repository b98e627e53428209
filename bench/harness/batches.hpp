// SPDX-License-Identifier: Apache-2.0
// A pipeline's batches, one on each stream, resident and warmed up.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/measure.hpp"
#include "support/app/reconstructor.hpp"
#include "support/app/stream.hpp"

namespace bench {

enum class Copies : std::uint8_t { none, input, both };

using StageTimes = std::map<std::string, Times>;

/// `size` events from `first` on, starting again if there are too few.
template <class Event>
std::vector<const Event*> batch_of(const std::vector<Event>& events, std::size_t first, std::size_t size) {
  std::vector<const Event*> batch(size);
  for (std::size_t i = 0; i < size; ++i) batch[i] = &events[(first + i) % events.size()];
  return batch;
}

/// On a CPU, a stream of one thread.
inline std::vector<common::Stream> one_thread() {
  return {common::make_streams(common::Stream().concurrency()).front()};
}

/// Its trials must not outlive it.
template <class Reconstructor>
class Batches {
 public:
  /// Takes the events in turn. `arguments` follow the stream of make_reconstructor().
  template <class Event, class... Arguments>
  Batches(const std::vector<Event>& events, std::size_t size, std::vector<common::Stream> streams,
          const Arguments&... arguments)
      : streams_(std::move(streams)), timer_(std::vector<common::Stream>(1, streams_.front())) {
    for (std::size_t s = 0; s < streams_.size(); ++s) {
      auto& own = *all_.emplace_back(make_reconstructor(streams_[s], arguments...));
      own.pack(batch_of(events, s * size, size));
      own.complete();
    }
  }
  template <class Event, class... Arguments>
  Batches(const std::vector<Event>& events, std::size_t size, int streams, const Arguments&... arguments)
      : Batches(events, size, common::make_streams(streams), arguments...) {}

  /// The time of one pass over all the batches, from `passes` back to back.
  [[nodiscard]] Trial passes(int passes, Copies copies) {
    const auto pass = [this, copies] {
      for (const auto& own : all_) {
        if (copies != Copies::none) own->upload();
        own->reconstruct();
        if (copies == Copies::both) own->download();
      }
    };
    return on_streams(pass, passes, streams_);
  }

  /// Adds to `times` a time for each stage of the first batch.
  [[nodiscard]] Trial stages(StageTimes& times) {
    return [this, &times] {
      for (const auto& [name, seconds] : time_stages()) times[name].add(seconds);
      return 0.0;
    };
  }

  /// The time of one stage of the first batch, within a whole pass.
  [[nodiscard]] Trial stage(const std::string& name) {
    return [this, name] { return time_stages().at(name); };
  }

  [[nodiscard]] Reconstructor& first() const { return *all_.front(); }
  [[nodiscard]] const std::vector<std::unique_ptr<Reconstructor>>& all() const { return all_; }
  [[nodiscard]] int threads() const { return streams_.front().concurrency(); }

 private:
  std::map<std::string, double> time_stages() {
    std::vector<std::string> names;
    timer_.start();
    all_.front()->enqueue([&](std::string_view name) {
      timer_.mark();
      names.emplace_back(name);
    });
    const std::vector<double> laps = timer_.laps();
    std::map<std::string, double> seconds;
    for (std::size_t i = 0; i < names.size(); ++i) seconds[names[i]] += laps[i];
    return seconds;
  }

  std::vector<common::Stream> streams_;
  Timer timer_;
  std::vector<std::unique_ptr<Reconstructor>> all_;
};

}  // namespace bench
