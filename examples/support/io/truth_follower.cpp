// SPDX-License-Identifier: Apache-2.0
#include "support/io/truth_follower.hpp"

#include <system_error>
#include <utility>

#include "support/app/inputs.hpp"
#include "support/io/record_work.hpp"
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
  if (version == format_.version - 1) {
    id_bytes_ = sizeof(std::uint32_t);
  } else if (version != format_.version) {
    throw InputError(file.path(), "format version " + number_text(version) + " is not known to this release");
  }
  file.skip(size);
}

void TruthFollower::take(std::uint64_t id, const Decode& decode, std::uint64_t max_skipped) {
  if (!file_) return;
  try {
    const bool follows_gap = std::exchange(RecordShare::follows_gap, false);
    follow(*file_, id, follows_gap || !last_id_ || id <= *last_id_ || id - *last_id_ - 1 <= max_skipped, decode);
  } catch (const FormatError& error) {
    on_problem_({Problem::Kind::damaged_truth, file_->path(), "event " + number_text(id) + ": " + error.what()});
  } catch (const InputError& error) {
    give_up(error);
  }
}

void TruthFollower::follow(InputFile& file, std::uint64_t id, bool may_skip, const Decode& decode) {
  const auto fail = [&] {
    throw InputError(file.path(), "cut short or damaged at byte " + number_text(file.position()));
  };
  const std::size_t checked_bytes = id_bytes_ + format_.field_bytes;
  const std::size_t header_bytes = checked_bytes + (format_.has_checksum ? sizeof(std::uint32_t) : 0);
  while (true) {
    const std::string_view header = file.peek(header_bytes);
    if (header.empty() && !may_skip) return;
    if (header.size() < header_bytes) fail();
    const std::string_view checked = header.substr(0, checked_bytes);
    if (format_.has_checksum && checksum_of(checked) != value_at<std::uint32_t>(header, checked_bytes)) fail();
    const std::uint64_t found =
        id_bytes_ == sizeof(std::uint64_t) ? value_at<std::uint64_t>(header, 0) : value_at<std::uint32_t>(header, 0);
    const std::optional<std::size_t> body_bytes = format_.body_bytes(checked.substr(id_bytes_));
    if (!body_bytes) fail();
    if (found > id || (found < id && !may_skip)) return;
    const std::string_view record = file.peek(header_bytes + *body_bytes);
    if (record.size() < header_bytes + *body_bytes) fail();
    file.skip(record.size());
    last_id_ = found;
    if (found == id) return decode(record.substr(id_bytes_, format_.field_bytes), record.substr(header_bytes));
    file.count_waste(record.size());
  }
}

void TruthFollower::give_up(const InputError& error) {
  on_problem_({Problem::Kind::damaged_truth, error.file(), error.cause()});
  file_.reset();
}

}  // namespace common
