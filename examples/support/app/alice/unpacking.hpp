// SPDX-License-Identifier: Apache-2.0
// From a batch's columns, in mm and ns, to an event's, in cm and us.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "alice/batch_columns.hpp"
#include "alice/layers_tuning.hpp"
#include "support/app/alice/event.hpp"
#include "support/app/session_steps.hpp"
#include "support/io/parallel.hpp"

namespace alice {

inline reko::Row<reko::MomentumFields> momentum_of(const reko::Row<reko::HelixStateFields>& fit, float bz) {
  const float q_over_pt = fit.helix.q_over_pt;
  const bool bends = std::abs(bz) >= reko::least_bending_field && std::abs(q_over_pt) > 1e-9F;
  return reko::momentum_at(reko::nearest_to_beam(fit.helix, fit.alpha, bz), bends ? (q_over_pt > 0 ? 1 : -1) : 0,
                           bends ? 1 / std::abs(q_over_pt) : 1);
}

/// The caps that a track's searches met, and the hits that it lost with its combined fit.
template <class Memory>
void count_dropped_points(Dropped& dropped, const LayerResults<Memory>& results, std::size_t row) {
  const auto count = [&](const char* searches, const char* hits, const reko::LayerMatches<Memory>& matches) {
    const auto& [found, caps] = matches;
    if (found.size() == 0) return;
    if ((caps.caps[row] & reko::reached_max_steps) != 0) dropped.add(searches, "max_steps", 1);
    if ((caps.caps[row] & reko::met_crowded_window) != 0) dropped.add(searches, "crowded_window", 1);
    if ((caps.caps[row] & reko::met_full_window) != 0) dropped.add(searches, "full_window", 1);
    const auto holes = std::count(found.hits[row].data(), found.hits[row].data() + reko::max_sparse_layers, no_point);
    const std::size_t taken = reko::max_sparse_layers - holes;
    if (taken > 0 && results.at_beam.status[row] != reko::HelixStatus::ok) dropped.add(hits, "failed_fit", taken);
  };
  count("its_searches", "its_hits", results.its);
  count("trd_searches", "trd_hits", results.trd);
}

/// From the batch's track `row` to the event's track `t`. `rows` has the pad row of each of the event's clusters.
template <class Memory>
void unpack_track(float bz, const std::uint8_t* rows, const Output<Memory>& output, std::size_t row, std::size_t t,
                  EventResult& result) {
  Tracks& tracks = result.tracks;
  const auto& layers = output.extras.layers;
  const bool is_combined = layers.at_beam.size() > 0 && layers.at_beam.status[row] == reko::HelixStatus::ok;
  tracks.momenta.set_row(t, momentum_of(is_combined ? layers.at_beam.row(row) : tracks.fits[t], bz));
  static_assert(reko::no_layer_hit == no_point);
  for (const auto& [found, to] :
       {std::pair{&layers.its.found, &tracks.its_hits[t]}, {&layers.trd.found, &tracks.trd_hits[t]}}) {
    if (is_combined && found->size() > 0)
      std::copy_n(found->hits[row].data() + LayerTuning::first_with_hits, to->size(), to->begin());
  }
  const auto hits = output.tracks.hits[row];
  for (std::size_t k = 1; k < hits.size(); ++k) tracks.legs[t] += rows[hits.id[k]] <= rows[hits.id[k - 1]] ? 1 : 0;
  std::copy_n(hits.id, hits.size(), result.hits.begin() + result.hit_offsets[t]);
}

template <class Memory>
EventResult unpack_event(float bz, const Input<Memory>& input, const Output<Memory>& output, std::size_t event) {
  EventResult result;
  result.status = reko::name(output.status.fault[event]);
  result.damage = common::damage_of(output.status.row(event));
  result.repeated_clusters = output.searches.repeated_hits[event];
  result.capped_searches = output.searches.capped_searches[event];

  Tracks& tracks = result.tracks;
  const auto& [times, losses, masses, layers] = output.extras;
  const reko::Index first = output.tracks.track_offsets[event], count = output.tracks.track_offsets[event + 1] - first;
  tracks.fits.append(output.tracks.states.slice(first, count));
  if (times.size() > 0) tracks.times.append(times.slice(first, count));
  if (losses.size() > 0) tracks.losses.append(losses.slice(first, count));
  if (losses.size() > 0) tracks.masses.assign(masses.mass + first, masses.mass + first + count);
  tracks.resize(count);

  for (reko::Index row = first; row < first + count; ++row) {
    count_dropped_points(result.dropped, layers, row);
    result.hit_offsets.push_back(result.hit_offsets.back() +
                                 static_cast<std::uint32_t>(output.tracks.hits[row].size()));
  }
  result.hits.resize(result.hit_offsets.back());
  common::for_each_stretch(count, hits_in_task / 128, [&](std::size_t begin, std::size_t end) {
    for (std::size_t t = begin; t < end; ++t)
      unpack_track(bz, input.rows() + input.offsets[event], output, first + t, t, result);
  });
  if (output.vertex_status.size() > 0) {
    const reko::Fault fault = output.vertex_status.fault[event];
    result.dropped.add("vertex_searches", reko::name(fault), fault != reko::Fault::ok ? 1 : 0);
    result.vertices.append(output.vertices[event]);
  }
  const auto convert = [](auto&... tables) { (reko::convert_units(tables, units), ...); };
  convert(tracks.fits, tracks.momenta, tracks.times, tracks.losses, result.vertices);
  return result;
}

}  // namespace alice
