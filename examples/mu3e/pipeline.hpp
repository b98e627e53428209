// SPDX-License-Identifier: Apache-2.0
// The selection as calls of the library, with the columns of a batch.
#pragma once

#include <cmath>
#include <cstddef>
#include <stdexcept>

#include <reko/session/frame_selection.hpp>

#include "mu3e/settings.hpp"
#include "support/app/session_steps.hpp"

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

template <class Memory>
struct Input {
  reko::FrameChunks<Memory> chunks{};
  std::size_t frames = 0;
  bool wants_tracks = false;
};

template <class Memory>
struct Output {
  reko::Status<Memory> status;
  reko::Ragged<reko::FrameDecisionFields, Memory> decisions;  // a segment for each chunk
  reko::Ragged<reko::FrameTrackFields, Memory> tracks{};      // one for each frame, if they are wanted
};

struct Pipeline {
  reko::FrameSelectionConfig config;

  explicit Pipeline(const Settings& settings)
      : config(selection_of(settings.published ? published_settings(settings.bz) : settings)) {}

  Output<common::Device> operator()(const reko::Batch<common::Exec>& b, const Input<common::Device>& in) const {
    const auto frames = reko::read_frame_chunks(b.named("read"), in.chunks, in.frames);
    Output<common::Device> out{b.status(), reko::select_frames(b.named("select"), config, frames)};
    if (in.wants_tracks) out.tracks = reko::list_frame_tracks(b.named("tracks"), config, frames, out.decisions);
    return out;
  }
};

}  // namespace mu3e
