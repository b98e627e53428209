// SPDX-License-Identifier: Apache-2.0
// What the VELO reconstruction reads and returns for one event, in host memory. Lengths are mm.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "lhcb/finders.hpp"
#include "support/app/fitted_vertex.hpp"

namespace lhcb {

struct EventId {
  std::uint32_t run = 0;
  std::uint64_t event = 0;
};

/// The VP banks of one event, in any order.
struct RawEvent {
  std::vector<std::uint32_t> words;            // the bank bodies, end to end
  std::vector<std::uint32_t> bank_offsets{0};  // bank b is words[bank_offsets[b], bank_offsets[b + 1])
  std::vector<std::uint16_t> sources;          // source ID of each bank
  std::vector<std::uint8_t> versions;          // format version of each bank
};

/// The clusters of one event, in any order, in the global frame.
struct HitEvent {
  std::vector<float> x, y, z;
  std::vector<std::uint8_t> modules;  // 0 to 51, in rising z
};

using EventData = std::variant<RawEvent, HitEvent>;

/// A fitted track at its closest approach to the beam. x and y share one covariance.
struct Track {
  float chi2 = 0;
  int ndf = 0;
  float x = 0, y = 0, z = 0, tx = 0, ty = 0;
  float var_position = 0, cov_position_slope = 0, var_slope = 0;
  bool backward = false;
  std::string fit_status = "ok";  // or the name of the fit's fault
};

using common::FittedVertex;

/// A fault in a finder costs the event only that finder's vertices.
struct FinderResult {
  std::string status = "ok";  // or the name of the fault
  std::uint32_t seeds = 0;
  std::vector<FittedVertex> vertices;

  friend bool operator==(const FinderResult&, const FinderResult&) = default;
};

struct HitPosition {
  std::uint32_t id = 0;  // as in EventResult::hits
  float x = 0, y = 0, z = 0;
};

/// A flagged event has no tracks and no vertices.
struct EventResult {
  std::string status = "ok";  // or the name of the fault
  std::string damage{};       // what a kernel found wrong with the input, if anything
  std::uint32_t clusters = 0;
  std::vector<Track> tracks;
  std::vector<std::uint32_t> hit_offsets{0};  // track t is hits[hit_offsets[t], hit_offsets[t + 1]), in falling z
  std::vector<std::uint32_t> hits;            // position in a HitEvent; channel ID (type 8) for a RawEvent
  ByFinder<FinderResult> found;
  // Only with Settings::details.
  std::vector<HitPosition> hit_positions{};
  std::vector<float> histogram{};  // PVFinder's, on the wide grid, if it runs
};

}  // namespace lhcb
