// SPDX-License-Identifier: Apache-2.0
#include "cms/formats/truth_file.hpp"

#include <system_error>
#include <utility>

#include "common/bytes.hpp"
#include "common/inputs.hpp"
#include "common/text.hpp"

namespace cms {
namespace {

using common::InputError;

constexpr std::string_view signature = "REKOSTRP";
constexpr std::uint32_t truth_version = 1;
constexpr std::size_t header_bytes = 12;
constexpr std::uint32_t max_hits = 1U << 24U;

void read_header(common::InputFile& file) {
  const std::string_view header = file.peek(header_bytes);
  if (header.size() < header_bytes || !header.starts_with(signature)) {
    throw InputError(file.path(), "not a truth file of reko-cms");
  }
  if (const auto version = common::value_at<std::uint32_t>(header, signature.size()); version != truth_version) {
    throw InputError(file.path(), "format version " + common::number_text(version) + " is not known to this release");
  }
  file.skip(header_bytes);
}

}  // namespace

std::string encode_truth_header() {
  std::string bytes(signature);
  common::append_value(bytes, truth_version);
  return bytes;
}

std::string encode_truth(std::uint32_t id, const Truth& truth) {
  std::string bytes;
  common::append_value(bytes, id);
  common::append_value(bytes, static_cast<std::uint32_t>(truth.size()));
  common::append_values<TrueHit>(bytes, truth);
  return bytes;
}

TruthReader::TruthReader(const std::filesystem::path& event_file, common::ProblemSink on_problem)
    : on_problem_(std::move(on_problem)) {
  for (const char* extension : {".truth", ".truth.gz"}) {
    const auto path = event_file.parent_path() / common::plain_name(event_file).replace_extension(extension);
    if (std::error_code absent; file_ || !std::filesystem::exists(path, absent)) continue;
    try {
      read_header(file_.emplace(path));
    } catch (const InputError& error) {
      on_problem_({common::Problem::Kind::damaged_truth, error.file(), error.cause()});
      file_.reset();
    }
  }
}

std::optional<Truth> TruthReader::take(std::uint64_t id) {
  constexpr std::uint64_t most_skipped = 16;  // so that one damaged id does not pass over all later events
  if (!file_ || (next_id_ > 0 && id > next_id_ + most_skipped)) return std::nullopt;
  try {
    return find(*file_, id);
  } catch (const InputError& error) {
    on_problem_({common::Problem::Kind::damaged_truth, error.file(), error.cause()});
    file_.reset();
    return std::nullopt;
  }
}

std::optional<Truth> TruthReader::find(common::InputFile& file, std::uint64_t id) {
  while (true) {
    const auto fail = [&] {
      throw InputError(file.path(), "cut short or damaged at byte " + common::number_text(file.position()));
    };
    const std::string_view header = file.peek(8);
    if (header.size() < 8) fail();
    const auto found = common::value_at<std::uint32_t>(header, 0), hits = common::value_at<std::uint32_t>(header, 4);
    if (found > id) return std::nullopt;
    const std::size_t size = 8 + hits * sizeof(TrueHit);
    if (hits > max_hits || file.peek(size).size() < size) fail();
    Truth truth;
    common::ByteReader(file.peek(size).substr(8)).read_into(truth, hits);
    file.skip(size);
    next_id_ = std::uint64_t{found} + 1;
    if (found == id) return truth;
  }
}

}  // namespace cms
