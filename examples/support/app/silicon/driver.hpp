// SPDX-License-Identifier: Apache-2.0
// What common::run needs to know about a silicon tracker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "silicon/settings.hpp"
#include "support/app/merger.hpp"
#include "support/app/run_log.hpp"
#include "support/app/silicon/details.hpp"
#include "support/formats/silicon/detector_finder.hpp"
#include "support/io/read_ahead.hpp"
#include "support/scoring/silicon/score.hpp"

namespace silicon {

class Driver {
 public:
  struct Event : silicon::Event {
    std::size_t kind = 0;  // the index of its detector
  };
  using Result = EventResult;
  using Assessment = std::optional<Matches>;
  using EventSink = std::function<void(Event&&)>;

  static const common::ColumnList more_event_columns;

  /// Its arguments must outlive this object. Throws InputError for a detector whose modules form no layers.
  Driver(const Settings& settings, const DetectorFinder& detectors, common::RunLog& log);

  static bool may_hold_events(const std::filesystem::path& path, bool is_folder);
  void expect(const std::filesystem::path& file);
  std::size_t read(const std::filesystem::path& file, const EventSink& on_event,
                   const common::ProblemSink& on_problem) {
    return reader_.read(file, on_event, on_problem);
  }

  static std::size_t kind(const Event& event) { return event.kind; }
  static std::size_t bytes(const Event& event);
  [[nodiscard]] std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, std::size_t kind) const;

  [[nodiscard]] Assessment assess(const Event& event, const Result& result) const;
  void record(const Event& event, const Result& result, const Assessment& matches);
  void merge(common::Merger& merger);
  /// Throws std::runtime_error if the tracks contradict the settings.
  void end_output() const;
  void add_to(common::Report& report) const;
  [[nodiscard]] std::string summary() const;

 private:
  const Settings* settings_;
  const DetectorFinder* detectors_;
  std::vector<PerigeeFrame> frames_;  // for each detector
  common::ReadAhead<Event> reader_;
  common::RunLog* log_;
  common::TableId track_table_, hit_table_, vertex_table_;
  Details details_;
  // Of the events that are not flagged.
  std::uint64_t hits_ = 0, tracks_ = 0, vertices_ = 0, failed_fits_ = 0;
  std::uint64_t fitted_hits_ = 0, outliers_ = 0, ndf_ = 0;
  double chi2_ = 0;
  std::uint64_t repeated_hits_ = 0, noisy_hits_ = 0, full_doublets_ = 0, long_searches_ = 0, failed_vertexing_ = 0,
                ordinary_hits_ = 0;
  Score score_;
};

}  // namespace silicon
