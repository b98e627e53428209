// SPDX-License-Identifier: Apache-2.0
// What goes into the strip pipeline, and what comes out. Lengths are in cm.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/app/cms/conditions.hpp"
#include "support/formats/cms/geometry.hpp"

namespace cms {

class SharedConditions;

struct FedBuffer {
  std::int32_t fed_id = 0;
  std::uint32_t first_word = 0;
  std::uint32_t bytes = 0;
};

struct FedEvent {
  std::vector<FedBuffer> buffers;
  std::vector<std::uint64_t> words;
  std::shared_ptr<const SharedConditions> conditions;

  void add(std::int32_t fed_id, std::string_view bytes) {
    buffers.push_back({fed_id, static_cast<std::uint32_t>(words.size()), static_cast<std::uint32_t>(bytes.size())});
    words.resize(words.size() + (bytes.size() + 7) / 8);
    bytes.copy(reinterpret_cast<char*>(words.data() + buffers.back().first_word), bytes.size());
  }
  [[nodiscard]] std::string_view bytes(const FedBuffer& buffer) const {
    return {reinterpret_cast<const char*>(words.data() + buffer.first_word), buffer.bytes};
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

struct Cluster {
  ModuleId module = 0;
  std::uint16_t first_strip = 0, size = 0;
  std::uint32_t charge = 0;
  float barycentre = 0;

  friend bool operator==(const Cluster&, const Cluster&) = default;
};

/// x, y, z, then the covariance as in reko::StripPointFields.
using Point = std::array<float, 9>;

struct DroppedFed {
  std::int32_t fed_id = 0;
  reko::FedFault cause = reko::FedFault::ok;
  std::uint32_t buffer = 0;  // its place in the event

  friend bool operator==(const DroppedFed&, const DroppedFed&) = default;
};

using FaultCounts = std::array<std::uint64_t, reko::fed_fault_kinds>;

/// As reko::FedVolumeFields and reko::StripCountFields.
struct StripCounts {
  std::uint64_t bytes = 0, uncabled_bytes = 0;
  std::uint64_t digis = 0, masked_digis = 0, wide_clusters = 0, faint_clusters = 0;

  friend bool operator==(const StripCounts&, const StripCounts&) = default;
};

struct EventResult {
  std::string status = "ok";             // if every buffer was dropped, the cause of the first
  std::string damage{};                  // what a kernel found wrong with the input, if anything
  std::vector<Cluster> clusters;         // by module and first strip
  std::vector<std::uint8_t> amplitudes;  // of one cluster after the other
  std::vector<Point> points;             // for each cluster, if there is a geometry
  std::vector<DroppedFed> dropped_feds;
  FaultCounts faults{};
  StripCounts counts;

  friend bool operator==(const EventResult&, const EventResult&) = default;
};

}  // namespace cms
