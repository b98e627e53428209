// SPDX-License-Identifier: Apache-2.0
// An event as a reader delivers it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

#include "alice/event.hpp"
#include "alice/truth.hpp"

namespace alice {

inline constexpr std::size_t max_event_clusters = std::size_t{1} << 24U;
inline constexpr float max_coordinate = 1000;  // cm
inline constexpr float max_bz = 10;            // tesla

struct Event {
  Clusters data;
  std::filesystem::path source;
  std::optional<std::uint64_t> id;  // the event's number in its file
  std::optional<int> run;           // of the LHC, if the file states it
  std::optional<float> bz;          // likewise, in tesla
  std::optional<Truth> truth;
  bool damaged = false;  // it could not be read whole, and `data` is empty
};

using EventSink = std::function<void(Event&&)>;

/// The command line overrules a file, and a file overrules the default.
template <class Value>
struct Choice {
  Value value;
  bool is_set = false;  // by the user

  [[nodiscard]] Value given(const std::optional<Value>& stated) const {
    return is_set ? value : stated.value_or(value);
  }
};

}  // namespace alice
