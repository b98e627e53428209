// SPDX-License-Identifier: Apache-2.0
#include "support/io/truth_follower.hpp"

#include <system_error>
#include <utility>

#include "support/app/inputs.hpp"
#include "support/io/bytes.hpp"
#include "support/io/text.hpp"

namespace common {

std::string TruthFormat::file_header() const {
  std::string bytes(signature);
  append_value(bytes, version);
  return bytes;
}

TruthFollower::TruthFollower(const std::filesystem::path& event_file, const TruthFormat& format, ProblemSink on_problem)
    : format_(format), on_problem_(std::move(on_problem)) {
  const auto path = find_plain_or_packed(event_file.parent_path() / plain_name(event_file).replace_extension(".truth"));
  try {
    if (path) read_header(file_.emplace(*path));
  } catch (const InputError& error) {
    give_up(error);
  }
}

void TruthFollower::read_header(InputFile& file) {
  const std::size_t size = format_.file_header().size();
  const std::string_view header = file.peek(size);
  if (header.size() < size || !header.starts_with(format_.signature)) {
    throw InputError(file.path(), "not a truth file of " + std::string(format_.driver));
  }
  const auto version = value_at<std::uint32_t>(header, format_.signature.size());
  if (version != format_.version) {
    throw InputError(file.path(), "format version " + number_text(version) + " is not known to this release");
  }
  file.skip(size);
}

void TruthFollower::take(std::uint64_t id, const std::function<void(std::string_view record)>& decode,
                         std::uint32_t max_skipped) {
  if (!file_ || (next_id_ > 0 && id > next_id_ + max_skipped)) return;
  try {
    if (const auto record = find(*file_, id)) decode(*record);
  } catch (const FormatError& error) {
    on_problem_({Problem::Kind::damaged_truth, file_->path(), "event " + number_text(id) + ": " + error.what()});
  } catch (const InputError& error) {
    give_up(error);
  }
}

std::optional<std::string_view> TruthFollower::find(InputFile& file, std::uint64_t id) {
  const auto fail = [&] {
    throw InputError(file.path(), "cut short or damaged at byte " + number_text(file.position()));
  };
  while (true) {
    const std::string_view header = file.peek(format_.record_header_bytes);
    if (header.size() < format_.record_header_bytes) fail();
    const auto found = value_at<std::uint32_t>(header, 0);
    const std::optional<std::size_t> size = format_.record_bytes(header);
    if (!size) fail();
    if (found > id) return std::nullopt;
    const std::string_view record = file.peek(*size);
    if (record.size() < *size) fail();
    file.skip(*size);
    next_id_ = std::uint64_t{found} + 1;
    if (found == id) return record;
    file.count_waste(*size);
  }
}

void TruthFollower::give_up(const InputError& error) {
  on_problem_({Problem::Kind::damaged_truth, error.file(), error.cause()});
  file_.reset();
}

}  // namespace common
