// SPDX-License-Identifier: Apache-2.0
#include "support/formats/mu3e/chunk_file.hpp"

#include <optional>
#include <utility>

#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"
#include "support/io/records.hpp"
#include "support/io/text.hpp"

namespace mu3e {
namespace {

using common::FormatError;
using common::InputFile;
using common::number_text;
using common::value_at;

constexpr std::uint32_t file_version = 1;
constexpr std::uint64_t incomplete_bit = std::uint64_t{1} << 63U;

/// It follows the signature, and is followed by the checksum of both.
struct Header {
  std::uint32_t version, words, frames;
  std::uint32_t is_last;  // so that a file which is cut between two records is noticed
  std::uint32_t body_checksum;
};

constexpr std::size_t checked_bytes = chunk_signature.size() + sizeof(Header);
constexpr std::size_t header_bytes = checked_bytes + sizeof(std::uint32_t);

std::string_view peek_all(InputFile& file, std::size_t count) {
  const std::string_view bytes = file.peek(count);
  if (bytes.size() < count) throw FormatError(file.fault().empty() ? "the file ends within the chunk" : file.fault());
  return bytes;
}

Header peek_header(InputFile& file) {
  if (!chunk_signature.starts_with(file.peek(chunk_signature.size()))) {
    throw FormatError("it does not start with " + std::string(chunk_signature));
  }
  const std::string_view bytes = peek_all(file, header_bytes);
  const auto header = value_at<Header>(bytes, chunk_signature.size());
  if (header.version != file_version) {
    throw FormatError("format version " + number_text(header.version) + " is not known to this release");
  }
  if (common::checksum_of(bytes.substr(0, checked_bytes)) != value_at<std::uint32_t>(bytes, checked_bytes)) {
    throw FormatError("its header's checksum is wrong");
  }
  if (header.words > max_chunk_words) throw FormatError("it has more than 2^24 words");
  if (chunk_words(header.frames, 0) > header.words) {
    throw FormatError("its " + number_text(header.words) + " words have no room for " + number_text(header.frames) +
                      " frames");
  }
  return header;
}

std::size_t record_size(const Header& header) {
  return header_bytes + header.words * sizeof(std::uint32_t) + header.frames * sizeof(std::uint64_t);
}

/// Moves on only if the record is valid. Throws FormatError.
void read_record(InputFile& file, const Header& header, InputChunk& chunk) {
  chunk.event_count = header.frames;
  const std::size_t word_bytes = header.words * sizeof(std::uint32_t);
  const std::size_t size = record_size(header);
  const std::string_view body = peek_all(file, size).substr(header_bytes);
  if (common::checksum_of(body) != header.body_checksum) throw FormatError("its checksum is wrong");
  if (const auto count = value_at<std::uint32_t>(body, word_bytes - sizeof(std::uint32_t)); count != header.frames) {
    throw FormatError("its frame count is " + number_text(count) + ", but its header's is " +
                      number_text(header.frames));
  }
  common::ByteReader reader(body);
  chunk.data.words = common::SharedValues<std::uint32_t>({reader.take(word_bytes), file.share(size).owner});
  chunk.frames.resize(header.frames);
  for (InputFrame& frame : chunk.frames) {
    const auto tag = reader.read<std::uint64_t>();
    frame.source = chunk.source;
    frame.number = tag & ~incomplete_bit;
    frame.is_incomplete = (tag & incomplete_bit) != 0;
  }
  file.skip(size);
}

struct Ending {
  bool may_end = true, fault_is_named = false;
};

Ending read_chunk(InputFile& file, std::uint64_t index, const Source& source, Surveyor survey,
                  const ChunkSink& on_chunk, const common::ProblemSink& on_problem) {
  Ending ending;
  InputChunk chunk;
  chunk.event_count = 1;
  chunk.source = Source(std::make_shared<Source>(source), source.get());  // its frames count in a place of their own
  const std::uint64_t start = file.position();
  chunk.place = "chunk " + number_text(index) + ", at byte " + number_text(start);
  std::optional<Header> header;
  try {
    header = peek_header(file);
    ending.may_end = header->is_last != 0;
    read_record(file, *header, chunk);
    if (survey != nullptr) chunk.survey = survey(chunk.data.words);
  } catch (const FormatError& error) {
    ending.fault_is_named = error.what() == file.fault();
    chunk.damaged = true;
    file.skip_to_next(chunk_signature);
    // Only if no bytes are missing or extra are the flagged frames all that is lost.
    const bool is_whole = header && file.position() == start + record_size(*header);
    ending.may_end = ending.may_end || !is_whole;
    using Kind = common::Problem::Kind;
    on_problem({is_whole ? Kind::damaged_event : Kind::unreadable, file.path(), chunk.place + ": " + error.what()});
  }
  on_chunk(std::move(chunk));
  return ending;
}

common::RecordSize measure_chunk(InputFile& head) {
  const Header header = peek_header(head);
  return {record_size(header), header.frames};
}

}  // namespace

void read_chunk_file(InputFile& file, const ChunkSink& on_chunk, const common::ProblemSink& on_problem,
                     Surveyor survey) {
  if (file.peek(1).empty()) {
    file.require_intact();
    throw FormatError("the file is empty");
  }
  const auto read = [source = std::make_shared<const std::filesystem::path>(file.path()), survey](
                        InputFile& own, std::uint64_t index, const auto&... sinks) {
    return read_chunk(own, index, source, survey, sinks...);
  };
  const Ending ending = common::read_records(file, measure_chunk, read, on_chunk, on_problem);
  if (!ending.fault_is_named) file.require_intact();
  if (!ending.may_end)
    throw FormatError("the file ends at byte " + number_text(file.position()) + ", before its last chunk");
}

std::string encode_chunk(std::span<const std::uint32_t> words, std::span<const std::uint64_t> tags, bool is_last) {
  std::string bytes(chunk_signature);
  common::append_value(
      bytes, Header{file_version, static_cast<std::uint32_t>(words.size()), static_cast<std::uint32_t>(tags.size()),
                    is_last ? 1U : 0U, common::checksum_of(tags, common::checksum_of(words))});
  common::append_value(bytes, common::checksum_of(bytes));
  common::append_values(bytes, words);
  common::append_values(bytes, tags);
  return bytes;
}

void ChunkWriter::add(std::uint64_t number, const FrameView& frame, bool is_incomplete) {
  if (!filler_.has_room_for(frame)) write_chunk(false);
  filler_.add(frame);
  tags_.push_back(number | (is_incomplete ? incomplete_bit : 0));
}

void ChunkWriter::write_chunk(bool is_last) {
  file_->write(encode_chunk(filler_.take_chunk(), tags_, is_last));
  tags_.clear();
}

}  // namespace mu3e
