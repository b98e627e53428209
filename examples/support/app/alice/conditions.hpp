// SPDX-License-Identifier: Apache-2.0
// The run, field, drift velocity and files that each event is reconstructed with, and signs that they are not its own.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/app/merger.hpp"
#include "support/app/report.hpp"
#include "support/formats/alice/input_event.hpp"
#include "support/io/errors.hpp"

namespace alice {

struct Conditions {
  int run = 1;
  float bz = 0;              // tesla
  float drift_velocity = 0;  // cm/us; 0 for a triggered event

  auto operator<=>(const Conditions&) const = default;  // nvcc would not define the == that a friend implies
};

/// Makes an event or a slice damaged, and tells the cause, if a tenth of its hits of one detector and ten at least
/// cannot lie where they are said to. That is the sign of a wrong run, unit or frame.
void flag_if_misplaced(Event& event, int run, const common::ProblemSink& on_problem);

class ConditionsLog {
 public:
  /// The calls that follow are about the event with this number.
  void turn_to(std::uint64_t event) { event_ = event; }
  /// For a triggered event that is not damaged, or the end of a frame.
  void add(const Event& event, Conditions used);
  /// For such an event, or a slice. Checks the layers of its ITS and TRD hits too.
  void note_misplaced(const Event& event);

  void merge(common::Merger& merger);
  void add_to(common::Report& report) const;
  [[nodiscard]] std::string describe() const;

 private:
  struct Warning {
    std::uint64_t events = 0;
    std::string first;  // a description
    std::uint64_t first_event = 0;

    void add(std::uint64_t event, const std::string& text);
    void merge(common::Merger& merger);
    [[nodiscard]] std::string text() const;
  };

  /// The files of one kind that were offered to events.
  struct Files {
    const char *key, *title;
    std::map<std::string, bool> served{};  // whether any event used it

    void add(const std::filesystem::path& file, bool serves);
    [[nodiscard]] std::vector<std::string> used() const;
  };

  [[nodiscard]] std::vector<std::string> warnings() const;

  std::uint64_t event_ = 0;
  std::map<Conditions, std::uint64_t> events_;
  Files maps_{"map", "map"}, its_{"its", "ITS"}, trd_{"trd", "TRD"};
  Warning overruled_, off_rows_, off_its_, off_trd_, lacking_charges_;
};

}  // namespace alice
