// SPDX-License-Identifier: Apache-2.0
// Allen's MC_tracks/*.bin and MC_PVs/*.bin: the truth of one raw event.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/io/errors.hpp"
#include "support/scoring/lhcb/truth.hpp"

namespace lhcb {

inline constexpr const char* particle_folder = "MC_tracks";
inline constexpr const char* vertex_folder = "MC_PVs";

/// The decoders throw common::FormatError.
std::vector<Particle> decode_particles(std::string_view bytes);
/// From the joined banks of an MDF record, whose particles have more fields.
std::vector<Particle> decode_particle_banks(std::string_view bytes, int version);
std::vector<Vertex> decode_vertices(std::string_view bytes);

std::string encode_particles(const Truth& truth);
std::string encode_vertices(const Truth& truth);

/// The truth in the files called `name`, in the truth folders near `event_file`. Nothing if the particles are absent
/// or damaged.
std::optional<Truth> find_truth(const std::filesystem::path& event_file, const std::filesystem::path& name,
                                const common::ProblemSink& on_problem);

}  // namespace lhcb
