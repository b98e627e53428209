// SPDX-License-Identifier: Apache-2.0
#include "alice/driver.hpp"

#include <span>
#include <utility>

#include "common/input_file.hpp"
#include "common/inputs.hpp"
#include "common/text.hpp"

namespace alice {
namespace {

using common::number_text;

constexpr const char* track_columns =
    "event,track,chi2,ndf,alpha,x,y,z,sin_phi,tan_dip,q_over_pt,var_y,var_z,var_sin_phi,var_tan_dip,var_q_over_pt,"
    "charge,px,py,pz,vx,vy,vz,hits,legs,cov_y_z,cov_y_sin_phi,cov_z_sin_phi,cov_y_tan_dip,cov_z_tan_dip,"
    "cov_sin_phi_tan_dip,cov_y_q_over_pt,cov_z_q_over_pt,cov_sin_phi_q_over_pt,cov_tan_dip_q_over_pt";

}  // namespace

Driver::Driver(const Settings& settings, const common::Settings& registry, std::optional<Reference> reference,
               common::RunLog& log)
    : settings_(settings),
      run_{settings.run, registry.was_assigned("run")},
      bz_{settings.bz, registry.was_assigned("bz")},
      reference_(std::move(reference)),
      log_(&log),
      track_table_(log.add_table("tracks.csv", track_columns)),
      hit_table_(log.add_table("track_hits.csv", "event,track,hit")) {}

std::size_t Driver::bytes(const Event& event) {
  // The pipeline's memory, and the host's copies, truth and results. So 2^21 clusters, a central event, close a batch.
  constexpr std::size_t cluster_bytes = 256;
  constexpr std::size_t row_table_bytes = common::mebibyte / 4;  // which even an empty event has
  const std::size_t clusters = event.truth ? event.truth->clusters() : event.data.x.size();
  return row_table_bytes + clusters * cluster_bytes;
}

std::unique_ptr<Reconstructor> Driver::make_reconstructor(common::Stream& stream, std::size_t kind) const {
  const Conditions conditions = Conditions::from_key(kind);
  Settings own = settings_;
  own.run = conditions.run;
  own.bz = conditions.bz;
  return std::make_unique<Reconstructor>(stream, own);
}

void Driver::record(const Event& event, const Result& result) {
  const std::uint64_t number = log_->add_event(event.source, result.status, event.id ? number_text(*event.id) : "",
                                               event.data.x.size(), result.tracks.size());
  clusters_ += event.data.x.size();
  tracks_ += result.tracks.size();
  track_hits_ += result.hits.size();
  if (!event.damaged) conditions_.add(event, conditions_of(event));
  if (event.truth) score_.add(*event.truth, result);
  if (reference_) compare_with_reference(event, result);
  if (track_table_ != nullptr) write_tables(number, result);
}

void Driver::compare_with_reference(const Event& event, const Result& result) {
  const std::optional<std::uint64_t> number = number_of(event);
  if (const auto theirs = number ? reference_->find(*number) : reference_->end(); theirs != reference_->end()) {
    reference_score_.add(theirs->second, event.data, result);
  }
}

void Driver::write_tables(std::uint64_t event, const Result& result) {
  for (std::size_t track = 0; track < result.tracks.size(); ++track) {
    const Track& t = result.tracks[track];
    const auto& c = t.covariance;
    const std::size_t first = result.hit_offsets[track];
    const auto hits = std::span(result.hits).subspan(first, result.hit_offsets[track + 1] - first);
    track_table_->add_row(event, track, t.chi2, t.ndf, t.alpha, t.x, t.y, t.z, t.sin_phi, t.tan_dip, t.q_over_pt, c[0],
                          c[2], c[5], c[9], c[14], t.charge, t.px, t.py, t.pz, t.vx, t.vy, t.vz, hits.size(), t.legs,
                          c[1], c[3], c[4], c[6], c[7], c[8], c[10], c[11], c[12], c[13]);
    for (const std::uint32_t hit : hits) hit_table_->add_row(event, track, hit);
  }
}

void Driver::add_to(common::Report& report) const {
  report.set("/clusters", clusters_);
  report.set("/tracks", tracks_);
  report.set("/track_hits", track_hits_);
  conditions_.add_to(report);
  if (score_.events > 0) score_.add_to(report);
  if (reference_) reference_score_.add_to(report);
}

std::string Driver::summary() const {
  std::string text = conditions_.describe();
  text += common::summary_line("Tracks", number_text(tracks_) + ", with " + number_text(track_hits_) + " hits, from " +
                                             number_text(clusters_) + " clusters");
  if (score_.events > 0) text += score_.describe();
  if (reference_) text += reference_score_.describe();
  return text;
}

}  // namespace alice
