// SPDX-License-Identifier: Apache-2.0
#include "support/app/stream.hpp"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <sched.h>

#include "support/app/device.hpp"
#include "support/app/launch.hpp"
#include "support/app/stream_space.hpp"

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
// jemalloc's options. A host that feeds a GPU spends much time on page faults, unless it has huge pages and keeps them.
extern "C" {
const char* malloc_conf = "thp:always,oversize_threshold:0";
}
#endif

namespace common {
namespace {

std::optional<int> own_rank_in_node;

template <class Space>
std::vector<Space> partition(const Space& whole, int count) {
  return Kokkos::Experimental::partition_space(whole, std::vector<int>(static_cast<std::size_t>(count), 1));
}

#ifdef KOKKOS_ENABLE_OPENMP
// partition_space aborts in Kokkos 4 with fewer threads than parts, and in Kokkos 5.0 returns the default instance
// for every part unless OpenMP nesting is on.
[[maybe_unused]] std::vector<Kokkos::OpenMP> partition(const Kokkos::OpenMP& whole, int count) {
  const int threads = whole.concurrency();
  std::vector<Kokkos::OpenMP> parts;
  parts.reserve(static_cast<std::size_t>(count));
  for (int part = 0; part < count; ++part) {
    parts.emplace_back(std::max(1, (threads + count - 1 - part) / count));
  }
  return parts;
}
#endif

/// With OMP_PROC_BIND, OpenMP has tied the main thread to one core, which the threads of file work would inherit.
void unbind_main_thread() {
#ifdef KOKKOS_ENABLE_OPENMP
  cpu_set_t all{};
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET(core, &all);
  }
  if (CPU_COUNT(&all) > 0) sched_setaffinity(0, sizeof(all), &all);
#endif
}

}  // namespace

void set_rank_in_node(std::optional<int> rank) { own_rank_in_node = rank; }

std::optional<int> device_in_use() {
  if (!Runtime::on_device()) return std::nullopt;
  return Kokkos::device_id();
}

Runtime::Runtime() : owns_kokkos_(!Kokkos::is_initialized()) {
  if (!owns_kokkos_) return;
  Kokkos::InitializationSettings settings;
  settings.set_disable_warnings(true);
  const int devices = own_rank_in_node ? Kokkos::num_devices() : 0;
  if (const auto device = choose_device(own_rank_in_node, devices, own_environment)) settings.set_device_id(*device);
  Kokkos::initialize(settings);
  unbind_main_thread();
}

Runtime::~Runtime() {
  if (owns_kokkos_) {
    Kokkos::finalize();
  }
}

std::string Runtime::backend() { return Kokkos::DefaultExecutionSpace::name(); }

bool Runtime::on_device() { return !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>; }

bool Runtime::runs_streams_at_once() { return on_device() || backend() == "OpenMP" || backend() == "Serial"; }

Stream::Stream() : instance_(std::make_shared<const Instance>()) {}

Stream::Stream(std::shared_ptr<const Instance> instance) : instance_(std::move(instance)) {}

void Stream::wait() const { instance_->space.fence("common::Stream::wait"); }

int Stream::concurrency() const { return instance_->space.concurrency(); }

std::vector<Stream> make_streams(int count) {
  if (count < 1) {
    throw std::invalid_argument("make_streams: at least one stream is needed");
  }
  std::vector<Stream> streams;
  streams.reserve(static_cast<std::size_t>(count));
  for (const auto& space : partition(Kokkos::DefaultExecutionSpace(), count)) {
    streams.push_back(make_stream(space));
  }
  return streams;
}

}  // namespace common
