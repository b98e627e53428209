// SPDX-License-Identifier: Apache-2.0
// Between the host's events and a batch's columns.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <stdexcept>

#include <reko/session/session.hpp>

#include "cms/columns.hpp"

namespace cms {

using Events = std::span<const EventData* const>;

/// Writes the modules from row `row` on, with their strips moved up by `first_strip`.
template <class Memory>
void pack_modules(std::span<const Module> modules, std::span<const Sensor> sensors, float thickness, std::size_t row,
                  std::size_t first_strip, const Detector<Memory>& to) {
  if (to.sensors.size() > 0 && sensors.size() != modules.size())
    throw std::invalid_argument("each module needs a sensor");
  for (std::size_t m = 0; m < modules.size(); ++m) {
    const Module& module = modules[m];
    to.modules.set_row(row + m, {static_cast<reko::Index>(first_strip + module.first_strip), module.strips,
                                 thickness > 0 ? thickness : module.thickness});
    if (to.sensors.size() == 0) continue;
    const Sensor& s = sensors[m];
    to.sensors.set_row(row + m, {s.centre[0], s.centre[1], s.centre[2], s.across[0], s.across[1], s.across[2],
                                 s.along[0], s.along[1], s.along[2], s.pitch, s.length, s.apex,
                                 0.5F * static_cast<float>(s.strips > 0 ? s.strips : module.strips) + s.lorentz_shift});
  }
}

inline bool gains_differ_within_an_apv(const DigiEvent& event) {
  for (std::size_t m = 0; m < event.modules.size(); ++m) {
    for (std::size_t i = event.offsets[m] + 1; i < event.offsets[m + 1]; ++i) {
      const Digi &a = event.digis[i - 1], &b = event.digis[i];
      if (a.gain != b.gain && a.strip / strips_in_apv == b.strip / strips_in_apv) return true;
    }
  }
  return false;
}

struct Sizes {
  bool raw = false;
  std::size_t buffers = 0, words = 0, digis = 0;
  DetectorSizes detector;  // of DigiEvents
};

/// Throws std::invalid_argument.
inline Sizes measure(Events events) {
  Sizes sizes;
  sizes.raw = !events.empty() && std::holds_alternative<FedEvent>(*events.front());
  for (const EventData* event : events) {
    if (event->index() != events.front()->index()) throw std::invalid_argument("a batch holds one kind of event");
    if (const auto* raw = std::get_if<FedEvent>(event)) {
      if (!raw->conditions || raw->conditions != std::get<FedEvent>(*events.front()).conditions) {
        throw std::invalid_argument("the FED buffers of a batch need one set of conditions");
      }
      sizes.buffers += raw->buffers.size();
      sizes.words += raw->words.size();
    } else {
      const auto& own = std::get<DigiEvent>(*event);
      sizes.digis += own.digis.size();
      sizes.detector.modules += own.modules.size();
      sizes.detector.strips += own.all_strips();
      if (gains_differ_within_an_apv(own)) sizes.detector.strips_per_gain = 1;
    }
  }
  return sizes;
}

template <class Memory>
void pack_buffers(Events events, const Input<Memory>& to) {
  reko::Index buffers = 0, words = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto& event = std::get<FedEvent>(*events[e]);
    to.buffers.offsets[e] = buffers;
    for (const FedBuffer& buffer : event.buffers) {
      to.buffers.rows.set_row(buffers++, {buffer.fed_id, words + buffer.first_word, buffer.bytes});
    }
    std::ranges::copy(event.words, to.words.data() + words);
    words += static_cast<reko::Index>(event.words.size());
  }
  to.buffers.offsets[events.size()] = buffers;
}

template <class Memory>
void pack_digis(Events events, float thickness, const Input<Memory>& to) {
  const Detector<Memory>& detector = to.detector;
  std::fill_n(detector.strips.data(), detector.strips.size(), std::uint16_t{0});
  std::fill_n(detector.inverse_gains.data(), detector.inverse_gains.size(), 1.0F);
  std::size_t modules = 0, strips = 0;
  reko::Index digis = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto& event = std::get<DigiEvent>(*events[e]);
    std::fill_n(to.part_of_module.data() + modules, event.modules.size(), static_cast<reko::Index>(e));
    pack_modules(event.modules, event.sensors, thickness, modules, strips, detector);
    for (std::size_t m = 0; m < event.modules.size(); ++m) {
      to.digis.offsets[modules++] = digis;
      for (std::size_t i = event.offsets[m]; i < event.offsets[m + 1]; ++i) {
        const Digi& digi = event.digis[i];
        if (digi.strip >= event.modules[m].strips) throw std::invalid_argument("a digi lies beyond its module");
        const std::size_t strip = strips + event.modules[m].first_strip + digi.strip;
        to.digis.rows.set_row(digis++, {digi.strip, digi.adc});
        detector.strips[strip] = digi.condition;
        detector.inverse_gains[strip / detector.strips_per_gain] = 1.0F / digi.gain;
      }
    }
    strips += event.all_strips();
  }
  to.digis.offsets[modules] = digis;
}

/// Throws std::invalid_argument.
template <class Exec, class Host = reko::HostMemoryOf<Exec>>
Input<Host> pack_input(reko::Session<Exec>& session, Events events, const Settings& settings) {
  Sizes sizes = measure(events);
  sizes.detector.placed = settings.positions;
  const auto input = session.input([&](reko::Carver<Host>& carver) -> Input<Host> {
    if (sizes.raw) {
      return {events.size(), carver.template ragged<reko::FedBufferFields>(events.size(), sizes.buffers),
              carver.template span<std::uint64_t>(sizes.words)};
    }
    return {.events = events.size(),
            .digis = carver.template ragged<reko::StripDigiFields>(sizes.detector.modules, sizes.digis),
            .detector = cut_detector(carver, sizes.detector),
            .part_of_module = carver.template span<reko::Index>(sizes.detector.modules)};
  });
  sizes.raw ? pack_buffers(events, input) : pack_digis(events, settings.thickness, input);
  return input;
}

/// Reads the clusters of successive segments, one for each of `ids`, from `segment` and `amplitude` on. Moves both on.
template <class Memory>
void unpack_clusters(const Output<Memory>& from, std::span<const ModuleId> ids, std::size_t& segment,
                     std::size_t& amplitude, EventResult& result) {
  const std::uint8_t* const first = from.amplitudes.data() + amplitude;
  const std::uint8_t* next = first;
  result.clusters.reserve(from.offsets[segment + ids.size()] - from.offsets[segment]);
  for (const ModuleId id : ids) {
    for (reko::Index i = from.offsets[segment]; i < from.offsets[segment + 1]; ++i) {
      result.clusters.push_back({id, from.first_strips[i], from.widths[i],
                                 std::accumulate(next, next + from.widths[i], std::uint32_t{0}), from.barycentres[i]});
      next += from.widths[i];
      if (from.points.size() == 0) continue;
      const auto p = from.points.row(i);
      result.points.push_back({p.x, p.y, p.z, p.var_x, p.var_y, p.var_z, p.cov_xy, p.cov_xz, p.cov_yz});
    }
    ++segment;
  }
  result.amplitudes.assign(first, next);
  amplitude += result.amplitudes.size();
}

template <class Memory>
StripCounts unpack_counts(const Output<Memory>& from, std::size_t event) {
  const auto volume =
      from.report.volumes.size() > 0 ? from.report.volumes.row(event) : reko::Row<reko::FedVolumeFields>{};
  const auto own = from.counts.row(event);
  return {volume.bytes, volume.uncabled_bytes, own.digis, own.masked_digis, own.wide_clusters, own.faint_clusters};
}

template <class Memory>
void unpack_faults(const Input<Memory>& input, const Output<Memory>& from, std::size_t event, EventResult& result) {
  std::copy_n(&from.report.counts[event * reko::fed_fault_kinds], reko::fed_fault_kinds, result.faults.begin());
  for (reko::Index i = input.buffers.offsets[event]; i < input.buffers.offsets[event + 1]; ++i) {
    const reko::FedFault fault = from.report.buffer_faults[i];
    if (fault != reko::FedFault::ok)
      result.dropped_feds.push_back({input.buffers.rows.fed_id[i], fault, i - input.buffers.offsets[event]});
  }
  if (!result.dropped_feds.empty() && result.dropped_feds.size() == input.buffers[event].size()) {
    result.status = reko::name(result.dropped_feds.front().cause);
  }
}

}  // namespace cms
