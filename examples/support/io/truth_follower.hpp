// SPDX-License-Identifier: Apache-2.0
// NAME.truth, read in step with the events of NAME.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace common {

/// A file is the signature, a uint32 version, and a record for each event by rising id. A record starts with its
/// uint32 id.
struct TruthFormat {
  std::string_view driver;
  std::string_view signature;
  std::uint32_t version;
  std::size_t record_header_bytes;
  /// The size of the whole record, or nothing if its header cannot be right.
  std::optional<std::size_t> (*record_bytes)(std::string_view header);

  [[nodiscard]] std::string file_header() const;
};

/// A fault in the file's framing ends the truth. Every fault goes to `on_problem`.
class TruthFollower {
 public:
  static constexpr std::uint32_t few_events = 16;

  /// There need be no truth file.
  TruthFollower(const std::filesystem::path& event_file, const TruthFormat& format, ProblemSink on_problem);

  /// Calls `decode` with the event's record, if the file has it next or after at most `max_skipped` others: few,
  /// unless ids are sure, so that a damaged one does not pass over all later events. A FormatError from `decode` costs
  /// only this event its truth.
  void take(std::uint64_t id, const std::function<void(std::string_view record)>& decode,
            std::uint32_t max_skipped = few_events);
  /// False if there is no truth, or it cannot be read.
  [[nodiscard]] bool has_file() const { return static_cast<bool>(file_); }

 private:
  void read_header(InputFile& file);
  std::optional<std::string_view> find(InputFile& file, std::uint64_t id);
  void give_up(const InputError& error);

  TruthFormat format_;
  ProblemSink on_problem_;
  std::optional<InputFile> file_;
  std::uint64_t next_id_ = 0;
};

}  // namespace common
