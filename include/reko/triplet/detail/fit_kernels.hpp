// SPDX-License-Identifier: Apache-2.0
// Triplet fits of three hits and of whole tracks, with a track in each lane.
#pragma once

#include <cstddef>

#include <reko/triplet/detail/kink_sum.hpp>
#include <reko/triplet/detail/track_lanes.hpp>

namespace reko::detail {

template <class Real>
struct FitTriplets {
  static constexpr const char* label = "reko::fit_triplets";
  ScatteringRules<Real> rules;
  SpacePointOf<Real, ConstPointer> a, b, c;
  const Real* scattering;
  TripletTrackOf<Real, Pointer> tracks;
  std::size_t size;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void run(std::size_t first) const {
    using Reals = Pack<Real, W>;
    const RowLanes<W> rows(first, size);
    const Reals at_b = rows.read(scattering);
    const TripletFit<Reals> fit = fit_triplet(rows.read(a), rows.read(b), rows.read(c));
    const TripletSum<Reals> sum(fit, rules.weight(fit, at_b));
    write_tracks(rows, tracks, rules.result(sum), rules.outer_arc(fit), status_code(fit, at_b));
  }
};

template <class Real, bool with_errors>
struct TripletTrackFitter {
  ScatteringRules<Real> rules;
  SpacePointOf<Real, ConstPointer> hits;
  const Real* scattering;
  ErrorAxesOf<Real, ConstPointer> errors;

  /// Each lane's track is `count` hits from row `first`. A lane that runs out of triplets repeats its last.
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void fit(Ints<W> first, Words<W> count, const RowLanes<W>& rows,
                                       const TripletTrackOf<Real, Pointer>& tracks) const {
    using Reals = Pack<Real, W>;
    const auto has_hits = both(count >= 3, count <= max_triplet_track_hits);
    const Ints<W> triplets = has_hits ? convert<Ints<W>>(count) - 2 : Ints<W>{};
    const Ints<W> start = has_hits ? first : Ints<W>{};  // row 0 begins a triplet if any row does
    const Ints<W> last = start + greater(triplets - 1, Ints<W>{});
    const int longest = across_lanes<std::int32_t, W>(triplets, Most{});

    Reals code = has_hits ? Reals{} : status_code<Reals>(TripletStatus::bad_hits);
    TripletSum<Reals> sum{};
    TripletArc<Reals> arc{};
    for (int i = 0; i < longest; ++i) {
      const Ints<W> row = lesser(start + i, last);
      const Reals at_b = gather<W>(scattering, row + 1);
      const TripletFit<Reals> triplet = triplet_at<W>(row);
      sum.add(triplet, i < triplets ? rules.weight(triplet, at_b) : Reals{});
      code = code == 0 ? status_code(triplet, at_b) : code;
      if (i == 0 || rules.at_last_hit) arc = rules.outer_arc(triplet);
    }
    if constexpr (with_errors) {
      KinkSum<Reals> kinks(sum.k);
      const Reals scale = rules.variance_scale(sum.k);
      for (int i = 0; i < longest; ++i) {
        const Ints<W> row = lesser(start + i, last);
        const TripletFit<Reals> triplet = triplet_at<W>(row);
        const Reals variance = scale * reciprocal(rules.weight(triplet, gather<W>(scattering, row + 1)));
        kinks.add(triplet, variance, axes_at<W>(row), axes_at<W>(row + 1), axes_at<W>(row + 2), i < triplets);
      }
      write_tracks(rows, tracks, kinks.result(), arc, code);
    } else {
      write_tracks(rows, tracks, rules.result(sum), arc, code);
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TripletTrackOf<Real, Value> fit_one(std::size_t count) const {
    TripletTrackOf<Real, Value> t{};
    fit<1>(0, static_cast<Index>(lesser<std::size_t>(count, max_triplet_track_hits + 1)), {0, 1},
           {&t.k, &t.sigma_k, &t.chi2, &t.phi, &t.theta, &t.status});
    return t;
  }

 private:
  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION static Point3<Pack<Real, W>> point(const Real* x, const Real* y, const Real* z,
                                                                 Ints<W> row) {
    return {gather<W>(x, row), gather<W>(y, row), gather<W>(z, row)};
  }
  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION TripletFit<Pack<Real, W>> triplet_at(Ints<W> row) const {
    return fit_triplet(point<W>(hits.x, hits.y, hits.z, row), point<W>(hits.x, hits.y, hits.z, row + 1),
                       point<W>(hits.x, hits.y, hits.z, row + 2));
  }
  template <int W>
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION ErrorAxes<Pack<Real, W>> axes_at(Ints<W> row) const {
    return {point<W>(errors.ux, errors.uy, errors.uz, row), point<W>(errors.vx, errors.vy, errors.vz, row)};
  }
};

template <class Real, bool with_errors>
struct FitTripletTracks {
  static constexpr const char* label =
      with_errors ? "reko::fit_triplet_tracks_with_errors" : "reko::fit_triplet_tracks";
  TripletTrackFitter<Real, with_errors> fitter;
  const Index* track_count;
  Span<const Index, AnyMemory> hit_offsets;
  Index hit_capacity;
  TripletTrackOf<Real, Pointer> tracks;

  template <int W>
  KOKKOS_FORCEINLINE_FUNCTION void run(std::size_t track) const {
    const std::size_t size = lesser<std::size_t>(*track_count, hit_offsets.size() - 1);
    if (track >= size) return;
    const RowLanes<W> rows(track, size);
    const Words<W> first = rows.read(hit_offsets.data()), end = rows.read(hit_offsets.data() + 1);
    const auto in_range = both(first <= end, end <= hit_capacity);
    fitter.template fit<W>(convert<Ints<W>>(first), in_range ? end - first : Words<W>{}, rows, tracks);
  }
};

}  // namespace reko::detail
