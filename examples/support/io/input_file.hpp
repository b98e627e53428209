// SPDX-License-Identifier: Apache-2.0
// A moving window on a file, compressed or not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "support/io/shared_bytes.hpp"

namespace common {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// The most bytes, uncompressed, of a file that is read whole.
inline constexpr std::size_t max_whole_file_bytes = 64 * mebibyte;

/// A compressed file that has expanded more than max_gzip_ratio is a bomb if more than this of it is of no use.
inline constexpr std::uint64_t max_wasted_bytes = 64 * mebibyte;
inline constexpr std::uint64_t max_gzip_ratio = 200;
/// What a damaged or empty record counts for beside its bytes, since each costs a message or an event.
inline constexpr std::uint64_t damaged_record_waste = 1024;

/// gzip, Zstandard and xz are recognised by content. Pipes work too. A large plain file is mapped, and not copied.
/// Memory follows the largest `peek`, and what `share` has handed out. Reading throws std::runtime_error where a pipe's
/// stream turns out damaged, unless its records have checksums: what was read before may then be wrong.
class InputFile {
 public:
  /// Throws InputError, which names the format if the file is an archive or the like that no driver reads.
  explicit InputFile(std::filesystem::path path);
  /// A part of a file that starts at `position`, for another thread to read.
  InputFile(std::filesystem::path path, SharedBytes part, std::uint64_t position);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// The next `count` bytes, or fewer at the end or at a fault. Valid until the next `peek`.
  std::string_view peek(std::size_t count) {
    if (count > window_.view.size() && source_) widen(count);
    return window_.view.substr(0, count);
  }
  /// As `peek`, but the bytes stay valid. They are not copied.
  SharedBytes share(std::size_t count) {
    const std::string_view bytes = peek(count);
    return {bytes, window_.owner};
  }
  /// Moves past bytes that `peek` has returned.
  void skip(std::size_t count) {
    count = count < window_.view.size() ? count : window_.view.size();
    window_.view.remove_prefix(count);
    position_ += count;
  }
  /// Moves on by at least a byte, to where `signature` next starts or else to the end. That is waste.
  void skip_to_next(std::string_view signature);
  /// All that is left, up to a fault. Throws InputError beyond max_whole_file_bytes.
  std::string_view rest();

  /// For bytes that gave no valid event. Ends the file with a fault once they show it to be a bomb.
  void count_waste(std::uint64_t bytes);
  [[nodiscard]] std::uint64_t waste() const { return wasted_bytes_; }

  /// Why the bytes ended before the file's proper end; empty if they have not.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  /// Throws InputError if there is a fault.
  void require_intact() const;

  /// Whether what has been read so far has expanded more than max_gzip_ratio.
  [[nodiscard]] bool may_be_bomb() const { return may_be_bomb_; }
  /// Bytes skipped so far.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  class Source;

  void widen(std::size_t count);

  std::filesystem::path path_;
  std::unique_ptr<Source> source_;  // null once the window has all that is left
  SharedBytes window_;
  std::uint64_t position_ = 0;
  std::uint64_t wasted_bytes_ = 0;
  bool may_be_bomb_ = false;
  std::string fault_;
};

/// A whole file, uncompressed. Throws InputError.
std::string read_whole_file(const std::filesystem::path& path);

}  // namespace common
