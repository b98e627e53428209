// SPDX-License-Identifier: Apache-2.0
// From hits to tracks and primary vertices, as calls of the library.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <reko/session/tracking.hpp>
#include <reko/session/vertexing.hpp>

#include "silicon/settings.hpp"
#include "support/app/session_steps.hpp"

namespace silicon {

template <class Memory>
struct Input {
  reko::Ragged<reko::MeasurementFields, Memory> hits{};  // a segment for each event
};

template <class Memory>
struct Output {
  reko::Status<Memory> status, vertex_status;
  reko::Columns<reko::TrackerCountFields, Memory> counts;
  reko::TrackCandidates<Memory> tracks;
  reko::Columns<reko::TrackFitFields, Memory> fits;
  reko::ConstRagged<reko::PerigeeFields, Memory> perigees;  // about the beam of the settings
  reko::PrimaryVertices<Memory> vertices;                   // x and y are from the beam in `counts`
};

/// A long beam region gets longer bins, since their number is bounded.
inline reko::BarrelVertexConfig vertex_config(const Settings& s) {
  const float half_length = 1.25F * s.finder.max_z0 + std::abs(s.finder.beam_z);
  return reko::barrel_vertex_config({}, s.beam_width, std::max(s.z0_error, half_length / 16000), half_length);
}

// [pipeline]
class Pipeline {
  using Device = common::Device;
  using Field = reko::FieldGrid<Device>;

 public:
  /// Throws std::invalid_argument for settings out of range, and for modules that form no layers.
  Pipeline(const common::Exec& exec, const Settings& s, const Detector& detector)
      : finder_{s.finder, reko::upload(exec, surfaces_, reko::DetectorBuilder(detector.surfaces)),
                reko::upload(exec, layers_,
                             reko::LayerBuilder(std::span(detector.surfaces).first(detector.modules.size()),
                                                s.finder.beam_z - s.finder.max_z0, s.finder.beam_z + s.finder.max_z0)),
                reko::upload(exec, field_, detector.field)},
        fitter_{s.fit, finder_.detector, finder_.field},
        vertex_(vertex_config(s)) {
    reko::validate(s.finder);
    reko::validate(s.fit);
  }

  Output<Device> operator()(const reko::Batch<common::Exec>& b, const Input<Device>& in) const {
    const reko::PerigeeLine beam{finder_.config.beam_x, finder_.config.beam_y};
    const auto found = reko::find_tracks(b.named("find"), finder_, in.hits);
    const auto fits = reko::fit_tracks(b.named("fit"), fitter_, found.measured);
    const auto perigees = reko::propagate_to_perigees(b.named("perigees"), fitter_, beam, found.measured, fits.first);
    const auto vertexing = b.branch().named("vertices");  // their faults leave the tracks alone
    const auto centred = reko::recentre_perigees(vertexing, beam, found.counts, perigees);
    const auto seeds = reko::find_beamline_seeds(vertexing, vertex_.finder, centred, /*room=*/1024);
    const auto vertices = reko::fit_primary_vertices(vertexing, vertex_.fit, centred, seeds);
    return {b.status(), vertexing.status(), found.counts, found.tracks, fits.fits, perigees, vertices};
  }

 private:
  reko::Mirror<common::Exec> surfaces_, layers_, field_;
  reko::TrackFinder<Device, Field> finder_;
  reko::TrackFitter<Device, Field> fitter_;
  reko::BarrelVertexConfig vertex_;
};
// [/pipeline]

}  // namespace silicon
