// SPDX-License-Identifier: Apache-2.0
// Small simulated trackers, and the files of the data folder.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "cms/settings.hpp"
#include "support/app/cms/event.hpp"
#include "support/formats/cms/fed_packer.hpp"
#include "support/formats/cms/reader.hpp"
#include "support/toys/cms/simulation.hpp"

namespace cms::test {

inline const Conditions& whole_tracker() {
  static const Conditions conditions = simulate_conditions(1);
  return conditions;
}

/// Modules from every part, on a few FEDs.
inline Conditions small_tracker(std::size_t modules = 120) {
  const Conditions& whole = whole_tracker();
  Conditions few;
  std::uint16_t number = 0;
  for (std::size_t i = 0; i < modules; ++i) {
    const Module& from = whole.modules[i * whole.modules.size() / modules];
    const Module to = few.add_module(from.id, from.strips, from.thickness);
    std::copy_n(&whole.strips[from.first_strip], from.strips, &few.strips[to.first_strip]);
    std::copy_n(&whole.gains[from.first_strip / strips_in_apv], from.strips / strips_in_apv,
                &few.gains[to.first_strip / strips_in_apv]);
    for (std::size_t pair = 0; pair < from.strips / 256U; ++pair) few.cabling[3 * i + pair] = number++;
  }
  return few;
}

/// Flips these bits of a buffer's word.
inline void flip_bits(FedEvent& event, std::size_t buffer, std::size_t word, std::uint64_t bits) {
  for (std::size_t i = 0; i < 8; ++i)
    event.stored.own().at(event.buffers.at(buffer).first_byte + 8 * word + i) ^= static_cast<char>(bits >> 8 * i);
}

inline std::vector<Event> events_in(const std::filesystem::path& file,
                                    std::vector<common::Problem>* problems = nullptr) {
  std::vector<Event> events;
  read_event_file(
      file, [&](Event&& event) { events.push_back(std::move(event)); },
      [&](const common::Problem& problem) {
        if (problems == nullptr) throw common::InputError(problem.file, problem.cause);
        problems->push_back(problem);
      });
  return events;
}

inline std::vector<EventResult> reconstruct_all(const std::vector<EventData>& events, const Settings& settings = {}) {
  std::vector<const EventData*> batch;
  batch.reserve(events.size());
  for (const EventData& event : events) batch.push_back(&event);
  return make_reconstructor(common::Stream(), settings)->results_of(batch);
}

inline EventResult reconstruct_one(FedEvent event, const Conditions& conditions, const Settings& settings = {}) {
  event.conditions = share_conditions(conditions, std::span<const Sensor>(), settings.thickness);
  return reconstruct_all({event}, settings).at(0);
}

/// 32-bit FNV-1a.
class Hash {
 public:
  template <class Value>
  void add(Value value) {
    for (std::size_t i = 0; i < sizeof(Value); ++i)
      hash_ = (hash_ ^ (std::uint32_t{value} >> 8 * i & 0xFFU)) * 16777619U;
  }
  [[nodiscard]] std::uint32_t value() const { return hash_; }

 private:
  std::uint32_t hash_ = 0x811C9DC5;
};

}  // namespace cms::test
