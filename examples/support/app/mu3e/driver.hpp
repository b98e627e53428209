// SPDX-License-Identifier: Apache-2.0
// What common::run needs to know about Mu3e. Its items are chunks, and the events that it counts are their frames.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "mu3e/settings.hpp"
#include "support/app/merger.hpp"
#include "support/app/mu3e/details.hpp"
#include "support/app/mu3e/event.hpp"
#include "support/app/mu3e/frame_log.hpp"
#include "support/app/mu3e/input_check.hpp"
#include "support/app/run_log.hpp"
#include "support/formats/mu3e/kept_files.hpp"
#include "support/formats/mu3e/reader.hpp"
#include "support/scoring/mu3e/score.hpp"

namespace mu3e {

class Driver {
 public:
  using Event = InputChunk;
  using Result = ChunkResult;
  /// All that `record` needs of a chunk's ordinary frames, so that it does not have to visit them.
  struct Assessment {
    std::uint64_t hits = 0, repeated_hits = 0, triplets = 0;
    std::vector<std::size_t> notable{};  // the frames that are kept, or whose truth is not theirs
    std::vector<std::size_t> scored{};
    std::string score{};  // packed; empty if no frame is scored
  };

  static const common::ColumnList more_event_columns;

  /// `log` must outlive this object.
  Driver(const Settings& settings, const common::RunOptions& options, common::RunLog& log);

  /// A folder's file of kept frames is passed over if KeptFiles says so, or if this run will replace it. For the latter
  /// `read` throws UsageError if it is named, and `end_output` if there was nothing else to read.
  bool may_hold_events(const std::filesystem::path& path, bool is_folder);
  /// Returns 1, so that a valid file with no frames, which a selection may leave, is not taken for a wrong input.
  std::size_t read(const std::filesystem::path& file, const ChunkSink& on_chunk, const common::ProblemSink& on_problem);
  void end_input(const ChunkSink& on_chunk);

  static std::size_t kind(const Event& chunk) { return chunk.data.words.size(); }
  static std::size_t bytes(const Event& chunk);
  [[nodiscard]] std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, std::size_t kind) const;

  [[nodiscard]] Assessment assess(const Event& chunk, const Result& result) const;
  void record(const Event& chunk, const Result& result, const Assessment& assessment);
  void end_output();
  void merge(common::Merger& merger);
  void add_to(common::Report& report) const;
  [[nodiscard]] std::string summary() const;

 private:
  /// Checks each chunk, and says whether it wants tracks.
  [[nodiscard]] ChunkSink preparing(const ChunkSink& on_chunk);
  void record_broken(const Event& chunk, const std::string& status);
  void record_frame(const Event& chunk, const Result& result, std::size_t frame, bool is_scored);
  void report(common::Problem::Kind kind, const Event& chunk, const InputFrame& frame, const std::string& cause);
  [[nodiscard]] std::uint64_t kept_frames() const;

  Settings settings_;
  KeptFiles earlier_kept_;
  Reader reader_;
  std::unique_ptr<Reconstructor> prober_;
  InputCheck check_;
  common::RunLog* log_;
  FrameLog tables_;
  Details details_;
  std::filesystem::path passed_over_;  // the earlier run's kept frames, if they lie in an input folder
  std::uint64_t frames_ = 0, broken_frames_ = 0, hits_ = 0, repeated_hits_ = 0, triplets_ = 0;
  std::uint64_t tracks_ = 0, frames_listing_tracks_ = 0;
  std::map<std::string, std::uint64_t> kept_;  // by reason
  Score score_;
};

}  // namespace mu3e
