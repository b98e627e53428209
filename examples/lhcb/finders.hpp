// SPDX-License-Identifier: Apache-2.0
// The two finders of primary vertices.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lhcb {

enum class Finder : std::uint8_t { beamline, pvfinder };

inline constexpr std::array finders{Finder::beamline, Finder::pvfinder};

constexpr std::string_view name(Finder finder) { return finder == Finder::beamline ? "beamline" : "pvfinder"; }

template <class T>
struct ByFinder {
  T beamline{}, pvfinder{};

  T& operator[](Finder finder) { return finder == Finder::beamline ? beamline : pvfinder; }
  const T& operator[](Finder finder) const { return finder == Finder::beamline ? beamline : pvfinder; }
  bool operator==(const ByFinder&) const = default;
};

}  // namespace lhcb
