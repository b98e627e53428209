// SPDX-License-Identifier: Apache-2.0
// Events for the strip benchmarks, made once and kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "support/app/cms/event.hpp"

namespace bench {

enum class StripSource : std::uint8_t {
  pile_up_70,
  pile_up_200,
  cms_event,  ///< CMS's simulated event at pile-up 70, repeated
};

struct StripSample {
  cms::Conditions conditions;
  std::vector<cms::EventData> events{};  ///< which differ; a larger batch holds copies of them
  std::shared_ptr<const cms::SharedConditions> on_device{};
};

/// At least `count` events, up to the most that a source has. Null if the data folder is needed and absent.
const StripSample* strip_sample(StripSource source, std::size_t count);

}  // namespace bench
