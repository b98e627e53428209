// SPDX-License-Identifier: Apache-2.0
// Test data in the default execution space. Every column is an allocation of its own, of exactly its size and filled
// with junk, so that the sanitizers see any access past its end.
#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstring>
#include <random>
#include <reko/core.hpp>
#include <utility>
#include <vector>

namespace reko::test {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Team = Kokkos::TeamPolicy<Exec>::member_type;
using Random = std::mt19937;

/// In [0, count).
inline Index below(Random& random, std::size_t count) { return static_cast<Index>(random() % count); }
inline float between(Random& random, float low, float high) {
  return low + (high - low) * static_cast<float>(random() >> 8U) * 0x1p-24F;
}

template <class T>
void write(const Span<T, Memory>& to, const std::vector<T>& values) {
  reko::copy(Exec{}, to, Span<const T, Kokkos::HostSpace>(values.data(), values.size()));
  Exec{}.fence();
}

template <class T>
std::vector<std::remove_const_t<T>> read(const Span<T, Memory>& from) {
  std::vector<std::remove_const_t<T>> values(from.size());
  reko::copy(Exec{}, Span<std::remove_const_t<T>, Kokkos::HostSpace>(values.data(), values.size()), from);
  Exec{}.fence();
  return values;
}

template <template <template <class> class> class Fields>
std::vector<Row<Fields>> read(const Columns<Fields, Memory>& from) {
  const Buffer<Fields, Kokkos::HostSpace> host("rows", from.size());
  reko::copy(Exec{}, host.columns(), from);
  Exec{}.fence();
  std::vector<Row<Fields>> rows(from.size());
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = host.columns().row(i);
  return rows;
}

template <template <template <class> class> class Fields>
using Segments = std::vector<std::vector<Row<Fields>>>;

template <template <template <class> class> class Fields>
Segments<Fields> read(const Ragged<Fields, Memory>& from) {
  const auto offsets = read(from.offsets);
  const auto rows = read(from.rows);
  Segments<Fields> segments(from.segments());
  for (std::size_t s = 0; s < segments.size(); ++s) {
    for (Index i = offsets[s]; i < offsets[s + 1]; ++i) segments[s].push_back(rows.at(i));
  }
  return segments;
}

inline std::vector<Fault> faults(const Status<Memory>& status) {
  return read(Span<Fault, Memory>(status.fault, status.size()));
}

/// Owns what it hands out.
class Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { Exec{}.fence(); }

  template <class T>
  Span<T, Memory> junk(std::size_t size) {
    const auto bytes = blocks_.emplace_back("test", size * sizeof(T)).bytes();
    std::vector<std::byte> noise(bytes.size());
    for (std::size_t i = 0; i < std::min<std::size_t>(noise.size(), 1021); ++i)
      noise[i] = static_cast<std::byte>(random_());
    for (std::size_t i = 1021; i < noise.size(); i *= 2)
      std::memcpy(&noise[i], noise.data(), std::min(i, noise.size() - i));
    write(bytes, noise);
    return {reinterpret_cast<T*>(bytes.data()), size};
  }

  template <class T>
  Span<T, Memory> hold(const std::vector<T>& values) {
    const auto span = allocate<T>(values.size());
    write(span, values);
    return span;
  }

  template <template <template <class> class> class Fields>
  Columns<Fields, Memory> columns(std::size_t size) {
    return {pointers<Fields>(size, true, detail::FieldNumbers<Fields>{}), size};
  }

  template <template <template <class> class> class Fields>
  Columns<Fields, Memory> columns(const std::vector<Row<Fields>>& rows) {
    const Buffer<Fields, Kokkos::HostSpace> host("rows", rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) host.columns().set_row(i, rows[i]);
    const Columns<Fields, Memory> result{pointers<Fields>(rows.size(), false, detail::FieldNumbers<Fields>{}),
                                         rows.size()};
    reko::copy(Exec{}, result, host.columns());
    Exec{}.fence();
    return result;
  }

  template <template <template <class> class> class Fields>
  Ragged<Fields, Memory> ragged(std::size_t segments, std::size_t capacity) {
    return {junk<Index>(segments + 1), columns<Fields>(capacity)};
  }

  template <template <template <class> class> class Fields>
  Ragged<Fields, Memory> ragged(const Segments<Fields>& segments) {
    std::vector<Index> offsets{0};
    std::vector<Row<Fields>> rows;
    for (const auto& segment : segments) {
      rows.insert(rows.end(), segment.begin(), segment.end());
      offsets.push_back(static_cast<Index>(rows.size()));
    }
    return {hold(offsets), columns<Fields>(rows)};
  }

  Workspace<Memory> workspace(std::size_t bytes) { return {junk<std::byte>(bytes).data(), bytes}; }

  Status<Memory> status(std::size_t events) {
    const auto result = columns<StatusFields>(events);
    clear_status(Exec{}, result);
    return result;
  }

 private:
  template <class T>
  Span<T, Memory> allocate(std::size_t size) {
    return {reinterpret_cast<T*>(blocks_.emplace_back("test", size * sizeof(T)).bytes().data()), size};
  }
  template <class T>
  void point(T*& column, std::size_t size, bool with_junk) {
    column = (with_junk ? junk<T>(size) : allocate<T>(size)).data();
  }
  template <template <template <class> class> class Fields, std::size_t... I>
  Fields<Pointer> pointers(std::size_t size, bool with_junk, std::index_sequence<I...> /*numbers*/) {
    Fields<Pointer> result{};
    (point(detail::field<I, sizeof...(I)>(result), size, with_junk), ...);
    return result;
  }

  std::vector<Block<Memory>> blocks_;
  Random random_{12345};
};

inline constexpr int largest_team = 256;

/// One thread takes the vector code of a CPU; more take the code that GPUs run.
inline std::vector<int> team_sizes() {
  if (!detail::is_host<Exec>) return {1, 64, largest_team};
  return Exec{}.concurrency() > 1 ? std::vector{1, 2} : std::vector{1};
}

template <class Body>
struct TeamCall {
  Body body;
  Outcome* outcomes;

  KOKKOS_FUNCTION void operator()(const Team& team) const { outcomes[team.team_rank()] = body(team); }
};

/// Runs `Outcome body(team)` as a user's kernel would. Throws if the threads get different outcomes.
template <class Body>
Outcome run_team(int threads, const Body& body) {
  Pool pool;
  const auto outcomes = pool.junk<Outcome>(threads);
  Kokkos::parallel_for(Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<largest_team>>(1, threads),
                       TeamCall<Body>{body, outcomes.data()});
  const auto all = read(outcomes);
  for (const Outcome& own : all) {
    detail::Require("run_team").that(own.fault == all[0].fault && own.count == all[0].count, "the threads disagree");
  }
  return all[0];
}

}  // namespace reko::test
