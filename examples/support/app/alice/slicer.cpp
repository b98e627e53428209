// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/slicer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <type_traits>

#include "alice/detector.hpp"
#include "support/formats/alice/input_event.hpp"
#include "support/io/text.hpp"

namespace alice {
namespace {

/// Floats that are not negative are ordered as their bits are, and on those the loop is vectorised.
std::pair<float, float> earliest_and_latest(const std::vector<float>& times) {
  std::int32_t least = std::numeric_limits<std::int32_t>::max(), most = 0;
  for (const float time : times) {
    least = std::min(least, std::bit_cast<std::int32_t>(time));
    most = std::max(most, std::bit_cast<std::int32_t>(time));
  }
  return {std::bit_cast<float>(least), std::bit_cast<float>(most)};
}

/// Moves times from `origin` to the whole us before it, and onto the grid. Returns the latest.
float put_on_grid(std::vector<float>& times, double origin) {
  const double whole = std::floor(origin);
  unsigned in_range = 1;
  for (const float time : times) in_range &= unsigned{time >= 0} & unsigned{time <= max_piece_time};
  if (in_range == 0) throw std::invalid_argument("a piece's times must be from 0 to max_piece_time");
  for (float& time : times) time = static_cast<float>(on_time_grid(origin + time) - whole);
  return earliest_and_latest(times).second;
}

template <class Visit, class Hits, class... MoreHits>
void for_each_hit_column(const Visit& visit, Hits& hits, MoreHits&... more) {
  if constexpr (std::is_same_v<std::remove_const_t<Hits>, Points>) {
    for_each_point_column(visit, hits, more...);
  } else {
    for_each_cluster_column(visit, hits, more...);
  }
}

template <class Hits>
void check_column_sizes(const Hits& hits) {
  const auto check = [&](const auto& column) {
    if (!column.empty() && column.size() != hits.time.size())
      throw std::invalid_argument("a piece's columns differ in size");
  };
  for_each_hit_column(check, hits);
}

/// Gathers a slice's clusters, or its hits of one other detector.
template <class Hits>
struct SliceGatherer {
  Hits* hits;
  std::vector<std::uint32_t>* positions;
  double origin, begin, end;
  std::size_t expected = 0;

  void add(const Hits& from, const Positions& from_positions, double from_origin) const {
    const auto first = static_cast<float>(begin - from_origin), last = static_cast<float>(end - from_origin);
    const auto is_inside = [&](float time) { return unsigned{time >= first} & unsigned{time < last}; };
    std::uint32_t count = 0;
    for (const float time : from.time) count += is_inside(time);
    const bool takes_all = count == from.time.size();
    std::vector<std::uint32_t> rows(takes_all ? 0 : count);
    for (std::uint32_t i = 0, taken = 0; taken < rows.size(); ++i) {
      rows[taken] = i;
      taken += is_inside(from.time[i]);
    }
    const auto append = [&](auto& to, const auto& column) {
      if (!column.empty()) to.reserve(expected);
      if (!takes_all) return AppendRows{rows}(to, column);
      to.insert(to.end(), column.begin(), column.end());
    };
    const std::size_t before = positions->size();
    for_each_hit_column(append, *hits, from);
    positions->reserve(expected);
    positions->resize(before + count);
    for (std::size_t i = 0; i < count; ++i) (*positions)[before + i] = from_positions[takes_all ? i : rows[i]];
    const auto shift = static_cast<float>(from_origin - origin);
    for (float& time : std::span(hits->time).subspan(before)) time += shift;
  }

  void sort_by_position() const {
    if (std::ranges::is_sorted(*positions)) return;
    std::vector<std::uint32_t> order(positions->size());
    std::iota(order.begin(), order.end(), 0U);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return (*positions)[i]; });
    const auto reorder = [&](auto& column) { AppendRows{order}(column, std::exchange(column, {})); };
    for_each_hit_column(reorder, *hits);
    reorder(*positions);
  }
};

}  // namespace

void register_settings(common::Settings& registry, SliceLimits& limits) {
  registry.add("slice_clusters", limits.clusters, "", "Most clusters in a slice of a time frame");
  registry.add("slice_core", limits.core, "us", "Longest time from the start of one slice to that of the next");
}

reko::SliceConfig slice_config(const SliceLimits& limits, float drift_velocity) {
  using common::number_text;
  if (limits.clusters < 1 || limits.clusters > SliceLimits::max_clusters) {
    throw std::invalid_argument("slice_clusters must be from 1 to " + number_text(SliceLimits::max_clusters));
  }
  if (limits.core < SliceLimits::min_core) {
    throw std::invalid_argument("slice_core must be at least " + number_text(SliceLimits::min_core) + " us");
  }
  if (!(drift_velocity >= min_drift_velocity && drift_velocity <= max_drift_velocity)) {
    throw std::invalid_argument("drift_velocity must be from " + number_text(min_drift_velocity) + " to " +
                                number_text(max_drift_velocity) + " cm/us");
  }
  return {.drift_time = static_cast<int>(std::ceil(full_drift_length / drift_velocity)),
          .lead = static_cast<int>(std::ceil(its_frame_length)),
          .max_core = limits.core,
          .max_length = static_cast<int>(max_slice_time),
          .max_clusters = static_cast<std::uint64_t>(limits.clusters)};
}

Slicer::Slicer(const SliceLimits& limits, float drift_velocity, SliceSink on_slice)
    : planner_(slice_config(limits, drift_velocity)), on_slice_(std::move(on_slice)) {}

void Slicer::add(FramePiece piece) {
  if (!(piece.origin >= last_origin_ && piece.origin <= max_frame_time)) {
    throw std::invalid_argument("a frame's pieces must come by rising origin, within max_frame_time");
  }
  Clusters& hits = piece.hits;
  check_column_sizes(hits);
  check_column_sizes(hits.its);
  check_column_sizes(hits.trd);
  if (!hits.time.empty()) {
    if (!form_) form_ = ClusterForm::of(hits);
    if (form_ != ClusterForm::of(hits)) throw std::invalid_argument("a frame's pieces must have the same columns");
  }
  last_origin_ = piece.origin;
  const float latest = std::max({put_on_grid(hits.time, piece.origin), put_on_grid(hits.its.time, piece.origin),
                                 put_on_grid(hits.trd.time, piece.origin)});
  piece.origin = std::floor(piece.origin);
  if (!piece.positions) piece.positions = next_positions_;
  next_positions_.clusters.first += static_cast<std::uint32_t>(hits.time.size());
  next_positions_.its.first += static_cast<std::uint32_t>(hits.its.time.size());
  next_positions_.trd.first += static_cast<std::uint32_t>(hits.trd.time.size());
  planner_.add(piece.origin, hits.time);
  if (!hits.time.empty()) {
    const auto [first, last] = earliest_and_latest(hits.time);
    earliest_ = std::min(earliest_, piece.origin + first);
    latest_ = std::max(latest_, piece.origin + last);
  }
  clusters_ += hits.time.size();
  unused_its_ += hits.its.time.size();
  unused_trd_ += hits.trd.time.size();
  const double end = piece.origin + latest;
  held_.push_back({std::move(piece), end});
  cut();
}

FrameTotals Slicer::finish() {
  planner_.end_frame();
  cut();
  return {clusters_, std::max(0.0, latest_ - earliest_), unused_its_, unused_trd_};
}

void Slicer::cut() {
  while (const std::optional<reko::SliceBounds> bounds = planner_.next()) {
    Slice slice = bounds->fault == reko::Fault::ok ? fill(*bounds) : Slice{{}, {*bounds}};
    std::erase_if(held_, [&](const Held& held) { return held.latest < planner_.needed_from(); });
    on_slice_(std::move(slice));
  }
}

Slice Slicer::fill(const reko::SliceBounds& bounds) {
  Slice slice{{}, {bounds}};
  SlicePlace& p = slice.place;
  const SliceGatherer<Clusters> clusters{&slice.data, &p.positions.clusters.listed, p.origin, p.begin, p.end,
                                         p.clusters};
  // The last slice may end before the readout frames of its collisions' ITS hits.
  const double points_end =
      std::max(p.end, std::min(p.core_end + reko::SliceConfig{}.guard, p.origin + max_slice_time));
  const SliceGatherer<Points> its{&slice.data.its, &p.positions.its.listed, p.origin, p.origin, points_end};
  const SliceGatherer<Points> trd{&slice.data.trd, &p.positions.trd.listed, p.origin, p.origin, points_end};
  for (const auto& [piece, latest] : held_) {
    if (piece.origin >= points_end) break;
    if (latest >= p.begin) clusters.add(piece.hits, piece.positions->clusters, piece.origin);
    its.add(piece.hits.its, piece.positions->its, piece.origin);
    trd.add(piece.hits.trd, piece.positions->trd, piece.origin);
  }
  clusters.sort_by_position();
  its.sort_by_position();
  trd.sort_by_position();
  const auto is_new = [&](float time) { return p.origin + time >= last_points_end_; };
  unused_its_ -= std::ranges::count_if(slice.data.its.time, is_new);
  unused_trd_ -= std::ranges::count_if(slice.data.trd.time, is_new);
  last_points_end_ = std::max(last_points_end_, points_end);
  return slice;
}

}  // namespace alice
