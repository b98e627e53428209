// SPDX-License-Identifier: Apache-2.0
// The VELO pipeline, described for the contract tests.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "lhcb/settings.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/contracts.hpp"
#include "support/formats/lhcb/geometry.hpp"
#include "support/toys/lhcb/simulation.hpp"

namespace lhcb {

struct Velo {
  Geometry geometry = built_in_geometry();
  Settings settings = tracking_settings();
  std::vector<EventData> events;
  EventData empty;
  std::vector<reko::Quantity> outputs{reko::Quantity::tracks, reko::Quantity::track_hits};

  [[nodiscard]] auto make(common::Stream& stream) const { return make_reconstructor(stream, settings, &geometry); }

  /// Apart from the details.
  static bool same(const EventResult& a, const EventResult& b) {
    return a.status == b.status && a.clusters == b.clusters && a.dropped_words == b.dropped_words &&
           a.hit_offsets == b.hit_offsets && a.hits == b.hits && a.found == b.found && a.tracks == b.tracks;
  }

  static reko::test::Capacities used(const std::vector<EventResult>& results) {
    reko::test::Capacities total;
    for (const EventResult& r : results) {
      total[reko::Quantity::hits] += r.clusters;
      total[reko::Quantity::tracks] += r.tracks.size();
      total[reko::Quantity::track_hits] += r.hits.size();
      total[reko::Quantity::vertex_seeds] =
          std::max<std::size_t>({total[reko::Quantity::vertex_seeds], r.found.beamline.seeds, r.found.pvfinder.seeds});
    }
    return total;
  }
};

inline Velo simulated_velo(bool raw, std::size_t count, int bank_version = 2, bool retina = false) {
  Velo velo;
  for (std::size_t i = 0; i < count; ++i) {
    const SimulatedEvent event = simulate_event({.bank_version = bank_version, .retina = retina}, velo.geometry, 7, i);
    velo.events.push_back(raw ? EventData(event.raw) : EventData(event.hits));
  }
  velo.empty = raw ? EventData(RawEvent{{}, {0}, {}, {}, retina}) : EventData(HitEvent{});
  if (raw && !retina) velo.outputs.push_back(reko::Quantity::hits);
  return velo;
}

}  // namespace lhcb
