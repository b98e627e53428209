// SPDX-License-Identifier: Apache-2.0
#include "common/output_file.hpp"

#include <cerrno>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

#include <unistd.h>

namespace common {
namespace {

std::string temporary_name(const std::filesystem::path& path) {
  std::string name(1, '.');
  name += path.filename().string() + '.' + std::to_string(getpid()) + ".part";
  return name;
}

}  // namespace

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)),
      temporary_(path_.parent_path() / temporary_name(path_)),
      file_(nullptr, [](std::FILE* file) { return std::fclose(file); }) {
  std::error_code error;
  if (path_.has_parent_path()) {
    std::filesystem::create_directories(path_.parent_path(), error);
  }
  if (error) {
    fail(error.value());
  }
  file_.reset(std::fopen(temporary_.c_str(), "wb"));
  if (!file_) {
    fail(errno);
  }
}

OutputFile::~OutputFile() {
  file_.reset();
  std::error_code ignored;
  std::filesystem::remove(temporary_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) {
    fail(errno);
  }
}

void OutputFile::close() {
  if (file_ && std::fclose(file_.release()) != 0) {
    fail(errno);
  }
}

void OutputFile::commit() {
  close();
  std::error_code error;
  std::filesystem::rename(temporary_, path_, error);
  if (error) {
    fail(error.value());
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
