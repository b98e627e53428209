// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/mdf_file.hpp"

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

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

/// Decodes the record of `size` bytes at the file's position, or says in `cause` what is wrong with it.
std::optional<MdfRecord> try_record(InputFile& file, std::size_t size, std::string& cause) {
  if (size == 0) {
    cause = "no record header";
  } else if (size > max_mdf_record_bytes) {
    cause = std::to_string(size) + " bytes are more than the limit of " +
            std::to_string(max_mdf_record_bytes / common::mebibyte) + " MiB for a record";
  } else if (const std::string_view bytes = file.peek(size); bytes.size() < size) {
    cause = "the file ends after " + std::to_string(bytes.size()) + " of its " + std::to_string(size) + " bytes";
  } else {
    try {
      return decode_mdf_record(bytes);
    } catch (const Unsupported& error) {
      throw common::InputError(file.path(), "at byte " + std::to_string(file.position()) + ": " + error.what());
    } catch (const common::FormatError& error) {
      cause = error.what();
    }
  }
  return std::nullopt;
}

}  // namespace

void read_mdf_file(InputFile& file, const std::function<void(std::optional<MdfRecord>)>& on_record,
                   const common::ProblemSink& on_problem) {
  bool in_step = true;
  for (std::size_t index = 0; in_step && (index == 0 || !file.peek(1).empty()); ++index) {
    const std::uint64_t start = file.position();
    const std::size_t size = mdf_record_size(file.peek(mdf_header_bytes));
    std::string cause;
    if (std::optional<MdfRecord> record = try_record(file, size, cause)) {
      file.skip(size);
      on_record(std::move(record));
      continue;
    }
    cause.insert(0, "record " + std::to_string(index) + " at byte " + std::to_string(start) + ": ");
    if (size > 0 && size <= max_mdf_record_bytes && is_boundary(file, size)) {
      file.skip(size);
      on_problem({Kind::damaged_event, file.path(), cause});
    } else {
      in_step = resynchronise(file);
      if (index == 0 && size == 0 && !in_step) {
        file.require_intact();
        throw common::InputError(file.path(), "not an MDF file: it has no record header");
      }
      cause += in_step ? "; reading goes on at byte " + std::to_string(file.position()) : "; no record follows";
      on_problem({Kind::unreadable, file.path(), cause});
    }
    file.count_waste(common::damaged_record_waste + file.position() - start);
    on_record(std::nullopt);
  }
  file.require_intact();
}

}  // namespace lhcb
