// SPDX-License-Identifier: Apache-2.0
// A count on one line of standard error, if that is a terminal.
#pragma once

#include <cstdint>

namespace common {

class Progress {
 public:
  Progress();
  ~Progress() { clear(); }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Cheap enough to call for every event.
  void show(std::uint64_t events);
  /// Frees the line for a message.
  void clear();

 private:
  bool on_terminal_;
  bool visible_ = false;
  double start_;
  double last_shown_;
};

}  // namespace common
