// SPDX-License-Identifier: Apache-2.0
#pragma once

#include <functional>
#include <string_view>

namespace common {

/// Called, unless it is empty, as each stage of a pipeline has been enqueued.
using StageObserver = std::function<void(std::string_view stage)>;

}  // namespace common
