// SPDX-License-Identifier: Apache-2.0
// The selection as calls of the library, with the columns of a batch.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>

#include <reko/core.hpp>
#include <reko/raw/frame_chunks.hpp>
#include <reko/vertex/select_frames.hpp>

#include "mu3e/reconstructor.hpp"

namespace mu3e {

inline constexpr float mev_in_gev = 1000;

/// Throws std::invalid_argument for settings out of range.
inline reko::FrameSelectionConfig selection_of(const Settings& s) {
  const auto single = [](double value) { return static_cast<float>(value); };
  const auto min_cos = [](float angle) { return angle < 3.14F ? std::cos(angle) : -2; };
  if (!(s.first_angle > 0 && s.second_angle > 0))
    throw std::invalid_argument("first_angle and second_angle must be above 0");
  const reko::FrameSelectionConfig config{
      .cuts = {s.slope_change, min_cos(s.first_angle), min_cos(s.second_angle), s.min_radius, s.max_radius},
      .x_over_x0 = {single(pixel_layers[1].thickness), single(pixel_layers[2].thickness)},
      .last_radius = single(pixel_layers[3].radius),
      .max_triplet_chi2 = s.triplet_chi2,
      .max_track_chi2 = s.track_chi2,
      .max_triplets = s.max_triplets,
      .max_tracks = s.max_tracks,
      .max_triples = s.max_triples,
      .vertex = {.bz = s.bz,
                 .mass = single(electron_mass / mev_in_gev),
                 .x_over_x0 = single(pixel_layers[0].thickness),
                 .hit_error = single(pixel_size / std::sqrt(12)),
                 .energy = single(muon_mass / mev_in_gev),
                 .energy_window = s.energy_window / mev_in_gev,
                 .max_gap = s.max_gap,
                 .max_radius = s.vertex_radius,
                 .max_chi2 = s.vertex_chi2,
                 .target_radius = single(target_radius),
                 .target_half_length = single(target_half_length),
                 .max_target_distance = s.target_distance,
                 .max_momentum = s.momentum / mev_in_gev},
      .decay = {.max_score = s.max_score,
                .quiet_gain = s.quiet_gain,
                .busy_tracks = s.busy_tracks,
                .vertex_weight = s.vertex_weight,
                .track_weight = s.track_weight,
                .momentum_error = s.momentum_error,
                .kick = s.kick / mev_in_gev,
                .z_margin = s.z_margin,
                .max_shared_hits = s.shared_hits,
                .suspect_penalty = s.suspect_penalty,
                .duplicate_margin = s.duplicate_margin,
                .recurl_angle = s.recurl_angle},
      .max_combinations = s.max_combinations,
      .passive_x_over_x0 = s.fibre_thickness,
      .passive_place =
          single((fibres.radius - pixel_layers[1].radius) / (pixel_layers[2].radius - pixel_layers[1].radius))};
  reko::validate(config);
  return config;
}

struct Sizes {
  std::size_t chunks = 0;
  std::size_t chunk_words = reko::least_chunk_words;
  bool with_tracks = false;
  Capacities room;
};

template <class Memory>
struct Input {
  reko::Span<std::uint32_t, Memory> words;
  reko::FrameChunks<Memory> chunks;

  Input() = default;
  Input(reko::Carver<Memory>& carver, const Sizes& sizes)
      : words(carver.template span<std::uint32_t>(sizes.chunks * sizes.chunk_words)),
        chunks{words, static_cast<reko::Index>(sizes.chunk_words)} {}
};

template <class Memory>
struct Output {
  reko::Status<Memory> status;
  reko::Span<reko::Index, Memory> frame_offsets;
  reko::Columns<reko::FrameDecisionFields, Memory> decisions;
  reko::Ragged<reko::FrameTrackFields, Memory> tracks;  // with no offsets unless they are wanted

  Output() = default;
  Output(reko::Carver<Memory>& carver, const Sizes& sizes)
      : status(carver.template columns<reko::StatusFields>(sizes.chunks)),
        frame_offsets(carver.template span<reko::Index>(sizes.chunks + 1)),
        decisions(carver.template columns<reko::FrameDecisionFields>(sizes.room.frames)) {
    if (sizes.with_tracks)
      tracks = carver.template ragged<reko::FrameTrackFields>(sizes.room.frames, sizes.room.tracks);
  }
};

template <class Exec>
std::size_t workspace_bytes(const Exec& exec, const reko::FrameSelectionConfig& config, const Sizes& sizes) {
  return std::max(reko::read_frame_chunks_workspace_bytes(exec, {.events = sizes.chunks}),
                  reko::select_frames_workspace_bytes(exec, {.events = sizes.chunks}, config));
}

/// Enqueues everything from chunks to decisions. Never allocates or waits.
template <class Exec, class Memory>
void reconstruct(const Exec& exec, const reko::FrameSelectionConfig& config, const Input<Memory>& in,
                 const Output<Memory>& out, const reko::Workspace<Memory>& work, const common::StageObserver& done) {
  reko::clear_status(exec, out.status);
  reko::read_frame_chunks(exec, in.chunks, static_cast<reko::Index>(out.decisions.size()), out.frame_offsets, work,
                          out.status);
  done("read");
  reko::select_frames(exec, config, in.chunks, out.frame_offsets, out.decisions, work, out.status);
  done("select");
  if (out.tracks.offsets.size() == 0) return;
  reko::list_frame_tracks(exec, config, in.chunks, out.frame_offsets, out.decisions, out.tracks, work, out.status);
  done("tracks");
}

}  // namespace mu3e
