// SPDX-License-Identifier: Apache-2.0
// What the silicon tracker's reconstruction reads and returns for one event, in host memory. Units are mm and GeV.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <reko/find/tracker_config.hpp>

#include "silicon/detector.hpp"
#include "support/app/reconstructor.hpp"
#include "support/app/results.hpp"

namespace silicon {

struct Hit {
  Point at{};              // in the global frame
  reko::Index module = 0;  // its row in the detector
};

using Hits = std::vector<Hit>;

struct Perigee {
  enum Parameter : std::uint8_t { d0, z0, phi, theta, q_over_p };
  std::array<float, 5> values{}, errors{};

  [[nodiscard]] float pt() const { return std::sin(values[theta]) / std::abs(values[q_over_p]); }
};

/// From a row of reko::PerigeeFields. Nothing for that of a track whose fit or propagation failed.
std::optional<Perigee> perigee_of(const auto& row) {
  Perigee own{{row.d0, row.z0, row.phi, row.theta, row.q_over_p}};
  for (int i = 0; i < 5; ++i) own.errors[i] = std::sqrt(row.covariance(i, i));
  return row.theta > 0 ? std::optional(own) : std::nullopt;
}

/// A flagged event has no tracks and no vertices. A track's hits are positions in the event's Hits.
struct EventResult : common::TrackHits {
  std::string status = "ok";         // or the name of the fault
  std::string vertex_status = "ok";  // likewise; an event without vertices keeps its tracks
  std::string damage{};              // what a kernel found wrong with the input, if anything
  reko::Row<reko::TrackerCountFields> counts{};
  reko::Table<reko::TrackFitFields> fits{};
  std::vector<std::optional<Perigee>> perigees{};  // about the beam of the settings
  common::Vertices vertices{};                     // in the global frame

  [[nodiscard]] std::size_t tracks() const { return hit_offsets.size() - 1; }
  [[nodiscard]] std::optional<Perigee> perigee(std::size_t track) const {
    return track < perigees.size() ? perigees[track] : std::nullopt;
  }
};

struct Settings;
using Reconstructor = common::Reconstructor<Hits, EventResult>;

/// `detector` must outlive the result, and have the module of every hit.
std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings,
                                                  const Detector& detector);

}  // namespace silicon
