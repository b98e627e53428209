// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/json_event.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <new>
#include <optional>
#include <stdexcept>
#include <utility>

#include <simdjson.h>
#include <nlohmann/json.hpp>

#include "lhcb/detector.hpp"
#include "support/io/errors.hpp"
#include "support/io/text.hpp"

namespace lhcb {
namespace {

using common::FormatError;
using Json = nlohmann::json;  // writes, and words a fault in the syntax
using Element = simdjson::dom::element;
using List = simdjson::dom::array;

constexpr int format_version = 1;
constexpr const char* version_key = "reko_format_version";
constexpr const char* offsets_key = "module_prefix_sum";
constexpr std::size_t max_brackets = 1 << 20;  // each costs some 100 bytes, if the syntax has a fault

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

/// The length of the string, comment or word that `text` starts with, or else 1.
std::size_t token_size(std::string_view text) {
  std::size_t end = 1;
  if (text.starts_with('"')) {
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    return end + 1;
  }
  if (text.starts_with("//")) return text.find_first_of("\r\n");
  if (text.starts_with("/*")) return (end = text.find("*/", 2)) == std::string_view::npos ? end : end + 2;
  return std::max(text.find_first_of("\"/,:[]{} \t\r\n"), end);
}

/// Strict JSON with the same lines. Comments go, the NaN and Infinity that Python writes become null, and whole numbers
/// that may pass 64 bits get a fraction.
std::string strict_json(std::string_view text) {
  std::string strict;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_size(text));
    text.remove_prefix(token.size());
    if (token.starts_with("//") || (token.starts_with("/*") && token.substr(2).ends_with("*/"))) {
      for (const char letter : token) strict += letter == '\n' ? letter : ' ';
    } else {
      strict += token == "NaN" || token == "Infinity" || token == "-Infinity" ? "null" : token;
      if (token.size() > 18 && token.find_first_not_of("-0123456789") == std::string_view::npos) strict += ".0";
    }
  }
  return strict;
}

/// The result is valid until this thread's next call.
Element parse(std::string_view bytes) {
  thread_local simdjson::dom::parser parser;
  Element root;
  const auto try_to_parse = [&](std::string_view text) {
    simdjson::error_code error =
        parser.max_depth() > max_brackets ? simdjson::SUCCESS : parser.allocate(text.size() + 1, max_brackets + 1);
    if (error == simdjson::SUCCESS) error = parser.parse(text.data(), text.size()).get(root);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    return error;
  };
  common::require_text(bytes);
  const auto opens = [](char c) { return c == '[' || c == '{'; };
  if (bytes.size() > max_brackets && std::cmp_greater(std::ranges::count_if(bytes, opens), max_brackets)) {
    throw FormatError("the file opens more than the limit of 2^20 lists and objects");
  }
  if (try_to_parse(bytes) == simdjson::SUCCESS) return root;
  const std::string text = strict_json(common::decode_text(bytes));
  const simdjson::error_code error = try_to_parse(text);
  if (error == simdjson::SUCCESS) return root;
  try {  // simdjson does not know the place
    [[maybe_unused]] const Json accepted = Json::parse(text);
  } catch (const Json::exception& fault) {
    constexpr std::size_t longest_message = 240;  // it quotes the input
    const std::string message = fault.what();
    throw FormatError("not valid JSON: " + message.substr(message.find("] ") + 2, longest_message));
  }
  throw FormatError(std::string("not valid JSON: ") + simdjson::error_message(error));
}

/// Nothing if the value has another type.
template <class Type>
std::optional<Type> value_as(Element value) {
  Type own{};
  return value.get(own) == simdjson::SUCCESS ? std::optional(own) : std::nullopt;
}

/// The last member with this key, or else the one with this key in another letter case.
std::optional<Element> find_member(Element object, std::string_view key) {
  const auto members = value_as<simdjson::dom::object>(object);
  if (!members) return std::nullopt;
  std::optional<Element> exact, other;
  int others = 0;
  for (const auto member : *members) {
    if (member.key == key) {
      exact = member.value;
    } else if (common::lower_case(common::trim(member.key)) == key) {
      other = member.value;
      ++others;
    }
  }
  if (!exact && others > 1) throw FormatError("\"" + std::string(key) + "\" is there twice, in different spellings");
  return exact ? exact : other;
}

List array_member(Element object, const std::string& key) {
  const std::optional<Element> found = find_member(object, key);
  if (const auto list = found ? value_as<List>(*found) : std::nullopt) return *list;
  throw FormatError("\"" + key + "\" is " + (found ? "not a list" : "missing"));
}

/// read(element) for each element. Puts the element's place before any fault.
template <class Read>
auto read_list(List list, std::string_view place, const Read& read) {
  std::vector<decltype(read(Element()))> values;
  values.reserve(std::min(list.size(), max_brackets));
  try {
    for (const Element value : list) values.push_back(read(value));
  } catch (const FormatError& error) {
    throw FormatError(std::string(place) + "[" + std::to_string(values.size()) + "]: " + error.what());
  }
  return values;
}

/// A number may be in quotes.
double to_double(Element value) {
  if (const auto number = value_as<double>(value)) return *number;
  if (value.is_null()) return std::numeric_limits<double>::quiet_NaN();
  if (const auto text = value_as<std::string_view>(value)) {
    if (const auto number = common::parse_number<double>(common::trim(*text))) return *number;
  }
  const char* const found = value.is_string()   ? "string"
                            : value.is_array()  ? "array"
                            : value.is_object() ? "object"
                                                : "boolean";
  throw FormatError(std::string("expected a number, found ") + found);
}

float to_float(Element value) {
  const double number = to_double(value);
  return std::abs(number) <= static_cast<double>(std::numeric_limits<float>::max())
             ? static_cast<float>(number)
             : std::numeric_limits<float>::quiet_NaN();
}

template <class Integer>
Integer to_integer(Element value) {
  const double number = to_double(value);
  const bool in_range = number >= std::numeric_limits<Integer>::min() && number <= std::numeric_limits<Integer>::max();
  if (!in_range || number != static_cast<Integer>(number)) {
    throw FormatError(simdjson::minify(value) + " is not a whole number in range");
  }
  return static_cast<Integer>(number);
}

HitEvent read_hits(Element root) {
  HitEvent hits;
  for (const auto& [name, member] : coordinate_columns) {
    const std::vector<float>& column = hits.*member = read_list(array_member(root, name), name, to_float);
    if (column.size() != hits.x.size()) {
      throw FormatError(std::string(name) + " has " + std::to_string(column.size()) + " values and x has " +
                        std::to_string(hits.x.size()));
    }
  }
  const auto offsets = read_list(array_member(root, offsets_key), offsets_key, to_integer<std::uint32_t>);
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
class ParticleReader {
 public:
  ParticleReader(List description, std::size_t hit_count)
      : names_(read_list(description, "description",
                         [](Element name) {
                           return common::lower_case(common::trim(value_as<std::string_view>(name).value_or("")));
                         })),
        hit_count_(hit_count),
        hits_(index("hits")),
        key_(index("key")),
        pid_(index("pid")) {
    std::ranges::transform(kinematic_columns, kinematics_.begin(), [&](auto column) { return index(column.first); });
    std::ranges::transform(flag_columns, flags_.begin(), [&](auto column) { return index(column.first); });
  }

  [[nodiscard]] bool has(std::string_view name) const { return index(name) < names_.size(); }

  Particle read(Element row) {
    const std::size_t size = names_.size();
    cells_.clear();
    if (const auto list = value_as<List>(row)) {
      for (const Element cell : *list) cells_.push_back(cell);
    }
    const auto hits = cells_.size() == size && hits_ < size ? value_as<List>(cells_[hits_]) : std::nullopt;
    if (!hits) throw FormatError("expected the " + std::to_string(size) + " described columns, with a list of hits");
    Particle particle;
    particle.has_velo = true;  // unless a column says otherwise
    if (key_ < size) particle.key = to_integer<std::uint32_t>(cells_[key_]);
    if (pid_ < size) particle.pid = to_integer<std::int32_t>(cells_[pid_]);
    for (std::size_t i = 0; i < kinematics_.size(); ++i) {
      if (kinematics_[i] < size) particle.*kinematic_columns[i].second = to_float(cells_[kinematics_[i]]);
    }
    for (std::size_t i = 0; i < flags_.size(); ++i) {
      if (flags_[i] == size) continue;
      const auto truth = value_as<bool>(cells_[flags_[i]]);
      particle.*flag_columns[i].second = truth ? *truth : to_integer<std::int32_t>(cells_[flags_[i]]) != 0;
    }
    particle.hits = read_list(*hits, "hits", [&](Element value) {
      const auto hit = to_integer<std::uint32_t>(value);
      if (hit >= hit_count_) throw FormatError("there is no hit " + simdjson::minify(value));
      return hit;
    });
    return particle;
  }

 private:
  [[nodiscard]] std::size_t index(std::string_view name) const {
    return static_cast<std::size_t>(std::find(names_.begin(), names_.end(), common::lower_case(name)) - names_.begin());
  }

  std::vector<std::string> names_;
  std::size_t hit_count_;
  std::size_t hits_, key_, pid_;  // a column's place, or the count of columns
  std::array<std::size_t, kinematic_columns.size()> kinematics_{};
  std::array<std::size_t, flag_columns.size()> flags_{};
  std::vector<Element> cells_;
};

Vertex read_vertex_row(Element row) {
  const auto list = value_as<List>(row);
  if (!list || list->size() != 4) throw FormatError("expected [tracks, x, y, z]");
  return {to_integer<std::int32_t>(list->at(0).value()), to_double(list->at(1).value()), to_double(list->at(2).value()),
          to_double(list->at(3).value())};
}

Truth read_truth(Element montecarlo, std::size_t hit_count) {
  ParticleReader reader(array_member(montecarlo, "description"), hit_count);
  Truth truth;
  truth.hits_only = !reader.has("eta") || !reader.has("pid");
  truth.particles =
      read_list(array_member(montecarlo, "particles"), "particles", [&](Element row) { return reader.read(row); });
  if (find_member(montecarlo, "vertices"))
    truth.vertices = read_list(array_member(montecarlo, "vertices"), "vertices", read_vertex_row);
  return truth;
}

bool is_empty(Element value) {
  if (const auto members = value_as<simdjson::dom::object>(value)) return members->size() == 0;
  const auto list = value_as<List>(value);
  return list ? list->size() == 0 : value.is_null();
}

/// `simulate` writes a file for each event, so only its manifest tells that some are missing.
bool is_unfinished_manifest(Element root) {
  const auto format = find_member(root, "format"), complete = find_member(root, "complete");
  return format && complete && value_as<std::string_view>(*format) == "reko-lhcb simulation" &&
         value_as<bool>(*complete) == false;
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
  const Element root = parse(bytes);
  if (!find_member(root, offsets_key) && root["x"].error() != simdjson::SUCCESS && !find_member(root, "montecarlo")) {
    if (is_unfinished_manifest(root)) {
      throw FormatError("the simulation did not finish, so this folder lacks events; run simulate again");
    }
    throw common::NotAnEvent("not a VELO event: expected one object with x, y, z and module_prefix_sum");
  }
  if (const auto version = find_member(root, version_key);
      version && value_as<double>(*version) != format_version &&
      value_as<std::string_view>(*version) != std::to_string(format_version)) {
    throw FormatError(std::string(version_key) + " is not " + std::to_string(format_version) +
                      ", the one that is read");
  }
  JsonEvent event;
  event.hits = read_hits(root);
  if (const auto montecarlo = find_member(root, "montecarlo"); montecarlo && !is_empty(*montecarlo)) {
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
