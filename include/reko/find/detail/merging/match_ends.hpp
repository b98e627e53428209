// SPDX-License-Identifier: Apache-2.0
// Finds for each end the end that it meets best. Ends are listed by sector, dip and curvature, and in a time frame by
// z, in any order within a list: each pair is tried once, by its shorter piece, whose errors are the larger, and both
// ends keep their best offer.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/find/detail/merging/piece_ends.hpp>

namespace reko::detail {

inline constexpr Index no_end = 0xFFFFFFFF;

/// What decides whether an end is worth a closer look.
struct alignas(16) ListedEnd {
  float z;  ///< its magnitude
  float tan_dip;
  Index hits, end;
};

struct EndLists {
  static constexpr int dips = 96, bends = 16;
  static constexpr Index in_sector = dips * bends;
  static constexpr float stretch_length = 2000;
  static constexpr std::size_t hits_for_a_stretch = 1U << 20U;
  RowEvents events;
  Sectors sectors;
  int stretches;  ///< of |z|, which take turns. They change the speed alone
  PieceEnd* ends;
  Index* starts;  ///< of each list in `listed`, and then their end; until the scan, their sizes
  ListedEnd* listed;

  /// Rises with the value, most steeply about 0.
  KOKKOS_FORCEINLINE_FUNCTION static int bin(float value, int bins) {
    return static_cast<int>(
        RowGrid::cell((value / (1 + magnitude(value)) + 1) * 0.5F * static_cast<float>(bins), bins));
  }
  KOKKOS_FORCEINLINE_FUNCTION static int dip_bin(float tan_dip) { return bin(tan_dip, dips); }
  KOKKOS_FORCEINLINE_FUNCTION static int bend_bin(float curvature) { return bin(1500 * curvature, bends); }
  KOKKOS_FORCEINLINE_FUNCTION static int stretch_at(float z) {
    return static_cast<int>(RowGrid::cell(z * (1 / stretch_length), 1 << 20));
  }
  /// The lists of neighbouring bends are neighbours.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index* start_of(Index event, int stretch, Index sector, int dip,
                                                            int bend) const {
    const Index table = (event * stretches + stretch % stretches) * sectors.around + sector % sectors.around;
    return starts + (table * in_sector + dip * bends + bend);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index* start_of(Index event, const PieceEnd& end) const {
    return start_of(event, stretch_at(magnitude(end.z)), end.sector, dip_bin(end.tan_dip), bend_bin(end.curvature));
  }
};

struct CountEnds : EndLists {
  static constexpr const char* label = "reko::merge_tracks::count_ends";

  KOKKOS_FUNCTION void operator()(std::size_t end) const {
    const Index event = events.event_of(end / 2);
    if (event == events.events()) return;
    PieceEnd& own = ends[end];
    own.offer = own.hits > 0 ? Kokkos::atomic_fetch_add(start_of(event, own), Index{1}) : 0;
  }
};

struct ListEnds : EndLists {
  static constexpr const char* label = "reko::merge_tracks::list_ends";

  KOKKOS_FUNCTION void operator()(std::size_t end) const {
    const Index event = events.event_of(end / 2);
    if (event == events.events() || ends[end].hits == 0) return;
    PieceEnd& own = ends[end];
    listed[*start_of(event, own) + own.offer] = {magnitude(own.z), own.tan_dip, own.hits, static_cast<Index>(end)};
    own.offer = 0;
  }
};

/// The pairs of ends that each event has looked at, in units. Whether they are too many depends on the event alone.
struct PairBudget {
  static constexpr Index unit = 1024, max_for_an_end = 256 * unit, units_for_an_event = 4096, units_for_a_piece = 2;
  const Index* piece_offsets;
  Index* spent;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index pieces(std::size_t event) const {
    return piece_offsets[event + 1] - piece_offsets[event];
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Index units(std::size_t event) const {
    return units_for_an_event + units_for_a_piece * lesser(pieces(event), Index{1} << 27U);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool is_spent(std::size_t event) const {
    return Kokkos::atomic_load(&spent[event]) > units(event);
  }
  /// For all pairs of one end.
  KOKKOS_FORCEINLINE_FUNCTION void spend(Index event, Index pairs) const {
    if (pairs >= max_for_an_end) Kokkos::atomic_max(&spent[event], units(event) + 1);
    if (pairs >= unit && !is_spent(event)) Kokkos::atomic_add(&spent[event], pairs / unit);
  }
};

struct RefuseCrowdedEvents {
  static constexpr const char* label = "reko::merge_tracks::refuse";
  PairBudget budget;
  AnyStatus status;

  KOKKOS_FUNCTION void operator()(std::size_t event) const {
    if (budget.is_spent(event)) flag(status, event, {Fault::too_large, budget.pieces(event), Quantity::tracks});
  }
};

struct MatchEnds : EndLists {
  static constexpr const char* label = "reko::merge_tracks::match";
  static constexpr float gap_weight = 12, short_gap = 100;
  MergeConfig config;
  TrackModel model;
  const float* layer_x;
  PairBudget budget;

  struct Shared {
    Index before[wave_width];  ///< for each thread's run, the ends in the earlier ones
    Index shift[wave_width];   ///< from an end's place in all those runs to that in `listed`
    Index queue[2 * wave_width];
  };

  /// Where an end's partners may be. For each sector, dip and stretch that is one run of `listed`.
  struct Window {
    float dip_width, low_z, high_z;
    Index first_sector;
    int first_dip, dip_count, first_bend, bend_count, first_stretch, stretch_count;
    int runs;
  };

  /// The team passes through the runs of the window as through one, and queues the few ends that may be partners.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team, Index end, Shared& shared) const {
    static_assert(Team::size() <= wave_width);
    const Index event = events.event_of(end / 2);
    if (event == events.events() || ends[end].hits == 0) return;
    const PieceEnd& own = ends[end];
    const Window window = window_of(end, own);
    const float tan_dip = own.tan_dip;
    const Index hits = own.hits;
    constexpr int between_checks = (Team::alone ? 1 : 8) * PairBudget::unit;
    int next_run = 0, queued = 0, pairs = 0, next_check = between_checks;
    Index passed = 0, in_runs = 0;
    for (;;) {
      while (queued < team.size() && (passed < in_runs || next_run < window.runs)) {
        if (passed >= in_runs) {
          in_runs = open_runs(team, event, window, next_run + team.rank(), shared);
          next_run += team.size();
          passed = 0;
          continue;
        }
        const Index place = lesser(passed + team.rank(), in_runs - 1);
        const ListedEnd other =
            listed[place + shared.shift[count_below(shared.before + 1, team.size() - 1, place + 1)]];
        const bool is_near = passed + team.rank() < in_runs && !(other.z < window.low_z || other.z > window.high_z);
        const bool is_longer = other.hits > hits || (other.hits == hits && other.end / 2 > end / 2);
        const bool wanted = is_near && is_longer && magnitude(other.tan_dip + tan_dip) <= window.dip_width;
        const int slot = team.append(wanted, queued);
        if (wanted) shared.queue[slot] = other.end;
        team.append(is_near, pairs);
        passed += team.size();
        if (pairs < next_check) continue;
        next_check += between_checks;
        if (pairs >= int{PairBudget::max_for_an_end} || any_thread(team, budget.is_spent(event))) {
          next_run = window.runs;
          in_runs = 0;
        }
      }
      if (queued == 0) break;
      const int taken = lesser(queued, team.size());
      queued -= taken;
      if (team.rank() < taken) {
        const Index other = shared.queue[queued + team.rank()];
        try_pair(other, ends[other], end, own);
      }
      team.barrier();
    }
    if (team.rank() == 0) budget.spend(event, static_cast<Index>(pairs));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Window window_of(Index end, const PieceEnd& own) const {
    const float dip_width = square_root(config.max_chi2 * own.dip(1, 1)) + 0.01F;
    const float bend_width = square_root(config.max_chi2 * own.bend(2, 2)) + 0.1F * magnitude(own.curvature);
    const int first_bend = bend_bin(-own.curvature - bend_width), first_dip = dip_bin(-own.tan_dip - dip_width);
    const int bend_count = greater(bend_bin(-own.curvature + bend_width) + 1 - first_bend, 0);
    const int dip_count = greater(dip_bin(-own.tan_dip + dip_width) + 1 - first_dip, 0);
    // A track that heads for a border may cross all of the next sector unseen.
    const bool turns = may_turn(end, own);
    const int reach = turns ? lesser(4, static_cast<int>(sectors.around - 1) / 2) : 1, border = turns ? 0 : own.border;
    const auto [low, high] = range_of_z(own, dip_width);
    const int first_stretch = stretch_at(low);
    const int stretch_count = lesser(greater(stretch_at(high) + 1 - first_stretch, 0), stretches);
    return {dip_width,
            low,
            high,
            own.sector + sectors.around - reach + lesser(border, 0),
            first_dip,
            dip_count,
            first_bend,
            bend_count,
            first_stretch,
            stretch_count,
            (2 * reach + 1 + border * border) * dip_count * stretch_count};
  }

  /// Collective, and ends with a barrier. Each thread notes a `run` of the window. Returns the ends in all those.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Index open_runs(const Team& team, Index event, const Window& window, int run,
                                              Shared& shared) const {
    Index first = 0, size = 0, all = 0;
    if (run < window.runs) {
      const int line = run / window.dip_count;
      const Index* start = start_of(event, window.first_stretch + line % window.stretch_count,
                                    window.first_sector + line / window.stretch_count,
                                    window.first_dip + run % window.dip_count, window.first_bend);
      first = start[0];
      size = start[window.bend_count] - first;
    }
    const Index before = team.prefix(size, all);
    shared.before[team.rank()] = before;
    shared.shift[team.rank()] = first - before;
    team.barrier();
    return all;
  }

  /// The |z| that a partner may have. It lies up to max_gap or a diameter away, or ahead by up to half a looper's turn.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Kokkos::pair<float, float> range_of_z(const PieceEnd& own,
                                                                                  float dip_width) const {
    if (!config.is_time_frame) return {0, Kokkos::Experimental::finite_max_v<float>};
    const float turn = may_loop(own) ? 2.4F / magnitude(own.curvature) : 0;
    const float gap = may_loop(own) ? lesser(config.max_gap, turn) : config.max_gap;
    const float outwards = own.z > 0 ? own.tan_dip : -own.tan_dip;
    const auto climb = [&](float slope) {
      const float by_gap = (magnitude(slope) + dip_width) * gap;
      return max_climb(greater((slope + dip_width) * turn, by_gap));
    };
    return {magnitude(own.z) - climb(-outwards), magnitude(own.z) + climb(outwards)};
  }

  /// From the climb along a chord: the arc is at most pi / 2 of it.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float max_climb(float by_chord) const {
    return 1.6F * by_chord + 50 + 5 * config.side_error;
  }

  KOKKOS_FORCEINLINE_FUNCTION void try_pair(Index from_end, const PieceEnd& from, Index to_end,
                                            const PieceEnd& to) const {
    const bool crosses = from.sector / sectors.around != to.sector / sectors.around;
    const bool mirrored = crosses && config.is_time_frame;
    const float dx = to.x - from.x, dy = to.y - from.y, dz = mirrored ? to.z + from.z : to.z - from.z;
    const bool turns = is_outer(from_end) == is_outer(to_end);
    const float most = turns && may_loop(from) ? 2 * config.max_looper_radius : config.max_gap;
    if (!(dx * dx + dy * dy <= most * most) || !may_meet(from_end, from, to_end, to)) return;
    if (magnitude(dz) > max_climb(magnitude(from.tan_dip) * square_root(dx * dx + dy * dy))) return;
    const Arc arc(from, to);
    if (turns && arc.length <= 0) return;
    // Mirrored ends may cross anywhere between them, if they head that way.
    const float climb = from.tan_dip * arc.length, inwards = from.z > 0 ? -climb : climb;
    const float z_miss = mirrored ? greater(magnitude(dz) - inwards, 0.0F) : dz - climb;
    const float chi2 = meeting_chi2(model, from, to, arc, z_miss, crosses ? config.side_error * config.side_error : 0);
    if (!(chi2 >= 0 && chi2 < config.max_chi2)) return;
    // The volume in which a chance partner would fit grows with the gap.
    const float badness = chi2 + gap_weight * logarithm(1 + magnitude(arc.length) / short_gap);
    const std::uint64_t merit = std::uint64_t{~same_bits<Index>(badness)} << 32U;
    Kokkos::atomic_max(&ends[from_end].offer, merit | to_end);
    Kokkos::atomic_max(&ends[to_end].offer, merit | from_end);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool may_loop(const PieceEnd& end) const {
    return magnitude(end.curvature) * config.max_looper_radius >= 1;
  }

  /// Two particles that leave the beam back to back must not pass for one, so inner ends turn only within the chamber.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool turns_within(const PieceEnd& end) const {
    return config.max_looper_radius > 0 && magnitude(Arc(end, PieceEnd{}).offset) > 0.9F * layer_x[0];
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool may_turn(Index end, const PieceEnd& own) const {
    return may_loop(own) || (!is_outer(end) && turns_within(own));
  }

  /// An outer end goes on in a piece that starts and ends further out. Like ends are a turn: a looper's, or that of a
  /// track which comes from outside and passes the beam.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool may_meet(Index from_end, const PieceEnd& from, Index to_end,
                                                          const PieceEnd& to) const {
    if (is_outer(from_end) != is_outer(to_end)) {
      const int way = is_outer(from_end) ? 1 : -1;
      return way * (to.first_layer - from.first_layer) > 0 && way * (to.last_layer - from.last_layer) > 0;
    }
    return is_outer(from_end) ? may_loop(from) : turns_within(from);
  }
};

}  // namespace reko::detail
