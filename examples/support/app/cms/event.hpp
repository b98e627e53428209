// SPDX-License-Identifier: Apache-2.0
// What goes into the strip pipeline, and what comes out. Lengths are in cm.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <reko/cluster/strip_fields.hpp>

#include "support/app/cms/conditions.hpp"
#include "support/app/reconstructor.hpp"
#include "support/app/results.hpp"
#include "support/formats/cms/geometry.hpp"
#include "support/io/shared_bytes.hpp"

namespace cms {

struct Settings;
struct SharedConditions;

struct FedBuffer {
  std::int32_t fed_id = 0;
  std::uint32_t first_byte = 0;  // in its event's `stored`
  std::uint32_t bytes = 0;

  [[nodiscard]] std::size_t words() const { return (std::size_t{bytes} + 7) / 8; }
};

struct FedEvent {
  std::vector<FedBuffer> buffers;
  common::SharedValues<char> stored;  // with anything between the buffers
  std::shared_ptr<const SharedConditions> conditions;
  bool wants_clusters = true;  // otherwise the result only counts them

  void add(std::int32_t fed_id, std::string_view bytes) {
    buffers.push_back({fed_id, static_cast<std::uint32_t>(stored.size()), static_cast<std::uint32_t>(bytes.size())});
    stored.own().insert(stored.own().end(), bytes.begin(), bytes.end());
  }
  [[nodiscard]] std::string_view bytes(const FedBuffer& buffer) const {
    return {stored.data() + buffer.first_byte, buffer.bytes};
  }
  /// Of 8 bytes, with each buffer filled up to whole ones.
  [[nodiscard]] std::size_t words() const {
    std::size_t all = 0;
    for (const FedBuffer& buffer : buffers) all += buffer.words();
    return all;
  }
};

struct Digi {
  std::uint16_t strip = 0, adc = 0;
  std::uint16_t condition = 0;  // as in Conditions::strips
  float gain = 1;
};

/// Digis that bring their own conditions. Strips with no digi are good.
struct DigiEvent {
  std::vector<Module> modules;            // by rising id; each first_strip is a multiple of 128
  std::vector<std::uint32_t> offsets{0};  // of each module's digis
  std::vector<Digi> digis;                // by module and strip
  std::vector<Sensor> sensors;            // for each module, if there is a geometry

  /// Starts a module, to which add_digi() appends.
  void add_module(ModuleId id, int strips, float thickness) {
    modules.push_back({id, static_cast<std::uint32_t>(all_strips()), static_cast<std::uint16_t>(strips), thickness});
    offsets.push_back(offsets.back());
  }
  void add_digi(const Digi& digi) {
    digis.push_back(digi);
    ++offsets.back();
  }
  /// With each module filled up to whole APVs.
  [[nodiscard]] std::size_t all_strips() const {
    if (modules.empty()) return 0;
    return (std::size_t{modules.back().first_strip} + modules.back().strips + strips_in_apv - 1) / strips_in_apv *
           strips_in_apv;
  }
};

using EventData = std::variant<FedEvent, DigiEvent>;

struct DroppedFed {
  std::int32_t fed_id = 0;
  reko::FedFault cause = reko::FedFault::ok;
  std::uint32_t buffer = 0;  // its place in the event

  friend bool operator==(const DroppedFed&, const DroppedFed&) = default;
};

using FaultCounts = std::array<std::uint64_t, reko::fed_fault_kinds>;

struct EventResult {
  std::string status = "ok";                       // if every buffer was dropped, the cause of the first
  std::string damage{};                            // what a kernel found wrong with the input, if anything
  reko::Table<reko::StripClusterFields> clusters;  // by module and first strip; `module` is a ModuleId
  std::vector<std::uint8_t> amplitudes;
  reko::Table<reko::StripPointFields> points;  // in cm; for each cluster, if there is a geometry
  std::vector<DroppedFed> dropped_feds;
  std::size_t cluster_count = 0, amplitude_count = 0;
  FaultCounts faults{};
  reko::Row<reko::FedVolumeFields> volume{};
  reko::Row<reko::StripCountFields> counts{};

  [[nodiscard]] std::span<const std::uint8_t> amplitudes_of(std::size_t cluster) const {
    return std::span(amplitudes).subspan(clusters.first_amplitude[cluster], clusters.width[cluster]);
  }
  friend bool operator==(const EventResult&, const EventResult&) = default;
};

/// Puts conditions in device memory, for all streams, and waits for that. They never change: to replace them, give the
/// next batch others. `sensors` is empty or has one for each module. A `thickness` above 0 replaces those of the
/// modules. Throws std::invalid_argument for conditions out of range.
std::shared_ptr<const SharedConditions> share_conditions(const Conditions& conditions,
                                                         std::span<const Sensor> sensors = {}, float thickness = 0);

using Reconstructor = common::Reconstructor<EventData, EventResult>;

/// A batch holds DigiEvents, which fit or overflow together, or FedEvents that share their conditions.
std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings);

}  // namespace cms
