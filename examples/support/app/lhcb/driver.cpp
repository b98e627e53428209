// SPDX-License-Identifier: Apache-2.0
#include "support/app/lhcb/driver.hpp"

#include <algorithm>
#include <new>
#include <optional>
#include <span>
#include <system_error>
#include <utility>

#include "support/app/inputs.hpp"
#include "support/io/files_read.hpp"
#include "support/io/text.hpp"
#include "support/scoring/lhcb/score_report.hpp"

namespace lhcb {
namespace {

template <class... Vectors>
std::size_t bytes_of(const Vectors&... vectors) {
  return (std::span(vectors).size_bytes() + ...);
}

std::size_t data_bytes(const EventData& data) {
  if (const auto* raw = std::get_if<RawEvent>(&data)) {
    return bytes_of(raw->words, raw->bank_offsets, raw->sources, raw->versions);
  }
  const auto& hits = std::get<HitEvent>(data);
  return bytes_of(hits.x, hits.y, hits.z, hits.modules);
}

/// Of banks that the kernels have accepted, and that therefore name no sensor twice.
std::uint64_t sensors_without_bank(const RawEvent& raw) {
  return sensor_count - raw.versions.size() - std::ranges::count(raw.versions, 4);  // version 4 holds two
}

}  // namespace

Driver::Driver(Settings& settings, const common::Settings& registry, GeometryFinder geometries, common::RunLog& log)
    : settings_(&settings),
      geometries_(std::move(geometries)),
      log_(&log),
      track_table_(log.add_table("tracks.csv",
                                 "event,track,chi2,ndf,x,y,z,tx,ty,var_position,cov_position_slope,var_slope,"
                                 "backward,hits,fit_status")),
      hit_table_(log.add_table("track_hits.csv", "event,track,hit")),
      vertices_(settings.vertices, log),
      details_(settings, log),
      beam_(settings, registry) {
  for (const GeometryFinder::Entry& entry : geometries_.entries()) note_geometry(entry.file);
}

void Driver::note_geometry(const std::filesystem::path& file) {
  if (std::ranges::find(geometry_files_, file) == geometry_files_.end()) geometry_files_.push_back(file);
}

/// Events are tracked one at a time, so the sample does not depend on --batch.
void Driver::sample_beam(const Event& event) {
  Tracks tracks;
  try {
    if (!event.damaged) {
      if (std::exchange(tracker_kind_, event.kind) != event.kind || !tracker_) {
        const Settings tracking{.search = settings_->search, .fit = settings_->fit, .beam = settings_->beam};
        tracker_ = lhcb::make_reconstructor(common::Stream(), tracking, geometry_of(event.kind));
      }
      tracks = tracker_->result_of(event.data).tracks;
    }
  } catch (const std::bad_alloc&) {
    tracker_.reset();  // the event loop meets this event too, and says what to do
  }
  beam_.sample(tracks, data_bytes(event.data));
}

void Driver::settle_beam() {
  tracker_.reset();
  beam_.settle();
}

void Driver::agree_on_beam(const std::vector<std::filesystem::path>& inputs) {
  struct Enough {};
  const common::ProblemSink ignore = [](const common::Problem&) {};  // they are met again
  const auto on_event = [&](Event&& event) {
    sample_beam(event);
    if (beam_.has_enough()) throw Enough{};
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
  }
  beam_.share(log_->job());
}

std::size_t Driver::read(const std::filesystem::path& file, const std::function<void(Event&&)>& on_event,
                         const common::ProblemSink& on_problem) {
  const auto pass_or_hold = [&](Event&& event) {
    if (beam_.is_settled()) return on_event(std::move(event));
    sample_beam(held_.emplace_back(std::move(event)));
    if (beam_.has_enough()) end_input(on_event);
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
  const auto with_kind = [&](lhcb::Event&& event) {
    if (!geometry && std::holds_alternative<RawEvent>(event.data)) {
      geometry = geometries_.index_for(file);
      note_geometry(geometries_.entries()[*geometry].file);
    }
    on_event({std::move(event), geometry ? *geometry + 1 : 0});
  };
  return read_event_file(file, with_kind, on_problem);
}

std::size_t Driver::bytes(const Event& event) {
  std::size_t total = sizeof(Event) + data_bytes(event.data);
  if (event.truth) {
    total += bytes_of(event.truth->particles, event.truth->vertices);
    for (const Particle& particle : event.truth->particles) {
      total += bytes_of(particle.hits);
    }
  }
  return total;
}

const Geometry* Driver::geometry_of(std::size_t kind) const {
  return kind == 0 ? nullptr : &geometries_.entries().at(kind - 1).geometry;
}

std::unique_ptr<Reconstructor> Driver::make_reconstructor(const common::Stream& stream, std::size_t kind) const {
  return lhcb::make_reconstructor(stream, *settings_, geometry_of(kind));
}

void Driver::record(const Event& event, const Result& result) {
  using common::cell_if;
  log_->add_damage(event.source, event.id ? std::optional(event.id->event) : std::nullopt, result.damage);
  const bool is_ok = result.status == "ok";
  const auto* raw = is_ok ? std::get_if<RawEvent>(&event.data) : nullptr;
  const std::uint64_t missing = raw != nullptr ? sensors_without_bank(*raw) : 0;
  const EventId id = event.id.value_or(EventId{});
  const auto status_of = [&](Finder finder) {
    return is_ok && settings_->vertices.runs[finder] ? result.found[finder].status : "";
  };
  const std::uint64_t number =
      log_->add_event(event.source, result.status, result.clusters, result.tracks.size(),
                      cell_if(event.id.has_value(), id.run), cell_if(event.id.has_value(), id.event), missing,
                      event.error_banks, status_of(Finder::beamline), status_of(Finder::pvfinder));
  incomplete_events_ += missing > 0 ? 1 : 0;
  missing_sensors_ += missing;
  error_banks_ += event.error_banks;
  clusters_ += result.clusters;
  tracks_ += result.tracks.size();
  if (event.truth) {
    score_.add(*event.truth, result);
  }
  if (track_table_ != nullptr) {
    track_table_->add_rows(0, result.tracks.size(),
                           {{"event", number},
                            {"track", common::row_number},
                            {"fit_status", result.tracks.status},
                            {"hits", [&](std::size_t track) { return result.hits_of(track).size(); }}},
                           result.tracks);
    result.write_hits(*hit_table_, number);
  }
  vertices_.record(number, result, event.truth ? &*event.truth : nullptr);
  details_.record(number, event, result);
  beam_.record(number, event.source, result);
}

void Driver::merge(common::Merger& merger) {
  merger.sum(clusters_, tracks_, incomplete_events_, missing_sensors_, error_banks_, score_, vertices_, beam_);
  if (const auto files = merger.other(geometry_files_)) {
    for (const std::filesystem::path& file : *files) note_geometry(file);
  }
}

void Driver::end_output() {
  if (const auto problem = beam_.other_beam()) log_->add_problem(*problem);
}

void Driver::add_to(common::Report& report) const {
  report.set("/clusters", clusters_);
  report.set("/tracks", tracks_);
  report.set("/missing_sensors", missing_sensors_);
  report.set("/events_with_missing_sensors", incomplete_events_);
  report.set("/error_banks", error_banks_);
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
  text += beam_.summary();
  text += common::summary_line("Tracks",
                               common::number_text(tracks_) + ", from " + common::number_text(clusters_) + " clusters");
  if (score_.events > 0) {
    text += describe(score_);
  }
  return text + vertices_.summary();
}

}  // namespace lhcb
