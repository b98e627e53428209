// SPDX-License-Identifier: Apache-2.0
#include "support/formats/alice/map_file.hpp"

#include <cmath>
#include <cstddef>

#include "alice/detector.hpp"
#include "support/formats/alice/hit_columns.hpp"
#include "support/io/bytes.hpp"
#include "support/io/checksum.hpp"
#include "support/io/text.hpp"

namespace alice {
namespace {

using common::FormatError;
using common::number_text;
using common::value_at;

constexpr std::string_view map_signature = "REKOTPCM";
constexpr std::uint32_t map_version = 1;
constexpr int min_knots = 2, max_knots = 64;

struct MapGeometry {
  std::int32_t run, sectors, rows, pads;  // pads in a sector

  static MapGeometry of(int run) {
    const Layout& layout = layout_of_run(run);
    MapGeometry geometry{run, sector_count, layout.rows(), 0};
    for (int row = 0; row < layout.rows(); ++row) geometry.pads += layout.pads(row);
    return geometry;
  }
  [[nodiscard]] std::string text() const {
    return "Run " + number_text(run) + " (" + number_text(sectors) + " sectors of " + number_text(rows) + " rows and " +
           number_text(pads) + " pads)";
  }

  friend bool operator==(const MapGeometry&, const MapGeometry&) = default;
};

/// It follows the signature, and is followed by the checksum of both.
struct MapHeader {
  std::uint32_t version;
  MapGeometry geometry;
  std::int32_t pad_knots, drift_knots;
  std::uint32_t body_checksum;
};

constexpr std::size_t checked_map_bytes = map_signature.size() + sizeof(MapHeader);
constexpr std::size_t map_header_bytes = checked_map_bytes + sizeof(std::uint32_t);
constexpr std::size_t geometry_byte = map_signature.size() + offsetof(MapHeader, geometry);

std::string at_byte(std::size_t byte) { return "at byte " + number_text(byte) + ": "; }

std::string_view peek_map(common::InputFile& file, std::size_t size) {
  try {
    return peek_whole(file, size, "map");
  } catch (const FormatError& error) {
    throw FormatError(at_byte(file.peek(size).size()) + error.what());
  }
}

MapHeader peek_map_header(common::InputFile& file) {
  if (file.peek(map_signature.size()) != map_signature) {
    file.require_intact();
    throw FormatError(at_byte(0) + "the file does not start with " + std::string(map_signature) + ", as a map does");
  }
  const std::string_view bytes = peek_map(file, map_header_bytes);
  const auto header = value_at<MapHeader>(bytes, map_signature.size());
  if (header.version != map_version) {
    throw FormatError(at_byte(map_signature.size()) + "format version " + number_text(header.version) +
                      " is not known to this release");
  }
  if (common::checksum_of(bytes.substr(0, checked_map_bytes)) != value_at<std::uint32_t>(bytes, checked_map_bytes)) {
    throw FormatError(at_byte(0) + "the map's header is damaged");
  }
  if (const int run = header.geometry.run; run < 1 || run > 3 || header.geometry != MapGeometry::of(run)) {
    throw FormatError(at_byte(geometry_byte) +
                      "the map is for a geometry that is not known: " + header.geometry.text());
  }
  for (const int knots : {header.pad_knots, header.drift_knots}) {
    if (knots < min_knots || knots > max_knots) {
      throw FormatError(at_byte(geometry_byte + sizeof(MapGeometry)) + "there must be 2 to 64 knots each way");
    }
  }
  return header;
}

void check_map_values(const Calibration& map, std::size_t rows) {
  const auto check = [&](std::size_t row, const char* name, float value, float least, float most) {
    if (value >= least && value <= most) return;
    throw FormatError("sector " + number_text(row / rows) + ", row " + number_text(row % rows) + ": " + name + " is " +
                      number_text(value) + " but must be from " + number_text(least) + " to " + number_text(most));
  };
  const std::size_t knots = map.corrections.size() / map.gains.size();
  for (std::size_t i = 0; i < map.corrections.size(); ++i) {
    for (const float shift : map.corrections[i])
      check(i / knots, "a correction", shift, -max_correction, max_correction);
  }
  for (std::size_t row = 0; row < map.gains.size(); ++row) check(row, "the gain", map.gains[row], min_gain, max_gain);
}

Calibration decode_map(common::InputFile& file) {
  const MapHeader header = peek_map_header(file);
  Calibration map{header.geometry.run, header.pad_knots, header.drift_knots, {}, {}};
  const std::size_t rows = sector_count * header.geometry.rows, knots = rows * map.pad_knots * map.drift_knots;
  const std::size_t size = map_header_bytes + (3 * knots + rows) * sizeof(float);
  if (file.peek(size + 1).size() > size) throw FormatError(at_byte(size) + "the file goes on after the map");
  const std::string_view body = peek_map(file, size).substr(map_header_bytes);
  file.require_intact();
  if (common::checksum_of(body) != header.body_checksum) {
    throw FormatError(at_byte(map_header_bytes) + "the corrections and gains are damaged: their checksum is wrong");
  }
  common::ByteReader reader(body);
  reader.read_into(map.corrections, knots);
  reader.read_into(map.gains, rows);
  check_map_values(map, header.geometry.rows);
  return map;
}

}  // namespace

std::string encode_map(const Calibration& calibration) {
  std::string body, bytes(map_signature);
  common::append_values(body, std::span(calibration.corrections));
  common::append_values(body, std::span(calibration.gains));
  common::append_value(bytes, MapHeader{map_version, MapGeometry::of(calibration.run), calibration.pad_knots,
                                        calibration.drift_knots, common::checksum_of(body)});
  common::append_value(bytes, common::checksum_of(bytes));
  return bytes + body;
}

Calibration read_map(const std::filesystem::path& path) {
  common::InputFile file(path);
  try {
    return decode_map(file);
  } catch (const FormatError& error) {
    throw common::InputError(path, error.what());
  }
}

void check_map_geometry(const Calibration& calibration, const std::filesystem::path& path, int run,
                        const std::filesystem::path& clusters) {
  if (&layout_of_run(calibration.run) == &layout_of_run(run)) return;
  throw common::InputError(path, at_byte(geometry_byte) +
                                     "the map is for another geometry: " + MapGeometry::of(calibration.run).text() +
                                     ", but " + clusters.string() + " is read as " + MapGeometry::of(run).text());
}

}  // namespace alice
