// SPDX-License-Identifier: Apache-2.0
#include "support/formats/alice/frame_file.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"
#include "support/io/records.hpp"
#include "support/io/text.hpp"

namespace alice {
namespace {

using common::FormatError;
using common::InputFile;
using common::number_text;
using common::value_at;

constexpr std::uint32_t frame_version = 2;

enum BlockFlag : std::uint32_t { has_pads = 1, has_charges = 2, ends_frame = 4 };

/// It follows the signature. Then come the upper half of the frame's number, from version 2 on, and the checksum of
/// all.
struct StoredHeader {
  std::uint32_t version, id_low;
  std::int32_t run;
  float bz, drift_velocity;
  std::uint32_t flags;
  double origin;
  double latest_before;  // no hit in the frame's earlier blocks is later
  std::uint32_t index;   // in the frame
  HitCounts first, counts;
  std::uint32_t column_checksum;

  [[nodiscard]] ClusterForm form() const { return {true, (flags & has_pads) != 0, (flags & has_charges) != 0}; }
  [[nodiscard]] std::size_t bytes() const {
    return frame_signature.size() + sizeof(StoredHeader) + (version > 1 ? 2 : 1) * sizeof(std::uint32_t);
  }
};
static_assert(sizeof(StoredHeader) == 72, "the file holds it as it lies in memory");

struct BlockHeader : StoredHeader {
  FrameHeader frame;

  [[nodiscard]] std::size_t block_bytes() const { return bytes() + hit_column_bytes(form(), counts); }
};

constexpr std::array hit_kinds{&HitCounts::clusters, &HitCounts::its, &HitCounts::trd};

BlockHeader peek_block_header(InputFile& file) {
  constexpr std::size_t shared_bytes = frame_signature.size() + sizeof(StoredHeader);
  const auto stored = value_at<StoredHeader>(peek_whole(file, shared_bytes, "block"), frame_signature.size());
  if (file.peek(frame_signature.size()) == frame_signature && (stored.version < 1 || stored.version > frame_version)) {
    throw UnreadableRecord::of_version(stored.version);
  }
  const std::string_view bytes = peek_whole(file, stored.bytes(), "block");
  const std::size_t checked_bytes = bytes.size() - sizeof(std::uint32_t);
  if (common::checksum_of(bytes.substr(0, checked_bytes)) != value_at<std::uint32_t>(bytes, checked_bytes)) {
    throw FormatError("the block's header is damaged");
  }
  const std::uint64_t id_high = stored.version > 1 ? value_at<std::uint32_t>(bytes, shared_bytes) : 0;
  const BlockHeader header{stored, {id_high << 32U | stored.id_low, stored.run, stored.bz, stored.drift_velocity}};
  check_run_and_field(header.frame.run, header.frame.bz);
  if (!(header.frame.drift_velocity >= min_drift_velocity && header.frame.drift_velocity <= max_drift_velocity)) {
    throw FormatError("the drift velocity must be from " + number_text(min_drift_velocity) + " to " +
                      number_text(max_drift_velocity) + " cm/us");
  }
  if (!(std::abs(header.origin) <= max_frame_time &&
        std::abs(header.latest_before) <= max_frame_time + max_piece_time)) {
    throw FormatError("the block's times must be within " + number_text(max_frame_time) + " us of 0");
  }
  for (const auto kind : hit_kinds) {
    if (header.counts.*kind > max_block_hits || header.first.*kind > max_frame_hits - header.counts.*kind) {
      throw FormatError("the block has more than 2^16 hits of a kind, or its frame more than 2^32 - 1");
    }
  }
  return header;
}

/// Throws FormatError.
FramePiece decode_piece(const BlockHeader& header, const common::SharedBytes& block, Choice<int> run) {
  const common::SharedBytes columns{block.view.substr(header.bytes()), block.owner};
  if (common::checksum_of(columns.view) != header.column_checksum) throw FormatError("the hits' checksum is wrong");
  const HitCounts& first = header.first;
  return {header.origin,
          read_hit_columns(columns, header.form(), header.counts, layout_of_run(run.given(header.frame.run)), first),
          FramePositions{{first.clusters}, {first.its}, {first.trd}}};
}

class BlockReader {
 public:
  BlockReader(InputFile& file, Choice<int> run, const EventSink& on_event, FrameSink& frames,
              const common::ProblemSink& on_problem)
      : file_(&file), run_(run), on_event_(&on_event), frames_(&frames), on_problem_(&on_problem) {}

  /// Other threads decode each block that lies between two sound headers. In a frame of another rank such a block
  /// is passed over, unless it is the last.
  void read_all() {
    common::OrderedWork work(256 * common::mebibyte);
    while (!file_->peek(1).empty()) {
      const std::uint64_t start = file_->position();
      const auto header = file_->may_be_bomb() ? std::nullopt : common::header_at(*file_, 0, peek_block_header);
      if (header && common::header_at(*file_, header->block_bytes(), peek_block_header)) {
        if (is_foreign_) work.finish_all();
        if (is_foreign_ && continues_frame(*header) && (header->flags & ends_frame) == 0) {
          take_block(*header, [&] { return FramePiece{header->origin, {}, FramePositions{}}; });
          file_->skip(header->block_bytes());
          continue;
        }
        using Decoding = std::packaged_task<FramePiece()>;
        const auto decode = [header, block = file_->share(header->block_bytes()), run = run_] {
          Decoding decoding([&] { return decode_piece(*header, block, run); });
          decoding();
          return decoding.get_future();
        };
        work.add(header->block_bytes(), decode, [this, header, start](std::future<FramePiece> piece) {
          position_ = start;
          take_block(*header, [&] { return piece.get(); });
        });
        file_->skip(header->block_bytes());
        continue;
      }
      work.finish_all();
      position_ = start;
      if (!read_block()) file_->skip_to_next(frame_signature);
    }
    position_ = file_->position();
    abandon_frame();
    if (!fault_is_named_) file_->require_intact();
  }

 private:
  /// Moves on only if the block is valid.
  bool read_block() {
    std::optional<BlockHeader> header;
    try {
      header = peek_block_header(*file_);
    } catch (const FormatError& error) {
      return lose_block(error);
    }
    const std::size_t size = header->block_bytes();
    const bool is_valid =
        take_block(*header, [&] { return decode_piece(*header, share_whole(*file_, size, "block"), run_); });
    if (is_valid) file_->skip(size);
    return is_valid;
  }

  [[nodiscard]] bool continues_frame(const BlockHeader& header) const {
    return last_ && header.frame.id == last_->frame.id && header.index > last_->index;
  }

  /// Returns whether it is valid.
  bool take_block(const BlockHeader& header, const std::function<FramePiece()>& decode) {
    if (last_ && !continues_frame(header)) abandon_frame();
    if (!last_) begin_frame(header);
    FramePiece piece;
    try {
      follow(header);
      piece = decode();
      if (header.counts.clusters > 0 && !form_) form_ = header.form();
      if (header.counts.clusters > 0 && form_ != header.form())
        throw FormatError("the columns differ from those of the frame's earlier blocks");
    } catch (const FormatError& error) {
      return lose_block(error);
    }
    for (const auto kind : hit_kinds) delivered_.*kind += header.counts.*kind;
    frames_->add(std::move(piece));
    if ((header.flags & ends_frame) != 0) end_frame();
    return true;
  }

  void begin_frame(const BlockHeader& header) {
    if (header.index == 0) abandon_frame();
    is_foreign_ = share_ != nullptr && !share_->leave_to_owner();
    Event head;
    head.source = file_->path();
    head.id = header.frame.id;
    head.run = header.frame.run;
    head.bz = header.frame.bz;
    head.drift_velocity = header.frame.drift_velocity;
    frames_->begin(std::move(head));
  }

  /// Makes `header` the last, and tells of the blocks that were lost before it.
  void follow(const BlockHeader& header) {
    if (last_) {
      const FrameHeader &a = header.frame, &b = last_->frame;
      if (a.run != b.run || a.bz != b.bz || a.drift_velocity != b.drift_velocity) {
        throw FormatError("the run, field or drift velocity differs from that of the frame's earlier blocks");
      }
      const auto goes_back = [&](auto kind) { return header.first.*kind < last_->first.*kind + last_->counts.*kind; };
      if (header.origin < last_->origin || std::ranges::any_of(hit_kinds, goes_back)) {
        throw FormatError("the block is out of order");
      }
    }
    if (!has_loss_ && header.index != (last_ ? last_->index + 1 : 0))
      lose_block(FormatError("blocks before this one are missing"));
    if (std::exchange(has_loss_, false)) {
      const double from = last_ ? last_->origin : std::min(header.origin, header.latest_before);
      frames_->lose(from, std::max(from, header.latest_before));
    }
    last_ = header;
  }

  bool lose_block(const FormatError& error) {
    const std::string cause = error.what();
    ++lost_blocks_;
    (*on_problem_)({kind_of(error), file_->path(),
                    (last_ ? "frame " + number_text(last_->frame.id) + ", " : "") + "at byte " +
                        number_text(position_) + ": " + cause});
    has_loss_ = true;
    fault_is_named_ = cause == file_->fault();
    return false;
  }

  void end_frame() {
    HitCounts lost;
    for (const auto kind : hit_kinds)
      lost.*kind = last_ ? last_->first.*kind + last_->counts.*kind - delivered_.*kind : 0;
    frames_->add_dropped(damaged_records(std::exchange(lost_blocks_, 0), lost));
    delivered_ = {};
    last_.reset();
    form_.reset();
    is_foreign_ = false;
    frames_->end();
  }

  /// Settles a frame that lacks its last block, or damage outside any frame.
  void abandon_frame() {
    if (last_) {
      if (!has_loss_)
        lose_block(UnreadableRecord(file_->fault().empty() ? "the frame lacks its last block" : file_->fault()));
      frames_->lose(last_->origin, last_->origin + max_piece_time);
      end_frame();
    } else if (has_loss_) {
      Event lost;
      lost.source = file_->path();
      lost.damaged = true;
      lost.dropped = damaged_records(std::exchange(lost_blocks_, 0), {});
      (*on_event_)(std::move(lost));
    }
    has_loss_ = false;
  }

  InputFile* file_;
  Choice<int> run_;
  const EventSink* on_event_;
  FrameSink* frames_;
  const common::ProblemSink* on_problem_;
  std::uint64_t position_ = 0;       // of the block that is being taken
  std::optional<BlockHeader> last_;  // the last valid header of the open frame
  std::optional<ClusterForm> form_;
  bool has_loss_ = false;  // that `frames_` has not been told of
  bool fault_is_named_ = false;
  common::RecordShare* share_ = common::RecordShare::current;
  bool is_foreign_ = false;  // the open frame is another rank's
  HitCounts delivered_;      // of the open frame
  std::uint64_t lost_blocks_ = 0;
};

std::vector<std::uint32_t> rows_of_block(std::uint32_t first, std::uint32_t count) {
  std::vector<std::uint32_t> rows(std::min(count - std::min(first, count), max_block_hits));
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

}  // namespace

void read_frame_file(InputFile& file, Choice<int> run, const EventSink& on_event, FrameSink& frames,
                     const common::ProblemSink& on_problem) {
  BlockReader(file, run, on_event, frames, on_problem).read_all();
}

std::string FrameEncoder::encode(const FramePiece& piece) {
  if (!(piece.origin >= origin_)) throw std::invalid_argument("a frame's pieces must come by rising origin");
  const HitCounts counts = HitCounts::of(piece.hits);
  for (const auto kind : hit_kinds) {
    if (counts.*kind > max_frame_hits - written_.*kind) throw std::invalid_argument("a frame has over 2^32 - 1 hits");
  }
  origin_ = piece.origin;
  std::string bytes;
  for (std::uint32_t first = 0; first < std::max({counts.clusters, counts.its, counts.trd}); first += max_block_hits) {
    Clusters block;
    for_each_cluster_column(AppendRows{rows_of_block(first, counts.clusters)}, block, piece.hits);
    for_each_point_column(AppendRows{rows_of_block(first, counts.its)}, block.its, piece.hits.its);
    for_each_point_column(AppendRows{rows_of_block(first, counts.trd)}, block.trd, piece.hits.trd);
    append_block(bytes, block, false);
  }
  return bytes;
}

std::string FrameEncoder::encode_end() {
  origin_ = blocks_ == 0 ? 0 : std::clamp(latest_time_, origin_, max_frame_time);
  std::string bytes;
  append_block(bytes, {}, true);
  return bytes;
}

void FrameEncoder::append_block(std::string& bytes, const Clusters& hits, bool is_last) {
  std::string columns, head(frame_signature);
  append_hit_columns(columns, hits);
  const ClusterForm form = ClusterForm::of(hits);
  const std::uint32_t flags =
      (form.pads ? has_pads : 0U) | (form.charges ? has_charges : 0U) | (is_last ? ends_frame : 0U);
  const HitCounts counts = HitCounts::of(hits);
  common::append_value(head, StoredHeader{frame_version, static_cast<std::uint32_t>(header_.id), header_.run,
                                          header_.bz, header_.drift_velocity, flags, origin_, latest_time_, blocks_++,
                                          written_, counts, common::checksum_of(columns)});
  common::append_value(head, static_cast<std::uint32_t>(header_.id >> 32U));
  common::append_value(head, common::checksum_of(head));
  bytes.append(head).append(columns);
  for (const auto kind : hit_kinds) written_.*kind += counts.*kind;
  for (const auto* times : {&hits.time, &hits.its.time, &hits.trd.time}) {
    if (!times->empty()) latest_time_ = std::max(latest_time_, origin_ + std::ranges::max(*times));
  }
}

}  // namespace alice
