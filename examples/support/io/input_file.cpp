// SPDX-License-Identifier: Apache-2.0
#include "support/io/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <new>
#include <span>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <sys/stat.h>

#include "support/io/decompressor.hpp"
#include "support/io/errors.hpp"
#include "support/io/files_read.hpp"
#include "support/io/foreign_formats.hpp"
#include "support/io/mapping.hpp"

namespace common {
namespace {

/// True for our binary formats, FRD and FED buffers, by a file's first bytes.
bool checks_its_records(std::string_view start) {
  return start.starts_with("REKO") || start.starts_with("RAW_") || start.starts_with("\xFF\xFF\xFF\xFF");
}

}  // namespace

/// The bytes of an open file, in order.
class InputFile::Source {
 public:
  static constexpr std::size_t block_bytes = std::size_t{64} * 1024;
  static constexpr std::uint64_t all_bytes = ~std::uint64_t{0};

  explicit Source(const std::filesystem::path& path) : file_(std::fopen(path.c_str(), "rbe"), &close_file) {
    struct stat status {};
    if (!file_ || fstat(fileno(file_.get()), &status) != 0) {
      const int error = errno;
      throw InputError(path, "cannot open: " + std::generic_category().message(error));
    }
    std::setvbuf(file_.get(), nullptr, _IONBF, 0);
    read_block();
    codec = codec_of(stored_);
    const auto size = static_cast<std::uint64_t>(status.st_size);
    is_regular = S_ISREG(status.st_mode);
    if (codec == nullptr && is_regular && size > mebibyte && map(path, 0, 1).owner) mapped_size = size;
  }

  [[nodiscard]] SharedBytes map(const std::filesystem::path& path, std::uint64_t offset, std::size_t count) const {
    return map_file(fileno(file_.get()), path, offset, count);
  }

  /// Fills `plain`, unless the file ends or has a fault. Returns how many bytes it has put there.
  std::size_t read(std::span<char> plain) {
    const bool meets_end = plain.size() > trusted_bytes - plain_bytes_;
    if (meets_end) plain = plain.first(trusted_bytes - plain_bytes_);
    const std::size_t wanted = plain.size();
    for (bool goes_on = true; goes_on && !plain.empty();) {
      if (stored_.size() < signature_bytes) read_block();
      if (codec != nullptr) {
        goes_on = expand(plain);
        if (!member_) checked_bytes_ = plain_bytes_ + (wanted - plain.size());
        continue;
      }
      const std::size_t count = stored_.copy(plain.data(), plain.size());
      stored_.remove_prefix(count);
      plain = plain.subspan(count);
      goes_on = count > 0;
    }
    plain_bytes_ += wanted - plain.size();
    if (meets_end)
      fault = stream() + " is damaged, so nothing after byte " + std::to_string(trusted_bytes) + " is read";
    return wanted - plain.size();
  }

  /// Reads on to the end, and returns how many bytes precede a member that is damaged. Its checksum shows that only at
  /// its end. Formats whose records have their own checksums, and bombs, are not read through.
  std::uint64_t bytes_before_damage() {
    std::string plain(block_bytes, '\0');
    bool goes_on = read(plain) == plain.size();
    if (checks_its_records(plain)) return all_bytes;
    while (goes_on && !(plain_bytes_ > max_wasted_bytes && expands_too_much())) goes_on = read(plain) == plain.size();
    return is_damaged() ? checked_bytes_ : all_bytes;
  }

  [[nodiscard]] bool is_damaged() const { return fault.ends_with("is damaged"); }
  [[nodiscard]] bool has_unchecked_bytes() const { return plain_bytes_ > checked_bytes_; }
  [[nodiscard]] bool expands_too_much() const { return plain_bytes_ / max_gzip_ratio > stored_bytes_ - stored_.size(); }
  [[nodiscard]] std::string stream() const { return "the " + std::string(codec->name) + " stream"; }

  const Codec* codec = nullptr;
  std::uint64_t mapped_size = 0;  // 0 unless the file is to be mapped
  std::uint64_t trusted_bytes = all_bytes;
  bool is_regular = false;
  bool is_on_trust = false;  // its bytes are used before anything has checked them
  std::string fault;

 private:
  static constexpr std::size_t signature_bytes = 8;
  static int close_file(std::FILE* file) { return std::fclose(file); }

  void read_block() {
    if (std::feof(file_.get()) != 0 || !fault.empty()) return;
    block_ = std::string(stored_);
    const std::size_t held = block_.size();
    block_.resize(held + block_bytes);
    const std::size_t count = std::fread(&block_[held], 1, block_bytes, file_.get());
    if (std::ferror(file_.get()) != 0) fault = "cannot read: " + std::generic_category().message(errno);
    stored_ = std::string_view(block_).substr(0, held + count);
    stored_bytes_ += count;
  }

  /// False at the end. Zeros may pad a member; anything else after it is damage, since it may hide later members.
  bool expand(std::span<char>& plain) {
    const auto fail = [&](const char* cause) {
      if (fault.empty()) fault = stream() + cause;
      return false;
    };
    if (!member_) {
      if (stored_.empty()) return false;
      if (const std::size_t zeros = std::min(stored_.find_first_not_of('\0'), stored_.size()); zeros > 0) {
        stored_.remove_prefix(zeros);
        return true;
      }
      member_ = codec->start();
    }
    const std::size_t room = plain.size();
    const bool had_input = !stored_.empty();
    switch (member_->expand(stored_, plain)) {
      case Decompressor::State::going:
        return had_input || plain.size() < room || fail(" is cut short");
      case Decompressor::State::ended:
        member_.reset();
        return true;
      case Decompressor::State::too_wide:
        return fail(" needs a window beyond the limit of 256 MiB");
      case Decompressor::State::damaged:
        break;
    }
    return fail(" is damaged");
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::string block_;
  std::string_view stored_;  // what is left of it
  std::unique_ptr<Decompressor> member_;
  std::uint64_t stored_bytes_ = 0, plain_bytes_ = 0, checked_bytes_ = 0;
};

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)), source_(std::make_unique<Source>(path_)) {
  FilesRead::add(path_);
  if (source_->codec != nullptr && source_->is_regular) source_->trusted_bytes = Source(path_).bytes_before_damage();
  if (const std::string refusal = refusal_of_format(peek(format_signature_bytes)); !refusal.empty())
    throw InputError(path_, refusal);
}

InputFile::InputFile(std::filesystem::path path, SharedBytes part, std::uint64_t position)
    : path_(std::move(path)), window_(std::move(part)), position_(position) {}

InputFile::~InputFile() = default;

void InputFile::count_waste(std::uint64_t bytes) {
  wasted_bytes_ += bytes;
  if (wasted_bytes_ <= max_wasted_bytes || !source_ || !may_be_bomb_) return;
  fault_ = source_->stream() + " expands more than " + std::to_string(max_gzip_ratio) + "-fold, beyond the limit of " +
           std::to_string(max_wasted_bytes / mebibyte) + " MiB for what gives no sound event";
  source_.reset();
}

/// A window never changes, since it may be shared. Its successor starts with what is left of it.
void InputFile::widen(std::size_t count) {
  if (const std::uint64_t size = source_->mapped_size; size > 0) {
    constexpr std::uint64_t ahead = 32 * mebibyte;
    const std::uint64_t left = size - position_, length = std::min(left, std::min<std::uint64_t>(count, left) + ahead);
    SharedBytes window = source_->map(path_, position_, length);
    if (!window.owner) throw std::bad_alloc();
    window_ = std::move(window);
    if (length == left) source_.reset();
    return;
  }
  // It doubles, so that a false count takes no more memory than the bytes that are there.
  while (source_ && window_.view.size() < count) {
    const std::size_t held = window_.view.size(),
                      more = std::max({held, Source::block_bytes, std::min(count, mebibyte)});
    const std::shared_ptr<char[]> bytes(new char[held + more]);  // NOLINT(modernize-avoid-c-arrays): left unset
    window_.view.copy(bytes.get(), held);
    const std::size_t got = source_->read({bytes.get() + held, more});
    window_ = {{bytes.get(), held + got}, bytes};
    may_be_bomb_ = source_->expands_too_much();
    if (position_ + held == 0) source_->is_on_trust = !source_->is_regular && !checks_its_records(window_.view);
    if (source_->is_on_trust && source_->is_damaged() && source_->has_unchecked_bytes()) {
      throw std::runtime_error(path_.string() + ": " + source_->fault +
                               ". It came through a pipe, so its earlier events may be wrong, and the run stops");
    }
    if (got < more) fault_ = std::exchange(source_, nullptr)->fault;
  }
}

void InputFile::skip_to_next(std::string_view signature) {
  constexpr std::size_t window = std::size_t{64} * 1024;
  skip(peek(1).size());
  count_waste(damaged_record_waste);
  for (bool is_there = false; !is_there;) {
    const std::string_view bytes = peek(window);
    const std::size_t next = bytes.find(signature);
    is_there = next != std::string_view::npos || bytes.size() < window;
    const std::size_t passed = is_there ? std::min(next, bytes.size()) : window - signature.size();
    skip(passed);
    count_waste(passed);
  }
}

std::string_view InputFile::rest() {
  const std::string_view bytes = peek(max_whole_file_bytes + 1);
  if (bytes.size() > max_whole_file_bytes) {
    throw InputError(path_, "larger than the limit of " + std::to_string(max_whole_file_bytes / mebibyte) +
                                " MiB, uncompressed, for a file of this kind");
  }
  return bytes;
}

void InputFile::require_intact() const {
  if (!fault_.empty()) {
    throw InputError(path_, fault_);
  }
}

std::string read_whole_file(const std::filesystem::path& path) {
  InputFile file(path);
  std::string bytes(file.rest());
  file.require_intact();
  return bytes;
}

}  // namespace common
