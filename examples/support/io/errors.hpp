// SPDX-License-Identifier: Apache-2.0
// What can go wrong in a driver, sorted by what the user has to do about it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>
#include <utility>

namespace common {

inline constexpr int exit_success = 0;
inline constexpr int exit_failure = 1;
inline constexpr int exit_usage = 2;

/// The command line is wrong.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Bytes do not follow their format. The code that knows which file they came from names it.
class FormatError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A well-formed file holds something other than events. In a folder such a file is passed over.
class NotAnEvent : public FormatError {
 public:
  using FormatError::FormatError;
};

/// Rows of numbers that may be events, such as a later part of a split table. Passing over these gets a warning.
class HeaderlessTable : public NotAnEvent {
 public:
  using NotAnEvent::NotAnEvent;
};

/// A file cannot be read, or not to its end.
class InputError : public std::runtime_error {
 public:
  InputError(std::filesystem::path file, std::string cause)
      : std::runtime_error(file.string() + ": " + cause), file_(std::move(file)), cause_(std::move(cause)) {}

  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  [[nodiscard]] const std::string& cause() const { return cause_; }

 private:
  std::filesystem::path file_;
  std::string cause_;
};

/// A fault in the input that does not stop the run.
struct Problem {
  enum class Kind : std::uint8_t {
    unreadable,     // all or part of the file is lost; the run fails at its end
    damaged_event,  // the event is flagged, or has lost a part; the run fails at its end
    damaged_truth,  // the event is reconstructed but not scored
  };
  Kind kind = Kind::unreadable;
  std::filesystem::path file;
  std::string cause;
};

using ProblemSink = std::function<void(const Problem&)>;

}  // namespace common
