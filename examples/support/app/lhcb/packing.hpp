// SPDX-License-Identifier: Apache-2.0
// Between the host's events and a batch's columns, whose x and y are measured from the beam.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>
#include <span>
#include <stdexcept>
#include <vector>

#include <reko/session/session.hpp>
#include <reko/vertex/beam_line.hpp>
#include <reko/vertex/track_features.hpp>

#include "lhcb/columns.hpp"
#include "lhcb/dead_map.hpp"
#include "support/app/damage.hpp"
#include "support/app/lhcb/event.hpp"

namespace lhcb {

using Events = std::span<const EventData* const>;

inline float beam_x_at(const reko::BeamLine& beam, float z) { return beam.x + beam.tx * z; }
inline float beam_y_at(const reko::BeamLine& beam, float z) { return beam.y + beam.ty * z; }

/// The sectors that a sensor covers, seen from the beam. It lies askew, so a box around it would cover too many.
inline reko::PhiSectors sectors_of_sensor(const Geometry& geometry, std::size_t sensor, const reko::BeamLine& beam) {
  constexpr float pi = std::numbers::pi_v<float>, width = sensor_rows * row_pitch;
  const float length = geometry.column_centre.back() + geometry.column_pitch.back() / 2;
  const auto azimuth = [&t = geometry.placement[sensor], &beam](float u, float v) {
    const float z = t[11] + t[6] * u + t[7] * v;
    return std::atan2(t[10] + t[3] * u + t[4] * v - beam_y_at(beam, z),
                      t[9] + t[0] * u + t[1] * v - beam_x_at(beam, z));
  };
  const float middle = azimuth(length / 2, width / 2);
  const auto turn = [&](float u, float v) { return std::remainder(azimuth(u, v) - middle, 2 * pi); };
  const auto [least, most] = std::minmax({turn(0, 0), turn(length, 0), turn(0, width), turn(length, width)});
  return most - least < pi ? reko::phi_sectors_between(middle + least, middle + most) : reko::all_phi_sectors;
}

template <class Memory>
void pack_detector(const Geometry& geometry, const Detector<Memory>& detector, const reko::BeamLine& beam = {},
                   const DeadMap& dead = {}) {
  constexpr std::size_t sensors_in_pair = sensor_count / pair_count;
  std::fill_n(detector.pair_z.data(), pair_count, 0.0F);
  std::fill_n(detector.dead.data(), pair_count, reko::PhiSectors{});
  for (std::size_t sensor = 0; sensor < sensor_count; ++sensor) {
    const auto& t = geometry.placement[sensor];
    const auto pair = static_cast<std::uint32_t>(sensor / sensors_in_pair);
    detector.sensors.set_row(
        sensor, {t[9] - beam_x_at(beam, t[11]), t[10] - beam_y_at(beam, t[11]), t[11], t[0] - beam.tx * t[6],
                 t[3] - beam.ty * t[6], t[6], t[1] - beam.tx * t[7], t[4] - beam.ty * t[7], t[7], pair});
    detector.pair_z[pair] += t[11] / sensors_in_pair;
    if (dead.sensors[sensor]) detector.dead[pair] |= sectors_of_sensor(geometry, sensor, beam);
  }
  std::ranges::copy(geometry.column_centre, detector.columns.centre);
  std::ranges::copy(geometry.column_pitch, detector.columns.pitch);
}

struct Sizes {
  bool raw = false;
  std::size_t banks = 0, words = 0, hits = 0;
};

/// Throws std::invalid_argument.
inline Sizes measure(Events events) {
  Sizes sizes;
  sizes.raw = !events.empty() && std::holds_alternative<RawEvent>(*events.front());
  for (const EventData* event : events) {
    bool valid = false;
    if (const auto* raw = std::get_if<RawEvent>(event)) {
      const std::size_t banks = raw->sources.size();
      valid = sizes.raw && raw->versions.size() == banks && raw->bank_offsets.size() == banks + 1 &&
              raw->bank_offsets.front() == 0 && raw->bank_offsets.back() == raw->words.size() &&
              std::ranges::is_sorted(raw->bank_offsets);
      sizes.banks += banks;
      sizes.words += raw->words.size();
    } else {
      const auto& hits = std::get<HitEvent>(*event);
      const std::size_t count = hits.x.size();
      valid = !sizes.raw && hits.y.size() == count && hits.z.size() == count && hits.modules.size() == count;
      sizes.hits += count;
    }
    if (!valid) throw std::invalid_argument("a batch mixes banks and hits, or an event's arrays do not match");
  }
  return sizes;
}

template <class Memory>
void pack_banks(Events events, const Input<Memory>& input) {
  reko::Index bank = 0;
  reko::Index word = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto& event = std::get<RawEvent>(*events[e]);
    input.banks.offsets[e] = bank;
    std::ranges::copy(event.sources, input.banks.rows.source + bank);
    std::ranges::copy(event.versions, input.banks.rows.version + bank);
    std::ranges::copy(event.words, input.words.data() + word);
    for (std::size_t b = 0; b < event.sources.size(); ++b) input.word_offsets[bank++] = word + event.bank_offsets[b];
    word += static_cast<reko::Index>(event.words.size());
  }
  input.banks.offsets[events.size()] = bank;
  input.word_offsets[bank] = word;
}

template <class Memory>
void pack_hits(Events events, const reko::BeamLine& beam, const Input<Memory>& input) {
  input.hits.offsets[0] = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto& event = std::get<HitEvent>(*events[e]);
    input.hits.offsets[e + 1] = input.hits.offsets[e] + static_cast<reko::Index>(event.x.size());
    const auto hits = input.hits[e];
    std::ranges::transform(event.x, event.z, hits.x, [beam](float x, float z) { return x - beam_x_at(beam, z); });
    std::ranges::transform(event.y, event.z, hits.y, [beam](float y, float z) { return y - beam_y_at(beam, z); });
    std::ranges::copy(event.z, hits.z);
    std::ranges::transform(event.modules, hits.layer,
                           [](std::uint8_t module) { return static_cast<std::uint16_t>(module / modules_per_pair); });
    std::iota(hits.id, hits.id + hits.size(), 0U);
  }
}

/// Throws std::invalid_argument.
template <class Exec, class Host = reko::HostMemoryOf<Exec>>
Input<Host> pack_input(reko::Session<Exec>& session, Events events, const reko::BeamLine& beam) {
  const Sizes sizes = measure(events);
  const auto input = session.input([&](reko::Carver<Host>& carver) -> Input<Host> {
    if (!sizes.raw) return {.hits = carver.template ragged<reko::HitFields>(events.size(), sizes.hits)};
    return {carver.template ragged<reko::BankFields>(events.size(), sizes.banks),
            carver.template span<reko::Index>(sizes.banks + 1), carver.template span<std::uint32_t>(sizes.words)};
  });
  sizes.raw ? pack_banks(events, input) : pack_hits(events, beam, input);
  return input;
}

template <class Memory>
FinderResult unpack_vertices(const reko::BeamLine& beam, const FinderOutput<Memory>& found, std::size_t event) {
  FinderResult result{reko::name(found.status.fault[event]), found.seed_counts[event], {}};
  const auto vertices = found.vertices[event];
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    const auto v = vertices.row(i);
    result.vertices.push_back({v.x + beam_x_at(beam, v.z), v.y + beam_y_at(beam, v.z), v.z,
                               std::sqrt(v.var_x + beam.tx * (2 * v.cov_xz + beam.tx * v.var_z)),
                               std::sqrt(v.var_y + beam.ty * (2 * v.cov_yz + beam.ty * v.var_z)), std::sqrt(v.var_z),
                               v.tracks});
  }
  return result;
}

template <class Memory>
EventResult unpack_event(const reko::BeamLine& beam, const Input<Memory>& input, const Output<Memory>& output,
                         std::size_t event) {
  EventResult result;
  result.status = reko::name(output.status.fault[event]);
  result.damage = common::damage_of(output.status.row(event));
  if (output.status.fault[event] != reko::Fault::ok) return result;
  const bool raw = input.is_raw();
  const auto& offsets = raw ? output.clusters.offsets : input.hits.offsets;
  result.clusters = offsets[event + 1] - offsets[event];
  for (reko::Index track = output.lines.offsets[event]; track < output.lines.offsets[event + 1]; ++track) {
    auto s = output.lines.rows.row(track);
    if (s.status == reko::FitStatus::ok || s.status == reko::FitStatus::parallel_to_beam) {  // others have no state
      s.x += beam_x_at(beam, s.z);
      s.y += beam_y_at(beam, s.z);
      s.tx += beam.tx;
      s.ty += beam.ty;
    }
    result.tracks.push_back({s.chi2, s.ndf, s.x, s.y, s.z, s.tx, s.ty, s.var_position, s.cov_position_slope,
                             s.var_slope, s.backward != 0, reko::name(s.status)});
    for (reko::Index hit = output.track_hits.offsets[track]; hit < output.track_hits.offsets[track + 1]; ++hit) {
      result.hits.push_back(output.track_hits.rows.id[hit] | (raw ? channel_type_bits : 0));
    }
    result.hit_offsets.push_back(static_cast<std::uint32_t>(result.hits.size()));
  }
  for (const Finder finder : finders) {
    if (output.found[finder].status.size() > 0)
      result.found[finder] = unpack_vertices(beam, output.found[finder], event);
  }
  return result;
}

/// Adds what Settings::details asks for, to the result of an event that is not flagged.
template <class Memory>
void unpack_details(const reko::BeamLine& beam, const Input<Memory>& input, const Output<Memory>& output,
                    std::size_t event, EventResult& result) {
  const bool raw = input.is_raw();
  const auto hits = (raw ? output.clusters : input.hits)[event];
  for (std::size_t i = 0; i < hits.size(); ++i) {
    result.hit_positions.push_back({hits.id[i] | (raw ? channel_type_bits : 0), hits.x[i] + beam_x_at(beam, hits.z[i]),
                                    hits.y[i] + beam_y_at(beam, hits.z[i]), hits.z[i]});
  }
  if (output.histograms.size() == 0) return;
  const float* bins = output.histograms.data() + event * reko::PvGrid::wide_bins;
  result.histogram.assign(bins, bins + reko::PvGrid::wide_bins);
}

}  // namespace lhcb
