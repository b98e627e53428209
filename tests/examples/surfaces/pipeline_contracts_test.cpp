// SPDX-License-Identifier: Apache-2.0
// fit_tracks() and what follows it keep the contracts of a pipeline, from a finder's tracks on.
#include <reko/session/surfaces.hpp>

#include "support/app/session_steps.hpp"
#include "support/contracts.hpp"
#include "support/toys/surfaces/setups.hpp"

namespace surfaces::test {
namespace {

using common::Device;
using Event = std::vector<Track>;

struct Result {
  std::string status = "ok", bytes;
  std::size_t fitted = 0;
};

template <class Memory>
struct Input {
  reko::Ragged<reko::MeasurementFields, Memory> measurements;
  reko::Span<reko::Index, Memory> track_offsets;
  reko::Ragged<reko::TrackHitFields, Memory> hits;
};

struct Pipeline {
  reko::Mirror<> mirror;
  reko::TrackFitter<Device, reko::FieldGrid<Device>> fitter;

  explicit Pipeline(const common::Exec& exec)
      : fitter{{},
               reko::upload(exec, mirror, reko::DetectorBuilder(barrel().surfaces)),
               reko::upload(exec, mirror, barrel_map())} {}

  auto operator()(const reko::Batch<>& batch, const Input<Device>& input) const {
    const auto tracks = reko::gather_measurements(batch, input.measurements,
                                                  reko::TrackCandidates<Device>{input.track_offsets, input.hits});
    const auto fits = reko::fit_tracks(batch, fitter, tracks, {true, true, true});
    return std::tuple(fits, reko::propagate_to_perigees(batch, fitter, {}, tracks, fits.first).rows);
  }
};

struct Steps final : common::SessionSteps<common::Reconstructor<Event, Result>, Pipeline, Input> {
  using SessionSteps::SessionSteps;

  /// The measurements of each event are in reverse.
  void pack(Events events) override {
    reko::Index tracks = 0, rows = 0;
    for (const Event* event : events) {
      for (const Track& track : *event) ++tracks, rows += static_cast<reko::Index>(track.hits.size());
    }
    input = session.input([&](reko::Carver<common::Host>& carver) {
      return Input<common::Host>{carver.ragged<reko::MeasurementFields>(events.size(), rows),
                                 carver.span<reko::Index>(events.size() + 1),
                                 carver.ragged<reko::TrackHitFields>(tracks, rows)};
    });
    tracks = rows = input.measurements.offsets[0] = input.track_offsets[0] = input.hits.offsets[0] = 0;
    for (std::size_t event = 0; event < events.size(); ++event) {
      const reko::Index first = rows;
      reko::Index id = 0;
      for (const Track& track : *events[event]) id += static_cast<reko::Index>(track.hits.size());
      for (const Track& track : *events[event]) {
        for (const reko::Measurement& hit : track.hits) {
          input.hits.rows.set_row(rows, {static_cast<float>(rows), 0, 0, --id});
          input.measurements.rows.set_row(first + id, hit);
          ++rows;
        }
        input.hits.offsets[++tracks] = rows;
      }
      input.measurements.offsets[event + 1] = rows;
      input.track_offsets[event + 1] = tracks;
    }
    prepare();
  }

  std::vector<Result> unpack() override {
    const auto& [fits, perigees] = output();
    std::vector<Result> results(input.measurements.segments());
    for (std::size_t event = 0; event < results.size(); ++event) {
      const auto add = [&](const auto& columns, std::size_t first, std::size_t end) {
        reko::for_each_column(columns.slice(first, end - first), [&](const auto& /*column*/, const auto& values) {
          for (std::size_t i = 0; i < values.size(); ++i)
            results[event].bytes.append(reinterpret_cast<const char*>(&values[i]), sizeof(values[i]));
        });
      };
      const reko::Index first = input.track_offsets[event], end = input.track_offsets[event + 1];
      add(fits.fits, first, end);
      add(fits.last, first, end);
      add(perigees, first, end);
      add(fits.smoothed, input.hits.offsets[first], input.hits.offsets[end]);
      add(fits.residuals, input.hits.offsets[first], input.hits.offsets[end]);
      for (reko::Index track = first; track < end; ++track) results[event].fitted += perigees.theta[track] > 0 ? 1 : 0;
    }
    return results;
  }
};

struct Barrel {
  std::vector<Event> events{16};
  Event empty;
  std::vector<reko::Quantity> outputs;

  Barrel() {
    common::Random random(8);
    const Setup setup = barrel();
    for (Event& event : events) {
      add_tracks(
          event, 1 + random.below(9), setup, [&] { return from_collision({}, random); }, random, 0.85, 7);
      event[0].hits[random.below(7)].v += static_cast<float>(random.uniform(0, 20));
    }
  }

  [[nodiscard]] static auto make(common::Stream& stream) {
    return std::make_unique<Steps>(stream, common::execution_space(stream));
  }
  static bool same(const Result& a, const Result& b) { return a.bytes == b.bytes; }
  static reko::test::Capacities used(const std::vector<Result>& /*results*/) { return {}; }
};

TEST_CASE("fit_tracks keeps the contracts of a pipeline", "[surfaces]") {
  const Barrel description;
  const auto results = reko::test::results_of(description, description.events);
  for (std::size_t event = 0; event < results.size(); ++event)
    CHECK(results[event].fitted == description.events[event].size());
  reko::test::check_contracts(description);
}

}  // namespace
}  // namespace surfaces::test
