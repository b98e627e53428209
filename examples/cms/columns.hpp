// SPDX-License-Identifier: Apache-2.0
// The columns that the strips' pipeline takes and returns.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/strip_clusters.hpp>
#include <reko/cluster/strip_conditions.hpp>
#include <reko/cluster/strip_positions.hpp>
#include <reko/core.hpp>
#include <reko/raw/fed_buffers.hpp>
#include <reko/raw/strip_digis.hpp>

#include "cms/settings.hpp"
#include "support/app/cms/event.hpp"

namespace cms {

struct DetectorSizes {
  std::size_t modules = 0;
  std::size_t strips = 0;  // a multiple of 128
  reko::Index strips_per_gain = strips_in_apv;
  bool cabled = false;
  bool placed = false;
};

template <class Memory>
struct Detector {
  reko::Columns<reko::StripModuleFields, Memory> modules;
  reko::Span<std::uint16_t, Memory> strips;
  reko::Span<float, Memory> inverse_gains;
  reko::Span<std::uint16_t, Memory> cabling;
  reko::Columns<reko::StripSensorFields, Memory> sensors;
  reko::Index strips_per_gain = strips_in_apv;

  template <class To = Memory>
  [[nodiscard]] reko::StripConditions<To> conditions() const {
    return {modules, strips, inverse_gains, strips_per_gain};
  }
};

template <class Memory>
Detector<Memory> cut_detector(reko::Carver<Memory>& carver, const DetectorSizes& sizes) {
  return {carver.template columns<reko::StripModuleFields>(sizes.modules),
          carver.template span<std::uint16_t>(sizes.strips),
          carver.template span<float>(sizes.strips / sizes.strips_per_gain),
          carver.template span<std::uint16_t>(sizes.cabled ? reko::fed_channels_in_module * sizes.modules : 0),
          carver.template columns<reko::StripSensorFields>(sizes.placed ? sizes.modules : 0),
          sizes.strips_per_gain};
}

/// Buffers, or digis with their detector. DigiEvents each have their own conditions, so to the library a batch of them
/// is one event with all their modules, and each of them is a part of the detector.
template <class Memory>
struct Input {
  std::size_t events = 0;  // FedEvents or DigiEvents
  reko::Ragged<reko::FedBufferFields, Memory> buffers{};
  reko::Span<std::uint64_t, Memory> words{};
  reko::Ragged<reko::StripDigiFields, Memory> digis{};
  Detector<Memory> detector{};
  reko::Span<reko::Index, Memory> part_of_module{};

  [[nodiscard]] bool is_raw() const { return buffers.offsets.size() > 0; }
};

/// Of the clusters, only the columns that do not follow from others by counting.
template <class Memory>
struct Output {
  reko::Status<Memory> status;
  reko::FedReport<Memory> report;
  reko::Columns<reko::StripCountFields, Memory> counts;
  reko::Span<reko::Index, Memory> offsets;
  reko::Span<std::uint16_t, Memory> first_strips, widths;
  reko::Span<float, Memory> barycentres;
  reko::Span<std::uint8_t, Memory> amplitudes;
  reko::Columns<reko::StripPointFields, Memory> points{};
};

}  // namespace cms
