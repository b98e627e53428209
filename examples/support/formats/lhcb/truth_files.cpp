// SPDX-License-Identifier: Apache-2.0
#include "support/formats/lhcb/truth_files.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include "support/app/inputs.hpp"
#include "support/io/bytes.hpp"
#include "support/io/input_file.hpp"

namespace lhcb {
namespace {

using Word = std::uint32_t;

// In the order of the file.
constexpr std::array kinematics{&Particle::p, &Particle::pt, &Particle::eta, &Particle::phi};
constexpr std::array flags{&Particle::is_long,    &Particle::is_down,     &Particle::has_velo,
                           &Particle::has_ut,     &Particle::has_scifi,   &Particle::from_beauty,
                           &Particle::from_charm, &Particle::from_strange};
constexpr int other_detectors = 2;  // UT and SciFi, whose hit lists follow the VELO's

/// Passes over so many bytes before the flags, and after them.
Particle read_particle(common::ByteReader& reader, std::size_t before_flags, std::size_t after_flags) {
  Particle particle;
  particle.key = reader.read<Word>();
  particle.pid = reader.read<std::int32_t>();
  for (const auto member : kinematics) {
    particle.*member = reader.read<float>();
  }
  reader.take(before_flags);
  for (const auto member : flags) {
    particle.*member = reader.read<std::uint8_t>() != 0;
  }
  reader.take(after_flags);
  reader.read_into(particle.hits, reader.read<Word>());
  for (int detector = 0; detector < other_detectors; ++detector) {
    reader.take(reader.read<Word>() * sizeof(Word));
  }
  return particle;
}

Vertex read_vertex(common::ByteReader& reader) {
  Vertex vertex;
  vertex.tracks = reader.read<std::int32_t>();
  for (double* coordinate : {&vertex.x, &vertex.y, &vertex.z}) {
    *coordinate = reader.read<double>();
  }
  return vertex;
}

template <class Read>
auto decode_list(std::string_view bytes, const Read& read_item) {
  common::ByteReader reader(bytes);
  std::vector<decltype(read_item(reader))> items;
  for (Word left = reader.read<Word>(); left > 0; --left) {
    items.push_back(read_item(reader));
  }
  if (reader.left() > 0) {
    throw common::FormatError(std::to_string(reader.left()) + " bytes follow the last entry");
  }
  return items;
}

/// False if there is no such file, or it is damaged.
template <class Item>
bool load(const std::optional<std::filesystem::path>& file, std::vector<Item> (*decode)(std::string_view),
          std::vector<Item>& items, const common::ProblemSink& on_problem) {
  if (!file) {
    return false;
  }
  try {
    items = decode(common::read_whole_file(*file));
    return true;
  } catch (const common::FormatError& error) {
    on_problem({common::Problem::Kind::damaged_truth, *file, error.what()});
  } catch (const common::InputError& error) {
    on_problem({common::Problem::Kind::damaged_truth, *file, error.cause()});
  }
  return false;
}

}  // namespace

std::vector<Particle> decode_particles(std::string_view bytes) {
  // The event's count of visible vertices follows the flags.
  return decode_list(bytes, [](common::ByteReader& reader) { return read_particle(reader, 0, sizeof(Word)); });
}

std::vector<Particle> decode_particle_banks(std::string_view bytes, int version) {
  if (version != 1 && version != 2)
    throw common::FormatError("banks of version " + std::to_string(version) + " are not supported, only 1 and 2");
  // The origin precedes the flags. Version 2's ninth flag follows them, and then the ancestors, charge and count of
  // vertices.
  const std::size_t after_flags = (version == 2 ? 1 : 0) + 8 * sizeof(Word);
  return decode_list(bytes,
                     [&](common::ByteReader& reader) { return read_particle(reader, 3 * sizeof(float), after_flags); });
}

std::vector<Vertex> decode_vertices(std::string_view bytes) { return decode_list(bytes, read_vertex); }

std::string encode_particles(const Truth& truth) {
  const auto visible_vertices = static_cast<Word>(
      std::count_if(truth.vertices.begin(), truth.vertices.end(), [](const Vertex& v) { return v.tracks > 0; }));
  std::string bytes;
  common::append_value(bytes, static_cast<Word>(truth.particles.size()));
  for (const Particle& particle : truth.particles) {
    common::append_value(bytes, particle.key);
    common::append_value(bytes, particle.pid);
    for (const auto member : kinematics) {
      common::append_value(bytes, particle.*member);
    }
    for (const auto member : flags) {
      common::append_value(bytes, static_cast<std::uint8_t>(particle.*member));
    }
    common::append_value(bytes, visible_vertices);
    common::append_value(bytes, static_cast<Word>(particle.hits.size()));
    common::append_values<Word>(bytes, particle.hits);
    common::append_value(bytes, std::array<Word, other_detectors>{});
  }
  return bytes;
}

std::string encode_vertices(const Truth& truth) {
  std::string bytes;
  common::append_value(bytes, static_cast<Word>(truth.vertices.size()));
  for (const Vertex& vertex : truth.vertices) {
    common::append_value(bytes, vertex.tracks);
    common::append_value(bytes, std::array{vertex.x, vertex.y, vertex.z});
  }
  return bytes;
}

std::optional<Truth> find_truth(const std::filesystem::path& event_file, const std::filesystem::path& name,
                                const common::ProblemSink& on_problem) {
  Truth truth;
  if (!load(common::find_near(event_file, particle_folder / name), decode_particles, truth.particles, on_problem)) {
    return std::nullopt;
  }
  load(common::find_near(event_file, vertex_folder / name), decode_vertices, truth.vertices, on_problem);
  return truth;
}

}  // namespace lhcb
