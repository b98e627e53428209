// SPDX-License-Identifier: Apache-2.0
// The run and field that each event is reconstructed with, and signs that they are not the event's own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>

#include "alice/input_event.hpp"
#include "common/report.hpp"

namespace alice {

struct Conditions {
  int run = 1;
  float bz = 0;  // tesla

  /// Equal only for equal conditions.
  [[nodiscard]] std::size_t key() const;
  static Conditions from_key(std::size_t key);
};

class ConditionsLog {
 public:
  /// For an event that is not damaged.
  void add(const Event& event, Conditions used);

  void add_to(common::Report& report) const;
  [[nodiscard]] std::string describe() const;

 private:
  struct Warning {
    std::uint64_t events = 0;
    std::string first;  // a description

    void add(const std::string& text);
    [[nodiscard]] std::string text() const;
  };

  std::map<std::size_t, std::uint64_t> events_;  // by key
  Warning overruled_, off_rows_;
};

}  // namespace alice
