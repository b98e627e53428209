// SPDX-License-Identifier: Apache-2.0
// Small events for the tests of files.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "support/formats/lhcb/geometry.hpp"
#include "support/formats/lhcb/reader.hpp"
#include "support/toys/lhcb/simulation.hpp"

namespace lhcb::test {

inline SimulatedEvent small_event(std::uint64_t index, int bank_version = 2) {
  return simulate_event({.pile_up = 1, .bank_version = bank_version}, built_in_geometry(), 7, index);
}

inline bool same(const RawEvent& a, const RawEvent& b) {
  return a.words == b.words && a.bank_offsets == b.bank_offsets && a.sources == b.sources && a.versions == b.versions &&
         a.retina == b.retina;
}

inline bool same(const HitEvent& a, const HitEvent& b) {
  return a.x == b.x && a.y == b.y && a.z == b.z && a.modules == b.modules;
}

template <class Data>
bool holds(const Event& event, const Data& data) {
  return !event.damaged && std::holds_alternative<Data>(event.data) && same(std::get<Data>(event.data), data);
}

/// What reading a file or folder gives.
struct Reading {
  std::vector<common::Problem> problems;
  std::vector<Event> events;

  explicit Reading(const std::filesystem::path& input) : events(read_events(input, &problems)) {}

  /// The cause of the only problem if that is of this kind, and otherwise what there is instead.
  [[nodiscard]] std::string only(common::Problem::Kind kind) const {
    if (problems.size() != 1) {
      return std::to_string(problems.size()) + " problems";
    }
    return problems[0].kind == kind ? problems[0].cause : "a problem of another kind";
  }
};

}  // namespace lhcb::test
