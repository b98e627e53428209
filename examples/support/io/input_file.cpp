// SPDX-License-Identifier: Apache-2.0
#include "support/io/input_file.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <zlib.h>

#include "support/io/errors.hpp"
#include "support/io/files_read.hpp"

namespace common {

InputFile::InputFile(std::filesystem::path path) : path_(std::move(path)), file_(gzopen(path_.c_str(), "rb"), gzclose) {
  if (!file_) {
    const int error = errno;
    throw InputError(path_, "cannot open: " + std::generic_category().message(error));
  }
  FilesRead::add(path_);
}

void InputFile::count_waste(std::uint64_t bytes) {
  wasted_bytes_ += bytes;
  if (wasted_bytes_ <= max_wasted_bytes || !expands_too_much()) return;
  ended_ = true;
  fault_ = "the gzip stream expands more than " + std::to_string(max_gzip_ratio) + "-fold, beyond the limit of " +
           std::to_string(max_wasted_bytes / mebibyte) + " MiB for what gives no sound event";
}

bool InputFile::expands_too_much() const {
  if (ended_ || gzdirect(file_.get()) != 0) return false;
  const auto stored = gzoffset(file_.get());  // negative for a pipe
  return stored > 0 && bytes_read_ / max_gzip_ratio > static_cast<std::uint64_t>(stored);
}

void InputFile::read_more() {
  constexpr unsigned chunk = 32 * 1024;
  if (start_ >= buffer_.size() / 2) {
    buffer_.erase(0, std::exchange(start_, 0));
  }
  const std::size_t held = buffer_.size();
  buffer_.resize(held + chunk);
  const int count = gzread(file_.get(), &buffer_[held], chunk);
  const int system_error = errno;
  buffer_.resize(held + static_cast<std::size_t>(std::max(count, 0)));
  bytes_read_ += buffer_.size() - held;
  if (count == static_cast<int>(chunk)) {
    return;
  }
  ended_ = true;
  int code = Z_OK;
  gzerror(file_.get(), &code);
  if (code == Z_ERRNO) {
    fault_ = "cannot read: " + std::generic_category().message(system_error);
  } else if (code == Z_BUF_ERROR) {
    fault_ = "the gzip stream is cut short";
  } else if (code != Z_OK) {
    fault_ = "the gzip stream is damaged";
  }
}

std::string_view InputFile::peek(std::size_t count) {
  while (!ended_ && buffer_.size() - start_ < count) {
    read_more();
  }
  return std::string_view(buffer_).substr(start_, count);
}

void InputFile::skip(std::size_t count) {
  count = std::min(count, buffer_.size() - start_);
  start_ += count;
  position_ += count;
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
