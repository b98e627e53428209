// SPDX-License-Identifier: Apache-2.0
// A moving window on a file, gzipped or not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;

namespace common {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20U;

/// The most bytes, after gunzip, of a file that is read whole.
inline constexpr std::size_t max_whole_file_bytes = 64 * mebibyte;

/// A gzip stream that has expanded more than max_gzip_ratio is a bomb if more than this of it is of no use.
inline constexpr std::uint64_t max_wasted_bytes = 64 * mebibyte;
inline constexpr std::uint64_t max_gzip_ratio = 200;
/// What a damaged or empty record counts for beside its bytes, since each costs a message or an event.
inline constexpr std::uint64_t damaged_record_waste = 1024;

/// gzip is recognised by content. Pipes work too. Memory follows the largest `peek`.
class InputFile {
 public:
  /// Throws InputError.
  explicit InputFile(std::filesystem::path path);

  /// The next `count` bytes, or fewer at the end or at a fault. Valid until the next `peek`.
  std::string_view peek(std::size_t count);
  /// Moves past bytes that `peek` has returned.
  void skip(std::size_t count);
  /// Moves on by at least a byte, to where `signature` next starts or else to the end. That is waste.
  void skip_to_next(std::string_view signature);
  /// All that is left, up to a fault. Throws InputError beyond max_whole_file_bytes.
  std::string_view rest();

  /// For bytes that gave no valid event. Ends the file with a fault once they show it to be a gzip bomb.
  void count_waste(std::uint64_t bytes);

  /// Why the bytes ended before the file's proper end; empty if they have not.
  [[nodiscard]] const std::string& fault() const { return fault_; }
  /// Throws InputError if there is a fault.
  void require_intact() const;

  /// Bytes skipped so far.
  [[nodiscard]] std::uint64_t position() const { return position_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  void read_more();
  [[nodiscard]] bool expands_too_much() const;

  std::filesystem::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t start_ = 0;  // of the window in buffer_
  std::uint64_t position_ = 0;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t wasted_bytes_ = 0;
  bool ended_ = false;
  std::string fault_;
};

/// A whole file, gunzipped. Throws InputError.
std::string read_whole_file(const std::filesystem::path& path);

}  // namespace common
