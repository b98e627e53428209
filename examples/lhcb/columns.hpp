// SPDX-License-Identifier: Apache-2.0
// The columns that the VELO's pipeline takes and returns.
#pragma once

#include <cstdint>

#include <reko/cluster/hits.hpp>
#include <reko/cluster/pixel_geometry.hpp>
#include <reko/core.hpp>
#include <reko/find/phi_sectors.hpp>
#include <reko/find/pieces.hpp>
#include <reko/kalman/line_state.hpp>
#include <reko/raw/super_pixel_banks.hpp>
#include <reko/vertex/primary_vertices.hpp>

#include "lhcb/detector.hpp"
#include "lhcb/finders.hpp"

namespace lhcb {

template <class Memory>
struct Detector {
  reko::Columns<reko::SensorFields, Memory> sensors;
  reko::Columns<reko::PixelColumnFields, Memory> columns;
  reko::Span<float, Memory> pair_z;
  reko::Span<reko::PhiSectors, Memory> dead;
};

template <class Memory>
Detector<Memory> cut_detector(reko::Carver<Memory>& carver) {
  return {carver.template columns<reko::SensorFields>(sensor_count),
          carver.template columns<reko::PixelColumnFields>(sensor_columns), carver.template span<float>(pair_count),
          carver.template span<reko::PhiSectors>(pair_count)};
}

/// Banks or hits; the other kind is empty.
template <class Memory>
struct Input {
  reko::Ragged<reko::BankFields, Memory> banks{};
  reko::Span<reko::Index, Memory> word_offsets{};
  reko::Span<std::uint32_t, Memory> words{};
  reko::Ragged<reko::HitFields, Memory> hits{};

  [[nodiscard]] bool is_raw() const { return word_offsets.size() > 0; }
};

/// Empty if the finder does not run.
template <class Memory>
struct FinderOutput {
  reko::Status<Memory> status;
  reko::Span<reko::Index, Memory> seed_counts;
  reko::PrimaryVertices<Memory> vertices;
};

template <class Memory>
struct Output {
  reko::Status<Memory> status;
  reko::Ragged<reko::HitFields, Memory> clusters;  // of banks; without details, only the offsets
  reko::ConstRagged<reko::LineStateFields, Memory> lines;
  reko::Ragged<reko::HitIdFields, Memory> track_hits;
  ByFinder<FinderOutput<Memory>> found{};
  reko::Span<float, Memory> histograms{};  // empty without details
};

}  // namespace lhcb
