// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/reader.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "support/app/inputs.hpp"
#include "support/formats/lhcb/bank_file.hpp"
#include "support/formats/lhcb/json_event.hpp"
#include "support/formats/lhcb/mdf_file.hpp"
#include "support/formats/lhcb/truth_files.hpp"
#include "support/io/input_file.hpp"

namespace lhcb {
namespace {

namespace fs = std::filesystem;
using common::InputFile;
using common::ProblemSink;
using Kind = common::Problem::Kind;

enum class Format : std::uint8_t { unknown, json, bank_file, mdf };

Format format_by_name(const fs::path& path) {
  const std::string extension = common::plain_extension(path);
  if (extension == ".json") {
    return Format::json;
  }
  if (extension == ".bin") {
    return Format::bank_file;
  }
  return extension == ".mdf" ? Format::mdf : Format::unknown;
}

Format format_by_content(std::string_view start) {
  if (looks_like_mdf(start)) {
    return Format::mdf;
  }
  if (looks_like_bank_file(start)) {
    return Format::bank_file;
  }
  return looks_like_json(start) ? Format::json : Format::unknown;
}

Event read_json(InputFile& file, const ProblemSink& on_problem) {
  const std::string_view bytes = file.rest();
  file.require_intact();
  JsonEvent json = decode_json_event(bytes);
  if (!json.truth_fault.empty()) {
    on_problem({Kind::damaged_truth, file.path(), json.truth_fault});
  }
  return {std::move(json.hits), std::move(json.truth), std::make_shared<const fs::path>(file.path())};
}

Event read_bank_file(InputFile& file, const ProblemSink& on_problem) {
  constexpr std::size_t signature_bytes = 12;
  if (!looks_like_bank_file(file.peek(signature_bytes))) {
    file.require_intact();
    throw common::InputError(file.path(), "not a file of VP banks: it does not start with a table of bank offsets");
  }
  Event event{RawEvent{}, std::nullopt, std::make_shared<const fs::path>(file.path()), true};
  const std::string_view bytes = file.rest();
  try {
    if (!file.fault().empty()) {
      throw Truncated(file.fault());
    }
    event.data = decode_bank_file(bytes);
    event.damaged = false;
  } catch (const Truncated& error) {
    on_problem({Kind::unreadable, file.path(), error.what()});
  } catch (const common::FormatError& error) {
    on_problem({Kind::damaged_event, file.path(), error.what()});
  }
  event.truth = find_truth(file.path(), common::plain_name(file.path()), on_problem);
  return event;
}

}  // namespace

bool may_hold_events(const fs::path& path, bool is_folder) {
  const std::string name = path.filename().string();
  if (is_folder) {
    // Allen keeps truth, and the banks of other detectors, in .bin files too.
    return name != particle_folder && name != vertex_folder && name != "MC_info" && name != "UT" &&
           name != "FTCluster" && name != "Muon";
  }
  const Format format = format_by_name(path);
  return format != Format::unknown && !(format == Format::bank_file && name.find("geometry") != std::string::npos);
}

bool is_file_of_one_event(const fs::path& path) {
  const Format format = format_by_name(path);
  std::error_code ignored;
  return (format == Format::json || format == Format::bank_file) && fs::is_regular_file(path, ignored);
}

std::size_t read_event_file(const fs::path& path, const EventSink& on_event, const ProblemSink& on_problem,
                            Prefer prefer) {
  constexpr std::size_t sample_bytes = 256;
  InputFile file(path);
  const std::string_view start = file.peek(sample_bytes);
  if (start.empty()) {
    file.require_intact();
    throw common::InputError(path, "the file is empty");
  }
  const Format named = format_by_name(path);
  switch (named != Format::unknown ? named : format_by_content(start)) {
    case Format::json:
      on_event(read_json(file, on_problem));
      return 1;
    case Format::bank_file:
      on_event(read_bank_file(file, on_problem));
      return 1;
    case Format::mdf:
      return read_mdf_file(file, prefer, on_event, on_problem);
    case Format::unknown:
      break;
  }
  throw common::InputError(path, "not a VELO event file: expected JSON, VP banks (.bin) or MDF");
}

std::vector<Event> read_events(const fs::path& input, std::vector<common::Problem>* problems) {
  std::vector<Event> events;
  std::vector<common::Problem> unasked;
  std::vector<common::Problem>& found = problems != nullptr ? *problems : unasked;
  const EventSink on_event = [&](Event&& event) {
    own_banks(event.data);
    events.push_back(std::move(event));
  };
  const ProblemSink on_problem = [&](const common::Problem& problem) { found.push_back(problem); };
  const auto read = [&](const fs::path& file) { return read_event_file(file, on_event, on_problem); };
  common::read_input(input, may_hold_events, read, on_problem);
  if (!unasked.empty()) {
    throw common::InputError(unasked.front().file, unasked.front().cause);
  }
  return events;
}

}  // namespace lhcb
