// SPDX-License-Identifier: Apache-2.0
// An event as a reader delivers it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "support/app/lhcb/event.hpp"
#include "support/scoring/lhcb/truth.hpp"

namespace lhcb {

inline constexpr std::size_t max_banks_per_event = 4096;

struct Event {
  EventData data;
  std::optional<Truth> truth;
  std::shared_ptr<const std::filesystem::path> source;  // shared, since a copy would be slow
  bool damaged = false;                                 // its framing is broken, and `data` is empty
  // Only an MDF record has these.
  std::optional<EventId> id{};
  std::uint32_t error_banks = 0;
};

using EventSink = std::function<void(Event&&)>;

}  // namespace lhcb
