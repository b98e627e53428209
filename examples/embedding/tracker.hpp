// SPDX-License-Identifier: Apache-2.0
// A pipeline of Reko behind a header without Kokkos. Its user brings the stream, the arrays and the scratch memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace embedding {

/// Planes across the beam, at 100, 130, 160... mm.
inline constexpr std::uint32_t planes = 12;
constexpr float plane_z(std::uint32_t plane) { return 100 + 30 * static_cast<float>(plane); }

/// For a whole batch. The work that is enqueued depends on these alone, and not on what the events hold.
struct Capacity {
  std::size_t events, hits, tracks;
};

/// Event e has the hits from offsets[e] to offsets[e + 1].
struct HitArrays {
  std::uint32_t* offsets;
  float *x, *y, *z;
  std::uint16_t* plane;
  std::uint32_t* id;
};

/// Event e has the tracks from offsets[e] to offsets[e + 1]. Each is given where it is nearest the beam.
struct TrackArrays {
  std::uint8_t* faults;  ///< for each event; 0 if it has none
  std::uint32_t* offsets;
  float *z, *tx, *ty, *chi2;
};

/// Starts and ends Kokkos. Make one before any Tracker, and keep it until they are gone.
[[nodiscard]] std::shared_ptr<void> start_kokkos();

/// Make them one after the other, at start-up. One thread at a time may use each.
class Tracker {
 public:
  /// `stream` is a cudaStream_t or a hipStream_t. On a CPU it is not used, and the calling thread does the work.
  explicit Tracker(const Capacity& capacity, void* stream = nullptr);
  ~Tracker();

  [[nodiscard]] std::size_t scratch_bytes() const;
  /// Neither allocates nor waits. All memory is the device's, and `scratch` is aligned to 16 bytes.
  void enqueue(const HitArrays& hits, const TrackArrays& tracks, void* scratch) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace embedding
