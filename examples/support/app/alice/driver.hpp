// SPDX-License-Identifier: Apache-2.0
// What common::run needs to know about the TPC.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "alice/settings.hpp"
#include "support/app/alice/conditions.hpp"
#include "support/app/alice/details.hpp"
#include "support/app/alice/frame_log.hpp"
#include "support/app/alice/track_tables.hpp"
#include "support/app/merger.hpp"
#include "support/app/run_log.hpp"
#include "support/formats/alice/reader.hpp"
#include "support/scoring/alice/reference.hpp"
#include "support/scoring/alice/score.hpp"

namespace alice {

class Driver {
 public:
  using Event = alice::Event;
  using Result = EventResult;

  static const common::ColumnList more_event_columns;
  static constexpr const char* memory_advice = "; for time frames, lower the setting slice_clusters";

  /// `registry` tells which of `settings` the user has set. `log` must outlive this object.
  Driver(const Settings& settings, const SliceLimits& slices, const common::Settings& registry, SideInputs side,
         std::optional<Reference> reference, common::RunLog& log);

  static bool may_hold_events(const std::filesystem::path& path, bool is_folder) {
    return alice::may_hold_events(path, is_folder);
  }
  [[nodiscard]] std::size_t read(const std::filesystem::path& file, const EventSink& on_event,
                                 const common::ProblemSink& on_problem) const;

  static bool is_side_file(const std::filesystem::path& file);
  /// A table of --its or --trd may name no event, and then serves the first of all inputs.
  [[nodiscard]] bool needs_one_reader() const;
  static bool is_part(const Event& event) { return event.slice.has_value(); }

  /// It changes whenever an event cannot share a batch with the one before.
  std::size_t kind(const Event& event);
  static std::size_t bytes(const Event& event);
  [[nodiscard]] std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, std::size_t kind) const;

  /// The packed score of the event, or else nothing.
  static std::string assess(const Event& event, const Result& result);
  void record(const Event& event, const Result& result, const std::string& score);
  /// A frame counts as one event, however many slices it has.
  common::Timing take_timing(const common::Timing& timing, int repeat);
  void merge(common::Merger& merger);
  void add_to(common::Report& report) const;
  [[nodiscard]] std::string summary() const;

 private:
  struct Kind {
    Conditions conditions;
    std::shared_ptr<const Calibration> calibration;

    friend bool operator==(const Kind&, const Kind&) = default;
  };

  [[nodiscard]] Conditions conditions_of(const Event& event) const;
  void record_triggered(const Event& event, const Result& result);
  void record_frame(const Event& end);
  void add_event(const Event& event, const SharedResult& shared, std::uint64_t clusters, std::uint64_t tracks);

  Settings settings_;
  Choice<int> run_;
  Choice<float> bz_;
  ReadOptions reading_;
  std::optional<Reference> reference_;
  std::map<std::size_t, Kind> kinds_;  // those that a batch may still have

  common::RunLog* log_;
  TrackTables tables_;
  FrameLog frames_;
  common::TableId drop_table_;
  Dropped dropped_;
  Details details_;
  std::uint64_t events_ = 0, clusters_ = 0;
  std::uint64_t repeated_clusters_ = 0, capped_searches_ = 0;
  std::uint64_t reconstructed_ = 0;  // events and frames
  common::Timing timing_;
  int repeat_ = 1;
  ConditionsLog conditions_;
  Score score_;
  ReferenceScore reference_score_;
};

}  // namespace alice
