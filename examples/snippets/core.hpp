// SPDX-License-Identifier: Apache-2.0
// The examples of docs/core.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>

#include <reko/core.hpp>

namespace snippets {

// [names]
using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using reko::Index;
// [/names]

// [fields]
template <template <class> class Field>
struct PointFields {
  Field<float> x, y;
  Field<std::uint16_t> layer;

  static constexpr reko::ColumnInfo columns[] = {{"x", reko::units::mm}, {"y", reko::units::mm}, {"layer"}};
};

inline reko::Row<PointFields> swap_first_point(float* x, float* y, std::uint16_t* layer, std::size_t size) {
  const reko::Columns<PointFields, Kokkos::HostSpace> points({.x = x, .y = y, .layer = layer}, size);  // no copy
  const reko::Row<PointFields> first = points.row(0);
  points.set_row(0, {.x = first.y, .y = first.x, .layer = first.layer});
  return first;
}
// [/fields]

// [table]
/// A line for each column, such as "x [cm]: 0.4 1.5".
template <template <template <class> class> class Fields>
std::string describe(reko::Table<Fields> table) {
  const reko::UnitSystem own{.length = reko::UnitSystem::cm};
  reko::convert_units(table, own);
  std::ostringstream text;
  reko::for_each_column(table, [&](const reko::ColumnInfo& column, const auto& values) {
    text << column.name << " [" << reko::name(column.unit, own) << "]:";
    for (std::size_t i = 0; i < values.size(); ++i) text << ' ' << static_cast<double>(values[i]);
    text << '\n';
  });
  return text.str();
}
// [/table]

// [carver]
/// Sends a batch of points to the device in one copy. `fill` writes the host's columns.
template <class Fill>
reko::Ragged<PointFields, Memory> upload(const Exec& exec, const reko::Limits& limits, reko::Block<Memory>& device,
                                         const Fill& fill) {
  reko::Carver<Memory> measure;  // with no memory, it only adds up
  measure.ragged<PointFields>(limits.events, limits.rows);
  const reko::Block<Kokkos::HostSpace> host("host points", measure.bytes());
  device = reko::Block<Memory>("points", measure.bytes());

  fill(reko::Carver<Kokkos::HostSpace>(host.workspace()).ragged<PointFields>(limits.events, limits.rows));
  reko::copy(exec, device.bytes(), host.bytes());
  exec.fence();  // `host` is about to be freed
  return reko::Carver<Memory>(device.workspace()).ragged<PointFields>(limits.events, limits.rows);
}
// [/carver]

}  // namespace snippets
