// SPDX-License-Identifier: Apache-2.0
#include "support/app/lhcb/beam_log.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <stdexcept>

#include <reko/vertex/beam_frame.hpp>

#include "support/app/packing.hpp"
#include "support/io/input_file.hpp"
#include "support/io/text.hpp"

namespace lhcb {
namespace {

using reko::BeamLine;
using reko::MeasuredBeam;

// The sample ends at the first of these.
constexpr std::size_t beam_sample_tracks = 20000;
constexpr std::size_t beam_sample_events = 10000;
constexpr std::size_t beam_sample_bytes = 64 * common::mebibyte;

constexpr std::array beam_parameters{std::pair("x", &BeamLine::x), std::pair("y", &BeamLine::y),
                                     std::pair("tx", &BeamLine::tx), std::pair("ty", &BeamLine::ty)};

/// Visits the valid fits, thinned out so that no single event outweighs the others.
template <class Visit>
void for_each_beam_track(const Tracks& tracks, const Visit& visit) {
  constexpr std::size_t most = 500;
  for (std::size_t i = 0, size = tracks.size(), step = (size + most - 1) / most; i < size; i += step) {
    if (tracks.status[i] == reko::FitStatus::ok) visit(i);
  }
}

BeamLog::Lines beam_tracks_of(const Tracks& tracks) {
  BeamLog::Lines kept;
  for_each_beam_track(tracks, [&](std::size_t i) { kept.push_back(tracks[i]); });
  return kept;
}

/// Keeps the first `count` by `key`. A repeat of an event is no further evidence, and so goes.
template <class Key>
void keep_first_distinct(std::vector<BeamLog::Witness>& witnesses, std::size_t count, Key key) {
  std::ranges::sort(witnesses, {}, key);
  std::set<std::tuple<std::int64_t, float, float>> seen;
  std::erase_if(witnesses, [&](const BeamLog::Witness& own) {
    return seen.size() == count || !seen.emplace(own.all_tracks, own.tracks.front().tx, own.tracks.back().ty).second;
  });
}

Tracks table_of(const BeamLog::Lines& lines) {
  Tracks table;
  table.resize(lines.size());
  for (std::size_t i = 0; i < lines.size(); ++i) table.set_row(i, lines[i]);
  return table;
}

/// Counts the tracks that cross a beam. They come from it if 40 % do; of collisions on it about 75 % do.
struct BeamPoll {
  BeamLine beam;
  std::size_t tracks = 0, crossing = 0;

  void add(const reko::Row<reko::LineStateFields>& track) {
    ++tracks;
    crossing += reko::crosses_beam(beam, reko::BeamMeasurementConfig{}.width, track) ? 1 : 0;
  }
  [[nodiscard]] bool agrees() const { return 5 * crossing >= 2 * tracks; }
};

bool come_from(const BeamLine& beam, const BeamLog::Lines& tracks) {
  BeamPoll poll{beam};
  for (const auto& track : tracks) poll.add(track);
  return poll.agrees();
}

/// Whether a line is further from the measured one, where the collisions are, than `allowed` mm and so many errors.
bool is_apart(const MeasuredBeam& measured, const BeamLine& line, float allowed, float sigmas) {
  const BeamLine& m = measured.line;
  const float tx = line.tx - m.tx, ty = line.ty - m.ty;
  const auto differs = [&](float difference, float error) { return std::abs(difference) > allowed + sigmas * error; };
  return measured.found && (differs(line.x - m.x + tx * measured.z, measured.sigma_x) ||
                            differs(line.y - m.y + ty * measured.z, measured.sigma_y) ||
                            differs(tx * measured.length, measured.sigma_tx * measured.length) ||
                            differs(ty * measured.length, measured.sigma_ty * measured.length));
}

/// 0.05 mm cost 2 % of the vertices, and 0.1 mm 6 %.
bool loses_vertices(const MeasuredBeam& measured, const BeamLine& line) { return is_apart(measured, line, 0.05F, 5); }

std::string beam_text(const BeamLine& beam) {
  return "beam_x=" + common::fixed_text(beam.x, 3) + " beam_y=" + common::fixed_text(beam.y, 3) +
         " beam_tx=" + common::fixed_text(beam.tx, 5) + " beam_ty=" + common::fixed_text(beam.ty, 5);
}

}  // namespace

bool BeamLog::wants_vertices() const { return settings_->vertices.runs.beamline || settings_->vertices.runs.pvfinder; }

void BeamLog::sample(const Tracks& tracks, std::size_t bytes) {
  ++events_;
  bytes_ += bytes;
  if (!tracks.empty()) tracks_ += sample_.emplace_back(table_of(beam_tracks_of(tracks))).size();
}

bool BeamLog::has_enough() const {
  return tracks_ >= beam_sample_tracks || events_ >= beam_sample_events || bytes_ >= beam_sample_bytes;
}

void BeamLog::settle() {
  if (std::exchange(is_settled_, true)) return;
  BeamLine& beam = settings_->beam;
  measured_ = measure_beam({.expected = beam}, std::exchange(sample_, {}));
  // A beam that the tracks agree with stays, so that the results then do not depend on which events come first.
  const bool moves = is_apart(measured_, beam, 0, 3);
  std::size_t given = 0;
  for (const auto& [name, member] : beam_parameters) {
    if (registry_->was_assigned(std::string("beam_") + name)) {
      ++given;
    } else if (moves) {
      beam.*member = measured_.line.*member;
    }
  }
  source_ = moves && given < beam_parameters.size() ? "measured" : given > 0 ? "given" : "default";
  if (wants_vertices() && loses_vertices(measured_, beam)) {
    throw std::runtime_error("the given beam would lose vertices: the tracks come from " + beam_text(measured_.line) +
                             ", not from " + beam_text(beam) + ". Leave these settings out, and the beam is measured");
  }
}

void BeamLog::share(common::Job& job) {
  if (job.leads()) {
    for (int rank = 1; rank < job.ranks(); ++rank) job.send(rank, common::pack_all(settings_->beam));
  } else {
    common::unpack_all(job.receive(0), settings_->beam);
    is_settled_ = true;
  }
}

BeamLog::Assessment BeamLog::assess(const Tracks& tracks) const {
  constexpr std::size_t fewest_tracks = 6;
  if (!wants_vertices()) return Assessment::says_nothing;
  BeamPoll poll{settings_->beam};
  for_each_beam_track(tracks, [&](std::size_t i) { poll.add(tracks[i]); });
  if (poll.tracks < fewest_tracks) return Assessment::says_nothing;
  return poll.agrees() ? Assessment::from_beam : Assessment::stray;
}

BeamLog::Witness BeamLog::Sighting::witness() const {
  return {event, source->string(), std::ssize(*tracks), beam_tracks_of(*tracks)};
}

void BeamLog::record(std::uint64_t event, const std::filesystem::path& source, const Tracks& tracks,
                     Assessment assessment) {
  if (assessment == Assessment::says_nothing) return;
  ++judged_events_;
  if (recent_.size() == kept_witnesses) recent_.pop_front();
  recent_.push_back({event, &source, &tracks});
  if (assessment != Assessment::stray) return;
  ++stray_events_;
  if (strays_.size() == kept_witnesses && std::ssize(tracks) <= strays_.back().all_tracks) return;
  strays_.push_back(recent_.back().witness());
  keep_first_distinct(strays_, kept_witnesses, &Witness::largest_first);
}

void BeamLog::end_batch() {
  for (const Sighting& sighting : std::exchange(recent_, {})) latest_.insert(latest_.begin(), sighting.witness());
  latest_.resize(std::min(latest_.size(), kept_witnesses));
}

void BeamLog::merge(common::Merger& merger) {
  merger.sum(judged_events_, stray_events_);
  for (Witness& witness : strays_) merger.renumber(witness.event);
  for (Witness& witness : latest_) merger.renumber(witness.event);
  merger.append(strays_);
  keep_first_distinct(strays_, kept_witnesses, &Witness::largest_first);
  merger.first(latest_, kept_witnesses, &Witness::latest_first);
}

std::optional<common::Problem> BeamLog::other_beam() const {
  const auto problem = other_beam_of(strays_);
  std::vector<Witness> latest = latest_;
  keep_first_distinct(latest, kept_witnesses, &Witness::latest_first);
  return problem ? problem : other_beam_of(std::move(latest));
}

std::optional<common::Problem> BeamLog::other_beam_of(std::vector<Witness> witnesses) const {
  constexpr std::size_t fewest_events = 5;  // fewer may share a place in the detector's material
  if (witnesses.size() < fewest_events) return std::nullopt;
  std::vector<Tracks> events(witnesses.size());
  std::ranges::transform(witnesses, events.begin(), table_of, &Witness::tracks);
  const MeasuredBeam other = measure_beam({.expected = settings_->beam, .min_share = 0.1F}, events);
  if (!loses_vertices(other, settings_->beam)) return std::nullopt;
  std::erase_if(witnesses, [&](const Witness& witness) { return !come_from(other.line, witness.tracks); });
  // The edge of a wide beam gives a few strays too, but on all sides.
  const bool is_edge = 2 * witnesses.size() < events.size() && 3 * stray_events_ < judged_events_;
  if (witnesses.size() < fewest_events || is_edge) return std::nullopt;
  return common::Problem{common::Problem::Kind::unreadable, witnesses[0].source,
                         "event " + common::number_text(witnesses[0].event) +
                             " and others lose vertices: their tracks come from " + beam_text(other.line) +
                             ", but the run has " + beam_text(settings_->beam) + ". Give each beam a run of its own"};
}

void BeamLog::add_to(common::Report& report) const {
  report.set("/beam/source", source_);
  for (const auto& [name, member] : beam_parameters) report.set(std::string("/beam/") + name, settings_->beam.*member);
  report.set("/beam/events", events_);
  report.set("/beam/tracks", measured_.tracks);
  report.set("/beam/tracks_from_beam", measured_.tracks_from_beam);
  report.set("/beam/events_off_beam", stray_events_);
  if (!measured_.found) return;
  const std::string place = "/beam/measured/";
  for (const auto& [name, member] : beam_parameters) report.set(place + name, measured_.line.*member);
  for (const auto& [name, value] :
       {std::pair("z", measured_.z), std::pair("length", measured_.length), std::pair("sigma_x", measured_.sigma_x),
        std::pair("sigma_y", measured_.sigma_y), std::pair("sigma_tx", measured_.sigma_tx),
        std::pair("sigma_ty", measured_.sigma_ty)}) {
    report.set(place + name, value);
  }
}

std::string BeamLog::summary() const {
  const std::string evidence = common::number_text(measured_.tracks_from_beam) + " of the first " +
                               common::number_text(measured_.tracks) + " tracks";
  return common::summary_line("Beam", beam_text(settings_->beam) + ", " + source_ + "; " +
                                          (measured_.found ? evidence + " cross it" : "too few tracks to measure it"));
}

}  // namespace lhcb
