// SPDX-License-Identifier: Apache-2.0
// The TPC reconstruction, as calls of the library.
#pragma once

#include <cstddef>

#include <reko/session.hpp>

#include "alice/batch_columns.hpp"
#include "alice/layers_tuning.hpp"
#include "alice/tuning.hpp"
#include "support/app/alice/packing.hpp"
#include "support/app/alice/unpacking.hpp"

namespace alice {

template <class Exec>
class Pipeline {
 public:
  using Batch = reko::Batch<Exec>;
  using Memory = reko::MemoryOf<Exec>;
  using Host = reko::HostMemoryOf<Exec>;

  /// Puts the detector on the device, and waits for that. Throws std::invalid_argument for settings out of range.
  Pipeline(const Exec& exec, const Settings& settings)
      : t_(settings),
        layers_(settings),
        finds_vertices_(settings.vertices),
        on_host_(pack_detector(constants_, settings, layers_)),
        detector_(constants_.on_device(on_host_)) {
    constants_.upload(exec);
    exec.fence("alice::Pipeline");
  }

  /// Throws std::invalid_argument.
  [[nodiscard]] Input<Host> pack(reko::Session<Exec>& session, Events events) const {
    return pack_input(session, events, on_host_, layers_);
  }
  [[nodiscard]] EventResult unpack(const Input<Host>& input, const Output<Host>& output, std::size_t event) const {
    return unpack_event(t_.in_events.model.bz, input, output, event);
  }

  /// The first stages, which end with the clusters in their grids.
  [[nodiscard]] auto sort_clusters(const Batch& b, const Input<Memory>& in) const {
    const auto hits = in.has.slices
                          ? reko::transform_drift_hits(b.named("transform"), t_.transform, chamber(), drift_hits(in))
                          : reko::ConstRagged<reko::LayerHitFields, Memory>(in.offsets, in.placed);
    return reko::build_row_grids(b.named("grids"), detector_.geometry(), hits);
  }

  Output<Memory> operator()(const Batch& b, const Input<Memory>& in) const {
    const Finding& find = in.has.slices ? t_.in_slices : t_.in_events;
    const auto grids = sort_clusters(b, in);
    const auto links = reko::find_neighbours(b.named("neighbours"), t_.neighbours, grids);
    const auto pieces = reko::follow_tracks(b.named("follow"), t_.follow, find.model, find.errors, grids, links);
    const auto tracks = reko::merge_tracks(b.named("merge"), find.merge, find.model, find.errors, grids, pieces);
    TrackExtras<Memory> extras{};
    if (in.has.slices) {
      extras.times = reko::estimate_track_times(b.named("t0"), t_.times, chamber(), drift_hits(in), tracks);
      reko::correct_track_hits(b.named("t0"), chamber(), drift_hits(in), extras.times, tracks);
    }
    const auto fits = reko::fit_helices(b.named("fit"), fitter(), tracks);
    if (in.has.charges) {
      extras.losses =
          reko::measure_energy_loss(b.named("dedx"), t_.loss, grids.geometry, {detector_.pad_lengths, detector_.gains},
                                    {in.offsets, in.charge, {in.sectors(), in.charge.size()}}, fits);
      const auto chosen = reko::choose_masses(b.named("mass"), t_.masses, fits, extras.losses);
      extras.masses = chosen.masses;
      reko::refit_helices(b.named("mass"), fitter(), fits, masses_of(extras), {chosen.heavy, chosen.heavy_count});
    }
    if (in.has.points()) extras.layers = prolong(b, in, fits, extras);

    const Batch last = b.named("select");
    const auto selected = reko::select_fitted_tracks(last, t_.cuts, fits, grids.limits().rows);
    const auto kept = [&](const auto& columns) { return reko::gather_rows(last, selected, columns); };
    const LayerResults<Memory>& layers = extras.layers;
    Output<Memory> out{b.status(),
                       grids.counts,
                       {selected.track_offsets, selected.hits, selected.states},
                       {kept(extras.times),
                        kept(extras.losses),
                        kept(extras.masses),
                        {{kept(layers.its.found), kept(layers.its.caps)},
                         {kept(layers.trd.found), kept(layers.trd.caps)},
                         kept(layers.at_beam)}}};
    if (finds_vertices_ && !in.has.slices) {  // in a slice, a track's z follows from its t0
      const Batch own = b.branch().named("vertices");
      const auto perigees = reko::to_perigees(own, t_.perigee, selected);
      out.vertices = reko::fit_primary_vertices(own, t_.vertices.fit, perigees,
                                                reko::find_beamline_seeds(own, t_.vertices.finder, perigees));
      out.vertex_status = own.status();
    }
    return out;
  }

 private:
  /// Into the ITS and the TRD. In a slice, a track that finds hits in the ITS gets its t0 from them. The ITS's material
  /// counts even if it has no hits.
  [[nodiscard]] LayerResults<Memory> prolong(const Batch& b, const Input<Memory>& in,
                                             const reko::HelixFits<Memory>& fits,
                                             const TrackExtras<Memory>& extras) const {
    const bool slices = in.has.slices;
    reko::TrackProperties<Memory> known{.times = extras.times, .masses = masses_of(extras)};
    if (slices) known.z_per_time = reko::find_track_drifts(b.named("its"), chamber(), drift_hits(in), fits.tracks);
    LayerResults<Memory> out{};
    const auto its = sparse_layers(layers_.its, detector_.its, in.its, slices);
    out.its = reko::prolong_tracks(b.named("its"), layers_.its.search, t_.field, its, fits, known, true);
    if (slices && in.has.its > 0) {
      reko::correct_track_hits(b.named("fit_at_t0"), chamber(), drift_hits(in), known.times, fits.tracks);
      reko::refit_helices(b.named("fit_at_t0"), fitter(), fits, known.masses);
    }
    reko::Prolonged<Memory> outer{};
    if (in.has.trd > 0) {
      outer.layers = sparse_layers(layers_.trd, detector_.trd, in.trd, slices);
      out.trd = reko::prolong_tracks(b.named("trd"), layers_.trd.search, t_.field, outer.layers, fits, known);
      outer.found = out.trd.found;
    }
    out.at_beam = reko::refit_with_layers(b.named("refit"), fitter(), fits, {its, out.its.found},
                                          outer.found.size() > 0 ? outer : reko::Prolonged<Memory>{}, known);
    return out;
  }

  static reko::SparseLayers<Memory> sparse_layers(const LayerTuning& tuning, const LayerConstants<Memory>& constants,
                                                  const LayerInput<Memory>& input, bool slices) {
    const bool cylinders = tuning.sectors == 1;
    return {{constants.places, tuning.sectors, sides_of(tuning.sectors, slices),
             cylinders ? 0 : static_cast<float>(alpha_of(0)), cylinders},
            constants.layers,
            tuning.medium,
            tuning.mismatch,
            input.hits,
            input.times,
            LayerTuning::time_bin};
  }
  static reko::DriftHits<Memory> drift_hits(const Input<Memory>& in) { return {{in.offsets, in.read}, in.x}; }
  static reko::Span<const float, Memory> masses_of(const TrackExtras<Memory>& extras) {
    return {extras.masses.mass, extras.masses.size()};
  }
  [[nodiscard]] reko::DriftChamber<Memory> chamber() const {
    return {detector_.pad_rows, sectors_per_side, t_.drift_length, t_.drift_velocity, detector_.corrections, t_.knots};
  }
  [[nodiscard]] reko::HelixFitter<reko::PolynomialField, reko::UniformMaterial, reko::DriftErrors> fitter() const {
    return {t_.fit, t_.field, t_.gas, t_.errors};
  }

  Tuning t_;
  LayersTuning layers_;
  bool finds_vertices_;
  reko::Mirror<Exec> constants_;
  Detector<Host> on_host_;
  Detector<Memory> detector_;
};

}  // namespace alice
