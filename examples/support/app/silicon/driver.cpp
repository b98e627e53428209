// SPDX-License-Identifier: Apache-2.0
#include "support/app/silicon/driver.hpp"

#include <array>
#include <span>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "support/results/common_tables.hpp"
#include "support/toys/silicon/simulation_files.hpp"

namespace silicon {
namespace {

using common::Cell;
using common::number_text;

constexpr std::uint64_t telling_hits = 5000;      // fewer say too little about the settings
constexpr std::uint32_t ordinary_occupancy = 64;  // a module's further hits may be noise, and judge no setting

const common::ColumnList track_columns{{Cell::u32, "track"},
                                       {Cell::f32, "chi2?"},
                                       {Cell::u16, "ndf?"},
                                       {Cell::f32, "d0?,z0?", "mm"},
                                       {Cell::f32, "phi?,theta?", "rad"},
                                       {Cell::f32, "q_over_p?", "1/GeV"},
                                       {Cell::f32, "sigma_d0?,sigma_z0?", "mm"},
                                       {Cell::f32, "sigma_phi?,sigma_theta?", "rad"},
                                       {Cell::f32, "sigma_q_over_p?", "1/GeV"},
                                       {.type = Cell::word, .name = "status", .width = 20},
                                       {Cell::u16, "hits,outliers?"}};

void add_tracks(common::Rows& rows, std::uint64_t event, const EventResult& result) {
  const auto is_fitted = [&](std::size_t t) { return result.fits.status[t] == reko::TrackStatus::ok; };
  const auto fitted = [&](const auto& column) {
    return [&is_fitted, &column](std::size_t t) { return common::cell_if(is_fitted(t), column[t]); };
  };
  const auto from = [&](std::array<float, 5> Perigee::*list) {
    return [&result, list](Perigee::Parameter i) {
      return [&result, list, i](std::size_t t) {
        const std::optional<Perigee>& own = result.perigees[t];
        return own ? std::optional(((*own).*list)[i]) : std::nullopt;
      };
    };
  };
  const auto value = from(&Perigee::values), sigma = from(&Perigee::errors);
  const auto status = [&](std::size_t t) -> std::string_view {
    return is_fitted(t) && !result.perigees[t] ? "no_perigee" : reko::name(result.fits.status[t]);
  };
  rows.add_rows(0, result.tracks(),
                {{"event", event},
                 {"track", common::row_number},
                 {"chi2", fitted(result.fits.chi2)},
                 {"ndf", fitted(result.fits.ndf)},
                 {"d0", value(Perigee::d0)},
                 {"z0", value(Perigee::z0)},
                 {"phi", value(Perigee::phi)},
                 {"theta", value(Perigee::theta)},
                 {"q_over_p", value(Perigee::q_over_p)},
                 {"sigma_d0", sigma(Perigee::d0)},
                 {"sigma_z0", sigma(Perigee::z0)},
                 {"sigma_phi", sigma(Perigee::phi)},
                 {"sigma_theta", sigma(Perigee::theta)},
                 {"sigma_q_over_p", sigma(Perigee::q_over_p)},
                 {"status", status},
                 {"hits", [&](std::size_t t) { return result.hits_of(t).size(); }},
                 {"outliers", fitted(result.fits.outliers)}});
}

}  // namespace

const common::ColumnList Driver::more_event_columns{
    {Cell::u32, "hits,tracks,vertices,failed_fits,repeated_hits,noisy_hits,full_doublets,long_searches"},
    {Cell::f32, "beam_x?,beam_y?", "mm"},
    {.type = Cell::word, .name = "vertex_status", .width = 20}};

Driver::Driver(const Settings& settings, const DetectorFinder& detectors, common::RunLog& log)
    : settings_(&settings),
      detectors_(&detectors),
      reader_([&detectors](const std::filesystem::path& file, const EventSink& on_event,
                           const common::ProblemSink& on_problem) -> std::size_t {
        if (is_manifest(file)) check_manifest(file);
        const std::size_t index = detectors.index_for(file);
        on_event({detectors.reader(index).read(file, on_problem), index});
        return 1;
      }),
      log_(&log),
      track_table_(log.add_table("tracks", track_columns)),
      hit_table_(log.add_table("track_hits", common::track_hit_columns)),
      vertex_table_(log.add_table(
          "vertices",
          {{Cell::u32, "vertex"}, {Cell::f32, "x,y,z,sigma_x,sigma_y,sigma_z", "mm"}, {Cell::f32, "tracks"}})),
      details_(log) {
  const Point beam{settings.finder.beam_x, settings.finder.beam_y, settings.finder.beam_z};
  for (const LoadedDetector& loaded : detectors.detectors()) {
    frames_.push_back(perigee_frame(loaded.detector.field, beam));
    try {
      silicon::make_reconstructor(common::Stream(), settings, loaded.detector);
    } catch (const std::invalid_argument& error) {
      throw common::InputError(loaded.file, error.what());
    }
  }
}

bool Driver::may_hold_events(const std::filesystem::path& path, bool is_folder) {
  return is_folder || may_hold_hits(path) || is_manifest(path);
}

void Driver::expect(const std::filesystem::path& file) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(file, ignored)) reader_.expect(file);
}

std::size_t Driver::bytes(const Event& event) {
  const std::size_t truth =
      event.truth ? std::span(event.truth->particles).size_bytes() + std::span(event.truth->labels).size_bytes() : 0;
  return sizeof(Event) + std::span(event.data).size_bytes() + truth;
}

std::unique_ptr<Reconstructor> Driver::make_reconstructor(const common::Stream& stream, std::size_t kind) const {
  return silicon::make_reconstructor(stream, *settings_, detectors_->detectors().at(kind).detector);
}

Driver::Assessment Driver::assess(const Event& event, const Result& result) const {
  return event.truth ? Assessment(match(*event.truth, result, frames_.at(event.kind))) : std::nullopt;
}

void Driver::record(const Event& event, const Result& result, const Assessment& matches) {
  log_->add_damage(event.source, std::nullopt, result.damage);
  std::uint64_t failed = 0;
  for (std::size_t t = 0; t < result.tracks(); ++t) {
    failed += result.perigees[t] ? 0 : 1;
    fitted_hits_ += result.fits.hits[t];
    outliers_ += result.fits.outliers[t];
    ndf_ += result.fits.ndf[t];
    chi2_ += result.fits.chi2[t];
  }
  const bool is_ok = result.status == "ok";
  const auto& counts = result.counts;
  const std::uint64_t number =
      log_->add_event(event.source, result.status, event.data.size(), result.tracks(), result.vertices.size(), failed,
                      counts.repeated_hits, counts.noisy_hits, counts.full_doublets, counts.long_searches,
                      common::cell_if(is_ok, counts.beam_x), common::cell_if(is_ok, counts.beam_y),
                      std::string_view(is_ok ? result.vertex_status : result.status));
  failed_vertexing_ += is_ok && result.vertex_status != "ok" ? 1 : 0;
  hits_ += is_ok ? event.data.size() : 0;
  std::vector<std::uint32_t> on_module(detectors_->detectors().at(event.kind).detector.modules.size());
  for (const Hit& hit : event.data) ordinary_hits_ += is_ok && ++on_module[hit.module] <= ordinary_occupancy ? 1 : 0;
  tracks_ += result.tracks();
  vertices_ += result.vertices.size();
  failed_fits_ += failed;
  repeated_hits_ += counts.repeated_hits;
  noisy_hits_ += counts.noisy_hits;
  full_doublets_ += counts.full_doublets;
  long_searches_ += counts.long_searches;
  if (matches && event.truth) score_.add(*event.truth, result, *matches);
  log_->add_later(
      96 * result.tracks() + 16 * result.hits.size(),
      [&result, number, tracks = track_table_, hits = hit_table_, vertices = vertex_table_](common::Sheet& sheet) {
        add_tracks(sheet[tracks], number, result);
        common::add_track_hits(sheet[hits], number, result);
        common::add_vertices(sheet[vertices], number, {"vertex", common::row_number}, result.vertices);
      });
  details_.record(number, event, matches);
  log_->end_item();
}

void Driver::merge(common::Merger& merger) {
  merger.sum(hits_, ordinary_hits_, tracks_, vertices_, failed_fits_, fitted_hits_, outliers_, ndf_, chi2_,
             repeated_hits_, noisy_hits_, full_doublets_, long_searches_, failed_vertexing_, score_);
}

void Driver::end_output() const {
  constexpr double least_share = 0.05;
  if (!settings_->check_tracks || ordinary_hits_ < telling_hits ||
      common::ratio(fitted_hits_, ordinary_hits_) >= least_share)
    return;
  throw std::runtime_error("only " + number_text(fitted_hits_) + " of " + number_text(ordinary_hits_) +
                           " hits lie on fitted tracks. Is the field (" +
                           detectors_->detectors().front().field.describe() +
                           ") right, are all lengths in mm, and is the beam at beam_x, beam_y and beam_z? If so, give "
                           "--set check_tracks=false");
}

void Driver::add_to(common::Report& report) const {
  report.set("/hits", hits_);
  report.set("/tracks", tracks_);
  report.set("/vertices", vertices_);
  report.set("/failed_fits", failed_fits_);
  report.set("/fitted_hits", fitted_hits_);
  report.set("/outliers", outliers_);
  report.set("/chi2_per_ndf", common::ratio(chi2_, ndf_));
  report.set("/repeated_hits", repeated_hits_);
  report.set("/noisy_hits", noisy_hits_);
  report.set("/full_doublets", full_doublets_);
  report.set("/long_searches", long_searches_);
  report.set("/failed_vertexing", failed_vertexing_);
  report.set_list("/detectors");
  for (std::size_t i = 0; const LoadedDetector& loaded : detectors_->detectors()) {
    const std::string place = "/detectors/" + number_text(i);
    report.set(place + "/file", loaded.file.string());
    report.set(place + "/modules", loaded.detector.modules.size());
    report.set(place + "/field", loaded.field.describe());
    report.set(place + "/bz", frames_[i++].bz);
  }
  if (score_.events > 0) add_to_report(score_, report);
}

std::string Driver::summary() const {
  using common::summary_line;
  std::string text;
  for (const LoadedDetector& loaded : detectors_->detectors()) {
    text +=
        summary_line("Detector", loaded.file.string() + "; modules: " + number_text(loaded.detector.modules.size()));
    text += summary_line("Field", loaded.field.describe());
  }
  if (noisy_hits_ + repeated_hits_ > 0) {
    text += summary_line("Dropped", "hits in noisy places: " + number_text(noisy_hits_) +
                                        "; hits that repeat another: " + number_text(repeated_hits_));
  }
  if (full_doublets_ + long_searches_ > 0) {
    text += summary_line("Bounds", "reached by " + number_text(full_doublets_) + " hits with too many doublets and " +
                                       number_text(long_searches_) + " long searches, so tracks may be missing");
  }
  text += summary_line("Tracks", number_text(tracks_) + ", from " + number_text(hits_) + " hits, of which " +
                                     common::percent_text(common::ratio(fitted_hits_, hits_)) +
                                     " are fitted; failed fits: " + number_text(failed_fits_));
  if (const double chi2 = common::ratio(chi2_, ndf_), outliers = common::ratio(outliers_, fitted_hits_); ndf_ > 0) {
    text += summary_line("Fits", "chi2 / ndf is " + common::fixed_text(chi2, 2) + ", with " +
                                     common::percent_text(outliers) + " outliers");
    if (fitted_hits_ >= telling_hits && (chi2 < 0.6 || chi2 > 1.5 || outliers > 0.015))
      text +=
          summary_line("Warning", "the hits do not fit their errors; check the field, the material and the pitches");
  }
  if (hits_ >= telling_hits && common::ratio(failed_fits_, tracks_) > 0.1)
    text += summary_line("Warning",
                         "many fits failed; tracks.csv says why. Does the field cover the detector, in mm and T?");
  text += summary_line("Vertices", number_text(vertices_));
  if (failed_vertexing_ > 0)
    text += summary_line("Warning", "events with too many tracks for the vertex fit, which have no vertices: " +
                                        number_text(failed_vertexing_));
  return score_.events > 0 ? text + describe(score_) : text;
}

}  // namespace silicon
