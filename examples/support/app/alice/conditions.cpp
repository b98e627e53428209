// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/conditions.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <set>
#include <tuple>
#include <type_traits>
#include <utility>

#include "alice/detector.hpp"
#include "support/app/run_log.hpp"
#include "support/io/parallel.hpp"
#include "support/io/text.hpp"

namespace alice {
namespace {

using common::number_text;

constexpr std::size_t max_described = 8;
constexpr float farthest_from_row = 3;  // cm

std::string text_of(Conditions conditions) {
  return "run=" + number_text(conditions.run) + " bz=" + number_text(conditions.bz) +
         (conditions.drift_velocity > 0 ? " drift_velocity=" + number_text(conditions.drift_velocity) : "");
}

std::size_t clusters_off_rows(const Clusters& clusters, const Layout& layout) {
  std::array<float, 256> row_x{};
  for (int row = 0; row < layout.rows(); ++row) row_x[row] = static_cast<float>(layout.x(row));
  std::atomic<std::size_t> all = 0;
  const common::Unaligned<float> x = clusters.floats().x;
  common::for_each_stretch(x.size(), hits_in_task, [&](std::size_t first, std::size_t end) {
    unsigned count = 0;
    for (std::size_t i = first; i < end; ++i)
      count += std::abs(x[i] - row_x[clusters.row[i]]) > farthest_from_row ? 1 : 0;
    all += count;
  });
  return all;
}

/// A layer reaches from its radius to `stretch` times that.
std::size_t points_off_layers(const Points& points, const std::array<double, 6>& radii, double stretch) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < points.layer.size(); ++i) {
    const double radius = std::sqrt(points.x[i] * points.x[i] + points.y[i] * points.y[i]);
    const double least = radii[points.layer[i]];
    count += radius < least - farthest_from_row || radius > least * stretch + farthest_from_row ? 1 : 0;
  }
  return count;
}

/// In their sectors' frames the TRD's hits have the right radii, but all seem to lie in one sector's width around the x
/// axis, where the event has few of its clusters.
bool is_trd_in_sector_frames(const Clusters& hits) {
  const Points& trd = hits.trd;
  for (std::size_t i = 0; i < trd.layer.size(); ++i) {
    if (!(std::abs(trd.y[i]) < trd.x[i] * std::tan(sector_angle / 2) + 1)) return false;
  }
  const auto is_near_axis = [](int sector) { return (sector + 3) % sectors_per_side < 6; };
  const auto near = static_cast<std::size_t>(std::ranges::count_if(hits.sector, is_near_axis));
  return 2 * near < hits.sector.size() && trd.layer.size() >= (near < 10 ? 5 : 48);  // a few tracks may go that way
}

struct Misplaced {
  std::size_t count = 0;
  bool is_fatal = false;
  std::filesystem::path file{};
  std::string cause{};
};

/// Of the TPC, the ITS and the TRD.
std::array<Misplaced, 3> misplaced_hits(const Event& event, int run) {
  const auto is_many = [](std::size_t count, std::size_t all) { return count >= 10 && 10 * count > all; };
  const auto share = [&](std::size_t count, std::size_t all) {
    return number_text(count) + (event.slice ? " of a slice's " : " of an event's ") + number_text(all);
  };
  const auto file_of = [&](const PointSource& source) { return source.file.empty() ? event.source : source.file; };
  const auto of_points = [&](const char* detector, const PointSource& source, const Points& points,
                             const std::array<double, 6>& radii, double stretch) {
    const std::size_t count = points_off_layers(points, radii, stretch);
    if (count == 0) return Misplaced{};
    return Misplaced{count, is_many(count, points.layer.size()), file_of(source),
                     share(count, points.layer.size()) + " hits are over 3 cm from their layer of the " + detector +
                         "; check that they are that detector's, and that x and y are in cm and global"};
  };
  const Clusters& data = event.data;
  std::array all{Misplaced{}, of_points("ITS", event.its_source, data.its, its_radii, 1),
                 of_points("TRD", event.trd_source, data.trd, trd_planes, 1 / std::cos(sector_angle / 2))};
  if (const std::size_t count = clusters_off_rows(data, layout_of_run(run)); count > 0) {
    all[0] = {count, is_many(count, data.row.size()), event.source,
              "for " + share(count, data.row.size()) + " clusters x is over 3 cm from their row of Run " +
                  number_text(run) + "; check --set run, and that x is in cm and in the sector's frame"};
  }
  if (is_trd_in_sector_frames(data)) {
    all[2] = {data.trd.layer.size(), true, file_of(event.trd_source),
              "all " + number_text(data.trd.layer.size()) +
                  " hits of the TRD lie around the x axis, unlike the clusters; x and y must be global, not in the "
                  "sector's frame"};
  }
  return all;
}

}  // namespace

void flag_if_misplaced(Event& event, int run, const common::ProblemSink& on_problem) {
  for (std::size_t i = 0; const Misplaced& hits : misplaced_hits(event, run)) {
    event.misplaced.at(i++) = hits.count > 0 ? hits.file.string() + ": " + hits.cause : "";
    if (!hits.is_fatal) continue;
    event.misplaced = {};
    on_problem({common::Problem::Kind::damaged_event, hits.file,
                (event.id ? "event " + number_text(*event.id) + ": " : "") + hits.cause});
    if (event.slice) event.slice->fault = reko::Fault::bad_input;
    event.dropped.add("clusters", "misplaced_hits", event.data.row.size());
    event.damaged = true;
    event.data = {};
    return;
  }
}

void ConditionsLog::Files::add(const std::filesystem::path& file, bool serves) {
  if (!file.empty()) served[file.string()] |= serves;
}

std::vector<std::string> ConditionsLog::Files::used() const {
  std::vector<std::string> names;
  for (const auto& [name, has_served] : served) {
    if (has_served) names.push_back(name);
  }
  return names;
}

void ConditionsLog::Warning::add(std::uint64_t event, const std::string& text) {
  if (events++ > 0) return;
  first = text;
  first_event = event;
}

void ConditionsLog::Warning::merge(common::Merger& merger) {
  merger.renumber(first_event);
  const auto theirs = merger.other(std::pair(first_event, first));
  if (theirs && !theirs->second.empty() && (events == 0 || theirs->first < first_event)) {
    std::tie(first_event, first) = *theirs;
  }
  merger.sum(events);
}

void ConditionsLog::merge(common::Merger& merger) {
  merger.sum(events_, maps_.served, its_.served, trd_.served, overruled_, off_rows_, off_its_, off_trd_,
             lacking_charges_);
}

std::string ConditionsLog::Warning::text() const {
  return events > 1 ? first + " (and likewise in " + number_text(events - 1) + " more events)" : first;
}

void ConditionsLog::add(const Event& event, Conditions used) {
  ++events_[used];
  maps_.add(event.map_file, true);
  its_.add(event.its_source.file, !event.its_source.lacks_event);
  trd_.add(event.trd_source.file, !event.trd_source.lacks_event);
  const Conditions stated{event.run.value_or(used.run), event.bz.value_or(used.bz),
                          event.drift_velocity.value_or(used.drift_velocity)};
  if (stated != used) {
    overruled_.add(event_, event.source.string() + " states " + text_of(stated) + ", but --set gives " + text_of(used));
  }
  if (event.lacks_charges) {
    lacking_charges_.add(event_, event.source.string() +
                                     ": an event has no dE/dx, because not all its clusters have a charge from 0 to " +
                                     number_text(max_charge));
  }
}

void ConditionsLog::note_misplaced(const Event& event) {
  for (std::size_t i = 0; Warning * warning : {&off_rows_, &off_its_, &off_trd_}) {
    if (const std::string& text = event.misplaced.at(i++); !text.empty()) warning->add(event_, text);
  }
}

std::vector<std::string> ConditionsLog::warnings() const {
  std::vector<std::string> texts;
  for (const Warning* warning : {&overruled_, &off_rows_, &off_its_, &off_trd_, &lacking_charges_}) {
    if (warning->events > 0) texts.push_back(warning->text());
  }
  for (const Files* files : {&its_, &trd_}) {
    Warning unused;
    for (const auto& [name, has_served] : files->served) {
      if (has_served) continue;
      unused.add(0,
                 name + ": no " + files->title +
                     " hit is used, because the column event matches no event's number in its file, or else the last "
                     "number in that file's name");
    }
    if (unused.events > 0) texts.push_back(unused.text());
  }
  return texts;
}

void ConditionsLog::add_to(common::Report& report) const {
  report.set_list("/conditions");
  for (std::size_t i = 0; const auto& [conditions, events] : events_) {
    const std::string place = "/conditions/" + number_text(i++);
    report.set(place + "/run", conditions.run);
    report.set(place + "/bz", conditions.bz);
    if (conditions.drift_velocity > 0) report.set(place + "/drift_velocity", conditions.drift_velocity);
    report.set(place + "/events", events);
  }
  const auto set_if_shared = [&](const char* name, auto value, bool may_be_zero) {
    std::set<std::remove_cvref_t<decltype(Conditions{}.*value)>> used;
    for (const auto& [conditions, events] : events_) {
      if (may_be_zero || conditions.*value != 0) used.insert(conditions.*value);
    }
    if (used.size() == 1) report.set(std::string("/settings/") + name, *used.begin());
  };
  set_if_shared("run", &Conditions::run, true);
  set_if_shared("bz", &Conditions::bz, true);
  set_if_shared("drift_velocity", &Conditions::drift_velocity, false);
  const auto set_texts = [&](const std::string& place, const std::vector<std::string>& texts) {
    report.set_list(place);
    for (std::size_t i = 0; i < texts.size(); ++i) report.set(place + "/" + number_text(i), texts[i]);
  };
  for (const Files* files : {&maps_, &its_, &trd_}) set_texts(std::string("/files_used/") + files->key, files->used());
  set_texts("/warnings", warnings());
}

std::string ConditionsLog::describe() const {
  std::string list;
  for (std::size_t i = 0; const auto& [conditions, events] : events_) {
    list += i == 0 ? "" : "; ";
    if (i++ == max_described) {
      list += "and others";
      break;
    }
    list += text_of(conditions) + (events_.size() > 1 ? " in " + number_text(events) + " events" : "");
  }
  std::string text = list.empty() ? "" : common::summary_line("Detector", list);
  std::string used;
  for (const Files* files : {&maps_, &its_, &trd_}) {
    const std::vector<std::string> names = files->used();
    used += std::string(used.empty() ? "" : "; ") + files->title + ": " + (names.empty() ? "none" : names.front());
    if (names.size() > 1) used += " and " + number_text(names.size() - 1) + " more";
  }
  if (!events_.empty()) text += common::summary_line("Files", used);
  for (const std::string& warning : warnings()) text += common::summary_line("Warning", warning);
  return text;
}

}  // namespace alice
