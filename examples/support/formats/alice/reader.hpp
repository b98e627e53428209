// SPDX-License-Identifier: Apache-2.0
// Events, and the slices of time frames, from files of any kind, with their other hits, their map and their truth.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "alice/settings.hpp"
#include "support/app/alice/slicer.hpp"
#include "support/formats/alice/input_event.hpp"
#include "support/formats/alice/point_table.hpp"
#include "support/io/errors.hpp"

namespace alice {

/// What is read with the clusters. A part that is null here is looked for beside each input.
struct SideInputs {
  std::shared_ptr<PointTable> its{}, trd{};  // they replace the hits that a binary file holds
  std::shared_ptr<const Calibration> map{};
  std::filesystem::path map_path{};

  /// An empty path gives null. Throws InputError.
  static SideInputs read(const std::filesystem::path& its, const std::filesystem::path& trd,
                         const std::filesystem::path& map);
};

struct ReadOptions {
  Choice<float> drift_velocity{Settings{}.drift_velocity};
  SliceLimits slices{};
  SideInputs side{};
  bool leaves_floats = false;  // in Clusters::stored, for binary events without truth

  /// The user's, or else the file's, or else the usual one for this run of the LHC.
  [[nodiscard]] float drift_velocity_in(const Event& frame, int run) const {
    return drift_velocity.given(frame.drift_velocity.value_or(static_cast<float>(drift_velocity_of(run))));
  }
};

/// A common::InputFilter.
bool may_hold_events(const std::filesystem::path& path, bool is_folder);

/// `run` decides which rows and pads there are. A time frame comes as its slices and then its end. Returns how many
/// events and frames it gave. Throws InputError, FormatError or NotAnEvent, but never within a frame.
std::size_t read_event_file(const std::filesystem::path& path, Choice<int> run, const EventSink& on_event,
                            const common::ProblemSink& on_problem, const ReadOptions& options = {});

/// The clusters of a file that holds one valid triggered event, by default of Run 1. Throws for any other file.
Clusters read_clusters(const std::filesystem::path& path);

/// By which other tables know an event: its number in its file, or else the last number in the file's name.
std::optional<std::uint64_t> number_of(const Event& event);

}  // namespace alice
