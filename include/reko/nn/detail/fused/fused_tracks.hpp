// SPDX-License-Identifier: Apache-2.0
// From an event's tracks to the UNet's input for one interval, in a team's fast memory.
#pragma once

#include <reko/core/columns.hpp>
#include <reko/core/detail/loops.hpp>
#include <reko/nn/detail/fused/fused_network.hpp>

namespace reko::detail {

KOKKOS_FORCEINLINE_FUNCTION float interval_start(int interval) {
  return PvGrid::z_min + PvGrid::interval_length * static_cast<float>(interval);
}

/// False for NaN.
KOKKOS_FORCEINLINE_FUNCTION bool enters_interval(float z, int interval) {
  const float start = interval_start(interval);
  return z > start - PvGrid::margin && z < start + (PvGrid::interval_length + PvGrid::margin);
}

/// Tracks pass through the dense layers 32 at a time, in their order, so any number may be in an interval.
template <class Tiles>
class FusedTracks {
 public:
  using Value = typename Tiles::Value;
  using Features = ConstColumns<TrackFeatureFields, AnyMemory>;

  static constexpr int max_threads = 128;
  static constexpr int per_float = Tiles::per_float;
  static constexpr int stride = 2 * hidden_columns + Tiles::padding;
  static constexpr int hidden_size = summed_rows / 2 * stride;
  static constexpr int queue_length = 2 * max_threads;
  static constexpr int totals_place = 2 * hidden_size + queue_length * per_float;
  /// Values of the pool that are used.
  static constexpr int size = totals_place + unet_length * max_latent_channels * per_float;

  KOKKOS_FORCEINLINE_FUNCTION FusedTracks(const Tiles& tiles, const FusedNetwork& network, Value* pool)
      : tiles_(tiles), network_(network), pool_(pool) {}

  /// Collective, and ends with a barrier. Returns the sums, [bin][network.latent_width], at totals_place.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION const float* sum(const Team& team, const Features& tracks, int interval) const {
    const int columns = unet_length * network_.latent_width;
    float* totals = floats(totals_place);
    for_each(team, columns, [&](int i) { totals[i] = 0; });
    const auto count = static_cast<int>(tracks.size());
    for (int seen = 0, queued = 0, done = 0;; done += summed_rows) {
      for (; seen < count && queued - done < summed_rows; seen += max_threads) {
        enqueue(team, tracks, seen, interval, queued);
      }
      team.barrier();
      const int rows = lesser(queued - done, int{summed_rows});
      if (rows <= 0) return totals;

      for_each(team, summed_rows, [&](int row) {
        Row<TrackFeatureFields> track{};
        if (row < rows) {
          track = tracks.row(same_bits<int>(queued_track(done + row)));
          track.z -= interval_start(interval);
        }
        put_features(track, hidden(0).at(row));
      });
      team.barrier();
      REKO_DETAIL_KEEP_LOOP
      for (int l = 0; l < hidden_layers; ++l) {
        tiles_.template multiply<Product<summed_rows, hidden_columns, 1, Finish::leaky_relu>>(
            team, {hidden(l), l == 0 ? feature_inputs : nn::PvFinderModel::hidden, rows},
            network_.layer(network_.hidden + l * network_.hidden_bytes), hidden(l + 1));
        team.barrier();
      }
      tiles_.add_leaky_rows(team, {hidden(hidden_layers), nn::PvFinderModel::hidden, rows},
                            network_.layer(network_.to_latent), columns, totals);
    }
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float* floats(int place) const {
    return reinterpret_cast<float*>(pool_ + place);
  }
  /// The queue is a ring, which holds the bits of track numbers.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float& queued_track(int place) const {
    return floats(2 * hidden_size)[place & (queue_length - 1)];
  }

  /// Collective. Looks at max_threads tracks, which a GPU's threads load together.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void enqueue(const Team& team, const Features& tracks, int first, int interval,
                                           int& queued) const {
    constexpr int run = max_threads / Team::size();
    const int last = static_cast<int>(tracks.size()) - 1;
    float z[run];
    REKO_DETAIL_UNROLL
    for (int k = 0; k < run; ++k) z[k] = tracks.z[lesser(first + k * team.size() + team.rank(), last)];
    REKO_DETAIL_UNROLL_BY_4
    for (int k = 0; k < run; ++k) {
      const int track = first + k * team.size() + team.rank();
      const bool enters = track <= last && enters_interval(z[k], interval);
      const int place = team.append(enters, queued);
      if (enters) queued_track(place) = same_bits<float>(track);
    }
  }

  /// The input of layer l.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Positions<Value> hidden(int l) const {
    return {pool_ + (l & 1) * hidden_size, stride, hidden_columns};
  }

  KOKKOS_FORCEINLINE_FUNCTION void put_features(const Row<TrackFeatureFields>& track, Value* to) const {
    constexpr int features = nn::PvFinderModel::features;
    const float values[features]{track.z, track.x, track.y, track.a, track.b, track.c, track.d, track.e, track.f};
    float inputs[hidden_columns]{};
    REKO_DETAIL_UNROLL
    for (int i = 0; i < features; ++i) {
      inputs[i] = inputs[2 * features + i] = values[i];
      inputs[features + i] = values[i] - tiles_.rounded(values[i]);
    }
    REKO_DETAIL_UNROLL
    for (int i = 0; i < hidden_columns; i += 4)
      tiles_.put(to + i, inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]);
  }

  Tiles tiles_;
  const FusedNetwork& network_;
  Value* pool_;
};

}  // namespace reko::detail
