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

#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace common {

/// A file is the signature, a uint32 version, and a record for each event by rising id. A record is its uint64 id, the
/// format's own fields, perhaps a checksum of both, and a body. The version before has uint32 ids, and is read too.
struct TruthFormat {
  std::string_view driver;
  std::string_view signature;
  std::uint32_t version;
  std::size_t field_bytes;
  bool has_checksum;
  /// The size of a record's body, or nothing if its fields cannot be right.
  std::optional<std::size_t> (*body_bytes)(std::string_view fields);

  [[nodiscard]] std::string file_header() const;
  /// All of a record but its body.
  template <class Fields>
  [[nodiscard]] std::string record_header(std::uint64_t id, const Fields& fields) const {
    std::string bytes;
    append_value(bytes, id);
    append_value(bytes, fields);
    if (has_checksum) append_value(bytes, checksum_of(bytes));
    return bytes;
  }
};

/// A fault in the file's framing ends the truth. Every fault goes to `on_problem`.
class TruthFollower {
 public:
  using Decode = std::function<void(std::string_view fields, std::string_view body)>;

  static constexpr std::uint64_t few_events = 16;

  /// There need be no truth file.
  TruthFollower(const std::filesystem::path& event_file, const TruthFormat& format, ProblemSink on_problem);

  /// Calls `decode` with the event's record, if the file has it next or after at most `max_skipped` others: few,
  /// unless ids are sure, so that a damaged one does not pass over all later events. A FormatError from `decode` costs
  /// only this event its truth.
  void take(std::uint64_t id, const Decode& decode, std::uint64_t max_skipped = few_events);
  /// False if there is no truth, or it cannot be read.
  [[nodiscard]] bool has_file() const { return static_cast<bool>(file_); }

 private:
  void read_header(InputFile& file);
  void follow(InputFile& file, std::uint64_t id, bool may_skip, const Decode& decode);
  void give_up(const InputError& error);

  TruthFormat format_;
  ProblemSink on_problem_;
  std::optional<InputFile> file_;
  std::size_t id_bytes_ = sizeof(std::uint64_t);
  std::optional<std::uint64_t> last_id_;  // of the records so far
};

}  // namespace common
