// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/mdf_file.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/app/inputs.hpp"
#include "support/formats/lhcb/truth_files.hpp"
#include "support/io/bytes.hpp"
#include "support/io/compression.hpp"
#include "support/io/records.hpp"

namespace lhcb {
namespace {

using common::InputFile;
using Kind = common::Problem::Kind;

/// Whether the file ends, or a record starts, exactly `size` bytes on.
bool is_boundary(InputFile& file, std::size_t size) {
  const std::string_view bytes = file.peek(size + mdf_header_bytes);
  return bytes.size() == size || (bytes.size() > size && mdf_record_size(bytes.substr(size)) > 0);
}

/// Moves on to the next valid header. False if none starts within the length of the largest record.
bool resynchronise(InputFile& file) {
  for (std::size_t skipped = 0; skipped < max_mdf_record_bytes && !file.peek(1).empty(); ++skipped) {
    file.skip(1);
    if (looks_like_mdf(file.peek(mdf_header_bytes))) {
      return true;
    }
  }
  return false;
}

std::string place_of_record(std::size_t index, std::uint64_t start) {
  return "record " + std::to_string(index) + " at byte " + std::to_string(start) + ": ";
}

using DecodedRecords = common::Findings<Event>;

/// Decodes neighbouring records, on any thread.
class RecordDecoder {
 public:
  RecordDecoder(const std::filesystem::path& file, Prefer prefer, bool has_truth_folder)
      : source_(std::make_shared<const std::filesystem::path>(file)),
        prefer_(prefer),
        has_truth_folder_(has_truth_folder) {}

  /// Adds nothing if it throws as decode_mdf_record does.
  void add(const common::SharedBytes& record, std::uint32_t checksum, std::size_t index, std::uint64_t start) {
    for (MdfEvent& own : decode_mdf_record(record, checksum, prefer_)) {
      if (!own.fault.empty()) {
        add_damage(Kind::damaged_event, place_of_record(index, start) + own.fault, 0);
        continue;
      }
      if (!own.truth_fault.empty()) {
        add_problem({Kind::damaged_truth, *source_, place_of_record(index, start) + own.truth_fault});
      } else if (!own.truth && own.id && has_truth_folder_) {
        own.truth = find_truth(*source_, std::to_string(own.id->run) + "_" + std::to_string(own.id->event) + ".bin",
                               [this](const common::Problem& problem) { add_problem(problem); });
      }
      decoded.items.emplace_back(
          Event{std::move(own.banks), std::move(own.truth), source_, false, own.id, own.error_banks});
    }
  }

  void add_damage(Kind kind, std::string cause, std::uint64_t bytes) {
    add_problem({kind, *source_, std::move(cause)});
    decoded.waste += common::damaged_record_waste + bytes;
    decoded.items.emplace_back(Event{RecordBanks{}, std::nullopt, source_, true});
  }

  DecodedRecords decoded;

 private:
  void add_problem(common::Problem problem) { decoded.items.emplace_back(std::move(problem)); }

  std::shared_ptr<const std::filesystem::path> source_;
  Prefer prefer_;
  bool has_truth_folder_;
};

/// Whole records, each with a valid header and followed by another or by the file's end.
struct RecordGroup {
  common::SharedBytes bytes;
  std::vector<std::size_t> sizes;
  std::size_t first_index = 0;
  std::uint64_t start = 0;

  [[nodiscard]] DecodedRecords decode(RecordDecoder decoder) const {
    std::vector<std::string_view> records(sizes.size());
    common::ByteReader reader(bytes.view);
    std::ranges::transform(sizes, records.begin(), [&](std::size_t size) { return reader.take(size); });
    const std::vector<std::uint32_t> checksums = mdf_checksums(records);
    // The events count their references apart from those of other threads.
    common::SharedBytes record{{}, std::make_shared<const common::SharedBytes>(bytes)};
    decoder.decoded.items.reserve(records.size());
    std::uint64_t position = start;
    for (std::size_t i = 0; i < records.size(); position += sizes[i++]) {
      record.view = records[i];
      try {
        decoder.add(record, checksums[i], first_index + i, position);
      } catch (const common::FormatError& error) {
        decoder.add_damage(Kind::damaged_event, place_of_record(first_index + i, position) + error.what(), sizes[i]);
      }
    }
    return std::move(decoder.decoded);
  }
};

class MdfReader {
 public:
  MdfReader(InputFile& file, Prefer prefer, const EventSink& on_event, const common::ProblemSink& on_problem)
      : file_(&file),
        prefer_(prefer),
        has_truth_folder_(common::find_near(file.path(), particle_folder).has_value()),
        on_event_(&on_event),
        on_problem_(&on_problem) {}

  std::size_t read() {
    for (bool in_step = true; in_step && (index_ == 0 || !file_->peek(1).empty());) {
      if (start_group()) continue;
      work_.finish_all();
      in_step = read_irregular_record();
    }
    work_.finish_all();
    file_->require_intact();
    return index_;
  }

 private:
  // A group ends at a mebibyte, unless it then has too few records for mdf_checksums to be fast.
  static constexpr std::size_t max_group_records = 256, enough_records = 16;
  static constexpr std::size_t usual_group_bytes = common::mebibyte, max_group_bytes = 8 * common::mebibyte;

  [[nodiscard]] RecordDecoder decoder() const { return {file_->path(), prefer_, has_truth_folder_}; }

  /// Hands the next records to the pool. False if the first of them is irregular.
  bool start_group() {
    RecordGroup group{{}, {}, index_, file_->position()};
    group.sizes.reserve(group_records_);
    std::size_t stored = 0, weight = 0;
    while (group.sizes.size() < group_records_ &&
           weight < (group.sizes.size() < enough_records ? max_group_bytes : usual_group_bytes)) {
      const std::string_view header = file_->peek(stored + mdf_header_bytes).substr(stored);
      if (!looks_like_mdf(header)) break;
      const std::size_t size = common::value_at<std::uint32_t>(header, 0);
      if (!is_boundary(*file_, stored + size)) break;
      const std::optional<std::size_t> expanded = mdf_expanded_size(file_->peek(stored + size).substr(stored));
      if (!expanded) break;
      group.sizes.push_back(size);
      stored += size;
      weight += size + *expanded;
    }
    const std::size_t records = group.sizes.size();
    if (records == 0) return false;
    group.bytes = file_->share(stored);
    file_->skip(stored);
    index_ += records;
    group_records_ = std::min(2 * group_records_, max_group_records);
    work_.add(
        weight, records, [this, group = std::move(group)] { return group.decode(decoder()); },
        [this](DecodedRecords&& decoded) { decoded.deliver(*on_event_, *on_problem_); });
    return true;
  }

  /// Decodes the record of `size` bytes at the file's position, or says what is wrong with it.
  std::string try_record(std::size_t size, RecordDecoder& decoder) {
    if (size == 0) return "no record header";
    if (size > max_mdf_record_bytes) {
      return std::to_string(size) + " bytes are more than the limit of " +
             std::to_string(max_mdf_record_bytes / common::mebibyte) + " MiB for a record";
    }
    const common::SharedBytes record = file_->share(size);
    if (record.view.size() < size) {
      return "the file ends after " + std::to_string(record.view.size()) + " of its " + std::to_string(size) + " bytes";
    }
    try {
      decoder.add(record, mdf_checksums({&record.view, 1})[0], index_, file_->position());
      return {};
    } catch (const common::Unsupported& error) {
      throw common::InputError(file_->path(), "at byte " + std::to_string(file_->position()) + ": " + error.what());
    } catch (const common::FormatError& error) {
      return error.what();
    }
  }

  /// False if no record follows.
  bool read_irregular_record() {
    const std::uint64_t start = file_->position();
    const std::size_t size = mdf_record_size(file_->peek(mdf_header_bytes));
    RecordDecoder own = decoder();
    const std::string cause = try_record(size, own);
    bool in_step = true;
    if (cause.empty()) {
      file_->skip(size);
    } else if (size > 0 && size <= max_mdf_record_bytes && is_boundary(*file_, size)) {
      file_->skip(size);
      own.add_damage(Kind::damaged_event, place_of_record(index_, start) + cause, size);
    } else {
      in_step = resynchronise(*file_);
      if (index_ == 0 && size == 0 && !in_step) {
        file_->require_intact();
        throw common::InputError(file_->path(), "not an MDF file: it has no record header");
      }
      const std::string sequel =
          in_step ? "; reading goes on at byte " + std::to_string(file_->position()) : "; no record follows";
      own.add_damage(Kind::unreadable, place_of_record(index_, start) + cause + sequel, file_->position() - start);
    }
    ++index_;
    file_->count_waste(own.decoded.waste);
    own.decoded.deliver(*on_event_, *on_problem_);
    return in_step;
  }

  InputFile* file_;
  Prefer prefer_;
  bool has_truth_folder_;
  const EventSink* on_event_;
  const common::ProblemSink* on_problem_;
  std::size_t index_ = 0;
  std::size_t group_records_ = 1;    // doubles, so that a short file keeps all cores busy too
  common::RecordWork work_{*file_};  // last, since its threads read the other members
};

}  // namespace

std::size_t read_mdf_file(InputFile& file, Prefer prefer, const EventSink& on_event,
                          const common::ProblemSink& on_problem) {
  return MdfReader(file, prefer, on_event, on_problem).read();
}

}  // namespace lhcb
