// SPDX-License-Identifier: Apache-2.0
// A Correlation through KokkosBatched::TeamGemm. Needs Kokkos-Kernels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <KokkosBatched_Gemm_Decl.hpp>
#include <KokkosBatched_Gemm_Team_Impl.hpp>

#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/nn/detail/layers/correlation.hpp>

namespace reko::detail {

/// A slot for each team: the inputs and the sums of one tile of columns. Teams take tiles in turn.
struct GemmScratch {
  static constexpr int columns = 32;
  static constexpr std::size_t budget_bytes = 16'000'000;
  std::size_t teams, slot_floats;
  float* slots;

  /// `slot_rows` is the product's depth plus its rows.
  KOKKOS_FUNCTION GemmScratch(ScratchCarver& carver, std::size_t max_teams, std::size_t slot_rows)
      : teams(lesser(max_teams, greater(budget_bytes / (slot_rows * columns * sizeof(float)), std::size_t{1}))),
        slot_floats(slot_rows * columns),
        slots(carver.span<float>(teams * slot_floats).data()) {}
};

inline constexpr int gemm_team_threads = 256;  ///< on a GPU

template <class Exec>
std::size_t most_gemm_teams(const Exec& exec) {
  return static_cast<std::size_t>(std::max(exec.concurrency() / (is_host<Exec> ? 1 : gemm_team_threads), 1));
}

inline std::size_t gemm_slot_rows(const Require& require, int inputs, int outputs, int taps) {
  const std::size_t rows = count_values({inputs, taps}) + count_values({outputs});
  require_within(require, "inputs * taps + outputs", static_cast<std::int64_t>(rows), 2, 1 << 24);
  return rows;
}

/// The weights must be row-major [outputs, inputs, taps].
struct CorrelateByGemm {
  static constexpr const char* label = "reko::nn::correlate_by_gemm";
  Correlation layer;
  GemmScratch scratch;

  template <class T>
  using Matrix = Kokkos::View<T**, Kokkos::LayoutRight, AnyMemory, Kokkos::MemoryUnmanaged>;

  template <class Member>
  KOKKOS_FUNCTION void operator()(const Member& team) const {
    using Plain = KokkosBatched::Trans::NoTranspose;
    using Gemm = KokkosBatched::TeamGemm<Member, Plain, Plain, KokkosBatched::Algo::Gemm::Blocked>;
    constexpr int columns = GemmScratch::columns;
    const int depth = layer.inputs * layer.taps;
    float* slot = scratch.slots + team.league_rank() * scratch.slot_floats;
    const Matrix<const float> weights(layer.weight, layer.outputs, depth);
    const Matrix<float> values(slot, depth, columns);
    const Matrix<float> sums(slot + depth * columns, layer.outputs, columns);
    // A thread keeps its column, if the team has as many threads as a tile has columns.
    const int across = lesser(team.team_size(), int{columns});
    const int down = team.team_size() / across;
    const int first_row = team.team_rank() / across;

    for (int first = team.league_rank() * columns; first < layer.columns(); first += team.league_size() * columns) {
      for (int j = team.team_rank() % across; j < columns; j += across) {
        const Correlation::Column place = layer.column(first + j);
        for (int tap = 0; tap < layer.taps; ++tap) {
          const int source = layer.source(place, tap);
          for (int c = first_row; c < layer.inputs; c += down) {
            values(c * layer.taps + tap, j) = source >= 0 ? layer.input[source + c * layer.input_length] : 0;
          }
        }
        for (int o = first_row; o < layer.outputs; o += down) sums(o, j) = layer.bias[o];
      }
      team.team_barrier();
      Gemm::invoke(team, 1.0F, weights, values, 1.0F, sums);
      team.team_barrier();
      for (int j = team.team_rank() % across; j < columns && first + j < layer.columns(); j += across) {
        float* output = layer.output + layer.column(first + j).output;
        for (int o = first_row; o < layer.outputs; o += down) {
          output[o * layer.output_length] = layer.activation(sums(o, j));
        }
      }
    }
  }
};

template <class Exec>
void launch_gemm(const Exec& exec, const Require& require, const Correlation& layer,
                 const Workspace<AnyMemory>& workspace) {
  const auto scratch = carve<GemmScratch>(require, workspace, most_gemm_teams(exec),
                                          gemm_slot_rows(require, layer.inputs, layer.outputs, layer.taps));
  const int tiles = (layer.columns() + GemmScratch::columns - 1) / GemmScratch::columns;
  if (tiles == 0) return;
  using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<gemm_team_threads>>;
  launch<CorrelateByGemm>(
      Policy(exec, std::min(tiles, static_cast<int>(scratch.teams)), is_host<Exec> ? 1 : gemm_team_threads),
      CorrelateByGemm{layer, scratch});
}

}  // namespace reko::detail
