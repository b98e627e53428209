// SPDX-License-Identifier: Apache-2.0
// Refers each event's perigees to a beam of its own, so that one setting of the vertex finders serves a beam that
// moves.
#pragma once

#include <cstddef>

#include <reko/core/detail/flat.hpp>
#include <reko/event/propagate_to_perigees.hpp>

namespace reko {
namespace detail {

struct RecentrePerigees {
  static constexpr const char* label = "reko::recentre_perigees";
  PerigeeLine line;
  const float *beam_x, *beam_y;
  RowEvents events;
  PerigeeFields<ConstPointer> from;
  Columns<PerigeeFields, AnyMemory> to;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    const Index event = events.event_of(row);
    if (event == events.events()) return;
    Row<PerigeeFields> own{from.d0[row],    from.z0[row],       from.phi[row],
                           from.theta[row], from.q_over_p[row], from.covariance[row]};
    if (own.theta > 0) {
      const Turn<float> phi = turn_by(own.phi), theta = turn_by(own.theta);
      const float x = beam_x[event] - line.x, y = beam_y[event] - line.y;
      own.d0 -= y * phi.cos - x * phi.sin;
      own.z0 += (x * phi.cos + y * phi.sin) * theta.cos / theta.sin;
    }
    to.set_row(row, own);
  }
};

}  // namespace detail

/// `from` is about `line`, with a segment for each event. The same rows of `to` are about the line along z through the
/// event's beam_x and beam_y, which must be within a few mm: tracks are straight over that way, and keep their errors.
/// Give the vertex finders a BeamLine at 0, and add the event's beam to the x and y of their vertices.
template <class Exec>
void recentre_perigees(const Exec& exec, const PerigeeLine& line, const Span<const float, MemoryOf<Exec>>& beam_x,
                       const Span<const float, MemoryOf<Exec>>& beam_y,
                       const ConstRagged<PerigeeFields, MemoryOf<Exec>>& from,
                       const Columns<PerigeeFields, MemoryOf<Exec>>& to, const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("recentre_perigees");
  require.bound("status", status);
  require.ragged("from", from, status.size());
  require.bound("to", to);
  require.at_least("the size of to", to.size(), from.rows.size());
  for (const auto& beam : {beam_x, beam_y}) {
    require.bound("beam_x and beam_y", beam);
    require.at_least("the size of beam_x and beam_y", beam.size(), status.size());
  }
  detail::check_offsets(exec, from.offsets.data(), from.rows.size(), status);
  detail::launch_range(
      exec, from.rows.size(),
      detail::RecentrePerigees{line, beam_x.data(), beam_y.data(), {from.offsets.data(), status}, from.rows, to});
}

}  // namespace reko
