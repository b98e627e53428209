// SPDX-License-Identifier: Apache-2.0
#include "whole/pipelines.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "alice/samples.hpp"
#include "alice/settings.hpp"
#include "cms/samples.hpp"
#include "cms/settings.hpp"
#include "harness/batches.hpp"
#include "lhcb/samples.hpp"
#include "lhcb/settings.hpp"
#include "mu3e/samples.hpp"
#include "mu3e/settings.hpp"
#include "support/app/alice/event.hpp"
#include "support/app/cms/event.hpp"
#include "support/app/mu3e/event.hpp"

namespace bench {
namespace {

template <class Reconstructor, class Event>
class WorkerOf : public Worker {
 public:
  using Results = decltype(std::declval<Reconstructor&>().unpack());
  using Batch = std::pair<std::size_t, std::size_t>;
  struct Shared {
    std::vector<Event> events;
    std::map<Batch, Results> first_results;
  };

  template <class... Arguments>
  WorkerOf(std::shared_ptr<Shared> shared, common::Stream& stream, const Arguments&... arguments)
      : shared_(std::move(shared)), own_(make_reconstructor(stream, arguments...)) {}

  void pack(std::size_t first, std::size_t size) override {
    batch_ = Batch(first % shared_->events.size(), size);
    own_->pack(batch_of(shared_->events, first, size));
  }
  [[nodiscard]] common::BatchSteps& steps() const override { return *own_; }

  bool gave_the_same() override {
    const Results results = own_->unpack();
    auto first = shared_->first_results.find(batch_);
    if (first == shared_->first_results.end()) first = shared_->first_results.emplace(batch_, results).first;
    return std::ranges::equal(results, first->second,
                              [](const auto& a, const auto& b) { return a.status == "ok" && a == b; });
  }

 private:
  std::shared_ptr<Shared> shared_;
  std::unique_ptr<Reconstructor> own_;
  Batch batch_;
};

/// With copies of the first `count` events.
template <class Reconstructor, class Event, class... Arguments>
Team team_of(const std::vector<Event>& events, std::size_t count, const Arguments&... arguments) {
  using Own = WorkerOf<Reconstructor, Event>;
  const auto shared = std::make_shared<typename Own::Shared>();
  shared->events.assign(events.data(), events.data() + std::min(count, events.size()));
  return [=](common::Stream& stream) { return std::make_unique<Own>(shared, stream, arguments...); };
}

Team velo_team(std::size_t count, const lhcb::Settings& settings) {
  const Sample& events = *sample(Source::toy_raw, count);
  return team_of<lhcb::Reconstructor>(events.events, count, settings, &events.geometry);
}

Team strips_team(std::size_t count, bool /*single*/) {
  return team_of<cms::Reconstructor>(strip_sample(StripSource::pile_up_70, count)->events, count, cms::Settings());
}

Team tpc_team(const char* name, std::size_t count) {
  return team_of<alice::Reconstructor>(tpc_sample(name, count)->events, count, alice::Settings());
}

Team mu3e_team(std::size_t count, bool single) {
  if (single) return team_of<mu3e::Reconstructor>(single_frames(1e8, count), count, mu3e::Settings());
  return team_of<mu3e::Reconstructor>(mu3e_sample(1e8, 131072).chunks, count, mu3e::Settings());
}

}  // namespace

const std::vector<Pipeline>& pipelines() {
  const bool gpu = on_device();
  static const std::vector<Pipeline> all{
      {"velo", [](std::size_t count, bool) { return velo_team(count, lhcb::tracking_settings()); }, 2000, 100, 1000},
      {"vertices", [](std::size_t count, bool) { return velo_team(count, lhcb::default_settings()); }, 2000, 100, 1000},
      {"strips", strips_team, 32, 16, 1000},
      {"tpc_pp", [](std::size_t count, bool) { return tpc_team("pp", count); }, 64, 64, 1000},
      {"tpc", [](std::size_t count, bool) { return tpc_team("central", count); }, gpu ? 2U : 1U, gpu ? 4U : 1U,
       gpu ? 100 : 5},
      {"mu3e", mu3e_team, 512, 1000, 1000}};
  return all;
}

}  // namespace bench
