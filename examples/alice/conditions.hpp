// SPDX-License-Identifier: Apache-2.0
// The run, field and drift velocity that each event is reconstructed with, and signs that they are not its own.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>

#include "alice/input_event.hpp"
#include "common/report.hpp"

namespace alice {

struct Conditions {
  int run = 1;
  float bz = 0;              // tesla
  float drift_velocity = 0;  // cm/us; 0 for a triggered event

  friend auto operator<=>(const Conditions&, const Conditions&) = default;
};

class ConditionsLog {
 public:
  /// For a triggered event that is not damaged, or the end of a frame.
  void add(const Event& event, Conditions used);
  /// For such an event, or a slice.
  void check_rows(const Event& event, int run);

  void add_to(common::Report& report) const;
  [[nodiscard]] std::string describe() const;

 private:
  struct Warning {
    std::uint64_t events = 0;
    std::string first;  // a description

    void add(const std::string& text);
    [[nodiscard]] std::string text() const;
  };

  std::map<Conditions, std::uint64_t> events_;
  Warning overruled_, off_rows_, lacking_charges_;
};

}  // namespace alice
