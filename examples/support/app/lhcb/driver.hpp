// SPDX-License-Identifier: Apache-2.0
// What common::run needs to know about the VELO.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lhcb/settings.hpp"
#include "support/app/lhcb/beam_log.hpp"
#include "support/app/lhcb/details.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/app/lhcb/vertex_log.hpp"
#include "support/app/merger.hpp"
#include "support/app/run_log.hpp"
#include "support/formats/lhcb/geometry_finder.hpp"
#include "support/formats/lhcb/reader.hpp"
#include "support/io/read_ahead.hpp"
#include "support/scoring/lhcb/matching.hpp"
#include "support/scoring/lhcb/score.hpp"

namespace lhcb {

class Driver {
 public:
  struct Event : lhcb::Event {
    std::size_t kind = 0;  // 0 for hits; for banks, 2 x (1 + the index of their geometry), plus 1 for Retina banks
  };
  using Result = EventResult;
  struct Assessment {
    std::optional<TrackMatches> matches;
    BeamLog::Assessment beam;
  };

  static const common::ColumnList more_event_columns;

  /// `settings` gets the measured beam. It, its `registry` and `log` must outlive this object.
  Driver(Settings& settings, const common::Settings& registry, GeometryFinder geometries, common::RunLog& log);

  /// For all ranks at once, before they read: rank 0 measures the beam on the events that one process would take.
  void agree_on_beam(const std::vector<std::filesystem::path>& inputs);

  static bool may_hold_events(const std::filesystem::path& path, bool is_folder) {
    return lhcb::may_hold_events(path, is_folder);
  }
  void expect(const std::filesystem::path& file) {
    if (is_file_of_one_event(file)) reader_.expect(file);
  }
  /// Holds the first events back until the beam has been measured on them.
  std::size_t read(const std::filesystem::path& file, const std::function<void(Event&&)>& on_event,
                   const common::ProblemSink& on_problem);
  void end_input(const std::function<void(Event&&)>& on_event);

  static std::size_t kind(const Event& event) { return event.kind; }
  static std::size_t bytes(const Event& event);
  [[nodiscard]] std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, std::size_t kind) const;

  [[nodiscard]] Assessment assess(const Event& event, const Result& result) const;
  void record(const Event& event, const Result& result, const Assessment& assessment);
  void end_batch() { beam_.end_batch(); }
  void merge(common::Merger& merger);
  void end_output();
  void add_to(common::Report& report) const;
  [[nodiscard]] std::string summary() const;

 private:
  std::size_t read_now(const std::filesystem::path& file, const std::function<void(Event&&)>& on_event,
                       const common::ProblemSink& on_problem);
  [[nodiscard]] const Geometry* geometry_of(std::size_t kind) const;
  /// Holds an event back, and says whether the beam can now be measured.
  bool hold(Event&& event);
  void sample_held();
  void sample_beam(std::span<const Event> events);
  void settle_beam();
  void note_geometry(const std::filesystem::path& file);

  const Settings* settings_;
  common::ReadAhead<lhcb::Event> reader_;
  GeometryFinder geometries_;
  std::vector<std::filesystem::path> geometry_files_;  // in the order of their first use, on any rank
  common::RunLog* log_;
  common::TableId track_table_, hit_table_, loss_table_;
  std::uint64_t clusters_ = 0;
  std::uint64_t tracks_ = 0;
  std::uint64_t incomplete_events_ = 0, missing_sensors_ = 0, error_banks_ = 0, words_ = 0, dropped_words_ = 0;
  Score score_;
  VertexLog vertices_;
  Details details_;
  BeamLog beam_;
  // Until the beam is settled.
  std::vector<Event> held_;
  std::size_t sampled_ = 0, unsampled_bytes_ = 0;  // of held_
  std::unique_ptr<Reconstructor> tracker_;
  std::size_t tracker_kind_ = 0;
};

}  // namespace lhcb
