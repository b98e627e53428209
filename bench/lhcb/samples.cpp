// SPDX-License-Identifier: Apache-2.0
#include "lhcb/samples.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "harness/all_cores.hpp"
#include "support/data.hpp"
#include "support/formats/lhcb/geometry.hpp"
#include "support/formats/lhcb/reader.hpp"
#include "support/toys/lhcb/simulation.hpp"

namespace bench {
namespace {

constexpr std::size_t toy_truths = 500, max_events = 20000;
constexpr std::uint64_t toy_seed = 2;

void simulate(bool raw, std::size_t count, Sample& made) {
  const std::size_t first = made.events.size();
  made.events.resize(std::max({first, count, toy_truths}));
  made.truths.resize(toy_truths);
  on_all_cores(made.events.size() - first, [&](std::size_t added) {
    const std::size_t i = first + added;
    auto event = lhcb::simulate_event({}, made.geometry, toy_seed, i);
    made.events[i] = raw ? lhcb::EventData(std::move(event.raw)) : lhcb::EventData(std::move(event.hits));
    if (i < made.truths.size()) made.truths[i] = std::move(raw ? event.raw_truth : event.hit_truth);
  });
}

void turn(lhcb::HitEvent& event, float angle) {
  const float cosine = std::cos(angle);
  const float sine = std::sin(angle);
  for (std::size_t i = 0; i < event.x.size(); ++i) {
    const float x = event.x[i];
    event.x[i] = cosine * x - sine * event.y[i];
    event.y[i] = sine * x + cosine * event.y[i];
  }
}

std::optional<Sample> read(const char* folder, bool raw) {
  const auto path = data_path(folder);
  if (!path) return {};
  Sample made{
      raw ? lhcb::read_geometry(path->parent_path() / lhcb::geometry_file_name) : lhcb::built_in_geometry(), {}, {}};
  for (lhcb::Event& event : lhcb::read_events(*path)) {
    made.events.push_back(std::move(event.data));
    made.truths.push_back(std::move(event.truth.value()));
  }
  return made;
}

void add_copies(std::size_t count, Sample& made) {
  for (std::size_t i = made.events.size(); i < count; ++i) {
    lhcb::EventData copy = made.events[i % made.truths.size()];
    if (auto* hits = std::get_if<lhcb::HitEvent>(&copy)) turn(*hits, static_cast<float>(i));
    made.events.push_back(std::move(copy));
  }
}

std::optional<Sample> make(Source source) {
  switch (source) {
    case Source::toy_raw:
    case Source::toy_hits:
      return Sample{lhcb::built_in_geometry(), {}, {}};
    case Source::minbias:
      return read("velo/json/minbias", false);
    case Source::bsphiphi:
      return read("velo/json/bsphiphi", false);
    case Source::upgrade2:
      return read("velo/json/upgrade2", false);
    case Source::lhcb_raw:
      return read("velo/raw/VP", true);
  }
  return {};
}

}  // namespace

const Sample* sample(Source source, std::size_t count) {
  static std::map<Source, std::optional<Sample>> kept;
  if (!kept.contains(source)) {
    std::erase_if(kept, [](const auto& entry) { return entry.first != Source::toy_raw; });
    kept[source] = make(source);
  }
  std::optional<Sample>& own = kept[source];
  if (!own) return nullptr;
  if (source == Source::toy_raw || source == Source::toy_hits) {
    simulate(source == Source::toy_raw, std::min(count, max_events), *own);
  } else {
    add_copies(std::min(count, max_events), *own);
  }
  return &*own;
}

}  // namespace bench
