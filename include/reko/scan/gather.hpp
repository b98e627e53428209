// SPDX-License-Identifier: Apache-2.0
// Rows by a list of their numbers.
#pragma once

#include <cstddef>

#include <reko/core/columns.hpp>
#include <reko/core/detail/launch.hpp>
#include <reko/core/detail/require.hpp>

namespace reko {
namespace detail {

template <template <template <class> class> class Fields>
struct GatherRows {
  static constexpr const char* label = "reko::gather_rows";
  const Index* count;
  const Index* sources;
  ConstColumns<Fields, AnyMemory> from;
  Columns<Fields, AnyMemory> to;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    if (i < *count) to.set_row(i, sources[i] < from.size() ? from.row(sources[i]) : Row<Fields>{});
  }
};

}  // namespace detail

/// Row i of `to` becomes row sources[i] of `from`, or zeros if there is none, for each i below the last of `offsets`.
/// The two must not overlap.
template <class Exec, template <template <class> class> class Fields, template <class> class Field, class From,
          class To>
void gather_rows(const Exec& exec, const Span<const Index, MemoryOf<Exec>>& offsets,
                 const Span<const Index, MemoryOf<Exec>>& sources, const BasicColumns<Fields, Field, From>& from,
                 const Columns<Fields, To>& to) {
  detail::assert_reachable<MemoryOf<Exec>, From>();
  detail::assert_reachable<MemoryOf<Exec>, To>();
  const detail::Require require("gather_rows");
  require.bound("offsets", offsets);
  require.bound("sources", sources);
  require.bound("from", from);
  require.bound("to", to);
  require.at_least("the number of offsets", offsets.size(), 1);
  require.at_least("the size of to", to.size(), sources.size());
  detail::launch_range(exec, sources.size(),
                       detail::GatherRows<Fields>{offsets.data() + offsets.size() - 1, sources.data(), from, to});
}

}  // namespace reko
