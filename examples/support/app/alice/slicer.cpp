// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/slicer.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <stdexcept>
#include <type_traits>

#include "alice/detector.hpp"
#include "support/formats/alice/input_event.hpp"
#include "support/io/parallel.hpp"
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

/// Moves times from `origin` to the whole us before it, and onto the grid. Returns the earliest and the latest.
std::pair<float, float> put_on_grid(std::vector<float>& times, double origin) {
  const double whole = std::floor(origin);
  unsigned in_range = 1;
  for (const float time : times) in_range &= unsigned{time >= 0} & unsigned{time <= max_piece_time};
  if (in_range == 0) throw std::invalid_argument("a piece's times must be from 0 to max_piece_time");
  for (float& time : times) time = static_cast<float>(on_time_grid(origin + time) - whole);
  return earliest_and_latest(times);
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

/// The part of a piece that lies in a slice: its clusters, or its hits of one other detector.
template <class Hits>
struct SlicePart {
  const Hits* hits;
  const Positions* positions;
  double origin;
  std::vector<std::uint32_t> rows{};  // empty if it takes all
  std::size_t first = 0, count = 0;   // in the slice

  void select(double begin, double end) {
    const auto from = static_cast<float>(begin - origin), until = static_cast<float>(end - origin);
    const auto is_inside = [&](float time) { return unsigned{time >= from} & unsigned{time < until}; };
    std::uint32_t inside = 0;
    for (const float time : hits->time) inside += is_inside(time);
    count = inside;
    rows.resize(count == hits->time.size() ? 0 : count);
    for (std::uint32_t i = 0, taken = 0; taken < rows.size(); ++i) {
      rows[taken] = i;
      taken += is_inside(hits->time[i]);
    }
  }

  void copy_to(Hits& slice, std::vector<std::uint32_t>& listed, double slice_origin) const {
    if (count == 0) return;
    const auto copy = [&](auto& to, const auto& column) {
      if (column.empty()) return;
      if (rows.empty()) std::ranges::copy(column, &to[first]);
      std::ranges::transform(rows, &to[first], [&](std::uint32_t row) { return column[row]; });
    };
    for_each_hit_column(copy, slice, *hits);
    for (std::size_t i = 0; i < count; ++i) listed[first + i] = (*positions)[rows.empty() ? i : rows[i]];
    const auto shift = static_cast<float>(origin - slice_origin);
    for (float& time : std::span(slice.time).subspan(first, count)) time += shift;
  }
};

template <class Hits>
void sort_by_position(Hits& hits, std::vector<std::uint32_t>& positions) {
  std::atomic<bool> is_sorted = true;
  common::for_each_stretch(positions.size(), hits_in_task, [&](std::size_t first, std::size_t end) {
    if (!std::is_sorted(positions.data() + (first > 0 ? first - 1 : 0), positions.data() + end)) is_sorted = false;
  });
  if (is_sorted) return;
  std::vector<std::uint32_t> order(positions.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return positions[i]; });
  const auto reorder = [&](auto& column) { AppendRows{order}(column, std::exchange(column, {})); };
  for_each_hit_column(reorder, hits);
  reorder(positions);
}

/// Fills `hits` and `positions` with what the parts have from `begin` to `end`, on all cores.
template <class Hits>
void gather_parts(std::vector<SlicePart<Hits>>& parts, double origin, double begin, double end, Hits& hits,
                  std::vector<std::uint32_t>& positions) {
  common::for_each_index(parts.size(), [&](std::size_t i) { parts[i].select(begin, end); });
  std::erase_if(parts, [](const SlicePart<Hits>& part) { return part.count == 0; });
  if (parts.empty()) return;
  std::size_t total = 0;
  for (SlicePart<Hits>& part : parts) part.first = std::exchange(total, total + part.count);
  std::vector<std::function<void()>> resizes{[&] { positions.resize(total); }};
  std::set<const void*> noted;
  const auto note_resize = [&](auto& to, const auto& column) {
    if (!column.empty() && noted.insert(&to).second) resizes.emplace_back([&] { to.resize(total); });
  };
  for (const SlicePart<Hits>& part : parts) for_each_hit_column(note_resize, hits, *part.hits);
  common::for_each_index(resizes.size(), [&](std::size_t i) { resizes[i](); });
  common::for_each_index(parts.size(), [&](std::size_t i) { parts[i].copy_to(hits, positions, origin); });
  sort_by_position(hits, positions);
}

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
  const auto [first, last] = put_on_grid(hits.time, piece.origin);
  const float latest = std::max(
      {last, put_on_grid(hits.its.time, piece.origin).second, put_on_grid(hits.trd.time, piece.origin).second});
  piece.origin = std::floor(piece.origin);
  if (!piece.positions) piece.positions = next_positions_;
  next_positions_.clusters.first += static_cast<std::uint32_t>(hits.time.size());
  next_positions_.its.first += static_cast<std::uint32_t>(hits.its.time.size());
  next_positions_.trd.first += static_cast<std::uint32_t>(hits.trd.time.size());
  planner_.add(piece.origin, hits.time);
  if (!hits.time.empty()) {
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
  // The last slice may end before the readout frames of its collisions' ITS hits.
  const double points_end =
      std::max(p.end, std::min(p.core_end + reko::SliceConfig{}.guard, p.origin + max_slice_time));
  std::vector<SlicePart<Clusters>> clusters;
  std::vector<SlicePart<Points>> its, trd;
  for (const auto& [piece, latest] : held_) {
    if (piece.origin >= points_end) break;
    if (latest >= p.begin) clusters.push_back({&piece.hits, &piece.positions->clusters, piece.origin});
    its.push_back({&piece.hits.its, &piece.positions->its, piece.origin});
    trd.push_back({&piece.hits.trd, &piece.positions->trd, piece.origin});
  }
  gather_parts(clusters, p.origin, p.begin, p.end, slice.data, p.positions.clusters.listed);
  gather_parts(its, p.origin, p.origin, points_end, slice.data.its, p.positions.its.listed);
  gather_parts(trd, p.origin, p.origin, points_end, slice.data.trd, p.positions.trd.listed);
  const auto is_new = [&](float time) { return p.origin + time >= last_points_end_; };
  unused_its_ -= std::ranges::count_if(slice.data.its.time, is_new);
  unused_trd_ -= std::ranges::count_if(slice.data.trd.time, is_new);
  last_points_end_ = std::max(last_points_end_, points_end);
  return slice;
}

}  // namespace alice
