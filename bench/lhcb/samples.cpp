// SPDX-License-Identifier: Apache-2.0
#include "lhcb/samples.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "all_cores.hpp"
#include "lhcb/geometry.hpp"
#include "lhcb/reader.hpp"
#include "lhcb/simulation.hpp"
#include "support/data.hpp"

namespace bench {
namespace {

constexpr std::size_t toy_truths = 500;
constexpr std::uint64_t toy_seed = 2;

Sample simulate(bool raw, std::size_t count) {
  Sample made{lhcb::built_in_geometry(), {}, {}};
  made.events.resize(count);
  made.truths.resize(std::min(count, toy_truths));
  on_all_cores(count, [&](std::size_t i) {
    auto event = lhcb::simulate_event({}, made.geometry, toy_seed, i);
    made.events[i] = raw ? lhcb::EventData(std::move(event.raw)) : lhcb::EventData(std::move(event.hits));
    if (i < made.truths.size()) made.truths[i] = std::move(raw ? event.raw_truth : event.hit_truth);
  });
  return made;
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

std::optional<Sample> read(const char* folder, bool raw, std::size_t count) {
  const auto path = data_path(folder);
  if (!path) return {};
  Sample made{
      raw ? lhcb::read_geometry(path->parent_path() / lhcb::geometry_file_name) : lhcb::built_in_geometry(), {}, {}};
  for (lhcb::Event& event : lhcb::read_events(*path)) {
    made.events.push_back(std::move(event.data));
    made.truths.push_back(std::move(event.truth.value()));
  }
  for (std::size_t i = made.events.size(); i < count; ++i) {
    lhcb::EventData copy = made.events[i % made.truths.size()];
    if (!raw) turn(std::get<lhcb::HitEvent>(copy), static_cast<float>(i));
    made.events.push_back(std::move(copy));
  }
  return made;
}

std::optional<Sample> make(Source source, std::size_t count) {
  switch (source) {
    case Source::toy_raw:
    case Source::toy_hits:
      return simulate(source == Source::toy_raw, count);
    case Source::minbias:
      return read("velo/json/minbias", false, count);
    case Source::bsphiphi:
      return read("velo/json/bsphiphi", false, count);
    case Source::upgrade2:
      return read("velo/json/upgrade2", false, count);
    case Source::lhcb_raw:
      return read("velo/raw/VP", true, count);
  }
  return {};
}

}  // namespace

const Sample* sample(Source source, std::size_t count) {
  static std::optional<Sample> kept;
  static Source kept_source{};
  if (!kept || kept_source != source || kept->events.size() < count) {
    kept.reset();
    kept = make(source, count);
    kept_source = source;
  }
  return kept ? &*kept : nullptr;
}

}  // namespace bench
