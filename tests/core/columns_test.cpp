// SPDX-License-Identifier: Apache-2.0
#include <cstdint>
#include <reko/core.hpp>
#include <type_traits>
#include <vector>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {

template <template <class> class Field>
struct PointFields {
  Field<float> x;
  Field<std::uint8_t> layer;
  Field<double> time;
};

struct ShiftPoints {
  ConstRagged<PointFields, Memory> from;
  Columns<PointFields, Memory> to;

  KOKKOS_FUNCTION void operator()(int segment) const {
    const auto points = from[segment];
    for (std::size_t i = 0; i < points.size(); ++i) {
      Row<PointFields> point = points.row(i);
      point.x += static_cast<float>(segment);
      to.set_row(from.offsets[segment] + i, point);
    }
  }
};

namespace {

using Host = Kokkos::HostSpace;

static_assert(std::is_convertible_v<Columns<PointFields, Host>, ConstColumns<PointFields, Host>>);
static_assert(!std::is_convertible_v<ConstColumns<PointFields, Host>, Columns<PointFields, Host>>);
static_assert(!std::is_convertible_v<Columns<StatusFields, Host>, Columns<PointFields, Host>>);
static_assert(!std::is_convertible_v<Span<const Index, Host>, Span<Index, Host>>);
static_assert(!std::is_convertible_v<Span<int, Host>, Span<Index, Host>>);
static_assert(sizeof(Columns<PointFields, Host>) == 3 * sizeof(void*) + sizeof(std::size_t));

TEST_CASE("Columns bind arrays that the caller already has") {
  std::vector<float> x{1, 2, 3};
  std::vector<std::uint8_t> layer{4, 5, 6};
  std::vector<double> time{7, 8, 9};
  const Columns<PointFields, Host> points({.x = x.data(), .layer = layer.data(), .time = time.data()}, 3);
  points.slice(1, 2).set_row(1, {.x = 30, .layer = 60, .time = 90});
  CHECK(x == std::vector<float>{1, 2, 30});
  CHECK(layer[2] == 60);
  CHECK(ConstColumns<PointFields, Host>(points).row(1).time == 8);
  CHECK(points.is_bound());
  CHECK_FALSE(Columns<PointFields, Host>({x.data(), nullptr, time.data()}, 3).is_bound());
}

TEST_CASE("A kernel reads ragged columns and fills a Buffer") {
  Pool pool;
  const auto from = pool.ragged<PointFields>({{{1, 1, 0.5}}, {}, {{2, 2, 1.5}, {3, 3, 2.5}}});
  const Buffer<PointFields, Memory> to("points", 3);
  Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, 3), ShiftPoints{from, to.columns()});
  const auto rows = read(to.columns());
  CHECK(std::vector{rows[0].x, rows[1].x, rows[2].x} == std::vector<float>{1, 4, 5});
  CHECK(rows[2].time == 2.5);
  CHECK_THROWS_AS(reko::copy(Exec{}, to.columns().slice(0, 2), from.rows), std::invalid_argument);
}

TEST_CASE("A Carver measures what it would cut, and throws with the bytes needed if its block is too small") {
  Carver<Host> measure;
  measure.ragged<PointFields>(2, 33);
  CHECK(measure.bytes() == 128 + 256 + 128 + 384);

  const Block<Host> block("block", measure.bytes());
  Carver<Host> carver(block.workspace());
  const auto points = carver.ragged<PointFields>(2, 33);
  CHECK(carver.fits());
  CHECK(reinterpret_cast<std::byte*>(points.rows.time) == block.bytes().data() + 512);
  CHECK_THROWS_AS(carver.span<char>(1), std::invalid_argument);
  for (const std::size_t bytes : {1, 127, 128, 895}) {
    CHECK_THROWS_WITH((Carver<Host>(Block<Host>("small", bytes).workspace()).ragged<PointFields>(2, 33)),
                      Catch::Matchers::ContainsSubstring("is " + std::to_string(bytes) + " but must be at least 896"));
  }

  CHECK_NOTHROW(Carver<Host>(Workspace<Host>{}).ragged<PointFields>(2, 33));

  Carver<AnyMemory> in_kernel(block.workspace());
  CHECK_FALSE(in_kernel.span<char>(897).is_bound());
  CHECK_FALSE(in_kernel.fits());
}

TEST_CASE("An event list leaves the other events skipped") {
  Pool pool;
  const auto status = pool.columns<StatusFields>(4);
  clear_status(Exec{}, pool.hold<Index>({3, 99, 1}), status);
  CHECK(faults(status) == std::vector{Fault::skipped, Fault::ok, Fault::skipped, Fault::ok});
  clear_status(Exec{}, status);
  CHECK(faults(status) == std::vector(4, Fault::ok));
}

}  // namespace
}  // namespace reko::test
