// SPDX-License-Identifier: Apache-2.0
// What the VELO reconstruction reads and returns for one event, in host memory. Lengths are mm.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <reko/cluster/hits.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/vertex/measured_beam.hpp>

#include "lhcb/finders.hpp"
#include "support/app/reconstructor.hpp"
#include "support/app/results.hpp"
#include "support/io/shared_bytes.hpp"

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
  bool retina = false;                         // the words are clusters, not super-pixels
};

struct BankCounts {
  std::uint32_t banks = 0, words = 0;
  std::uint32_t sensors = 0;  // that the banks stand for
  bool retina = false;
};

/// The same, still in the bytes of an MDF record, so that they are copied only into their batch.
struct RecordBanks {
  common::SharedBytes bytes;  // banks with their headers, among which may be other types
  BankCounts counts;
  bool wants_hits = true;  // otherwise the result does not list its tracks' hits
};

/// The clusters of one event, in any order, in the global frame.
struct HitEvent {
  std::vector<float> x, y, z;
  std::vector<std::uint8_t> modules;  // 0 to 51, in rising z
};

using EventData = std::variant<RawEvent, HitEvent, RecordBanks>;

/// Nothing for a HitEvent.
inline std::optional<BankCounts> count_banks(const EventData& data) {
  if (const auto* record = std::get_if<RecordBanks>(&data)) return record->counts;
  const auto* raw = std::get_if<RawEvent>(&data);
  if (raw == nullptr) return std::nullopt;
  const auto banks = static_cast<std::uint32_t>(raw->sources.size());
  const auto pairs = static_cast<std::uint32_t>(std::count(raw->versions.begin(), raw->versions.end(), 4));
  return BankCounts{banks, static_cast<std::uint32_t>(raw->words.size()), banks + pairs, raw->retina};
}

using Tracks = reko::Table<reko::LineStateFields>;  // at their closest approach to the beam
using common::Vertices;

/// A fault in a finder costs the event only that finder's vertices.
struct FinderResult {
  std::string status = "ok";  // or the name of the fault
  std::uint32_t seeds = 0;
  Vertices vertices{};

  friend bool operator==(const FinderResult&, const FinderResult&) = default;
};

/// A flagged event has no tracks and no vertices. A track's hits fall in z. Each is a position in a HitEvent, or for
/// banks a channel ID.
struct EventResult : common::TrackHits {
  std::string status = "ok";  // or the name of the fault
  std::string damage{};       // what a kernel found wrong with the input, if anything
  std::uint32_t clusters = 0;
  std::uint32_t dropped_words = 0;  // which lay outside their sensors
  Tracks tracks{};
  ByFinder<FinderResult> found{};
  // Only with Settings::details.
  reko::Table<reko::HitFields> hit_positions{};
  std::vector<float> histogram{};  // PVFinder's, on the wide grid, if it runs

  friend bool operator==(const EventResult&, const EventResult&) = default;
};

struct Geometry;
struct Settings;
using Reconstructor = common::Reconstructor<EventData, EventResult>;

/// A batch holds one kind of event. `geometry` is copied, and may be null if no banks will come.
std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings,
                                                  const Geometry* geometry);

/// reko::measure_beam on the default stream. Allocates and waits.
reko::MeasuredBeam measure_beam(const reko::BeamMeasurementConfig& config, const std::vector<Tracks>& events);

}  // namespace lhcb
