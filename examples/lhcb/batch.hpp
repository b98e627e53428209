// SPDX-License-Identifier: Apache-2.0
// Where a batch's columns lie. Input and Output are each one block, laid out alike on the host and the device.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/hits.hpp>
#include <reko/cluster/pixel_geometry.hpp>
#include <reko/core.hpp>
#include <reko/find/phi.hpp>
#include <reko/find/phi_sectors.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/kalman/track_hits.hpp>
#include <reko/raw/super_pixel_banks.hpp>
#include <reko/vertex/primary_vertices.hpp>
#include <reko/vertex/track_features.hpp>
#include <reko/vertex/vertex_seeds.hpp>

#include "lhcb/detector.hpp"
#include "lhcb/reconstructor.hpp"

namespace lhcb {

struct Sizes {
  bool raw = false;
  std::size_t events = 0;
  std::size_t banks = 0;
  std::size_t words = 0;
  Capacities room;
  ByFinder<bool> runs;
  bool details = false;
};

template <class Memory>
struct Detector {
  reko::Columns<reko::SensorFields, Memory> sensors;
  reko::Columns<reko::PixelColumnFields, Memory> columns;
  reko::Span<float, Memory> pair_z;
  reko::Span<reko::PhiSectors, Memory> dead;

  Detector() = default;
  Detector(reko::Carver<Memory>& carver, const Sizes& /*sizes*/)
      : sensors(carver.template columns<reko::SensorFields>(sensor_count)),
        columns(carver.template columns<reko::PixelColumnFields>(sensor_columns)),
        pair_z(carver.template span<float>(pair_count)),
        dead(carver.template span<reko::PhiSectors>(pair_count)) {}
};

/// Banks or hits; the other kind is empty.
template <class Memory>
struct Input {
  reko::Ragged<reko::BankFields, Memory> banks;
  reko::Span<reko::Index, Memory> word_offsets;
  reko::Span<std::uint32_t, Memory> words;
  reko::Ragged<reko::HitFields, Memory> hits;

  Input() = default;
  Input(reko::Carver<Memory>& carver, const Sizes& sizes) {
    if (sizes.raw) {
      banks = carver.template ragged<reko::BankFields>(sizes.events, sizes.banks);
      word_offsets = carver.template span<reko::Index>(sizes.banks + 1);
      words = carver.template span<std::uint32_t>(sizes.words);
    } else {
      hits = carver.template ragged<reko::HitFields>(sizes.events, sizes.room.clusters);
    }
  }
};

/// A finder has a status of its own, so that its faults leave the tracks alone. Empty if it does not run.
template <class Memory>
struct FinderOutput {
  reko::Status<Memory> status;
  reko::Span<reko::Index, Memory> seed_counts;
  reko::PrimaryVertices<Memory> vertices;

  FinderOutput() = default;
  FinderOutput(reko::Carver<Memory>& carver, std::size_t events, std::size_t room)
      : status(carver.template columns<reko::StatusFields>(events)),
        seed_counts(carver.template span<reko::Index>(events)),
        vertices{carver.template span<reko::Index>(events),
                 carver.template columns<reko::PrimaryVertexFields>(events * room)} {}
};

template <class Memory>
struct Output {
  reko::Status<Memory> status;
  reko::Span<reko::Index, Memory> cluster_offsets;  // written for raw banks only
  reko::Span<reko::Index, Memory> track_offsets;
  reko::Span<reko::Index, Memory> track_hit_offsets;
  reko::Span<std::uint32_t, Memory> track_hit_ids;
  reko::Columns<reko::LineStateFields, Memory> states;
  ByFinder<FinderOutput<Memory>> found;
  // Empty without details.
  reko::Columns<reko::HitFields, Memory> clusters;
  reko::Span<float, Memory> histograms;

  Output() = default;
  Output(reko::Carver<Memory>& carver, const Sizes& sizes)
      : status(carver.template columns<reko::StatusFields>(sizes.events)),
        cluster_offsets(carver.template span<reko::Index>(sizes.events + 1)),
        track_offsets(carver.template span<reko::Index>(sizes.events + 1)),
        track_hit_offsets(carver.template span<reko::Index>(sizes.room.tracks + 1)),
        track_hit_ids(carver.template span<std::uint32_t>(sizes.room.track_hits)),
        states(carver.template columns<reko::LineStateFields>(sizes.room.tracks)) {
    for (const Finder finder : finders) {
      if (sizes.runs[finder]) found[finder] = {carver, sizes.events, sizes.room.seeds};
    }
    if (sizes.details && sizes.raw) clusters = carver.template columns<reko::HitFields>(sizes.room.clusters);
    if (sizes.details && sizes.runs.pvfinder)
      histograms = carver.template span<float>(sizes.events * reko::PvGrid::wide_bins);
  }
};

/// What stays on the device. Some of its columns are those of the Output.
template <class Memory>
struct Intermediate {
  reko::Ragged<reko::PixelBlockFields, Memory> blocks;
  reko::Ragged<reko::HitFields, Memory> clusters;
  reko::Ragged<reko::SortedHitFields, Memory> sorted;
  reko::Ragged<reko::TrackHitFields, Memory> track_hits;
  reko::Ragged<reko::TrackFeatureFields, Memory> features;
  ByFinder<reko::VertexSeeds<Memory>> seeds;

  Intermediate() = default;
  Intermediate(reko::Carver<Memory>& carver, const Sizes& sizes, const Output<Memory>& output) {
    if (sizes.raw) {
      blocks = carver.template ragged<reko::PixelBlockFields>(sizes.events, sizes.words);
      clusters = {output.cluster_offsets, output.clusters};
      if (!sizes.details) clusters.rows = carver.template columns<reko::HitFields>(sizes.room.clusters);
    }
    sorted = carver.template ragged<reko::SortedHitFields>(sizes.events * pair_count, sizes.room.clusters);
    const std::size_t rows = sizes.room.track_hits;
    const auto position = [&] { return carver.template span<float>(rows).data(); };
    track_hits = {output.track_hit_offsets, {{position(), position(), position(), output.track_hit_ids.data()}, rows}};
    if (sizes.runs.pvfinder) {
      features = {output.track_offsets, carver.template columns<reko::TrackFeatureFields>(sizes.room.tracks)};
    }
    for (const Finder finder : finders) {
      const FinderOutput<Memory>& found = output.found[finder];
      seeds[finder] = {found.seed_counts, carver.template span<float>(found.vertices.rows.size())};
    }
  }
};

/// The input and the result of the beam's measurement.
template <class Memory>
struct BeamBatch {
  reko::Span<reko::MeasuredBeam, Memory> beam;
  reko::Status<Memory> status;
  reko::Ragged<reko::LineStateFields, Memory> tracks;

  BeamBatch() = default;
  BeamBatch(reko::Carver<Memory>& carver, const reko::Limits& limits)
      : beam(carver.template span<reko::MeasuredBeam>(1)),
        status(carver.template columns<reko::StatusFields>(limits.events)),
        tracks(carver.template ragged<reko::LineStateFields>(limits.events, limits.rows)) {}
};

}  // namespace lhcb
