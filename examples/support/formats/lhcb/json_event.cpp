// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/json_event.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <utility>

#include <nlohmann/json.hpp>

#include "lhcb/detector.hpp"
#include "support/io/errors.hpp"
#include "support/io/text.hpp"

namespace lhcb {
namespace {

using common::FormatError;
using Json = nlohmann::json;

constexpr int format_version = 1;
constexpr const char* version_key = "reko_format_version";
constexpr const char* offsets_key = "module_prefix_sum";
constexpr std::ptrdiff_t max_brackets = 1 << 20;  // each costs the parser some 100 bytes

constexpr std::array coordinate_columns{std::pair("x", &HitEvent::x), std::pair("y", &HitEvent::y),
                                        std::pair("z", &HitEvent::z)};
constexpr std::array kinematic_columns{std::pair("p", &Particle::p), std::pair("pt", &Particle::pt),
                                       std::pair("eta", &Particle::eta), std::pair("phi", &Particle::phi)};
constexpr std::array flag_columns{std::pair("isLong", &Particle::is_long),
                                  std::pair("isDown", &Particle::is_down),
                                  std::pair("hasVelo", &Particle::has_velo),
                                  std::pair("hasUT", &Particle::has_ut),
                                  std::pair("hasScifi", &Particle::has_scifi),
                                  std::pair("fromBeautyDecay", &Particle::from_beauty),
                                  std::pair("fromCharmDecay", &Particle::from_charm),
                                  std::pair("fromStrangeDecay", &Particle::from_strange)};

/// Turns the NaN and Infinity that Python writes, which JSON lacks, into null.
void replace_non_finite(std::string& text) {
  if (text.find("NaN") == std::string::npos && text.find("Infinity") == std::string::npos) {
    return;
  }
  std::string mended;
  bool in_string = false;
  for (std::string_view rest = text; !rest.empty();) {
    constexpr std::array<std::string_view, 3> words{"NaN", "Infinity", "-Infinity"};
    const auto* word = std::find_if(words.begin(), words.end(), [&](auto w) { return rest.starts_with(w); });
    if (!in_string && word != words.end()) {
      mended += "null";
      rest.remove_prefix(word->size());
      continue;
    }
    const std::string_view piece = rest.substr(0, in_string && rest[0] == '\\' ? 2 : 1);
    in_string = in_string != (piece == "\"");
    mended += piece;
    rest.remove_prefix(piece.size());
  }
  text = std::move(mended);
}

Json parse(std::string_view bytes) {
  common::require_text(bytes);
  std::string text = common::decode_text(bytes);
  if (std::ranges::count_if(text, [](char c) { return c == '[' || c == '{'; }) > max_brackets) {
    throw FormatError("the file opens more than the limit of 2^20 lists and objects");
  }
  replace_non_finite(text);
  try {
    return Json::parse(text, nullptr, true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    constexpr std::size_t longest_message = 240;  // it quotes the input
    const std::string message = error.what();
    throw FormatError("not valid JSON: " + message.substr(message.find("] ") + 2, longest_message));
  }
}

std::string element(std::string_view place, std::size_t index) {
  return std::string(place) + "[" + std::to_string(index) + "]";
}

/// The member with this key, or else with this key in another letter case. Null if there is none.
const Json* find_member(const Json& object, const std::string& key) {
  if (const auto exact = object.find(key); exact != object.end()) return &*exact;
  const Json* found = nullptr;
  for (auto member = object.begin(); object.is_object() && member != object.end(); ++member) {
    if (common::lower_case(common::trim(member.key())) != key) continue;
    if (found != nullptr) throw FormatError("\"" + key + "\" is there twice, in different spellings");
    found = &*member;
  }
  return found;
}

const Json& array_member(const Json& object, const std::string& key) {
  const Json* found = find_member(object, key);
  if (found == nullptr || !found->is_array()) {
    throw FormatError("\"" + key + "\" is " + (found == nullptr ? "missing" : "not a list"));
  }
  return *found;
}

/// Calls `read` on each element, and puts the element's place before any fault.
template <class Read>
void for_each_element(const Json& array, std::string_view place, Read read) {
  for (std::size_t i = 0; i < array.size(); ++i) {
    try {
      read(array[i]);
    } catch (const FormatError& error) {
      throw FormatError(element(place, i) + ": " + error.what());
    }
  }
}

/// A number may be in quotes.
double to_double(const Json& value) {
  if (value.is_string()) {
    if (const auto number = common::parse_number<double>(common::trim(value.get_ref<const std::string&>())))
      return *number;
  }
  if (!value.is_number() && !value.is_null()) {
    throw FormatError(std::string("expected a number, found ") + value.type_name());
  }
  return value.is_null() ? std::numeric_limits<double>::quiet_NaN() : value.get<double>();
}

float to_float(const Json& value) {
  const double number = to_double(value);
  return std::abs(number) <= static_cast<double>(std::numeric_limits<float>::max())
             ? static_cast<float>(number)
             : std::numeric_limits<float>::quiet_NaN();
}

template <class Integer>
Integer to_integer(const Json& value) {
  const double number = to_double(value);
  const bool in_range = number >= std::numeric_limits<Integer>::min() && number <= std::numeric_limits<Integer>::max();
  if (!in_range || number != std::floor(number)) {
    throw FormatError(value.dump() + " is not a whole number in range");
  }
  return static_cast<Integer>(number);
}

HitEvent read_hits(const Json& root) {
  HitEvent hits;
  for (const auto& [name, member] : coordinate_columns) {
    std::vector<float>& column = hits.*member;
    const Json& values = array_member(root, name);
    column.reserve(values.size());
    for_each_element(values, name, [&](const Json& value) { column.push_back(to_float(value)); });
    if (column.size() != hits.x.size()) {
      throw FormatError(std::string(name) + " has " + std::to_string(column.size()) + " values and x has " +
                        std::to_string(hits.x.size()));
    }
  }
  std::vector<std::uint32_t> offsets;
  for_each_element(array_member(root, offsets_key), offsets_key,
                   [&](const Json& value) { offsets.push_back(to_integer<std::uint32_t>(value)); });
  if (offsets.size() != module_count + 1 || offsets.front() != 0 || offsets.back() != hits.x.size() ||
      !std::is_sorted(offsets.begin(), offsets.end())) {
    throw FormatError(std::string(offsets_key) + " must be 53 numbers that rise from 0 to the count of hits, " +
                      std::to_string(hits.x.size()));
  }
  for (std::size_t module = 0; module < module_count; ++module) {
    hits.modules.resize(offsets[module + 1], static_cast<std::uint8_t>(module));
  }
  return hits;
}

/// Finds the cells of a particle's row by name, whatever the letter case.
class ParticleColumns {
 public:
  explicit ParticleColumns(const Json& names) {
    for (const Json& name : names) {
      names_.push_back(name.is_string() ? common::lower_case(common::trim(name.get<std::string>())) : "");
    }
  }

  [[nodiscard]] std::size_t size() const { return names_.size(); }
  [[nodiscard]] bool has(std::string_view name) const { return index(name) < size(); }

  /// Null if there is no such column.
  [[nodiscard]] const Json* cell(const Json& row, std::string_view name) const {
    const std::size_t i = index(name);
    return i < size() ? &row[i] : nullptr;
  }

 private:
  [[nodiscard]] std::size_t index(std::string_view name) const {
    return static_cast<std::size_t>(std::find(names_.begin(), names_.end(), common::lower_case(name)) - names_.begin());
  }

  std::vector<std::string> names_;
};

Particle read_particle(const Json& row, const ParticleColumns& columns, std::size_t hit_count) {
  const Json* hits = row.is_array() && row.size() == columns.size() ? columns.cell(row, "hits") : nullptr;
  if (hits == nullptr || !hits->is_array()) {
    throw FormatError("expected the " + std::to_string(columns.size()) + " described columns, with a list of hits");
  }
  Particle particle;
  particle.has_velo = true;  // unless a column says otherwise
  if (const Json* cell = columns.cell(row, "key")) {
    particle.key = to_integer<std::uint32_t>(*cell);
  }
  if (const Json* cell = columns.cell(row, "pid")) {
    particle.pid = to_integer<std::int32_t>(*cell);
  }
  for (const auto& [name, member] : kinematic_columns) {
    if (const Json* cell = columns.cell(row, name)) {
      particle.*member = to_float(*cell);
    }
  }
  for (const auto& [name, member] : flag_columns) {
    if (const Json* cell = columns.cell(row, name)) {
      particle.*member = cell->is_boolean() ? cell->get<bool>() : to_integer<std::int32_t>(*cell) != 0;
    }
  }
  for_each_element(*hits, "hits", [&](const Json& value) {
    particle.hits.push_back(to_integer<std::uint32_t>(value));
    if (particle.hits.back() >= hit_count) {
      throw FormatError("there is no hit " + value.dump());
    }
  });
  return particle;
}

Vertex read_vertex(const Json& row) {
  if (!row.is_array() || row.size() != 4) {
    throw FormatError("expected [tracks, x, y, z]");
  }
  return {to_integer<std::int32_t>(row[0]), to_double(row[1]), to_double(row[2]), to_double(row[3])};
}

Truth read_truth(const Json& montecarlo, std::size_t hit_count) {
  const ParticleColumns columns(array_member(montecarlo, "description"));
  Truth truth;
  truth.hits_only = !columns.has("eta") || !columns.has("pid");
  for_each_element(array_member(montecarlo, "particles"), "particles",
                   [&](const Json& row) { truth.particles.push_back(read_particle(row, columns, hit_count)); });
  if (find_member(montecarlo, "vertices") != nullptr) {
    for_each_element(array_member(montecarlo, "vertices"), "vertices",
                     [&](const Json& row) { truth.vertices.push_back(read_vertex(row)); });
  }
  return truth;
}

/// `simulate` writes a file for each event, so only its manifest tells that some are missing.
bool is_unfinished_manifest(const Json& root) {
  return root.contains("format") && root["format"] == "reko-lhcb simulation" && root.contains("complete") &&
         root["complete"] == false;
}

Json write_truth(const Truth& truth) {
  Json names = Json::array();
  Json rows(truth.particles.size(), Json::array());
  const auto add_column = [&](const char* name, const auto& cell) {
    names.push_back(name);
    for (std::size_t i = 0; i < truth.particles.size(); ++i) {
      rows[i].push_back(cell(truth.particles[i]));
    }
  };
  if (!truth.hits_only) {
    add_column("key", [](const Particle& particle) { return particle.key; });
    add_column("pid", [](const Particle& particle) { return particle.pid; });
    for (const auto& column : kinematic_columns) {
      add_column(column.first,
                 [&](const Particle& particle) { return common::shortest_double(particle.*column.second); });
    }
    for (const auto& column : flag_columns) {
      add_column(column.first, [&](const Particle& particle) { return particle.*column.second ? 1 : 0; });
    }
  }
  add_column("hits", [](const Particle& particle) { return particle.hits; });
  Json vertices = Json::array();
  for (const Vertex& vertex : truth.vertices) {
    vertices.push_back({vertex.tracks, vertex.x, vertex.y, vertex.z});
  }
  return {{"description", std::move(names)}, {"particles", std::move(rows)}, {"vertices", std::move(vertices)}};
}

}  // namespace

bool looks_like_json(std::string_view bytes) { return common::trim(common::decode_text(bytes)).starts_with('{'); }

JsonEvent decode_json_event(std::string_view bytes) {
  const Json root = parse(bytes);
  if (find_member(root, offsets_key) == nullptr && !root.contains("x") && find_member(root, "montecarlo") == nullptr) {
    if (is_unfinished_manifest(root)) {
      throw FormatError("the simulation did not finish, so this folder lacks events; run simulate again");
    }
    throw common::NotAnEvent("not a VELO event: expected one object with x, y, z and module_prefix_sum");
  }
  if (const Json* version = find_member(root, version_key);
      version != nullptr && *version != format_version && *version != std::to_string(format_version)) {
    throw FormatError(std::string(version_key) + " is not " + std::to_string(format_version) +
                      ", the one that is read");
  }
  JsonEvent event;
  event.hits = read_hits(root);
  if (const Json* montecarlo = find_member(root, "montecarlo"); montecarlo != nullptr && !montecarlo->empty()) {
    try {
      event.truth = read_truth(*montecarlo, event.hits.x.size());
    } catch (const FormatError& error) {
      event.truth_fault = std::string("montecarlo: ") + error.what();
    }
  }
  return event;
}

std::string encode_json_event(const HitEvent& hits, const Truth* truth) {
  if (!std::is_sorted(hits.modules.begin(), hits.modules.end())) {
    throw std::invalid_argument("a JSON event needs its hits in order of module");
  }
  Json root{{version_key, format_version}};
  for (int module = 0; module <= module_count; ++module) {
    root[offsets_key].push_back(std::lower_bound(hits.modules.begin(), hits.modules.end(), module) -
                                hits.modules.begin());
  }
  for (const auto& [name, member] : coordinate_columns) {
    Json& column = root[name] = Json::array();
    for (const float value : hits.*member) {
      column.push_back(common::shortest_double(value));
    }
  }
  if (truth != nullptr) {
    root["montecarlo"] = write_truth(*truth);
  }
  return root.dump() + "\n";
}

}  // namespace lhcb
