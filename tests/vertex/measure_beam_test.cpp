// SPDX-License-Identifier: Apache-2.0
#include <cmath>
#include <stdexcept>

#include <reko/vertex/measure_beam.hpp>

#include "support/catch.hpp"
#include "vertex/vertex_support.hpp"

namespace reko::test {
namespace {

using BeamEvents = Segments<LineStateFields>;

MeasuredBeam beam_of(const BeamEvents& events, const BeamMeasurementConfig& config = {}) {
  Pool pool;
  const auto beam = pool.junk<MeasuredBeam>(1);
  measure_beam(Exec{}, config, pool.ragged<LineStateFields>(events), beam, pool.status(events.size()));
  return read(beam).front();
}

/// Tracks that come from anywhere within 5 mm of the axis.
void add_stray_tracks(Random& random, LineRows& tracks, int count) {
  for (int i = 0; i < count; ++i) {
    const float x = between(random, -5, 5), y = between(random, -5, 5);
    add_collision(random, tracks, 1, between(random, -300, 500), x, y);
  }
}

/// Each collision has 30 tracks, and 10 strays beside them.
BeamEvents events_on(const BeamLine& beam, Random& random, std::size_t count, int collisions) {
  BeamEvents events(count);
  for (LineRows& tracks : events) {
    for (int i = 0; i < collisions; ++i) {
      const float x = 0.03F * unit_normal(random), y = 0.03F * unit_normal(random);
      add_collision(random, tracks, 30, 40 + 60 * unit_normal(random), x, y);
      add_stray_tracks(random, tracks, 10);
    }
    for (LineRow& track : tracks) track = moved_with_beam(track, beam.x, beam.y, beam.tx, beam.ty);
  }
  return events;
}

std::array<float, 4> beam_pulls(const MeasuredBeam& measured, const BeamLine& beam) {
  const float tx = measured.line.tx - beam.tx, ty = measured.line.ty - beam.ty;
  return {(measured.line.x - beam.x + tx * measured.z) / measured.sigma_x,
          (measured.line.y - beam.y + ty * measured.z) / measured.sigma_y, tx / measured.sigma_tx,
          ty / measured.sigma_ty};
}

TEST_CASE("A beam is measured at any offset and tilt, with honest errors") {
  Random random(1);
  constexpr int trials = 60;
  double squares = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const float offset = std::exp(between(random, -3, 3.4F)), tilt = std::exp(between(random, -9, -4));
    const BeamLine beam{between(random, -offset, offset), between(random, -offset, offset),
                        between(random, -tilt, tilt), between(random, -tilt, tilt)};
    const MeasuredBeam measured = beam_of(events_on(beam, random, 30, 1));
    CAPTURE(trial, beam.x, beam.y, beam.tx, beam.ty);
    REQUIRE(measured.found);
    CHECK(measured.sigma_x < 0.01);
    CHECK(measured.sigma_tx < 2e-4);
    CHECK(measured.tracks_from_beam == Approx(900).margin(40));
    for (const float pull : beam_pulls(measured, beam)) {
      CHECK(std::abs(pull) < 4);
      squares += pull * pull;
    }
  }
  CHECK(std::sqrt(squares / (4 * trials)) == Approx(1).margin(0.2));
}

TEST_CASE("One event is enough to measure the beam, and so are tracks in one wedge") {
  Random random(2);
  const BeamLine beam{1.2F, -0.7F, 1e-3F, 0};
  for (int trial = 0; trial < 60; ++trial) {
    const bool in_wedge = trial % 6 == 0;
    BeamEvents events = events_on(beam, random, in_wedge ? 40 : 1, 1 + trial % 4);
    for (LineRows& tracks : events) {
      if (in_wedge) std::erase_if(tracks, [](const LineRow& t) { return t.tx < 2 * std::abs(t.ty); });
    }
    const MeasuredBeam measured = beam_of(events);
    CAPTURE(trial);
    REQUIRE(measured.found);
    const auto pulls = beam_pulls(measured, beam);
    CHECK(std::hypot(pulls[0] * measured.sigma_x, pulls[1] * measured.sigma_y) < 0.12);
  }
}

TEST_CASE("Too few tracks, or tracks from nowhere, leave the expected beam") {
  Random random(3);
  LineRows three, strays;
  add_collision(random, three, 3, 10, 1, 1);
  add_stray_tracks(random, strays, 500);
  for (const BeamEvents& events :
       {BeamEvents{}, BeamEvents(3), BeamEvents{three}, BeamEvents{strays}, BeamEvents{unusable_tracks(three[0])}}) {
    const MeasuredBeam measured = beam_of(events, {.expected = {.x = 0.5F}});
    CHECK_FALSE(measured.found);
    CHECK((measured.line.x == 0.5F && measured.line.y == 0 && measured.line.tx == 0 && measured.line.ty == 0));
  }
}

TEST_CASE("The beam's measurement skips unusable tracks and flagged events, and refuses misuse") {
  Random random(4);
  BeamEvents events = events_on({.x = 2}, random, 1, 4);
  const MeasuredBeam alone = beam_of(events);
  for (const LineRow& track : unusable_tracks(events[0][0])) events[0].push_back(track);
  events.push_back(events_on({.x = -2}, random, 1, 20).front());

  Pool pool;
  const auto tracks = pool.ragged<LineStateFields>(events);
  const auto beam = pool.junk<MeasuredBeam>(1);
  const auto status = pool.status(2);
  clear_status(Exec{}, pool.hold<Index>({0}), status);
  measure_beam(Exec{}, {}, tracks, beam, status);
  CHECK(read(beam)[0].line.x == alone.line.x);
  CHECK(read(beam)[0].tracks == alone.tracks);

  write(tracks.offsets, {0, 100000, 5});
  measure_beam(Exec{}, {}, tracks, beam, status);
  CHECK(faults(status)[0] == Fault::bad_input);
  CHECK_FALSE(read(beam)[0].found);

  CHECK_THROWS_AS(measure_beam(Exec{}, {.width = 0}, tracks, beam, status), std::invalid_argument);
  CHECK_THROWS_AS(measure_beam(Exec{}, {}, tracks, beam.slice(0, 0), status), std::invalid_argument);
}

}  // namespace
}  // namespace reko::test
