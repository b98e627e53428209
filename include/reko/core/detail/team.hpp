// SPDX-License-Identifier: Apache-2.0
// The threads that work on one event. A kernel body is written once against this interface, and runs on
//   Solo         one CPU thread with vector lanes and no atomics,
//   WaveTeam     a GPU team of whole waves, or
//   KokkosTeam   any Kokkos team: the portable twin of WaveTeam.
// Every thread must reach each collective call (barrier, reduce, prefix, append), and each such call is a barrier.
#pragma once

#include <cstdint>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include <reko/core/detail/pack.hpp>
#include <reko/core/detail/wave.hpp>

namespace reko::detail {

template <int Lanes = host_lanes>
struct Solo {
  static constexpr bool alone = true;
  static constexpr int lanes = Lanes;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int rank() { return 0; }
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int size() { return 1; }
  KOKKOS_FORCEINLINE_FUNCTION static void barrier() {}

  /// The join (Sum, AnyBits, Least or Most) of all threads' values.
  template <class T, class Join>
  KOKKOS_FORCEINLINE_FUNCTION static T reduce(T value, Join /*join*/) {
    return value;
  }
  /// `total` plus the values of lower ranks. Adds all values to `total`.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T prefix(T value, T& total) {
    const T before = total;
    total += value;
    return before;
  }
  /// prefix() for values of 0 and 1: the thread's place in a list of `count` entries.
  KOKKOS_FORCEINLINE_FUNCTION static int append(bool wanted, int& count) { return prefix(wanted ? 1 : 0, count); }

  // Access to a value that other threads of the team may be changing. Each returns the old value.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T peek(const T& place) {
    return place;
  }
  /// Sets a flag to 1, as other threads may be doing.
  KOKKOS_FORCEINLINE_FUNCTION static void raise(std::uint8_t& flag) { flag = 1; }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T fetch_add(T& place, T value) {
    return prefix(value, place);
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T fetch_min(T& place, T value) {
    const T old = place;
    place = lesser(old, value);
    return old;
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T fetch_or(T& place, T value) {
    const T old = place;
    place = old | value;
    return old;
  }
};

template <class Member>
class KokkosTeam {
 public:
  static constexpr bool alone = false;
  static constexpr int lanes = 1;

  KOKKOS_FORCEINLINE_FUNCTION explicit KokkosTeam(const Member& member) : member_(member) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int rank() const { return member_.team_rank(); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int size() const { return member_.team_size(); }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member_.team_barrier(); }

  template <class T, class Join>
  KOKKOS_FUNCTION T reduce(T value, Join /*join*/) const {
    using Extreme = std::conditional_t<std::is_same_v<Join, Least>, Kokkos::Min<T>, Kokkos::Max<T>>;
    using Unsummed = std::conditional_t<std::is_same_v<Join, AnyBits>, Kokkos::BOr<T>, Extreme>;
    using Reducer = std::conditional_t<std::is_same_v<Join, Sum>, Kokkos::Sum<T>, Unsummed>;
    barrier();
    member_.team_reduce(Reducer(value));
    barrier();
    return value;
  }
  template <class T>
  KOKKOS_FUNCTION T prefix(T value, T& total) const {
    barrier();
    const T before = total + member_.team_scan(value);
    total += reduce(value, Sum{});
    return before;
  }
  KOKKOS_FUNCTION int append(bool wanted, int& count) const { return prefix(wanted ? 1 : 0, count); }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T peek(T& place) {
#if defined(REKO_DETAIL_ON_GPU)  // as fast as a load that bypasses the cache, and valid on shared memory
    return atomicOr(&place, T{0});
#else
    return Kokkos::atomic_load(&place);
#endif
  }
  KOKKOS_FORCEINLINE_FUNCTION static void raise(std::uint8_t& flag) {
#if defined(REKO_DETAIL_ON_GPU)  // equal stores need no atomics here, and one on a byte would take a lock
    flag = 1;
#else
    Kokkos::atomic_store(&flag, std::uint8_t{1});
#endif
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T fetch_add(T& place, T value) {
#if defined(REKO_DETAIL_ON_GPU)  // Kokkos 5.0 tests each address for its memory space at run time
    return atomicAdd(&place, value);
#else
    return Kokkos::atomic_fetch_add(&place, value);
#endif
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T fetch_min(T& place, T value) {
#if defined(REKO_DETAIL_ON_GPU)
    return atomicMin(&place, value);
#else
    return Kokkos::atomic_fetch_min(&place, value);
#endif
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T fetch_or(T& place, T value) {
    return Kokkos::atomic_fetch_or(&place, value);
  }

 private:
  const Member& member_;
};

/// For a team of exactly Threads threads, a multiple of the wave, with a vector length of 1.
template <class Member, int Threads>
class WaveTeam : public KokkosTeam<Member> {
 public:
  static_assert(Threads % wave_width == 0);
  static constexpr int waves = Threads / wave_width;

  /// `exchange` is team scratch for one 64-bit value a wave.
  KOKKOS_FORCEINLINE_FUNCTION WaveTeam(const Member& member, void* exchange)
      : KokkosTeam<Member>(member), exchange_(exchange) {}

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int size() { return Threads; }
#if defined(__CUDA_ARCH__)  // Kokkos 5.0 tests the block's shape at each barrier
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { waves == 1 ? __syncwarp() : __syncthreads(); }
#endif
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int lane() const { return this->rank() & (wave_width - 1); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int wave() const {
    return static_cast<int>(static_cast<unsigned>(this->rank()) / wave_width);
  }

  template <class T, class Join>
  KOKKOS_FORCEINLINE_FUNCTION T reduce(T value, Join join) const {
    value = wave_reduce(value, lane(), join);
    if constexpr (waves > 1) {
      const T* of_wave = publish(value);
      if constexpr (joins_in_lanes<T>) {
        value = wave_reduce(lane() < waves ? of_wave[lane()] : std::is_same_v<Join, Sum> ? T{} : value, lane(), join);
      } else {
        value = of_wave[0];
        for (int w = 1; w < waves; ++w) value = join(value, of_wave[w]);
      }
    }
    this->barrier();
    return value;
  }
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T prefix(T value, T& total) const {
    const T through = wave_inclusive_scan(value, lane(), Sum{});
    static_assert(std::is_integral_v<T>);
    return wave_prefix(waves > 1 ? through : wave_read(through, wave_width - 1), total) + (through - value);
  }
  KOKKOS_FORCEINLINE_FUNCTION int append(bool wanted, int& count) const {
    using Kokkos::Experimental::popcount_builtin;
    const LaneMask votes = wave_vote(wanted);
    return wave_prefix(popcount_builtin(votes), count) + popcount_builtin(votes & ((LaneMask{1} << lane()) - 1));
  }

 private:
  /// Whether the waves' values are joined with one in each lane, rather than in a loop.
  template <class T>
  static constexpr bool joins_in_lanes = std::is_integral_v<T>&& waves > (wave_reduces_at_once<T> ? 4 : 16);

  /// Takes the last lane's value.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION const T* publish(T wave_value) const {
    auto* of_wave = static_cast<T*>(exchange_);
    if (lane() == wave_width - 1) of_wave[wave()] = wave_value;
    this->barrier();
    return of_wave;
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T wave_prefix(T wave_sum, T& total) const {
    T before = total;
    if constexpr (joins_in_lanes<T>) {
      const T* of_wave = publish(wave_sum);
      const T own = lane() < waves ? of_wave[lane()] : T{};
      before += wave_reduce(lane() < wave() ? own : T{}, lane(), Sum{});
      total += wave_reduce(own, lane(), Sum{});
    } else if constexpr (waves > 1) {
      const T* of_wave = publish(wave_sum);
      for (int w = 0; w < waves; ++w) {
        if (w == wave()) before = total;
        total += of_wave[w];
      }
    } else {
      total += wave_sum;
    }
    this->barrier();
    return before;
  }

  void* exchange_;
};

/// Runs `body(team)` on the caller's own team, after a barrier.
template <class Member, class Body>
KOKKOS_FUNCTION auto with_team(const Member& member, const Body& body) {
#if defined(REKO_DETAIL_ON_GPU)
  if (blockDim.x != 1) Kokkos::abort("reko: a team function needs a team with a vector length of 1");
#else
  if (member.team_size() == 1) return body(Solo<>{});
#endif
  member.team_barrier();
  return body(KokkosTeam<Member>(member));
}

}  // namespace reko::detail
