// SPDX-License-Identifier: Apache-2.0
// Between the host's events and a batch's columns, whose x and y are measured from the beam.
#include <algorithm>
#include <numeric>
#include <stdexcept>

#include <reko/vertex/beam_frame.hpp>

#include "lhcb/pipeline.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/formats/lhcb/geometry.hpp"

namespace lhcb {
namespace {

using common::Host;
using Events = Reconstructor::Events;

struct Sizes {
  bool raw = false;
  std::size_t banks = 0, words = 0, hits = 0;
};

/// Throws std::invalid_argument.
Sizes measure(Events events) {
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

void pack_banks(Events events, const Input<Host>& input) {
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

void pack_hits(Events events, const reko::BeamLine& beam, const Input<Host>& input) {
  input.hits.offsets[0] = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto& event = std::get<HitEvent>(*events[e]);
    input.hits.offsets[e + 1] = input.hits.offsets[e] + static_cast<reko::Index>(event.x.size());
    const auto hits = input.hits[e];
    std::ranges::transform(event.x, event.z, hits.x, [beam](float x, float z) { return x - beam.x_at(z); });
    std::ranges::transform(event.y, event.z, hits.y, [beam](float y, float z) { return y - beam.y_at(z); });
    std::ranges::copy(event.z, hits.z);
    std::ranges::transform(event.modules, hits.layer,
                           [](std::uint8_t module) { return static_cast<std::uint16_t>(module / modules_per_pair); });
    std::iota(hits.id, hits.id + hits.size(), 0U);
  }
}

/// Throws std::invalid_argument.
Input<Host> pack_input(reko::Session<common::Exec>& session, Events events, const reko::BeamLine& beam) {
  const Sizes sizes = measure(events);
  const auto input = session.input([&](reko::Carver<Host>& carver) -> Input<Host> {
    if (!sizes.raw) return {.hits = carver.ragged<reko::HitFields>(events.size(), sizes.hits)};
    return {carver.ragged<reko::BankFields>(events.size(), sizes.banks), carver.span<reko::Index>(sizes.banks + 1),
            carver.span<std::uint32_t>(sizes.words)};
  });
  sizes.raw ? pack_banks(events, input) : pack_hits(events, beam, input);
  return input;
}

struct Steps final : common::SessionSteps<Reconstructor, Pipeline, Input> {
  using SessionSteps::SessionSteps;
  bool has_geometry = false;

  void pack(Events events) override {
    input = pack_input(session, events, pipeline.settings().beam);
    if (input.is_raw() && !has_geometry) throw std::invalid_argument("raw banks need a geometry");
    prepare();
  }

  std::vector<EventResult> unpack() override {
    const Output<Host>& out = output();
    std::vector<EventResult> results(out.status.size());
    for (std::size_t event = 0; event < results.size(); ++event) {
      results[event].status = reko::name(out.status.fault[event]);
      results[event].damage = common::damage_of(out.status.row(event));
      if (out.status.fault[event] == reko::Fault::ok) unpack_event(out, event, results[event]);
    }
    return results;
  }

  void unpack_event(const Output<Host>& out, std::size_t event, EventResult& result) const {
    const reko::BeamLine& beam = pipeline.settings().beam;
    const auto take = [&beam](auto& table, const auto& columns) {
      table.resize(columns.size());
      for (std::size_t i = 0; i < columns.size(); ++i) table.set_row(i, reko::from_beam_frame(beam, columns.row(i)));
    };
    const std::uint32_t type = input.is_raw() ? channel_type_bits : 0;
    const auto& clusters = input.is_raw() ? out.clusters : input.hits;
    result.clusters = clusters.offsets[event + 1] - clusters.offsets[event];
    take(result.tracks, out.lines[event]);
    for (reko::Index track = out.lines.offsets[event]; track < out.lines.offsets[event + 1]; ++track) {
      const auto hits = out.track_hits[track];
      for (std::size_t i = 0; i < hits.size(); ++i) result.hits.push_back(hits.id[i] | type);
      result.end_track();
    }
    for (const Finder finder : finders) {
      const FinderOutput<Host>& found = out.found[finder];
      if (found.status.size() == 0) continue;
      result.found[finder] = {reko::name(found.status.fault[event]), found.seed_counts[event]};
      take(result.found[finder].vertices, found.vertices[event]);
    }
    if (!pipeline.settings().details) return;
    take(result.hit_positions, clusters[event]);
    for (std::uint32_t& id : result.hit_positions.id) id |= type;
    if (out.histograms.size() == 0) return;
    const float* bins = out.histograms.data() + event * reko::PvGrid::wide_bins;
    result.histogram.assign(bins, bins + reko::PvGrid::wide_bins);
  }
};

}  // namespace

std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings,
                                                  const Geometry* geometry) {
  auto steps = std::make_unique<Steps>(stream, common::execution_space(stream), settings,
                                       geometry != nullptr ? *geometry : built_in_geometry());
  steps->has_geometry = geometry != nullptr;
  return steps;
}

reko::MeasuredBeam measure_beam(const reko::BeamMeasurementConfig& config, const std::vector<Tracks>& events) {
  reko::Session session;
  const auto pipeline = [&config](const auto& batch, const auto& tracks) {
    return reko::measure_beam(batch, config, tracks);
  };
  return session.submit(pipeline, session.input<reko::LineStateFields>(events)).result()[0];
}

}  // namespace lhcb
