// SPDX-License-Identifier: Apache-2.0
// The VELO reconstruction, as calls of the library.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <utility>

#include <reko/session.hpp>

#include "lhcb/columns.hpp"
#include "lhcb/settings.hpp"
#include "support/app/session_steps.hpp"

namespace lhcb {

class Pipeline {
 public:
  using Batch = reko::Batch<common::Exec>;
  using Memory = common::Device;

  /// Puts the detector and the network on the device, and waits for that. Throws std::invalid_argument.
  Pipeline(const common::Exec& exec, Settings settings, const Geometry& geometry) : settings_(std::move(settings)) {
    const VertexSettings& vertices = settings_.vertices;
    reko::validate(settings_.search);
    reko::validate(settings_.fit);
    reko::validate(settings_.beam);
    reko::validate(vertices.beamline);
    reko::validate(vertices.peaks);
    reko::validate(vertices.fit);
    if (vertices.runs.pvfinder) {
      if (!vertices.model) throw std::invalid_argument("PVFinder needs a model");
      const reko::nn::PvFinderModel& model = vertices.model->network;
      network_memory_ = {"lhcb::network", reko::nn::fused_pvfinder_bytes(exec, model, vertices.precision())};
      network_ = reko::nn::fuse_pvfinder(exec, model, vertices.precision(), network_memory_.workspace());
    }
    const auto detector = constants_.cut(cut_detector<common::Host>);
    pack_detector(geometry, detector, settings_.beam, settings_.dead);
    constants_.upload(exec);
    detector_ = constants_.on_device(detector);
    exec.fence("lhcb::Pipeline");
  }

  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// From banks to clusters.
  [[nodiscard]] auto find_clusters(const Batch& b, const Input<Memory>& in,
                                   const reko::Span<reko::Index, Memory>& dropped_words) const {
    const reko::PixelLayout layout(sensor_count, sensor_columns, sensor_rows);
    const reko::PixelGeometry<Memory> geometry{layout, detector_.sensors, detector_.columns, row_pitch};
    const reko::SuperPixelBanks<Memory> banks{in.banks, in.word_offsets, in.words};
    if (in.retina) return reko::decode_retina_clusters(b.named("decode"), geometry, banks, dropped_words);
    return reko::cluster_pixels(b.named("cluster"), geometry,
                                reko::decode_super_pixels(b.named("decode"), layout, banks, dropped_words));
  }

  Output<Memory> operator()(const Batch& b, const Input<Memory>& in) const {
    const auto dropped_words = b.span<reko::Index>(in.banks.segments());
    const auto hits = in.is_raw() ? find_clusters(b, in, dropped_words) : in.hits;
    const auto sorted = reko::sort_by_phi(b.named("sort"), pair_count, hits);
    const auto tracks =
        reko::search_by_triplet(b.named("search"), settings_.search, detector_.pair_z, sorted, detector_.dead);
    const auto lines = reko::fit_lines_to_beam(b.named("fit"), settings_.fit, tracks);
    Output<Memory> out{.status = b.status(),
                       .clusters = {},
                       .dropped_words = dropped_words,
                       .lines = lines,
                       .track_hits = {tracks.hits.offsets, {{tracks.hits.rows.id}, tracks.hits.rows.size()}}};
    if (in.is_raw()) out.clusters = {hits.offsets, hits.rows.slice(0, settings_.details ? hits.rows.size() : 0)};

    // A flagged event has no tracks, and so gets no vertices. A finder's own faults leave the tracks alone.
    const VertexSettings& v = settings_.vertices;
    const auto fit = [&](const Batch& own, const reko::VertexSeeds<Memory>& seeds) {
      return FinderOutput<Memory>{own.status(), seeds.counts, reko::fit_primary_vertices(own, v.fit, lines, seeds)};
    };
    if (v.runs.beamline) {
      const Batch own = b.branch();
      out.found.beamline =
          fit(own.named("beamline_fit"), reko::find_beamline_seeds(own.named("beamline_seeds"), v.beamline, lines));
    }
    if (v.runs.pvfinder) {
      const Batch own = b.branch().named("pvfinder_seeds");
      const auto features = reko::compute_track_features(own, {v.fit.beam, v.peaks.grid_start, v.peaks.gas}, lines);
      if (settings_.details) out.histograms = reko::nn::pvfinder_histograms(own, network_, features);
      const auto seeds = settings_.details ? reko::find_peaks(own, v.peaks, out.histograms)
                                           : reko::nn::pvfinder_seeds(own, v.peaks, network_, features);
      out.found.pvfinder = fit(own.named("pvfinder_fit"), seeds);
    }
    return out;
  }

 private:
  Settings settings_;
  reko::Mirror<common::Exec> constants_;
  Detector<Memory> detector_;
  reko::Block<Memory> network_memory_;
  reko::nn::FusedPvFinder<Memory> network_;
};

}  // namespace lhcb
