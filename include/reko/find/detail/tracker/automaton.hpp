// SPDX-License-Identifier: Apache-2.0
// The cellular automaton. Doublets that share a hit and lie on one helix make a triplet, and triplets that share a
// doublet make a chain. The innermost triplet of a chain is a seed.
#pragma once

#include <reko/find/detail/tracker/state.hpp>

namespace reko::detail::tracker {

/// What the kernels of one pass know.
template <class Field>
struct Pass {
  Tracker all;
  TrackerPass cuts;
  Field field;
  float beam_z, mass;
};

/// A hit's doublets to one side.
struct Doublets {
  static constexpr int most = 192;
  int count = 0;
  float slope[most + 16];  ///< dz over the chord's length across the beam, along the flight
  float bend[most + 16];   ///< the curvature of the circle through the beam
  Index place[most + 16];
};

template <class Field>
class TripletFinder {
 public:
  KOKKOS_FORCEINLINE_FUNCTION TripletFinder(const Pass<Field>& pass, Index event, Index row)
      : pass_(pass),
        all_(pass.all),
        event_(event),
        row_(row),
        hit_(all_.hits[row]),
        layer_(all_.geometry.layers[all_.layer_of[row]]),
        x_(hit_.at.x - all_.counts.beam_x[event]),
        y_(hit_.at.y - all_.counts.beam_y[event]),
        r_(square_root(x_ * x_ + y_ * y_)) {}

  KOKKOS_INLINE_FUNCTION void find() {
    const TrackerPass& cuts = pass_.cuts;
    const LayerZone& zone =
        layer_.zones[Tracker::slice_of(layer_, layer_.is_disc ? r_ : hit_.at.z, TrackerLayer::zone_count)];
    if (zone.depth > cuts.max_depth || zone.inner.all == 0 || zone.outer.all == 0 || r_ < 1) return;
    const Vector b = geo::field_at(pass_.field, hit_.at);
    const float slope = (hit_.at.z - pass_.beam_z) / r_;
    per_pt_ = geo::bending<float>() * greater(magnitude(b.z - slope * (b.x * x_ + b.y * y_) / r_), 0.1F);
    max_bend_ = per_pt_ / cuts.min_pt;
    Doublets inner, outer;
    collect(zone.inner, -1, inner);
    if (inner.count == 0) return;
    collect(zone.outer, 1, outer);
    if (greater(inner.count, outer.count) >= Doublets::most) Kokkos::atomic_inc(all_.counts.full_doublets + event_);
    for (int i = 0; i < inner.count; ++i) pair(inner.place[i], inner.slope[i], outer);
    all_.triplet_counts[row_] = static_cast<std::uint8_t>(count_);
  }

 private:
  /// `way` is -1 for the inner ones.
  KOKKOS_INLINE_FUNCTION void collect(const LayerPartners& partners, float way, Doublets& list) {
    const TrackerPass& cuts = pass_.cuts;
    const Vector& at = hit_.at;
    const float phi = angle_of(at.x + 1e-20F, at.y), z = at.z - pass_.beam_z, per_r = reciprocal(r_);
    const float off_axis = magnitude(at.x - x_) + magnitude(at.y - y_), d0 = lesser(cuts.max_d0 + 0.2F, 0.9F * r_);
    const float slopes[] = {(z - cuts.max_z0) * per_r, (z + cuts.max_z0) * per_r};
    const auto swept = [&](float r) {  // the azimuth by which the softest track has turned
      const float sine = lesser(max_bend_ * r / 2, 0.95F);
      return sine * (1 + 0.35F * sine * sine);
    };
    for (int k = 0; k < (cuts.steps_over_layers ? partners.all : partners.direct); ++k) {
      const TrackerLayer& layer = all_.geometry.layers[partners.layers[k]];
      const LayerGrid& grid = all_.grid(event_, partners.layers[k]);
      Window window{layer.low, layer.high, phi, 0};
      float far = layer.place + way * layer.half_depth;
      if (layer.is_disc) {
        const float rise = way * (layer.place - at.z), depth = rise < 0 ? -layer.half_depth : layer.half_depth;
        const float steep = rise < 0 ? slopes[0] : slopes[1], flat = rise < 0 ? slopes[1] : slopes[0];
        if (steep * rise <= 0) continue;
        const float nearest = r_ + way * 0.8F * (rise - depth) / steep;
        far = flat * rise > 0 ? r_ + way * 1.1F * (rise + depth) / flat : way * 1e6F;
        window.low = lesser(nearest, far);
        window.high = greater(nearest, far);
        far = lesser(greater(far, layer.low), layer.high);
      } else {
        const float nearest = layer.place - way * layer.half_depth - r_, longest = far - r_;
        window.low = at.z + lesser(lesser(slopes[0] * nearest, slopes[0] * longest),
                                   lesser(slopes[1] * nearest, slopes[1] * longest));
        window.high = at.z + greater(greater(slopes[0] * nearest, slopes[0] * longest),
                                     greater(slopes[1] * nearest, slopes[1] * longest));
      }
      if (window.high < layer.low || window.low > layer.high) continue;
      const float per_far = reciprocal(greater(far, 1.0F));
      window.half_phi = magnitude(swept(far) - swept(r_)) * 1.1F + 1.2F * (d0 + off_axis) * magnitude(per_far - per_r) +
                        3 * grid.error_across * per_far;
      all_.for_ranges(layer, grid, window, [&](Index first, Index end) {
        for (Index place = first; place < end && list.count < Doublets::most; ++place) {
          const float dx = all_.x[place] - at.x, dy = all_.y[place] - at.y, length2 = dx * dx + dy * dy + 1e-6F;
          const float out = dx * x_ + dy * y_, side = dy * x_ - dx * y_, r2 = r_ * r_ + 2 * out + length2;
          const float per_length = reciprocal(square_root(length2)), per_r2 = reciprocal(square_root(r2));
          const float slope = way * (all_.z[place] - at.z) * per_length,
                      bend = 2 * way * side * per_length * per_r * per_r2;
          const float stretch = 1 + bend * bend * (r_ * r_ - length2) / 24;
          list.slope[list.count] = slope;
          list.bend[list.count] = bend;
          list.place[list.count] = place;
          list.count += both(both(way * out > 0, magnitude(z - slope * r_ * stretch) < cuts.max_z0),
                             magnitude(bend) < 1.1F * max_bend_ + 2.4F * d0 * per_r * per_r2)
                            ? 1
                            : 0;
        }
      });
    }
  }

  /// The weights of three hits' errors in the kink between their two chords.
  KOKKOS_FORCEINLINE_FUNCTION static float kink_variance(float first, float middle, float last, float per_a,
                                                         float per_b) {
    return first * per_a * per_a + middle * (per_a + per_b) * (per_a + per_b) + last * per_b * per_b;
  }

  KOKKOS_INLINE_FUNCTION void pair(Index place, float slope, const Doublets& outer) {
    constexpr float max_chi2 = 14;
    const TrackerPass& cuts = pass_.cuts;
    const Index inner = all_.hit_at[place];
    const SpaceHit& first = all_.hits[inner];
    const float ax = hit_.at.x - first.at.x, ay = hit_.at.y - first.at.y, a = square_root(ax * ax + ay * ay),
                per_a = reciprocal(a);
    const float t2 = slope * slope, secant2 = 1 + t2;
    const float secant = square_root(secant2) * (layer_.is_disc ? reciprocal(magnitude(slope) + 0.1F) : 1);
    const float thickness = scattering_in(layer_, secant, 1.3F) / 1.3F, mass2 = pass_.mass * pass_.mass;
    const auto scattering = [&](float q2) { return thickness * q2 * (1 + mass2 * q2 / secant2); };  // of the azimuth
    const auto var_z = [t2](const SpaceHit& hit) { return hit.var_z() + t2 * hit.var_radial; };
    const float first_z = var_z(first), middle_z = var_z(hit_);
    const float reach =
        square_root(max_chi2 * (scattering(1 / (cuts.min_pt * cuts.min_pt)) * secant2 +
                                kink_variance(first_z, middle_z, 4 * middle_z + first_z, per_a, per_a))) +
        magnitude(slope) * max_bend_ * max_bend_ * r_ * r_ / 24;
    const float first_r = greater(r_ - a, 1.0F);
    for (int j = 0; j < outer.count; ++j) {
      if (magnitude(outer.slope[j] - slope) > reach) continue;
      const Index other = outer.place[j];
      const float bx = all_.x[other] - hit_.at.x, by = all_.y[other] - hit_.at.y, b = square_root(bx * bx + by * by),
                  per_b = reciprocal(b);
      const float bend = 2 * (ax * by - ay * bx) * per_a * per_b *
                         reciprocal(square_root((ax + bx) * (ax + bx) + (ay + by) * (ay + by)));
      const float sine = bend * a / 2, cosine = square_root(greater(1 - sine * sine, 0.0F));
      const float lateral = (y_ * (ax * cosine - ay * sine) - x_ * (ay * cosine + ax * sine)) * per_a;
      const float power = bend * r_ * r_ + 2 * lateral;
      const float d0 = magnitude(power) * reciprocal(1 + square_root(greater(1 + bend * power, 0.0F)));

      const Index last_row = all_.hit_at[other];
      const SpaceHit& last = all_.hits[last_row];
      const float per_span2 = 4 * reciprocal((a + b) * (a + b));
      const float measured = kink_variance(first.var_across, hit_.var_across, last.var_across, per_a, per_b);
      const float least = lesser(magnitude(bend), magnitude(outer.bend[j]) + 2 * cuts.max_d0 * per_a * per_b);
      const float q = lesser(least, max_bend_) / per_pt_;
      const float var_phi =
          scattering(q * q + 0.02F + lesser(measured * per_span2 / (per_pt_ * per_pt_), 0.1F * q * q));
      const float var_bend = (measured + var_phi) * per_span2;
      const float var_d0 =
          2 * var_phi * first_r * first_r + var_bend * first_r * first_r * r_ * r_ / 4 + 4 * first.var_across;
      const float beyond = greater(d0 - cuts.max_d0, 0.0F), softer = greater(magnitude(bend) - 1.05F * max_bend_, 0.0F);
      const float kink = outer.slope[j] * (1 - bend * bend * b * b / 24) - slope * (1 - bend * bend * a * a / 24);
      const float var_kink = var_phi * secant2 + kink_variance(first_z, middle_z, var_z(last), per_a, per_b);
      const float chi2 = kink * kink / var_kink + beyond * beyond / var_d0 + softer * softer / var_bend;
      if (!(chi2 < max_chi2)) continue;
      keep({inner, last_row, bend, var_bend, (chi2 + rough_log(var_kink * (var_d0 + d0 * d0) * a * b * a * b)) / 2, 0,
            0});
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void keep(const Triplet& own) {
    Triplet* const best = all_.triplets[row_].best;
    int place = count_;
    count_ = lesser(count_ + 1, int{Triplets::most});
    for (; place > 0 && own.cost < best[place - 1].cost; --place) {
      if (place < Triplets::most) best[place] = best[place - 1];
    }
    if (place < Triplets::most) best[place] = own;
  }

  const Pass<Field>& pass_;
  const Tracker& all_;
  Index event_, row_;
  SpaceHit hit_;
  const TrackerLayer& layer_;
  float x_, y_, r_;   // from the beam
  float per_pt_ = 0;  // the curvature for 1 GeV
  float max_bend_ = 0;
  int count_ = 0;
};

template <class Field>
struct FindTriplets : Pass<Field> {
  static constexpr const char* label = "reko::find_tracks::triplets";

  KOKKOS_FUNCTION void operator()(std::size_t place) const {
    const Index event = this->all.events.event_of(place);
    if (event == this->all.events.events() || this->all.hit_at[place] == no_hit) return;
    TripletFinder<Field>(*this, event, this->all.hit_at[place]).find();
  }
};

struct LinkTriplets {
  static constexpr const char* label = "reko::find_tracks::link";
  Tracker all;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    if (!all.events.is_live(row)) return;
    for (int i = 0; i < all.triplet_counts[row]; ++i) {
      Triplet& own = all.triplets[row].best[i];
      float least = 14;
      for (int j = 0; j < all.triplet_counts[own.outer]; ++j) {
        const Triplet& other = all.triplets[own.outer].best[j];
        const float change = other.curvature - own.curvature, slack = 0.03F * own.curvature;
        const float chi2 = change * change / (own.var_curvature + other.var_curvature + slack * slack);
        if (other.inner != row || !(chi2 < least)) continue;
        least = chi2;
        own.next = static_cast<std::uint8_t>(j + 1);
      }
      if (own.next > 0) KokkosTeam<int>::raise(all.triplets[own.outer].best[own.next - 1].is_continued);
    }
  }
};

/// Leaves each hit only its best seeds, and lists the hits that have any.
struct ChooseSeeds {
  static constexpr const char* label = "reko::find_tracks::choose_seeds";
  static constexpr int longest_chain = 3, most_seeds = 2;
  Tracker all;
  int min_chain;

  KOKKOS_FUNCTION void operator()(std::size_t row) const {
    const Index event = all.events.event_of(row);
    if (event == all.events.events() || all.triplet_counts[row] == 0) return;
    int chains[Triplets::most]{};
    for (int i = 0; i < all.triplet_counts[row]; ++i) {
      const Triplet* link = all.triplets[row].best + i;
      if (link->is_continued != 0) continue;
      for (chains[i] = 1; link->next > 0 && chains[i] < longest_chain; ++chains[i])
        link = all.triplets[link->outer].best + link->next - 1;
    }
    Candidate& candidate = all.candidates[row];
    candidate.count = 0;  // until they are followed, its hits are the places of its seeds
    for (int chain = longest_chain; chain >= min_chain && candidate.count == 0; --chain) {
      for (int i = 0; i < Triplets::most && candidate.count < most_seeds; ++i) {
        if (chains[i] != chain) continue;
        // One that differs only in its inner hit leads to the same track.
        const Triplet* const best = all.triplets[row].best;
        const float change = best[i].curvature - best[candidate.hits[0] % Triplets::most].curvature;
        if (candidate.count > 0 && change * change < 9 * best[i].var_curvature) continue;
        candidate.hits[candidate.count++] = i;
      }
    }
    if (candidate.count > 0)
      all.seeded[all.events.offsets[event] + Kokkos::atomic_fetch_inc(all.seeded_counts + event)] =
          static_cast<Index>(row);
  }
};

}  // namespace reko::detail::tracker
