// SPDX-License-Identifier: Apache-2.0
#include "support/app/alice/frame.hpp"

#include <map>
#include <utility>

#include "support/formats/alice/columns.hpp"

namespace alice {

std::vector<FramePiece> cut_into_pieces(const Frame& frame) {
  constexpr double length = 64;
  std::map<double, FramePositions> members;  // by origin
  const auto share_out = [&](const std::vector<double>& times, Positions FramePositions::*kind) {
    for (std::uint32_t i = 0; i < times.size(); ++i) {
      (members[std::floor(times[i] / length) * length].*kind).listed.push_back(i);
    }
  };
  share_out(frame.time, &FramePositions::clusters);
  share_out(frame.its_time, &FramePositions::its);
  share_out(frame.trd_time, &FramePositions::trd);

  std::vector<FramePiece> pieces;
  for (auto& [origin, positions] : members) {
    FramePiece& piece = pieces.emplace_back(FramePiece{origin, {}});
    const auto times_of = [&](const std::vector<double>& times, const Positions& own) {
      std::vector<float> relative;
      relative.reserve(own.listed.size());
      for (const auto i : own.listed) relative.push_back(static_cast<float>(on_time_grid(times[i]) - piece.origin));
      return relative;
    };
    for_each_cluster_column(AppendRows{positions.clusters.listed}, piece.hits, frame.hits);
    for_each_point_column(AppendRows{positions.its.listed}, piece.hits.its, frame.hits.its);
    for_each_point_column(AppendRows{positions.trd.listed}, piece.hits.trd, frame.hits.trd);
    piece.hits.time = times_of(frame.time, positions.clusters);
    piece.hits.its.time = times_of(frame.its_time, positions.its);
    piece.hits.trd.time = times_of(frame.trd_time, positions.trd);
    piece.positions = std::move(positions);
  }
  return pieces;
}

}  // namespace alice
