// SPDX-License-Identifier: Apache-2.0
// From the host's events, in cm, to a batch's columns, in mm.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <stdexcept>
#include <vector>

#include <reko/session/session.hpp>

#include "alice/batch_columns.hpp"
#include "alice/tuning.hpp"
#include "support/app/alice/layers_packing.hpp"

namespace alice {

using Events = std::span<const Clusters* const>;

/// The splines of the corrections; none if all are zero. Throws std::invalid_argument.
inline std::vector<reko::SplineValue<3>> splines_of(const Calibration& calibration, const Layout& layout) {
  const reko::SplineKnots knots{calibration.pad_knots, calibration.drift_knots};
  const std::size_t rows = std::size_t{sector_count} * layout.rows();
  if (calibration.corrections.size() != rows * knots.values() || calibration.gains.size() != rows) {
    throw std::invalid_argument("the calibration is for another geometry");
  }
  if (std::ranges::all_of(calibration.corrections, [](const auto& own) { return own == std::array<float, 3>{}; }))
    return {};
  std::vector<reko::SplineValue<3>> values;
  values.reserve(calibration.corrections.size());
  for (const auto& [x, y, z] : calibration.corrections) values.push_back({{mm_in_cm * x, mm_in_cm * y, mm_in_cm * z}});
  return reko::spline_coefficients<3>(knots, values);
}

/// The map's regions in mm, as far as the layout has their rows.
inline std::vector<reko::Row<reko::DeadRegionFields>> dead_regions_of(const DeadMap& map, const Layout& layout) {
  const auto last = static_cast<std::uint8_t>(layout.rows() - 1);
  std::vector<reko::Row<reko::DeadRegionFields>> regions;
  for (const DeadRegion& own : map.regions) {
    if (own.first_row > last) continue;
    regions.push_back(
        {own.sector, own.first_row, std::min(own.last_row, last), mm_in_cm * own.y_low, mm_in_cm * own.y_high});
  }
  return regions;
}

/// Throws std::invalid_argument.
template <class Exec, class Host = reko::HostMemoryOf<Exec>>
Detector<Host> pack_detector(reko::Mirror<Exec>& memory, const Settings& settings, const LayersTuning& layers) {
  const Layout& layout = layout_of_run(settings.run);
  const auto splines =
      settings.calibration ? splines_of(*settings.calibration, layout) : std::vector<reko::SplineValue<3>>{};
  const auto gains = settings.calibration ? std::span(settings.calibration->gains) : std::span<const float>();
  const auto dead = dead_regions_of(settings.dead, layout);
  const auto detector = memory.cut([&](reko::Carver<Host>& carver) -> Detector<Host> {
    const auto thin = [&](std::size_t count) -> LayerConstants<Host> {
      return {carver.template columns<reko::LayerFields>(count), carver.template columns<reko::ThinLayerFields>(count)};
    };
    const std::size_t rows = layout.rows();
    return {carver.template columns<reko::LayerFields>(rows),
            carver.template columns<reko::PadRowFields>(rows),
            carver.template span<reko::SplineValue<3>>(splines.size()),
            carver.template span<float>(rows),
            carver.template span<float>(gains.size()),
            thin(its_layers),
            thin(trd_layers),
            carver.template columns<reko::DeadRegionFields>(dead.size())};
  });
  const auto in_mm = [](double cm) { return static_cast<float>(mm_in_cm * cm); };
  for (int row = 0; row < layout.rows(); ++row) {
    const RowGroup& group = layout.groups[layout.group_of(row)];
    detector.layers.set_row(row, {in_mm(layout.x(row)), in_mm(layout.half_width(row))});
    detector.pad_rows.set_row(
        row, {in_mm(layout.x(row)), in_mm(group.pad_width), static_cast<std::uint16_t>(layout.pads(row))});
    detector.pad_lengths[row] = in_mm(group.pad_length);
  }
  std::ranges::copy(splines, detector.corrections.data());
  std::ranges::copy(gains, detector.gains.data());
  for (std::size_t i = 0; i < dead.size(); ++i) detector.dead.set_row(i, dead[i]);
  pack_layers(layers.its, detector.its);
  pack_layers(layers.trd, detector.trd);
  return detector;
}

/// Throws std::invalid_argument.
inline Contents contents_of(Events events) {
  Contents has;
  for (const Clusters* event : events) {
    has.slices = has.slices || !event->time.empty();
    has.x = has.x || (!event->time.empty() && event->pad.empty());
    has.charges = has.charges || !event->floats().charge.empty();
  }
  has.its = count_points(events, &Clusters::its, has.slices);
  has.trd = count_points(events, &Clusters::trd, has.slices);
  return has;
}

/// Throws std::invalid_argument.
inline std::size_t count_clusters(Events events, const Contents& has) {
  std::size_t total = 0;
  for (const Clusters* event : events) {
    const std::size_t count = event->sector.size();
    const auto [x, y, z, charge, owner] = event->floats();
    const bool across = has.slices && !has.x ? event->pad.size() == count : x.size() == count && y.size() == count;
    if (!across || (has.slices ? event->time.size() : z.size()) != count || event->row.size() != count ||
        (!charge.empty() && charge.size() != count)) {
      throw std::invalid_argument("an event's arrays do not match each other, or those of its batch");
    }
    total += count;
  }
  return total;
}

/// Packs an event's clusters from `first` up to `end`. Its first goes to `row`. A time outside its slice becomes NaN,
/// which flags that.
template <class Memory>
void pack_clusters(const Clusters& event, std::size_t first, std::size_t end, const Detector<Memory>& detector,
                   const Input<Memory>& input, std::size_t row) {
  const auto part = [&](const auto& column) { return std::span(column).subspan(first, end - first); };
  const auto scale = [first, end](common::Unaligned<float> column, float factor, float* __restrict to) {
    for (std::size_t i = first; i < end; ++i) to[i - first] = factor * column[i];
  };
  const ClusterFloats floats = event.floats();
  row += first;
  if (input.has.charges && floats.charge.empty()) std::fill_n(input.charge.data() + row, end - first, 0.0F);
  if (!floats.charge.empty()) scale(floats.charge, 1, input.charge.data() + row);
  if (!input.has.slices) {
    const auto hits = input.placed.slice(row, end - first);
    scale(floats.x, mm_in_cm, hits.x);
    scale(floats.y, mm_in_cm, hits.y);
    scale(floats.z, mm_in_cm, hits.z);
    std::ranges::copy(part(event.sector), hits.sector);
    std::ranges::copy(part(event.row), hits.layer);
    return;
  }
  const auto hits = input.read.slice(row, end - first);
  std::ranges::transform(part(event.time), hits.time, [](float time) {
    return time >= 0 && time <= max_slice_time ? ns_in_us * time : std::numeric_limits<float>::quiet_NaN();
  });
  std::ranges::copy(part(event.sector), hits.sector);
  std::ranges::copy(part(event.row), hits.layer);
  if (input.x.size() == 0) {
    std::ranges::copy(part(event.pad), hits.pad);
    return;
  }
  scale(floats.x, mm_in_cm, input.x.data() + row);
  for (std::size_t i = first; i < end; ++i) {
    const auto pads = detector.pad_rows.row(std::min<std::size_t>(event.row[i], detector.pad_rows.size() - 1));
    const float along = event.sector[i] < sectors_per_side ? event.y[i] : -event.y[i];
    hits.pad[i - first] = mm_in_cm * along / pads.pad_width + static_cast<float>(pads.pads - 1) / 2;
  }
}

/// Throws std::invalid_argument.
template <class Exec, class Host = reko::HostMemoryOf<Exec>>
Input<Host> pack_input(reko::Session<Exec>& session, Events events, const Detector<Host>& detector,
                       const LayersTuning& layers) {
  const Contents has = contents_of(events);
  const std::size_t clusters = count_clusters(events, has);
  const auto input = session.input([&](reko::Carver<Host>& carver) -> Input<Host> {
    const auto points = [&](bool exist, std::size_t count) -> LayerInput<Host> {
      if (!exist) return {};
      return {carver.template ragged<reko::LayerHitFields>(events.size(), count),
              carver.template span<float>(has.slices ? count : 0)};
    };
    return {has,
            carver.template span<reko::Index>(events.size() + 1),
            carver.template columns<reko::LayerHitFields>(has.slices ? 0 : clusters),
            carver.template columns<reko::DriftHitFields>(has.slices ? clusters : 0),
            carver.template span<float>(has.x ? clusters : 0),
            carver.template span<float>(has.charges ? clusters : 0),
            points(has.points(), has.its),
            points(has.trd > 0, has.trd)};
  });
  if (has.points()) pack_points(events, &Clusters::its, layers.its, input.its);
  if (has.trd > 0) pack_points(events, &Clusters::trd, layers.trd, input.trd);
  input.offsets[0] = 0;
  for (std::size_t e = 0; e < events.size(); ++e)
    input.offsets[e + 1] = input.offsets[e] + static_cast<reko::Index>(events[e]->sector.size());
  common::for_each_index(events.size(), [&](std::size_t e) {
    common::for_each_stretch(events[e]->sector.size(), hits_in_task, [&](std::size_t first, std::size_t end) {
      pack_clusters(*events[e], first, end, detector, input, input.offsets[e]);
    });
  });
  return input;
}

}  // namespace alice
