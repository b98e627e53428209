// SPDX-License-Identifier: Apache-2.0
// Between the host's events and a batch's columns, whose x and y are measured from the beam.
#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <vector>

#include <reko/vertex/beam_frame.hpp>

#include "lhcb/pipeline.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/formats/lhcb/geometry.hpp"
#include "support/formats/lhcb/mdf_record.hpp"
#include "support/io/parallel.hpp"

namespace lhcb {
namespace {

using common::Host;
using Events = Reconstructor::Events;

/// Calls work(event) for each of `count` events, on all cores.
template <class Work>
void for_each_event(std::size_t count, const Work& work) {
  common::for_each_stretch(count, 64, [&](std::size_t first, std::size_t end) {
    for (std::size_t event = first; event < end; ++event) work(event);
  });
}

/// Where each event starts in a batch's columns.
struct BatchLayout {
  bool raw = false, retina = false;
  std::vector<reko::Index> rows{0}, words{0};  // rows of banks or of hits
  std::vector<bool> wants_hits;

  BatchLayout() = default;
  /// Throws std::invalid_argument.
  explicit BatchLayout(Events events) {
    for (const EventData* event : events) {
      const std::optional<BankCounts> banks = count_banks(*event);
      if (wants_hits.empty()) {
        raw = banks.has_value();
        retina = banks && banks->retina;
      }
      if (raw != banks.has_value() || (banks && retina != banks->retina) || !is_well_formed(*event)) {
        throw std::invalid_argument("a batch mixes kinds of banks and hits, or an event's arrays do not match");
      }
      const std::size_t own_rows = banks ? banks->banks : std::get<HitEvent>(*event).x.size();
      rows.push_back(end_after(rows.back(), own_rows));
      words.push_back(end_after(words.back(), banks ? banks->words : 0));
      const auto* record = std::get_if<RecordBanks>(event);
      wants_hits.push_back(record == nullptr || record->wants_hits);
    }
  }

 private:
  static reko::Index end_after(std::size_t first, std::size_t count) {
    if (first + count > std::numeric_limits<reko::Index>::max())
      throw std::invalid_argument("a batch has 2^32 rows or more");
    return static_cast<reko::Index>(first + count);
  }

  static bool is_well_formed(const EventData& event) {
    if (const auto* raw = std::get_if<RawEvent>(&event)) {
      const std::size_t banks = raw->sources.size();
      return raw->versions.size() == banks && raw->bank_offsets.size() == banks + 1 && raw->bank_offsets.front() == 0 &&
             raw->bank_offsets.back() == raw->words.size() && std::ranges::is_sorted(raw->bank_offsets);
    }
    const auto* hits = std::get_if<HitEvent>(&event);
    return hits == nullptr || (hits->y.size() == hits->x.size() && hits->z.size() == hits->x.size() &&
                               hits->modules.size() == hits->x.size());
  }
};

/// From this bank and this word of the batch on.
void pack_banks(const EventData& event, reko::Index bank, reko::Index word, const Input<Host>& input) {
  std::uint16_t* const sources = input.banks.rows.source + bank;
  std::uint8_t* const versions = input.banks.rows.version + bank;
  reko::Index* const offsets = input.word_offsets.data() + bank;
  std::uint32_t* const words = input.words.data() + word;
  if (const auto* record = std::get_if<RecordBanks>(&event))
    return copy_banks(*record, sources, versions, offsets, words, word);
  const auto& raw = std::get<RawEvent>(event);
  std::ranges::copy(raw.sources, sources);
  std::ranges::copy(raw.versions, versions);
  std::transform(raw.bank_offsets.begin(), raw.bank_offsets.end() - 1, offsets,
                 [word](reko::Index own) { return word + own; });
  std::ranges::copy(raw.words, words);
}

void pack_hits(const HitEvent& event, const reko::BeamLine& beam, const reko::Columns<reko::HitFields, Host>& hits) {
  std::ranges::transform(event.x, event.z, hits.x, [beam](float x, float z) { return x - beam.x_at(z); });
  std::ranges::transform(event.y, event.z, hits.y, [beam](float y, float z) { return y - beam.y_at(z); });
  std::ranges::copy(event.z, hits.z);
  std::ranges::transform(event.modules, hits.layer,
                         [](std::uint8_t module) { return static_cast<std::uint16_t>(module / modules_per_pair); });
  std::iota(hits.id, hits.id + hits.size(), 0U);
}

Input<Host> pack_input(reko::Session<common::Exec>& session, Events events, const BatchLayout& layout,
                       const reko::BeamLine& beam) {
  const std::size_t rows = layout.rows.back();
  const auto input = session.input([&](reko::Carver<Host>& carver) -> Input<Host> {
    if (!layout.raw) return {.hits = carver.ragged<reko::HitFields>(events.size(), rows)};
    return {carver.ragged<reko::BankFields>(events.size(), rows),
            carver.span<reko::Index>(rows + 1),
            carver.span<std::uint32_t>(layout.words.back()),
            {},
            layout.retina};
  });
  std::ranges::copy(layout.rows, (layout.raw ? input.banks.offsets : input.hits.offsets).data());
  if (layout.raw) input.word_offsets[rows] = layout.words.back();
  for_each_event(events.size(), [&](std::size_t e) {
    layout.raw ? pack_banks(*events[e], layout.rows[e], layout.words[e], input)
               : pack_hits(std::get<HitEvent>(*events[e]), beam, input.hits[e]);
  });
  return input;
}

struct Steps final : common::SessionSteps<Reconstructor, Pipeline, Input> {
  using SessionSteps::SessionSteps;
  bool has_geometry = false;
  BatchLayout layout;

  void pack(Events events) override {
    layout = BatchLayout(events);
    if (layout.raw && !has_geometry) throw std::invalid_argument("raw banks need a geometry");
    input = pack_input(session, events, layout, pipeline.settings().beam);
    prepare();
  }

  std::vector<EventResult> unpack() override {
    const Output<Host>& out = output();
    std::vector<EventResult> results(out.status.size());
    for_each_event(results.size(), [&](std::size_t event) {
      results[event].status = reko::name(out.status.fault[event]);
      results[event].damage = common::damage_of(out.status.row(event));
      if (out.status.fault[event] == reko::Fault::ok) unpack_event(out, event, results[event]);
    });
    return results;
  }

  static void unpack_hits(const Output<Host>& out, std::size_t event, std::uint32_t type, EventResult& result) {
    const reko::Index* const first = out.track_hits.offsets.data() + out.lines.offsets[event];
    const reko::Index* const last = out.track_hits.offsets.data() + out.lines.offsets[event + 1];
    result.hit_offsets.assign(first, last + 1);
    result.hits.assign(out.track_hits.rows.id + *first, out.track_hits.rows.id + *last);
    for (std::uint32_t& offset : result.hit_offsets) offset -= *first;
    for (std::uint32_t& id : result.hits) id |= type;
  }

  void unpack_event(const Output<Host>& out, std::size_t event, EventResult& result) const {
    const reko::BeamLine beam = pipeline.settings().beam;
    const auto take = [beam](auto& table, const auto& columns) {
      table.resize(columns.size());
      for (std::size_t i = 0; i < columns.size(); ++i) table.set_row(i, reko::from_beam_frame(beam, columns.row(i)));
    };
    const std::uint32_t type = layout.raw && !layout.retina ? channel_type_bits : 0;
    const auto& clusters = layout.raw ? out.clusters : input.hits;
    result.clusters = clusters.offsets[event + 1] - clusters.offsets[event];
    if (layout.raw) result.dropped_words = out.dropped_words[event];
    take(result.tracks, out.lines[event]);
    if (layout.wants_hits[event]) unpack_hits(out, event, type, result);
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
