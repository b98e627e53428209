// SPDX-License-Identifier: Apache-2.0
// What common::run needs to know about the TPC.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "alice/conditions.hpp"
#include "alice/reader.hpp"
#include "alice/reconstructor.hpp"
#include "alice/reference.hpp"
#include "alice/score.hpp"
#include "common/run_log.hpp"

namespace alice {

class Driver {
 public:
  using Event = alice::Event;
  using Result = EventResult;
  using Reconstructor = alice::Reconstructor;

  static constexpr const char* more_event_columns = ",input_event,clusters,tracks";

  /// `registry` tells which of `settings` the user has set. `log` must outlive this object.
  Driver(const Settings& settings, const common::Settings& registry, std::optional<Reference> reference,
         common::RunLog& log);

  static bool may_hold_events(const std::filesystem::path& path, bool is_folder) {
    return alice::may_hold_events(path, is_folder);
  }
  [[nodiscard]] std::size_t read(const std::filesystem::path& file, const EventSink& on_event,
                                 const common::ProblemSink& on_problem) const {
    return read_event_file(file, run_, on_event, on_problem);
  }

  [[nodiscard]] std::size_t kind(const Event& event) const { return conditions_of(event).key(); }
  static std::size_t bytes(const Event& event);
  [[nodiscard]] std::unique_ptr<Reconstructor> make_reconstructor(common::Stream& stream, std::size_t kind) const;

  void record(const Event& event, const Result& result);
  void add_to(common::Report& report) const;
  [[nodiscard]] std::string summary() const;

 private:
  [[nodiscard]] Conditions conditions_of(const Event& event) const {
    return {run_.given(event.run), bz_.given(event.bz)};
  }
  void compare_with_reference(const Event& event, const Result& result);
  void write_tables(std::uint64_t event, const Result& result);

  Settings settings_;
  Choice<int> run_;
  Choice<float> bz_;
  std::optional<Reference> reference_;
  common::RunLog* log_;
  common::Table* track_table_;
  common::Table* hit_table_;
  std::uint64_t clusters_ = 0, tracks_ = 0, track_hits_ = 0;
  ConditionsLog conditions_;
  Score score_;
  ReferenceScore reference_score_;
};

}  // namespace alice
