// SPDX-License-Identifier: Apache-2.0
// A pipeline's batches, one on each stream, resident and warmed up.
#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/stream.hpp"
#include "measure.hpp"

namespace bench {

template <class Reconstructor>
class Batches {
 public:
  /// Takes the events in turn, starting again if there are too few. `arguments` follow a Reconstructor's stream.
  template <class Event, class... Arguments>
  Batches(const std::vector<Event>& events, std::size_t size, int streams, const Arguments&... arguments)
      : streams_(common::make_streams(streams)) {
    for (std::size_t s = 0; s < streams_.size(); ++s) {
      std::vector<const Event*> batch(size);
      for (std::size_t i = 0; i < size; ++i) batch[i] = &events[(s * size + i) % events.size()];
      auto& own = *all_.emplace_back(std::make_unique<Reconstructor>(streams_[s], arguments...));
      own.pack(batch);
      own.upload();
      do {
        own.reconstruct();
        own.download();
        streams_[s].wait();
      } while (own.grow());
    }
  }

  void run(int passes, bool with_transfers) {
    for (int pass = 0; pass < passes; ++pass) {
      for (const auto& own : all_) {
        if (with_transfers) own->upload();
        own->reconstruct();
        if (with_transfers) own->download();
      }
    }
    for (const common::Stream& stream : streams_) stream.wait();
  }

  /// Adds a time for each stage of the first batch, waiting after each.
  void time_stages(std::map<std::string, Times>& stages) {
    auto start = std::chrono::steady_clock::now();
    all_.front()->reconstruct([&](std::string_view stage) {
      streams_.front().wait();
      const auto now = std::chrono::steady_clock::now();
      stages[std::string(stage)].add(std::chrono::duration<double>(now - std::exchange(start, now)).count());
    });
  }

  [[nodiscard]] const Reconstructor& first() const { return *all_.front(); }
  [[nodiscard]] const std::vector<std::unique_ptr<Reconstructor>>& all() const { return all_; }
  [[nodiscard]] int threads() const { return streams_.front().concurrency(); }

 private:
  std::vector<common::Stream> streams_;
  std::vector<std::unique_ptr<Reconstructor>> all_;
};

}  // namespace bench
