// SPDX-License-Identifier: Apache-2.0
#include "support/io/output_file.hpp"

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace common {

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)), file_(nullptr, [](std::FILE* file) { return std::fclose(file); }) {
  try {
    if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path());
    file_.reset(part_.emplace(path_).open_stream());
  } catch (const std::system_error& error) {
    fail(error.code().value());
  }
}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    fail(errno);
  }
}

void OutputFile::close() {
  if (!file_) return;
  const bool had_failed = std::ferror(file_.get()) != 0;
  if (std::fclose(file_.release()) != 0) fail(errno);
  if (had_failed) fail(EIO);
  part_->mark_complete();
}

void OutputFile::commit() {
  close();
  try {
    part_->take_name();
  } catch (const std::system_error& error) {
    fail(error.code().value());
  }
}

void OutputFile::fail(int error) const {
  throw std::runtime_error(path_.string() + ": cannot write: " + std::generic_category().message(error));
}

void write_whole_file(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace common
