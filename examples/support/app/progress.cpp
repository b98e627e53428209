// SPDX-License-Identifier: Apache-2.0
#include "support/app/progress.hpp"

#include <unistd.h>

#include <iostream>
#include <string>

#include "support/app/timing.hpp"
#include "support/io/text.hpp"

namespace common {

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0), start_(now()), last_shown_(start_) {}

void Progress::show(std::uint64_t events) {
  constexpr double interval = 0.1;
  if (on_terminal_ && now() - last_shown_ > interval) {
    last_shown_ = now();
    visible_ = true;
    std::cerr << '\r' << number_text(events) << " events, " << fixed_text(last_shown_ - start_, 1) << " s\x1b[K";
  }
}

void Progress::clear() {
  if (visible_) {
    visible_ = false;
    std::cerr << "\r\x1b[K";
  }
}

}  // namespace common
