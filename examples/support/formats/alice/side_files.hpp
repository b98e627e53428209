// SPDX-License-Identifier: Apache-2.0
// The files that are read with NAME.tpc or NAME.csv if they lie beside it, gzipped or not.
#pragma once

#include <filesystem>

#include "support/app/inputs.hpp"

namespace alice {

inline constexpr const char* its_extension = ".its.csv";
inline constexpr const char* trd_extension = ".trd.csv";
inline constexpr const char* map_extension = ".map";

/// "in/clusters.map" for "in/clusters.csv.gz" and map_extension.
inline std::filesystem::path side_file(const std::filesystem::path& clusters, const char* extension) {
  return (clusters.parent_path() / common::plain_name(clusters)).replace_extension(extension);
}

}  // namespace alice
