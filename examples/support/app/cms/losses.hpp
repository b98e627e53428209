// SPDX-License-Identifier: Apache-2.0
// What an event has lost, and when that is too much for the event or for the run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "cms/settings.hpp"
#include "support/formats/cms/input_event.hpp"

namespace cms {

/// What is dropped is feds, channels, digis or clusters.
common::Dropped losses_of(const EventResult& result);

/// The first buffer that was dropped as damaged, or else what the kernels found, in words. Empty for a valid event.
std::string damage_of(const EventResult& result);

/// The FEDs that the conditions name, and how many of them have no buffer in an event.
struct Attendance {
  std::size_t cabled = 0, missing = 0;
};

struct Flag {
  std::string status, cause;
};

/// Why the clusters of an event that was read whole cannot be taken for all of it, if they cannot.
std::optional<Flag> flag_of(const Event& event, Attendance feds, const EventResult& result, const Settings& settings);

/// Stops a run that leaves much of its data unread, by throwing std::runtime_error. Whether it does depends on single
/// events and on sums, and so not on batches or ranks.
class Coverage {
 public:
  explicit Coverage(const Settings& settings);

  /// `conditions` is the file that holds the event's. Throws if this event alone leaves no doubt.
  void add(const Event& event, const std::filesystem::path& conditions, const EventResult& result);
  void merge(auto& merger) { merger.sum(by_conditions_); }
  /// For when all events are added and merged.
  void require_enough() const;

 private:
  struct Share {
    std::uint64_t part = 0, whole = 0;

    void merge(auto& merger) { merger.sum(part, whole); }
  };
  struct Unread {
    Share uncabled, masked, without_crc, unclustered;

    void merge(auto& merger) { merger.sum(uncabled, masked, without_crc, unclustered); }
  };

  using ByInput = std::map<std::string, Unread>;

  /// Of the inputs that `file` serves, or is. Parts below `least` show too little.
  void require(const std::string& file, const ByInput& inputs, std::uint64_t least) const;

  float max_uncabled_, max_masked_, max_unclustered_;
  std::map<std::string, ByInput> by_conditions_;
};

}  // namespace cms
