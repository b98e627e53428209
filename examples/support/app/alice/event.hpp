// SPDX-License-Identifier: Apache-2.0
// What the TPC reconstruction reads and returns for one event, in host memory. Units are cm, GeV and us.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <reko/event/momentum.hpp>
#include <reko/find/ionisation.hpp>
#include <reko/find/track_times.hpp>
#include <reko/kalman/helix_state.hpp>

#include "support/app/reconstructor.hpp"
#include "support/app/results.hpp"
#include "support/io/bytes.hpp"

namespace alice {

/// Hits of the silicon tracker (ITS) or of the transition radiation detector (TRD), in any order, in the global frame.
struct Points {
  std::vector<float> x, y, z;
  std::vector<float> time;  // in a slice only: the middle of the hit's readout frame
  std::vector<std::uint8_t> layer;

  friend bool operator==(const Points&, const Points&) = default;
};

/// Most of a triggered event's bytes.
struct ClusterFloats {
  common::Unaligned<float> x{}, y{}, z{}, charge{};
  std::shared_ptr<const void> owner{};
};

/// The clusters of one event, in any order, each in its sector's frame. A slice of a time frame has `time` in place of
/// `z`, and may have `pad` in place of `x` and `y`. Its times are counted from an origin of its own.
struct Clusters {
  std::vector<float> x, y, z;
  std::vector<std::uint8_t> sector, row;
  std::vector<float> pad{}, time{};
  std::vector<float> charge{};  // empty if there is none
  Points its{}, trd{};
  ClusterFloats stored{};  // with an owner, these still lie in their file, and the vectors of their names are empty

  [[nodiscard]] ClusterFloats floats() const {
    return stored.owner ? ClusterFloats{stored.x, stored.y, stored.z, stored.charge} : ClusterFloats{x, y, z, charge};
  }
  /// Moves `stored` into the vectors.
  void own_floats() {
    if (!stored.owner) return;
    x = stored.x.copy(), y = stored.y.copy(), z = stored.z.copy(), charge = stored.charge.copy();
    stored = {};
  }
};

/// How many hits a thread takes at a time, when all cores work on one event.
inline constexpr std::size_t hits_in_task = 65536;

/// No time in a slice is negative, or beyond this.
inline constexpr float max_slice_time = 1200;

/// The other detector is the ITS.
using reko::TimeSource;

inline constexpr std::uint32_t no_point = 0xFFFFFFFF;
inline constexpr std::array<std::uint32_t, 6> no_points{no_point, no_point, no_point, no_point, no_point, no_point};

using common::Dropped;

inline constexpr reko::UnitSystem units{.length = reko::UnitSystem::cm, .time = reko::UnitSystem::us};

/// Each member has a row for each track.
struct Tracks {
  reko::Table<reko::HelixStateFields> fits;   // at the innermost cluster
  reko::Table<reko::MomentumFields> momenta;  // from a fit with the track's ITS and TRD hits, if it has any
  reko::Table<reko::TrackTimeFields> times;   // of its collision, in a slice
  reko::Table<reko::EnergyLossFields> losses;
  std::vector<float> masses;  // that it was fitted with: a pion's, unless its dE/dx shows a slow kaon or proton
  std::vector<int> legs;      // more than 1 for a looper, whose first leg is the fitted one
  std::vector<std::array<std::uint32_t, 6>> its_hits, trd_hits;  // for each layer, a position in the Points

  [[nodiscard]] std::size_t size() const { return fits.size(); }
  [[nodiscard]] bool empty() const { return fits.empty(); }
  /// New tracks are pions of one leg, with nothing else.
  void resize(std::size_t size) {
    fits.resize(size), momenta.resize(size), times.resize(size), losses.resize(size);
    masses.resize(size, 0.13957F), legs.resize(size, 1), its_hits.resize(size, no_points),
        trd_hits.resize(size, no_points);
  }
  void push_back(const Tracks& from, std::size_t track) {
    const auto copy = [&](auto... members) { ((this->*members).push_back((from.*members)[track]), ...); };
    copy(&Tracks::fits, &Tracks::momenta, &Tracks::times, &Tracks::losses, &Tracks::masses, &Tracks::legs,
         &Tracks::its_hits, &Tracks::trd_hits);
  }

  friend bool operator==(const Tracks&, const Tracks&) = default;
};

/// A flagged event has no tracks. A track's hits are positions in the Clusters; leg by leg, each outwards.
struct EventResult : common::TrackHits {
  std::string status = "ok";  // or the name of the fault
  std::string damage{};       // what a kernel found wrong with the input, if anything
  Tracks tracks{};
  std::uint64_t repeated_clusters = 0;  // exact copies of an earlier one, which are left out
  std::uint64_t capped_searches = 0;    // that met more clusters than they look at
  Dropped dropped{};
  common::Vertices vertices{};  // only with Settings::vertices, and not in a slice

  friend bool operator==(const EventResult&, const EventResult&) = default;
};

struct Settings;
using Reconstructor = common::Reconstructor<Clusters, EventResult>;

std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings);

}  // namespace alice
