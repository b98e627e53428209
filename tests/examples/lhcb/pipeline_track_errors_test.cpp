// SPDX-License-Identifier: Apache-2.0
#include "examples/lhcb/pipeline_support.hpp"
#include "lhcb/track_errors.hpp"
#include "support/data.hpp"
#include "support/formats/lhcb/reader.hpp"

namespace lhcb {
namespace {

using ErrorFigures = std::map<std::string, double>;

enum class VerticesFrom : std::uint8_t { truth, tracks };

ErrorFigures track_errors_of(const std::vector<Event>& events, VerticesFrom source) {
  std::vector<EventData> data(events.size());
  std::ranges::transform(events, data.begin(), &Event::data);
  const auto results = reko::test::results_of(Velo{}, data);
  test::TrackErrors errors;
  for (std::size_t i = 0; i < events.size(); ++i) {
    const std::vector tracks(results[i].tracks.begin(), results[i].tracks.end());
    std::vector<Vertex> vertices =
        source == VerticesFrom::truth ? events[i].truth->vertices : test::plain_vertices(tracks);
    if (source == VerticesFrom::truth) std::erase_if(vertices, [](const Vertex& vertex) { return vertex.tracks == 0; });
    errors.add(tracks, vertices);
  }
  return errors.figures();
}

std::vector<Event> toy_events(std::size_t count) {
  const Geometry geometry = built_in_geometry();
  std::vector<Event> events;
  events.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    const SimulatedEvent event = simulate_event({}, geometry, 1, index);
    events.push_back({event.hits, event.hit_truth, {}});
  }
  return events;
}

TEST_CASE("The simulation's track errors are as ugly as LHCb's", "[data][statistics]") {
  const auto folder = data_path("velo/json/minbias");
  if (!folder) return;
  const ErrorFigures simulated = track_errors_of(toy_events(400), VerticesFrom::tracks);
  for (const auto& figure : track_errors_of(read_events(*folder), VerticesFrom::tracks)) {
    const std::string& name = figure.first;
    const double ratio = simulated.at(name) / figure.second;
    CAPTURE(name, figure.second, simulated.at(name));
    if (name.starts_with("pull") || name.starts_with("tracks from no vertex")) {
      CHECK(ratio > 0.99);
      CHECK(ratio < 1.5);
    } else {
      CHECK(ratio == Approx(1).epsilon(name.starts_with("stated error") ? 0.03 : 0.12));
    }
  }
}

TEST_CASE("The simulation's stated errors are LHCb's, for the tracks of true vertices", "[data][statistics]") {
  const auto folder = data_path("velo/raw/VP");
  if (!folder) return;
  const ErrorFigures simulated = track_errors_of(toy_events(400), VerticesFrom::truth);
  for (const auto& figure : track_errors_of(read_events(*folder), VerticesFrom::truth)) {
    CAPTURE(figure.first, figure.second, simulated.at(figure.first));
    if (figure.first.starts_with("stated error"))
      CHECK(simulated.at(figure.first) == Approx(figure.second).epsilon(0.15));
  }
}

}  // namespace
}  // namespace lhcb
