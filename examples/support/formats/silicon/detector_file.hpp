// SPDX-License-Identifier: Apache-2.0
// TrackML's table of modules, and the field that goes with it. docs/silicon-files.md has the columns.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "silicon/detector.hpp"

namespace silicon {

inline constexpr const char* detector_file_name = "detectors.csv";
inline constexpr const char* field_file_name = "field.csv";

/// Of volume_id, layer_id and module_id.
inline constexpr std::int64_t max_volume = 0xFFFF, max_layer = 0xFFFF, max_module = 0x7FFFFFFF;

/// One number for each name.
constexpr std::uint64_t module_key(std::uint64_t volume, std::uint64_t layer, std::uint64_t number) {
  return volume << 48U | layer << 32U | number;
}

/// Throws InputError, with the file, the line and the cause.
std::vector<Module> read_modules(const std::filesystem::path& file);
void write_modules(const std::filesystem::path& file, std::span<const Module> modules);

/// What the command line says of the field.
struct FieldChoice {
  std::filesystem::path file{};
  float bz = 0;

  /// Nothing if neither is given. Throws UsageError if both are, and InputError.
  [[nodiscard]] std::optional<reko::FieldMap> read() const;
  [[nodiscard]] std::string describe() const;
};

struct LoadedDetector {
  Detector detector;
  std::filesystem::path file;
  FieldChoice field;  // as it was settled
};

/// If no field is chosen, it is that of field.csv beside the table, or else TrackML's. Throws InputError if a file is
/// wrong, or if that leaves no field.
LoadedDetector load_detector(const std::filesystem::path& file, FieldChoice field = {}, const Pipe& pipe = {});

}  // namespace silicon
