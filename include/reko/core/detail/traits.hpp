// SPDX-License-Identifier: Apache-2.0
// Launch shapes for each back end.
#pragma once

#include <cstddef>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include <reko/core/detail/wave.hpp>

namespace reko::detail {

template <class Exec>
inline constexpr bool is_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

/// A GPU team. A CPU gives each team's work to one thread.
struct Shape {
  int threads;
  int resident;  ///< teams to fit on a multiprocessor that has room, which caps the registers; 0 leaves them free
  bool holds_addresses = false;  ///< of shared memory, in registers: see address_of()
};

/// CUDA starts a launch's teams in order, as CUB's scan assumes too. Elsewhere a team that waits for others takes a
/// ticket.
#if defined(KOKKOS_ENABLE_CUDA)
inline constexpr bool teams_start_in_order = true;
#else
inline constexpr bool teams_start_in_order = false;
#endif

/// Measured on an H100 and an H200.
template <class Exec>
struct CudaTraits {
  static constexpr int shared_bytes = 48 * 1024;  // for a team
  static constexpr bool caps_registers = true;    // by a shape's `resident`
  using RangeBounds = Kokkos::LaunchBounds<>;     // of launch_range() and launch_packs()

  static constexpr Shape whole_batch{1024, 1};  // one team that walks over all events
  static constexpr Shape whole_event{1024, 1};  // one team for an event of thousands of modules
  static constexpr Shape short_segment{wave_width, 0};
  static constexpr Shape long_segment{256, 0};
  static constexpr std::size_t short_segment_rows = 128;  // the mean size up to which segments count as short
  static constexpr unsigned uneven_threads = 64;
  static constexpr std::size_t strided_teams = is_host<Exec> ? 256 : 16384;

  static constexpr Shape sort_by_quads{128, 0};
  static constexpr std::size_t sort_by_quads_rows = is_host<Exec> ? 64 : 160;  // for a mean size below this
  static constexpr std::size_t sort_few_segments = 512;  // up to here a GPU's teams check the offsets themselves

  static constexpr Shape scan{256, 2};
  static constexpr int scan_quads = 16;              // groups of four counts that a thread holds
  static constexpr unsigned scan_tiles_in_turn = 3;  // up to here one launch of one team is faster than two launches
  static constexpr unsigned scan_few_tiles = 16;     // up to here looking back is faster than a second launch
  static constexpr std::size_t scan_rows_in_cache = 10000000;

  static constexpr Shape decode{256, 0, true};
  static constexpr Shape decode_retina{256, 0};
  static constexpr Shape label_pixels{256, 0};
  static constexpr Shape place_clusters{640, 3};
  static constexpr Shape sort_hits{512, 3, true};
  static constexpr Shape search{wave_width, 28};
  static constexpr unsigned search_size_classes = 4;
  static constexpr Shape consolidate{512, 0};

  static constexpr unsigned seed_listing_hits = is_host<Exec> ? 4096 : 1;  // for a task

  static constexpr Shape frame{wave_width, 20};
  static constexpr Shape beam_fit{256, 0};
  static constexpr Shape peaks{128, 8};
  static constexpr Shape beamline{128, 10, true};
  static constexpr Shape vertex_fit{128, 7};

  static constexpr Shape walk_feds{448, 0};
  static constexpr Shape fill_digis{128, 12};
  static constexpr Shape strip_tile{128, 10, true};
  static constexpr Shape strip_copy{128, 10};
  static constexpr std::size_t strip_tiles_per_team = is_host<Exec> ? 8 : 1;

  static constexpr Shape list_intervals{128, 0};
  template <int Channels>
  struct Unet {
    static constexpr Shape on_tensor_cores{2 * Channels, 256 / Channels};
    static constexpr Shape plain{Channels == 16 ? 64 : 128, 0};
  };
  static constexpr int network_pairs = 4;        // of positions, whose sums a thread of `plain` holds
  static constexpr int teams_per_pv_event = 16;  // about as many as an event has intervals with tracks
  static constexpr std::size_t events_for_few_teams = 64;
};

/// For AMD's gfx90a and gfx942: reasoned from the assembly, not measured. A compute unit has 64 KiB of shared memory
/// and four SIMDs, each with 512 registers a lane for its waves.
template <class Exec>
struct CdnaTraits : CudaTraits<Exec> {
  static constexpr int shared_bytes = 64 * 1024;
  static constexpr bool caps_registers = false;   // HIP reads a second bound as waves for each SIMD, and would spill
  using RangeBounds = Kokkos::LaunchBounds<256>;  // HIP's default of 1024 threads caps a thread at 128 registers

  // With 16 quads a thread needs up to 273 registers, and spills.
  static constexpr int scan_quads = 8;
  static constexpr unsigned scan_tiles_in_turn = 6;

  // Shared memory lets in only one to three of these teams, so each has twice the threads, and so CUDA's waves.
  static constexpr Shape label_pixels{512, 0};
  static constexpr Shape place_clusters{1024, 0};
  static constexpr Shape sort_hits{1024, 0};
  static constexpr Shape beamline{256, 0};
  static constexpr Shape vertex_fit{256, 0};
  static constexpr Shape fill_digis{256, 0};
  static constexpr Shape strip_tile{256, 0};
};

/// For AMD's gfx1100, likewise. Two compute units share 128 KiB and hold 2048 threads, so the larger teams suit it
/// too. But a wave has 32 lanes, and a thread at most 256 registers.
template <class Exec>
struct RdnaTraits : CdnaTraits<Exec> {
  static constexpr int network_pairs = 2;          // 4 spill
  static constexpr Shape beam_fit{wave_width, 0};  // sums over several waves spill
};

// Emulated waves take AMD's shapes, because no card has run those.
#if defined(KOKKOS_ENABLE_HIP) || defined(REKO_DETAIL_EMULATED_WAVE)
template <class Exec>
using Traits = std::conditional_t<is_host<Exec>, CudaTraits<Exec>,
                                  std::conditional_t<wave_width == 64, CdnaTraits<Exec>, RdnaTraits<Exec>>>;
#else
template <class Exec>
using Traits = CudaTraits<Exec>;
#endif

}  // namespace reko::detail
