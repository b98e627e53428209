// SPDX-License-Identifier: Apache-2.0
#include "support/formats/alice/reader.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "support/app/inputs.hpp"
#include "support/formats/alice/cluster_file.hpp"
#include "support/formats/alice/cluster_table.hpp"
#include "support/formats/alice/frame_file.hpp"
#include "support/formats/alice/map_file.hpp"
#include "support/formats/alice/side_files.hpp"
#include "support/formats/alice/truth_file.hpp"

namespace alice {
namespace {

namespace fs = std::filesystem;

/// Empty if there is none.
fs::path find_side_file(const fs::path& clusters, const char* extension) {
  return common::find_plain_or_packed(side_file(clusters, extension)).value_or(fs::path());
}

/// Completes what the reader of one file's format delivers, and slices its frames.
class EventCompleter final : public FrameSink {
 public:
  EventCompleter(fs::path path, Choice<int> run, const ReadOptions& options, const EventSink& on_event,
                 const common::ProblemSink& on_problem)
      : path_(std::move(path)), run_(run), options_(&options), on_event_(&on_event), on_problem_(&on_problem) {}

  [[nodiscard]] std::size_t count() const { return count_; }

  void deliver(Event&& event) {
    start(event);
    if (!options_->leaves_floats || truth_->has_file()) event.data.own_floats();
    if (!event.damaged) {
      if (!event.data.its.layer.empty()) event.its_source = {path_};
      if (!event.data.trd.layer.empty()) event.trd_source = {path_};
      count_replaced(event.data, event.dropped);
      if (side_.its) event.data.its = take_points(*side_.its, event, false, event.its_source).points;
      if (side_.trd) event.data.trd = take_points(*side_.trd, event, false, event.trd_source).points;
    }
    event.truth = truth_->take(event);
    (*on_event_)(std::move(event));
  }

  void begin(Event&& head) override {
    start(head);
    Frame listed;
    const auto take = [&](PointTable* table, Points& points, std::vector<double>& times, PointSource& source) {
      if (table == nullptr) return;
      TimedPoints hits = take_points(*table, head, true, source);
      points = std::move(hits.points);
      times = std::move(hits.time);
    };
    take(side_.its.get(), listed.hits.its, listed.its_time, head.its_source);
    take(side_.trd.get(), listed.hits.trd, listed.trd_time, head.trd_source);
    side_pieces_ = cut_into_pieces(listed);
    std::ranges::reverse(side_pieces_);
    head_ = std::move(head);
    dropped_ = std::exchange(head_.dropped, {});
    head_.truth_follows = head_.id && truth_->has_file();
    digest_ = {};
    has_loss_ = false;
    slicer_.emplace(options_->slices, options_->drift_velocity_in(head_, run_.given(head_.run)), [this](Slice&& cut) {
      Event event = head_;
      event.damaged = cut.place.fault != reko::Fault::ok;
      event.data = std::move(cut.data);
      event.slice = std::move(cut.place);
      (*on_event_)(std::move(event));
    });
  }

  void add(FramePiece&& piece) override {
    add_side_pieces(piece.origin);
    count_replaced(piece.hits, dropped_);
    if (side_.its) piece.hits.its = {};
    if (side_.trd) piece.hits.trd = {};
    if (!piece.hits.its.layer.empty()) head_.its_source = {path_};
    if (!piece.hits.trd.layer.empty()) head_.trd_source = {path_};
    slice(std::move(piece));
  }

  void lose(double from, double until) override {
    has_loss_ = true;
    slicer_->lose(from, until);
  }

  void add_dropped(const Dropped& dropped) override { dropped_.add(dropped); }

  void end() override {
    add_side_pieces(std::numeric_limits<double>::max());
    Event event = head_;
    event.frame_end = slicer_->finish();
    event.damaged = true;
    event.dropped = dropped_;
    event.dropped.add("its_hits", "in_no_slice", event.frame_end->unused_its);
    event.dropped.add("trd_hits", "in_no_slice", event.frame_end->unused_trd);
    slicer_.reset();
    if (event.truth_follows) event.truth = truth_->take(*event.id, has_loss_ ? std::nullopt : std::optional(digest_));
    if (has_loss_) event.truth.reset();  // its positions could not be checked
    (*on_event_)(std::move(event));
  }

 private:
  /// The side files are opened only now, when the file is known to hold events.
  void start(Event& event) {
    if (count_++ == 0) {
      const SideInputs& given = options_->side;
      const auto beside = [&](bool is_given, const char* extension) {
        return is_given ? fs::path() : find_side_file(path_, extension);
      };
      side_ = SideInputs::read(beside(given.its != nullptr, its_extension), beside(given.trd != nullptr, trd_extension),
                               beside(given.map != nullptr, map_extension));
      if (given.its) side_.its = given.its;
      if (given.trd) side_.trd = given.trd;
      if (given.map) std::tie(side_.map, side_.map_path) = std::tie(given.map, given.map_path);
      truth_.emplace(path_, *on_problem_);
    }
    if (event.damaged || !side_.map) return;
    check_map_geometry(*side_.map, side_.map_path, run_.given(event.run), path_);
    event.calibration = side_.map;
    event.map_file = side_.map_path;
  }

  /// A table of one event that lies beside a file of one unnumbered event is that event's, whatever the file's name.
  TimedPoints take_points(PointTable& table, const Event& event, bool for_frame, PointSource& source) const {
    const bool is_beside = &table != options_->side.its.get() && &table != options_->side.trd.get();
    TimedPoints hits = table.take(is_beside && table.events() == 1 ? event.id : number_of(event), for_frame, path_);
    source = {table.path(), hits.points.layer.empty() && table.events() > 0};
    return hits;
  }

  void count_replaced(const Clusters& own, Dropped& dropped) const {
    if (side_.its) dropped.add("its_hits", "replaced_by_table", own.its.layer.size());
    if (side_.trd) dropped.add("trd_hits", "replaced_by_table", own.trd.layer.size());
  }

  void slice(FramePiece&& piece) {
    if (head_.truth_follows) {
      const auto& [clusters, its, trd] = piece.positions.value();
      digest_.add_piece(piece.hits, {clusters.listed, its.listed, trd.listed});
    }
    slicer_->add(std::move(piece));
  }

  void add_side_pieces(double last_origin) {
    for (; !side_pieces_.empty() && side_pieces_.back().origin <= last_origin; side_pieces_.pop_back()) {
      slice(std::move(side_pieces_.back()));
    }
  }

  fs::path path_;
  Choice<int> run_;
  const ReadOptions* options_;
  const EventSink* on_event_;
  const common::ProblemSink* on_problem_;
  SideInputs side_;
  std::optional<TruthReader> truth_;
  std::size_t count_ = 0;

  Event head_;  // of the open frame
  std::optional<Slicer> slicer_;
  std::vector<FramePiece> side_pieces_;  // the next is last
  HitDigest digest_;
  Dropped dropped_;
  bool has_loss_ = false;
};

/// A damaged signature leaves that of the next block or record to tell a binary file's kind.
bool holds_frames(common::InputFile& file) {
  for (const std::size_t reach : {frame_signature.size(), 4 * common::mebibyte}) {
    const std::string_view bytes = file.peek(reach);
    const std::size_t frames = bytes.find(frame_signature), events = bytes.find(cluster_signature);
    if (frames != events) return frames < events;
  }
  return false;
}

}  // namespace

SideInputs SideInputs::read(const fs::path& its, const fs::path& trd, const fs::path& map) {
  const auto table = [](const fs::path& path) { return path.empty() ? nullptr : std::make_shared<PointTable>(path); };
  return {table(its), table(trd), map.empty() ? nullptr : std::make_shared<const Calibration>(read_map(map)), map};
}

bool may_hold_events(const fs::path& path, bool is_folder) {
  const std::string extension = common::plain_extension(path);
  return is_folder || extension == ".tpc" || extension == ".csv" || extension == ".tsv";
}

std::size_t read_event_file(const fs::path& path, Choice<int> run, const EventSink& on_event,
                            const common::ProblemSink& on_problem, const ReadOptions& options) {
  common::InputFile file(path);
  EventCompleter completer(path, run, options, on_event, on_problem);
  const EventSink deliver = [&](Event&& event) { completer.deliver(std::move(event)); };
  const std::string_view start = file.peek(cluster_signature.size());
  if (common::plain_extension(path) != ".tpc" && start != cluster_signature && start != frame_signature) {
    read_cluster_table(file, run, deliver, completer, on_problem);
  } else if (holds_frames(file)) {
    read_frame_file(file, run, deliver, completer, on_problem);
  } else {
    read_cluster_file(file, run, deliver, on_problem);
  }
  return completer.count();
}

Clusters read_clusters(const fs::path& path) {
  Clusters clusters;
  const auto keep = [&](Event&& event) {
    if (event.slice || event.frame_end) throw common::InputError(path, "the file holds a time frame");
    clusters = std::move(event.data);
  };
  const std::size_t events = read_event_file(path, {1}, keep, [](const common::Problem& problem) {
    throw std::runtime_error(problem.file.string() + ": " + problem.cause);
  });
  if (events != 1) throw common::InputError(path, "the file holds several events");
  return clusters;
}

std::optional<std::uint64_t> number_of(const Event& event) {
  if (event.id) return event.id;
  constexpr const char* digits = "0123456789";
  std::string name = common::plain_name(event.source).stem().string();
  name.erase(name.find_last_of(digits) + 1);
  return common::parse_number<std::uint64_t>(name.substr(name.find_last_not_of(digits) + 1));
}

}  // namespace alice
