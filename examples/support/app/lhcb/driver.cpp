// SPDX-License-Identifier: Apache-2.0
#include "support/app/lhcb/driver.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <span>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "support/app/inputs.hpp"
#include "support/io/files_read.hpp"
#include "support/io/text.hpp"
#include "support/results/common_tables.hpp"
#include "support/scoring/lhcb/score_report.hpp"

namespace lhcb {
namespace {

using common::Cell;

const common::ColumnList track_columns{{Cell::u32, "track"},
                                       {Cell::f32, "chi2"},
                                       {Cell::u16, "ndf"},
                                       {Cell::f32, "x,y,z", "mm"},
                                       {Cell::f32, "tx,ty"},
                                       {Cell::f32, "var_position", "mm^2"},
                                       {Cell::f32, "cov_position_slope", "mm"},
                                       {Cell::f32, "var_slope"},
                                       {Cell::u8, "backward"},
                                       {Cell::u16, "hits"},
                                       {.type = Cell::word, .name = "fit_status", .width = 16}};

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return (std::span(vectors).size_bytes() + ...);
}

/// For banks, as a RawEvent holds them.
std::size_t data_bytes(const EventData& data) {
  if (const auto counts = count_banks(data)) return 4 * std::size_t{counts->words} + 7 * std::size_t{counts->banks} + 4;
  const auto& hits = std::get<HitEvent>(data);
  return bytes_of(hits.x, hits.y, hits.z, hits.modules);
}

}  // namespace

const common::ColumnList Driver::more_event_columns{{Cell::u32, "clusters,tracks"},
                                                    {Cell::i64, "run?"},
                                                    {Cell::u64, "input_event?"},
                                                    {Cell::u32, "missing_sensors,error_banks"},
                                                    {Cell::word, "beamline_status,pvfinder_status"}};

Driver::Driver(Settings& settings, const common::Settings& registry, GeometryFinder geometries, common::RunLog& log)
    : settings_(&settings),
      reader_([prefer = settings.prefer_super_pixels ? Prefer::super_pixels : Prefer::retina](
                  const auto&... arguments) { return read_event_file(arguments..., prefer); }),
      geometries_(std::move(geometries)),
      log_(&log),
      track_table_(log.add_table("tracks", track_columns)),
      hit_table_(log.add_table("track_hits", common::track_hit_columns)),
      loss_table_(log.add_table("dropped", common::dropped_columns)),
      vertices_(settings.vertices, log),
      details_(settings, log),
      beam_(settings, registry) {
  for (const GeometryFinder::Entry& entry : geometries_.entries()) note_geometry(entry.file);
}

void Driver::note_geometry(const std::filesystem::path& file) {
  if (std::ranges::find(geometry_files_, file) == geometry_files_.end()) geometry_files_.push_back(file);
}

bool Driver::hold(Event&& event) {
  constexpr std::size_t batch = 96, batch_bytes = 4 * common::mebibyte;  // about what the sample needs
  unsampled_bytes_ += bytes(event);
  held_.push_back(std::move(event));
  if (held_.size() - sampled_ >= batch || unsampled_bytes_ >= batch_bytes) sample_held();
  return beam_.has_enough();
}

void Driver::sample_held() {
  for (auto first = held_.begin() + static_cast<std::ptrdiff_t>(sampled_); first != held_.end();) {
    const auto last = std::find_if(first, held_.end(), [&](const Event& event) { return event.kind != first->kind; });
    sample_beam({first, last});
    first = last;
  }
  sampled_ = held_.size();
  unsampled_bytes_ = 0;
}

/// For events of one kind. The sample ends at the same event however they are batched.
void Driver::sample_beam(std::span<const Event> events) {
  if (beam_.has_enough()) return;
  std::vector<const EventData*> valid;
  for (const Event& event : events) {
    if (!event.damaged) valid.push_back(&event.data);
  }
  std::vector<Result> results(valid.size());
  try {
    if (!valid.empty()) {
      if (std::exchange(tracker_kind_, events[0].kind) != events[0].kind || !tracker_) {
        const Settings tracking{.search = settings_->search, .fit = settings_->fit, .beam = settings_->beam};
        tracker_ = lhcb::make_reconstructor(common::Stream(), tracking, geometry_of(tracker_kind_));
      }
      results = tracker_->results_of(valid);
    }
  } catch (const std::bad_alloc&) {
    tracker_.reset();  // the event loop meets an event that does not fit too, and says what to do
    if (events.size() > 1) {
      sample_beam(events.first(events.size() / 2));
      return sample_beam(events.subspan(events.size() / 2));
    }
  }
  const Tracks none;
  auto result = results.begin();
  for (const Event& event : events) {
    if (!beam_.has_enough()) beam_.sample(event.damaged ? none : result++->tracks, data_bytes(event.data));
  }
}

void Driver::settle_beam() {
  if (!beam_.is_settled()) sample_held();
  tracker_.reset();
  beam_.settle();
}

void Driver::agree_on_beam(const std::vector<std::filesystem::path>& inputs) {
  struct Enough {};
  const common::ProblemSink ignore = [](const common::Problem&) {};  // they are met again
  const auto on_event = [&](Event&& event) {
    if (hold(std::move(event))) throw Enough{};
  };
  const auto read_ahead = [&](const std::filesystem::path& file) {
    log_->job().check();
    return common::FilesRead::try_reading(file, [&] { return read_now(file, on_event, ignore); });
  };
  // A pipe cannot be read twice. But then rank 0 reads all inputs, and so can hold events back.
  const auto is_pipe = [](const std::filesystem::path& input) {
    std::error_code ignored;
    return std::filesystem::is_other(input, ignored);
  };
  if (log_->job().leads() && std::ranges::none_of(inputs, is_pipe)) {
    try {
      for (const std::filesystem::path& input : inputs) common::read_input(input, may_hold_events, read_ahead, ignore);
      settle_beam();
    } catch (const Enough&) {
      settle_beam();
    }
    held_.clear();
  }
  beam_.share(log_->job());
}

std::size_t Driver::read(const std::filesystem::path& file, const std::function<void(Event&&)>& on_event,
                         const common::ProblemSink& on_problem) {
  const auto pass_or_hold = [&](Event&& event) {
    if (beam_.is_settled()) return on_event(std::move(event));
    if (hold(std::move(event))) end_input(on_event);
  };
  return read_now(file, pass_or_hold, on_problem);
}

void Driver::end_input(const std::function<void(Event&&)>& on_event) {
  settle_beam();
  for (Event& event : std::exchange(held_, {})) on_event(std::move(event));
}

std::size_t Driver::read_now(const std::filesystem::path& file, const std::function<void(Event&&)>& on_event,
                             const common::ProblemSink& on_problem) {
  std::optional<std::size_t> geometry;
  bool retina = false;  // a damaged event has the kind of the one before
  const auto with_kind = [&](lhcb::Event&& event) {
    if (!geometry && !std::holds_alternative<HitEvent>(event.data)) {
      geometry = geometries_.index_for(file);
      note_geometry(geometries_.entries()[*geometry].file);
    }
    if (auto* record = std::get_if<RecordBanks>(&event.data); record != nullptr && !event.damaged) {
      retina = record->counts.retina;
      record->wants_hits = track_table_ || event.truth.has_value();
    }
    on_event({std::move(event), geometry ? 2 * (*geometry + 1) + (retina ? 1 : 0) : 0});
  };
  return reader_.read(file, with_kind, on_problem);
}

std::size_t Driver::bytes(const Event& event) {
  const auto* record = std::get_if<RecordBanks>(&event.data);
  std::size_t total = sizeof(Event) + (record != nullptr ? record->bytes.view.size() : data_bytes(event.data));
  if (event.truth) {
    total += bytes_of(event.truth->particles, event.truth->vertices);
    for (const Particle& particle : event.truth->particles) {
      total += bytes_of(particle.hits);
    }
  }
  return total;
}

const Geometry* Driver::geometry_of(std::size_t kind) const {
  return kind == 0 ? nullptr : &geometries_.entries().at(kind / 2 - 1).geometry;
}

std::unique_ptr<Reconstructor> Driver::make_reconstructor(const common::Stream& stream, std::size_t kind) const {
  return lhcb::make_reconstructor(stream, *settings_, geometry_of(kind));
}

Driver::Assessment Driver::assess(const Event& event, const Result& result) const {
  return {event.truth ? std::optional(match_tracks(*event.truth, result)) : std::nullopt, beam_.assess(result.tracks)};
}

void Driver::record(const Event& event, const Result& result, const Assessment& assessment) {
  using common::cell_if;
  log_->add_damage(*event.source, event.id ? std::optional(event.id->event) : std::nullopt, result.damage);
  const bool is_ok = result.status == "ok";
  const std::optional<BankCounts> banks = count_banks(event.data);
  const std::uint64_t missing =
      is_ok && banks ? sensor_count - banks->sensors : 0;  // the kernels refuse a sensor twice
  const EventId id = event.id.value_or(EventId{});
  const auto status_of = [&](Finder finder) {
    return is_ok && settings_->vertices.runs[finder] ? result.found[finder].status : "";
  };
  const std::uint64_t number =
      log_->add_event(*event.source, result.status, result.clusters, result.tracks.size(),
                      cell_if(event.id.has_value(), id.run), cell_if(event.id.has_value(), id.event), missing,
                      event.error_banks, status_of(Finder::beamline), status_of(Finder::pvfinder));
  incomplete_events_ += missing > 0 ? 1 : 0;
  missing_sensors_ += missing;
  error_banks_ += event.error_banks;
  clusters_ += result.clusters;
  tracks_ += result.tracks.size();
  words_ += is_ok && banks ? banks->words : 0;
  if (result.dropped_words > 0) {
    dropped_words_ += result.dropped_words;
    common::Dropped losses;
    losses.add("words", "outside_sensor", result.dropped_words);
    if (loss_table_) common::add_dropped(log_->rows(loss_table_), number, losses);
  }
  if (assessment.matches) score_.add(*assessment.matches);
  log_->add_later(64 * result.tracks.size() + 16 * result.hits.size(),
                  [&result, number, tracks = track_table_, hits = hit_table_](common::Sheet& sheet) {
                    sheet[tracks].add_rows(0, result.tracks.size(),
                                           {{"event", number},
                                            {"track", common::row_number},
                                            {"fit_status", result.tracks.status},
                                            {"hits", [&](std::size_t track) { return result.hits_of(track).size(); }}},
                                           result.tracks);
                    common::add_track_hits(sheet[hits], number, result);
                  });
  vertices_.record(number, result, event.truth ? &*event.truth : nullptr);
  details_.record(number, event, result);
  beam_.record(number, *event.source, result.tracks, assessment.beam);
  log_->end_item();
}

void Driver::merge(common::Merger& merger) {
  merger.sum(clusters_, tracks_, incomplete_events_, missing_sensors_, error_banks_, words_, dropped_words_, score_,
             vertices_, beam_);
  if (const auto files = merger.other(geometry_files_)) {
    for (const std::filesystem::path& file : *files) note_geometry(file);
  }
}

void Driver::end_output() {
  constexpr std::uint64_t telling_words = 500;
  if (dropped_words_ >= telling_words && 20 * dropped_words_ > words_) {
    throw std::runtime_error(common::number_text(dropped_words_) + " of the " + common::number_text(words_) +
                             " words of the VELO's banks lie outside their sensors, and would stay unread. The banks "
                             "are not of the version that they state");
  }
  if (const auto problem = beam_.other_beam()) log_->add_problem(*problem);
}

void Driver::add_to(common::Report& report) const {
  report.set("/clusters", clusters_);
  report.set("/tracks", tracks_);
  report.set("/missing_sensors", missing_sensors_);
  report.set("/events_with_missing_sensors", incomplete_events_);
  report.set("/error_banks", error_banks_);
  report.set("/dropped_words", dropped_words_);
  report.set_list("/geometry");
  for (std::size_t i = 0; i < geometry_files_.size(); ++i) {
    report.set("/geometry/" + common::number_text(i), geometry_files_[i].string());
  }
  if (!settings_->dead.file.empty()) report.set("/dead", settings_->dead.file);
  beam_.add_to(report);
  if (score_.events > 0) {
    add_to_report(score_, report);
  }
  vertices_.add_to(report);
}

std::string Driver::summary() const {
  std::string text;
  for (const std::filesystem::path& file : geometry_files_) {
    text += common::summary_line("Geometry", file.string());
  }
  if (const DeadMap& dead = settings_->dead; !dead.file.empty()) {
    text += common::summary_line("Dead", dead.file + "; sensors: " + common::number_text(dead.sensors.count()));
  }
  if (missing_sensors_ > 0 || error_banks_ > 0) {
    text += common::summary_line("Missing", "the banks of " + common::number_text(missing_sensors_) + " sensors in " +
                                                common::number_text(incomplete_events_) +
                                                " events; DAQ error banks: " + common::number_text(error_banks_));
  }
  if (dropped_words_ > 0)
    text += common::summary_line("Dropped", "words outside their sensors: " + common::number_text(dropped_words_));
  text += beam_.summary();
  text += common::summary_line("Tracks",
                               common::number_text(tracks_) + ", from " + common::number_text(clusters_) + " clusters");
  if (score_.events > 0) {
    text += describe(score_);
  }
  return text + vertices_.summary();
}

}  // namespace lhcb
