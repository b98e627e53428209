// SPDX-License-Identifier: Apache-2.0
#include "support/formats/silicon/truth_files.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/app/inputs.hpp"
#include "support/formats/silicon/hit_file.hpp"
#include "support/io/table.hpp"
#include "support/io/whole_table.hpp"

namespace silicon {
namespace {
namespace truth_tables {

namespace fs = std::filesystem;
using Places = std::unordered_map<std::uint64_t, std::int32_t>;  // by id

constexpr int table_version = 1;

/// Empty unless the file's name ends with "hits".
fs::path beside(const fs::path& hit_file, const std::string& table) {
  constexpr std::string_view ending = "hits";
  const fs::path name = common::plain_name(hit_file);
  const std::string stem = name.stem().string();
  if (!stem.ends_with(ending)) return {};
  return hit_file.parent_path() / (stem.substr(0, stem.size() - ending.size()) + table + name.extension().string());
}

std::uint64_t particle_id(const common::CsvReader& table, std::size_t column) {
  const auto id = common::parse_number<std::uint64_t>(table.text(column));
  return id ? *id : table.whole(column);
}

Places read_particles(const fs::path& file, std::vector<Particle>& particles) {
  enum Column : std::uint8_t { id, vx, vy, vz, px, py, pz, q, version };
  Places places;
  const auto on_row = [&](const common::CsvReader& table) {
    common::check_table_version(table, version, table_version);
    const Particle particle{particle_id(table, id),
                            {table.finite(vx), table.finite(vy), table.finite(vz)},
                            {table.finite(px), table.finite(py), table.finite(pz)},
                            table.finite(q)};
    if (particle.id == 0 || !places.emplace(particle.id, particles.size()).second)
      table.fail(id, "other than 0, and than that of any earlier row");
    particles.push_back(particle);
  };
  common::read_whole_table(file, {"particle_id", "vx", "vy", "vz", "px", "py", "pz", "q"}, {"format_version"},
                           max_event_hits, on_row, true);
  return places;
}

/// Labels of hits that the event lacks are passed over.
std::vector<Label> read_labels(const fs::path& file, std::span<const std::int64_t> hit_ids, const Places& particles) {
  enum Column : std::uint8_t { hit, particle, weight, version };
  Places unlabelled(hit_ids.size());
  for (const std::int64_t id : hit_ids) {
    if (!unlabelled.emplace(id, unlabelled.size()).second)
      throw common::InputError(file, "two hits of its event have the hit_id " + common::number_text(id));
  }
  constexpr std::int32_t labelled = -1;
  std::vector<Label> labels(hit_ids.size());
  const auto on_row = [&](const common::CsvReader& table) {
    common::check_table_version(table, version, table_version);
    const auto place = unlabelled.find(table.whole(hit));
    if (place == unlabelled.end()) return;
    if (place->second == labelled) table.fail(hit, "other than that of any earlier row");
    Label& label = labels[std::exchange(place->second, labelled)];
    label.weight = table.finite(weight);
    if (label.weight < 0) table.fail(weight, "at least 0");
    if (const std::uint64_t id = particle_id(table, particle); id != 0) {
      const auto known = particles.find(id);
      if (known == particles.end()) table.fail(particle, "0, or in the table of particles");
      label.particle = known->second;
    }
  };
  common::read_whole_table(file, {"hit_id", "particle_id", "weight"}, {"format_version"}, max_event_hits, on_row, true);
  const auto left = std::ranges::find_if(hit_ids, [&](std::int64_t id) { return unlabelled.at(id) != labelled; });
  if (left != hit_ids.end()) throw common::InputError(file, "no row has the hit_id " + common::number_text(*left));
  return labels;
}

}  // namespace truth_tables
}  // namespace

std::optional<Truth> find_truth(const std::filesystem::path& hit_file, std::span<const std::int64_t> hit_ids,
                                const common::ProblemSink& on_problem) {
  using namespace truth_tables;
  const fs::path particles = beside(hit_file, "particles");
  if (particles.empty()) return std::nullopt;
  auto labels = common::find_plain_or_packed(beside(hit_file, "truth"));
  if (!labels) labels = common::find_plain_or_packed(beside(hit_file, "labels"));
  if (!labels) return std::nullopt;
  try {
    Truth truth;
    const Places places = read_particles(common::find_plain_or_packed(particles).value_or(particles), truth.particles);
    truth.labels = read_labels(*labels, hit_ids, places);
    return truth;
  } catch (const common::InputError& error) {
    on_problem({common::Problem::Kind::damaged_truth, error.file(), error.cause()});
    return std::nullopt;
  }
}

void write_truth(const std::filesystem::path& hit_file, const Truth& truth) {
  std::vector<int> hits(truth.particles.size());
  common::TableWriter labels(truth_tables::beside(hit_file, "labels"), "hit_id,particle_id,weight");
  for (std::size_t id = 0; const Label& label : truth.labels) {
    if (label.particle != no_particle) ++hits[label.particle];
    labels.add_row(++id, label.particle != no_particle ? truth.particles[label.particle].id : 0, label.weight);
  }
  labels.file().commit();
  common::TableWriter particles(truth_tables::beside(hit_file, "particles"), "particle_id,vx,vy,vz,px,py,pz,q,nhits");
  for (std::size_t i = 0; const auto& [id, at, p, charge] : truth.particles)
    particles.add_row(id, at.x, at.y, at.z, p.x, p.y, p.z, charge, hits[i++]);
  particles.file().commit();
}

}  // namespace silicon
