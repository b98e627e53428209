// SPDX-License-Identifier: Apache-2.0
// The two ends of each piece, as helices in the global frame, and whether two of them meet.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/detail/flat.hpp>
#include <reko/core/ragged.hpp>
#include <reko/find/detail/following/walker.hpp>
#include <reko/find/pieces.hpp>

namespace reko::detail {

/// Heads away from its piece. End 2 p is the inner one of piece p, and 2 p + 1 the outer.
struct alignas(16) PieceEnd {
  float x, y, z, tan_dip;
  float cos_psi, sin_psi;
  float curvature;    ///< 1/mm, positive to the left
  std::uint8_t hits;  ///< of the piece; 0 unless it is valid
  std::uint8_t sector, first_layer, last_layer;
  Symmetric<float, 3> bend;  ///< of the offset to the left, the direction and the curvature
  Symmetric<float, 2> dip;
  std::int8_t border;  ///< 1 or -1 if it heads for its sector's border at rising or falling azimuth; else 0
  /// How well it meets its best partner, and below that the partner; 0 for none. Until it is listed, its rank in its
  /// list.
  std::uint64_t offer;
};

KOKKOS_FORCEINLINE_FUNCTION bool is_outer(Index end) { return end % 2 == 1; }

template <class Errors>
struct FitPieceEnds : Walker<Errors> {
  static constexpr const char* label = "reko::merge_tracks::fit_ends";
  using Filter = SimplifiedFilter<float>;
  using Walker<Errors>::grids;
  using Walker<Errors>::model;
  using Walker<Errors>::sectors;
  static constexpr float outlier_chi2 = 16;
  RowEvents events;
  ConstRagged<PieceHitFields, AnyMemory> pieces;
  PieceEnd* ends;
  Index* uses;

  KOKKOS_FUNCTION void operator()(std::size_t piece) const {
    const Index event = events.event_of(piece);
    if (event == events.events()) return;
    ends[2 * piece].hits = ends[2 * piece + 1].hits = 0;
    if (!is_sound(piece, event)) return;
    const Index* const hits = pieces[piece].place;
    const auto count = static_cast<int>(pieces[piece].size());
    for (int k = 0; k < count; ++k) Kokkos::atomic_inc(&uses[hits[k]]);

    const int aim = lesser(count - 1, 6);
    Index sector = row_of(hits[0]).sector;
    Filter filter = this->start(grids.hits[hits[0]], in_frame_of(sector, hits[aim]));
    for (int way = 1; way >= -1; way -= 2) {
      for (int k = 0; k < count; ++k) take(filter, sector, hits[way > 0 ? k : count - 1 - k], k > aim);
      ends[2 * piece + (way > 0 ? 1 : 0)] = end_of(filter, sector, static_cast<float>(way), hits, count);
      this->loosen(filter, 100);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION const RowGrid& row_of(Index hit) const {
    return grids.rows[grids.hits[hit].row];
  }

  [[nodiscard]] KOKKOS_FUNCTION bool is_sound(std::size_t piece, Index event) const {
    const Index first = pieces.offsets[piece], end = pieces.offsets[piece + 1];
    if (first > end || end > pieces.rows.size() || end - first < 3) return false;
    const Index first_hit = grids.first_hit(event), end_hit = grids.first_hit(event + 1);
    int layer = -1;
    for (Index i = first; i < end; ++i) {
      const Index hit = pieces.rows.place[i];
      if (hit < first_hit || hit >= end_hit || row_of(hit).layer <= layer) return false;
      layer = row_of(hit).layer;
    }
    return true;
  }

  [[nodiscard]] KOKKOS_FUNCTION GridHit in_frame_of(Index sector, Index hit) const {
    const GridHit own = grids.hits[hit];
    const float angle = sectors.alpha(sector) - sectors.alpha(row_of(hit).sector);
    const auto [c, s] = turn_by(angle);
    return {own.x * c + own.y * s, own.y * c - own.x * s, own.z, own.row};
  }

  /// Leaves the filter as it is if the hit cannot be reached, or is an outlier.
  KOKKOS_FORCEINLINE_FUNCTION void take(Filter& filter, Index& sector, Index hit, bool is_settled) const {
    const GridHit own = grids.hits[hit];
    const Index own_sector = grids.rows[own.row].sector;
    Filter next = filter;
    if (own_sector != sector) {
      const Turn<float> turn = turn_by(sectors.alpha(own_sector) - sectors.alpha(sector));
      if (!next.rotate(turn.cos, turn.sin, model.bz)) return;
    }
    const float dx = magnitude(own.x - next.helix.x);
    if (!next.move_exactly_to(own.x, model.bz)) return;
    this->add_noise(next, dx);
    const HitVariances<float> variances = this->variances(next, grids.rows[own.row].layer);
    if (!next.update(own.y, own.z, variances.y, variances.z) || (is_settled && next.chi2 > filter.chi2 + outlier_chi2))
      return;
    filter = next;
    sector = own_sector;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION PieceEnd end_of(const Filter& filter, Index sector, float way,
                                                            const Index* hits, int count) const {
    const auto& helix = filter.helix;
    const auto [c, s] = turn_by(sectors.alpha(sector));
    const float sin_phi = helix.sin_phi, cos_phi = cosine_of(sin_phi);
    const float y_ahead = helix.y + 0.5F * way * helix.x * sin_phi;
    const bool leaves = magnitude(y_ahead) > 0.75F * row_of(hits[way > 0 ? count - 1 : 0]).half_width;
    PieceEnd end{helix.x * c - helix.y * s,
                 helix.x * s + helix.y * c,
                 helix.z,
                 way * helix.tan_dip,
                 way * (cos_phi * c - sin_phi * s),
                 way * (cos_phi * s + sin_phi * c),
                 way * curvature(helix.q_over_pt, model.bz),
                 static_cast<std::uint8_t>(count),
                 static_cast<std::uint8_t>(sector),
                 static_cast<std::uint8_t>(row_of(hits[0]).layer),
                 static_cast<std::uint8_t>(row_of(hits[count - 1]).layer),
                 filter.bend,
                 filter.dip,
                 static_cast<std::int8_t>(leaves ? (y_ahead > 0 ? 1 : -1) : 0),
                 0};
    const float scales[3] = {way * cos_phi, 1 / cos_phi, way * curvature(1.0F, model.bz)};
    REKO_DETAIL_UNROLL
    for (int i = 0; i < 3; ++i) {
      REKO_DETAIL_UNROLL
      for (int j = 0; j <= i; ++j) end.bend(i, j) *= scales[i] * scales[j];
    }
    end.dip(1, 0) *= way;
    return end;
  }
};

/// The way along `from`'s circle to the point nearest `to`, by half a turn at most.
struct Arc {
  float length;  ///< negative if that lies behind
  float offset;  ///< of `to`, to the left
  float sin_turn, cos_turn;

  KOKKOS_FORCEINLINE_FUNCTION Arc(const PieceEnd& from, const PieceEnd& to) {
    const float dx = to.x - from.x, dy = to.y - from.y, k = from.curvature;
    const float ahead = dx * from.cos_psi + dy * from.sin_psi, left = dy * from.cos_psi - dx * from.sin_psi;
    const float s = k * ahead, c = 1 - k * left, norm = square_root(s * s + c * c);
    length = path_towards(k, ahead, left);
    offset = offset_from_circle(k, ahead, left, norm);
    sin_turn = s / norm;
    cos_turn = c / norm;
  }
};

/// The chi2 of `to`, turned round, against `from` moved along the arc; very large if they run the same way.
/// `z_variance` is added to that of `z_miss`, their difference in z.
KOKKOS_INLINE_FUNCTION float meeting_chi2(const TrackModel& model, const PieceEnd& from, const PieceEnd& to,
                                          const Arc& arc, float z_miss, float z_variance) {
  const float cos_psi = from.cos_psi * arc.cos_turn - from.sin_psi * arc.sin_turn;
  const float sin_psi = from.sin_psi * arc.cos_turn + from.cos_psi * arc.sin_turn;
  if (!(cos_psi * to.cos_psi + sin_psi * to.sin_psi < 0)) return 1e30F;
  const float k = from.curvature, length = arc.length, path = magnitude(length);
  const float reach = magnitude(k * length) < 1e-2F ? length : arc.sin_turn / k;
  const float sag = magnitude(k * length) < 1e-1F ? length * length / 2 : (1 - arc.cos_turn) / (k * k);
  const Matrix<float, 3, 3> step{{arc.cos_turn, reach, sag, -k * arc.sin_turn, arc.cos_turn, reach, 0, 0, 1}};
  Symmetric<float, 3> bend = similarity(step, from.bend);
  Symmetric<float, 2> dip = similarity(Matrix<float, 2, 2>{{1, length, 0, 1}}, from.dip);

  const float q = model.bz == 0 ? 0 : k / curvature(1.0F, model.bz), t2 = from.tan_dip * from.tan_dip;
  const float angle = path * (model.scattering * model.scattering * q * q + model.distortion * model.distortion);
  const float drift = path * model.curvature_drift * model.curvature_drift * q * q * k * k;
  const float l2 = length * length;
  bend(0, 0) += to.bend(0, 0) + l2 * (angle / 3 + drift * l2 / 20);
  bend(1, 1) += to.bend(1, 1) + angle + drift * l2 / 3;
  bend(2, 2) += to.bend(2, 2) + drift + 1e-14F;  // so that the sum has an inverse without a field
  bend(1, 0) += length * (angle / 2 + drift * l2 / 8) - to.bend(1, 0);
  bend(2, 0) += to.bend(2, 0) + drift * l2 / 6;
  bend(2, 1) += drift * length / 2 - to.bend(2, 1);
  // An error across the circle changes the length of the arc, and so z.
  dip(0, 0) +=
      to.dip(0, 0) + z_variance + (1 + t2) * angle * l2 / 3 + t2 * (1 + arc.sin_turn * arc.sin_turn) * bend(0, 0);
  dip(1, 0) += (1 + t2) * angle * length / 2 - to.dip(1, 0);
  dip(1, 1) += to.dip(1, 1) + (1 + t2) * angle;

  const float in_bend[3] = {arc.offset, sin_psi * to.cos_psi - cos_psi * to.sin_psi, -to.curvature - k};
  const float in_dip[2] = {z_miss, -to.tan_dip - from.tan_dip};
  return chi2(bend, in_bend) + chi2(dip, in_dip);
}

}  // namespace reko::detail
