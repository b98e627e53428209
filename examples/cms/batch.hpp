// SPDX-License-Identifier: Apache-2.0
// Where a batch's columns lie. Detector, Input and Output are each one block, laid out alike on the host and the
// device.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/cluster/strip_clusters.hpp>
#include <reko/cluster/strip_conditions.hpp>
#include <reko/cluster/strip_positions.hpp>
#include <reko/core.hpp>
#include <reko/raw/fed_buffers.hpp>
#include <reko/raw/strip_digis.hpp>

#include "cms/reconstructor.hpp"

namespace cms {

struct DetectorSizes {
  std::size_t modules = 0;
  std::size_t strips = 0;  // a multiple of 128
  reko::Index strips_per_gain = strips_in_apv;
  bool cabled = false;
  bool placed = false;
};

/// DigiEvents each have their own conditions, so to the library a batch of them is one event with all their modules,
/// and each of them is a part of the detector.
struct Sizes {
  bool raw = false;
  std::size_t events = 0;
  std::size_t results = 0;  // FedEvents or DigiEvents
  std::size_t buffers = 0, words = 0;
  std::size_t digis = 0;  // given, or room for those unpacked
  DetectorSizes detector;
  Capacities room;

  [[nodiscard]] std::size_t segments() const { return events * detector.modules; }
};

template <class Memory>
struct Detector {
  reko::Columns<reko::StripModuleFields, Memory> modules;
  reko::Span<std::uint16_t, Memory> strips;
  reko::Span<float, Memory> inverse_gains;
  reko::Span<std::uint16_t, Memory> cabling;
  reko::Columns<reko::StripSensorFields, Memory> sensors;
  reko::Index strips_per_gain = strips_in_apv;

  Detector() = default;
  Detector(reko::Carver<Memory>& carver, const DetectorSizes& sizes)
      : modules(carver.template columns<reko::StripModuleFields>(sizes.modules)),
        strips(carver.template span<std::uint16_t>(sizes.strips)),
        inverse_gains(carver.template span<float>(sizes.strips / sizes.strips_per_gain)),
        cabling(carver.template span<std::uint16_t>(sizes.cabled ? reko::fed_channels_in_module * sizes.modules : 0)),
        sensors(carver.template columns<reko::StripSensorFields>(sizes.placed ? sizes.modules : 0)),
        strips_per_gain(sizes.strips_per_gain) {}

  template <class To = Memory>
  [[nodiscard]] reko::StripConditions<To> conditions() const {
    return {modules, strips, inverse_gains, strips_per_gain};
  }
};

/// Buffers, or digis with their detector.
template <class Memory>
struct Input {
  reko::Ragged<reko::FedBufferFields, Memory> buffers;
  reko::Span<std::uint64_t, Memory> words;
  reko::Ragged<reko::StripDigiFields, Memory> digis;
  Detector<Memory> detector;
  reko::Span<reko::Index, Memory> part_of_module;

  Input() = default;
  Input(reko::Carver<Memory>& carver, const Sizes& sizes) {
    if (sizes.raw) {
      buffers = carver.template ragged<reko::FedBufferFields>(sizes.events, sizes.buffers);
      words = carver.template span<std::uint64_t>(sizes.words);
    } else {
      digis = carver.template ragged<reko::StripDigiFields>(sizes.segments(), sizes.digis);
      detector = {carver, sizes.detector};
      part_of_module = carver.template span<reko::Index>(sizes.detector.modules);
    }
  }
};

/// What goes back to the host: of the clusters, the columns that do not follow from others by counting.
template <class Memory>
struct Output {
  reko::Status<Memory> status;
  reko::FedReport<Memory> report;
  reko::Columns<reko::StripCountFields, Memory> counts;
  reko::Span<reko::Index, Memory> offsets;
  reko::Span<std::uint16_t, Memory> first_strips, widths;
  reko::Span<float, Memory> barycentres;
  reko::Span<std::uint8_t, Memory> amplitudes;
  reko::Columns<reko::StripPointFields, Memory> points;

  Output() = default;
  Output(reko::Carver<Memory>& carver, const Sizes& sizes)
      : status(carver.template columns<reko::StatusFields>(sizes.events)),
        report{carver.template span<reko::FedFault>(sizes.buffers),
               carver.template span<reko::Index>(sizes.raw ? sizes.events * reko::fed_fault_kinds : 0),
               carver.template columns<reko::FedVolumeFields>(sizes.raw ? sizes.events : 0)},
        counts(carver.template columns<reko::StripCountFields>(sizes.results)),
        offsets(carver.template span<reko::Index>(sizes.segments() + 1)),
        first_strips(carver.template span<std::uint16_t>(sizes.room.clusters)),
        widths(carver.template span<std::uint16_t>(sizes.room.clusters)),
        barycentres(carver.template span<float>(sizes.room.clusters)),
        amplitudes(carver.template span<std::uint8_t>(sizes.room.amplitudes)),
        points(carver.template columns<reko::StripPointFields>(sizes.detector.placed ? sizes.room.clusters : 0)) {}
};

/// What stays on the device. Some of its columns are those of the Output.
template <class Memory>
struct Intermediate {
  reko::Ragged<reko::StripDigiFields, Memory> digis;
  reko::StripClusters<Memory> found;

  Intermediate() = default;
  Intermediate(reko::Carver<Memory>& carver, const Sizes& sizes, const Input<Memory>& in, const Output<Memory>& out) {
    if (sizes.raw && sizes.digis > 0)
      digis = carver.template ragged<reko::StripDigiFields>(sizes.segments(), sizes.digis);
    const std::size_t rows = sizes.room.clusters;
    const auto column = [&] { return carver.template span<reko::Index>(rows).data(); };
    found = {
        {out.offsets,
         {{column(), out.first_strips.data(), out.widths.data(), column(), out.barycentres.data(), column()}, rows}},
        out.amplitudes,
        out.counts,
        in.part_of_module};
  }
};

}  // namespace cms
