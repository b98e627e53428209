// SPDX-License-Identifier: Apache-2.0
// What common::run needs to know about the strip tracker.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "cms/settings.hpp"
#include "support/app/cms/details.hpp"
#include "support/app/cms/event.hpp"
#include "support/app/cms/losses.hpp"
#include "support/app/merger.hpp"
#include "support/app/run_log.hpp"
#include "support/formats/cms/conditions_finder.hpp"
#include "support/formats/cms/reader.hpp"
#include "support/scoring/cms/score.hpp"

namespace cms {

class Driver {
 public:
  struct Event : cms::Event {
    std::size_t kind = 0;  // 0 for digis; for FED buffers, how many sets of conditions have been loaded
    Attendance feds;
  };
  using Result = EventResult;

  static const common::ColumnList more_event_columns;

  /// `geometry` may be null. It and `log` must outlive this object.
  Driver(const Settings& settings, ConditionsFinder conditions, const Geometry* geometry, common::RunLog& log);

  static bool may_hold_events(const std::filesystem::path& path, bool is_folder) {
    return cms::may_hold_events(path, is_folder);
  }
  static bool is_side_file(const std::filesystem::path& file);
  std::size_t read(const std::filesystem::path& file, const std::function<void(Event&&)>& on_event,
                   const common::ProblemSink& on_problem);

  static std::size_t kind(const Event& event) { return event.kind; }
  static std::size_t bytes(const Event& event);
  [[nodiscard]] std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream,
                                                                  std::size_t /*kind*/) const {
    return cms::make_reconstructor(stream, settings_);
  }

  /// The packed score of the event, or else nothing.
  static std::string assess(const Event& event, const Result& result);
  void record(const Event& event, const Result& result, const std::string& score);
  void merge(common::Merger& merger);
  void end_output() const { coverage_.require_enough(); }
  void add_to(common::Report& report) const;
  [[nodiscard]] std::string summary() const;

 private:
  /// What the report says of a set of conditions.
  struct UsedConditions {
    std::filesystem::path file;
    std::size_t modules = 0, bad_strips = 0;
    bool has_gains = false;

    static auto fields(auto& self) { return std::tie(self.file, self.modules, self.bad_strips, self.has_gains); }
  };

  void note_conditions();
  /// `result` lives as long as the batch.
  void add_clusters(std::uint64_t event, const Result& result);

  Settings settings_;
  ConditionsFinder conditions_;
  std::vector<UsedConditions> used_;
  const Geometry* geometry_;
  common::RunLog* log_;
  common::TableId cluster_table_, fed_table_, loss_table_;
  Details details_;
  std::uint64_t clusters_ = 0;
  std::uint64_t amplitudes_ = 0;
  common::Dropped losses_;
  Coverage coverage_;
  Score score_;
};

}  // namespace cms
