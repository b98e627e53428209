// SPDX-License-Identifier: Apache-2.0
// The one place that launches kernels. A kernel is a named functor with a static `label` for Kokkos Tools.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include <reko/core/detail/gpu_errors.hpp>
#include <reko/core/detail/multiprocessor.hpp>
#include <reko/core/detail/team.hpp>
#include <reko/core/detail/traits.hpp>

namespace reko::detail {

/// A closure that is not passed as a kernel argument goes through one buffer per device, which makes the host wait.
template <class Policy>
auto with_closure_as_argument(const Policy& policy) {
  return Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

template <class Kernel, class Policy, class Closure>
void launch(const Policy& policy, const Closure& closure) {
  static_assert(sizeof(Closure) <= 3072, "reko: a kernel's closure must fit in the 4 KiB of kernel arguments");
  static const std::string label = Kernel::label;  // built once, so that a launch does not touch the heap
  throw_if_first_is_refused(policy.space(), Kernel::label,
                            [&] { Kokkos::parallel_for(label, with_closure_as_argument(policy), closure); });
}

/// Enqueues kernel(i) for each i in [0, count).
template <class Exec, class Kernel>
void launch_range(const Exec& exec, std::size_t count, const Kernel& kernel) {
  static_assert(Kokkos::is_execution_space_v<Exec>, "reko: the first argument must be a Kokkos execution space");
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::size_t>, typename Traits<Exec>::RangeBounds>;
  if (count > 0) launch<Kernel>(Policy(exec, 0, count), kernel);
}

template <class T>
struct FillWith {
  static constexpr const char* label = "reko::fill";
  T* values;
  T value;

  KOKKOS_FUNCTION void operator()(std::size_t i) const { values[i] = value; }
};

/// Enqueues zeros for `count` integers. CUDA's own call costs the host half of what a launch does.
template <class Exec, class T>
void launch_zeros(const Exec& exec, T* values, std::size_t count) {
#if defined(KOKKOS_ENABLE_CUDA)
  if constexpr (std::is_same_v<Exec, Kokkos::Cuda>) {
    if (cudaMemsetAsync(values, 0, count * sizeof(T), exec.cuda_stream()) == cudaSuccess) return;
    cudaGetLastError();  // the launch reports what is wrong
  }
#endif
  launch_range(exec, count, FillWith<T>{values, 0});
}

/// launch_range() for long bodies whose time varies. A CPU hands them out as it goes, and a GPU in small teams.
template <class Exec, class Kernel>
void launch_uneven(const Exec& exec, std::size_t count, const Kernel& kernel) {
  static_assert(Kokkos::is_execution_space_v<Exec>, "reko: the first argument must be a Kokkos execution space");
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::size_t>, Kokkos::Schedule<Kokkos::Dynamic>,
                                     Kokkos::LaunchBounds<Traits<Exec>::uneven_threads>>;
  if (count > 0) launch<Kernel>(Policy(exec, 0, count).set_chunk_size(static_cast<int>(1 + count / 4096)), kernel);
}

template <class Kernel, int W>
struct PackClosure {
  Kernel kernel;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::size_t pack) const { kernel.template run<W>(pack * W); }
};

/// Enqueues kernel.run<W>(first) for the multiples of W in [0, count). W is 1 except for floats on a CPU.
template <class Real, class Exec, class Kernel>
void launch_packs(const Exec& exec, std::size_t count, const Kernel& kernel) {
  constexpr int W = is_host<Exec> && std::is_same_v<Real, float> ? host_lanes : 1;
  if (count == 0) return;
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::size_t>, Kokkos::Schedule<Kokkos::Dynamic>,
                                     typename Traits<Exec>::RangeBounds>;
  launch<Kernel>(Policy(exec, 0, (count + W - 1) / W), PackClosure<Kernel, W>{kernel});
}

template <class Kernel>
concept SharesMemory = requires {
  typename Kernel::Shared;
};

template <class Kernel>
struct SoloClosure {
  Kernel kernel;

  KOKKOS_FUNCTION void operator()(std::size_t task) const {
    if constexpr (SharesMemory<Kernel>) {
      typename Kernel::Shared shared;
      kernel(Solo<>{}, task, shared);
    } else {
      kernel(Solo<>{}, task);
    }
  }
};

/// The same address in shared memory. With Hold, a wave keeps it in a register: for sm_90, nvcc 13.0 otherwise works it
/// out again, in four instructions, in most blocks that use it.
template <bool Hold, class T>
KOKKOS_FORCEINLINE_FUNCTION T* address_of(T* shared) {
#if defined(__CUDA_ARCH__)
  if constexpr (Hold) {
    const unsigned address = wave_read(static_cast<unsigned>(__cvta_generic_to_shared(shared)), 0);
    shared = static_cast<T*>(__builtin_assume_aligned(__cvta_shared_to_generic(address), alignof(T)));
  }
#endif
  return shared;
}

template <class Kernel, int Threads, bool HoldsAddresses>
struct TeamClosure {
  Kernel kernel;

  template <class Member>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] const Member& member) const {
#if defined(REKO_DETAIL_ON_GPU)
    // Static shared memory has addresses that the compiler knows, which Kokkos' team scratch does not.
    __shared__ std::uint64_t exchange[Threads / wave_width];
    const WaveTeam<Member, Threads> team(member, address_of<HoldsAddresses>(exchange));
    const auto task = static_cast<std::size_t>(member.league_rank());
    if constexpr (SharesMemory<Kernel>) {
      __shared__ typename Kernel::Shared shared;
      kernel(team, task, *address_of<HoldsAddresses>(&shared));
    } else {
      kernel(team, task);
    }
#endif
  }
};

/// Enqueues teams whose registers are capped so that Resident of them fit on a multiprocessor. Kokkos refuses that on
/// a card which holds fewer, so the kernel is compiled for Fewest too, which every card holds.
template <class Kernel, int Threads, int Resident, int Fewest, class Exec, class Closure>
void launch_resident(const Exec& exec, int count, const Closure& closure) {
  const Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<Threads, Resident>> policy(exec, count, Threads);
  if constexpr (Resident > Fewest) {
    static const bool fits = [&] {  // asked once: Kokkos keeps one card's limits for all devices
      int largest_team = 0;
      throw_if_refused<Exec>(Kernel::label, [&] {
        largest_team = with_closure_as_argument(policy).team_size_max(closure, Kokkos::ParallelForTag{});
      });
      return largest_team >= Threads;
    }();
    if (!fits) return launch_resident<Kernel, Threads, Fewest, Fewest>(exec, count, closure);
  }
  launch<Kernel>(policy, closure);
}

/// A team's shared memory, at most. Kokkos takes 8 bytes a thread, and the team a few for each wave.
template <class Kernel>
constexpr int team_shared_bytes(int threads) {
  int bytes = 9 * (threads + 8);
  if constexpr (SharesMemory<Kernel>) bytes += static_cast<int>(sizeof(typename Kernel::Shared));
  return bytes;
}

/// Enqueues kernel(team, task) for each task in [0, count). A kernel that names a trivial type `Shared` gets one,
/// uninitialised and common to the team, as a third argument.
template <const Shape& shape, class Exec, class Kernel>
void launch_teams(const Exec& exec, std::size_t count, const Kernel& kernel) {
  static_assert(Kokkos::is_execution_space_v<Exec>, "reko: the first argument must be a Kokkos execution space");
  if (count == 0) return;
  if constexpr (is_host<Exec>) {
    using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::size_t>, Kokkos::Schedule<Kokkos::Dynamic>>;
    launch<Kernel>(Policy(exec, 0, count).set_chunk_size(static_cast<int>(1 + count / 1024)),
                   SoloClosure<Kernel>{kernel});
  } else {
    static_assert(is_host<Exec> || wave_width > 1, "reko: the GPU back ends are CUDA and HIP");
    constexpr int bytes = team_shared_bytes<Kernel>(shape.threads);
    static_assert(bytes <= Traits<Exec>::shared_bytes, "reko: a kernel's Shared is too large");
    constexpr int wanted = Traits<Exec>::caps_registers ? shape.resident : 0;
    launch_resident<Kernel, shape.threads, target_multiprocessor.holds(wanted, shape.threads, bytes),
                    smallest_multiprocessor.holds(wanted, shape.threads, bytes)>(
        exec, static_cast<int>(count), TeamClosure<Kernel, shape.threads, shape.holds_addresses>{kernel});
  }
}

}  // namespace reko::detail
