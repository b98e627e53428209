// SPDX-License-Identifier: Apache-2.0
// Tells slow kaons and protons from pions by their dE/dx, so that fits can take their mass.
#pragma once

#include <cmath>
#include <cstddef>

#include <reko/core/detail/flat.hpp>
#include <reko/core/detail/scratch.hpp>
#include <reko/core/limits.hpp>
#include <reko/find/measure_energy_loss.hpp>
#include <reko/kalman/helix_state.hpp>

namespace reko {

/// GeV
struct ParticleMass {
  static constexpr float electron = 0.000511F, pion = 0.13957F, kaon = 0.493677F, proton = 0.938272F;
};

struct MassConfig {
  float minimum_dedx = 0;  ///< of a particle at minimum ionisation, in the unit of the measured dE/dx
  /// a to e of the curve a (b - B - ln(c + (beta gamma)^-d)) / B, with B = beta^e. Its minimum is about 1.
  float curve[5]{0.08202F, 9.948F, 8.973e-5F, 1.6527F, 2.0587F};
  float resolution = 0.08F;  ///< of ln dE/dx, with 100 hits or more
  int min_hits = 20;
  /// Of all tracks; the rest are pions. `other_share` is for those whose dE/dx may be anything, over a factor of e.
  /// Above 0.5 GeV the electrons' share falls as the square of the momentum.
  float electron_share = 0.05F, kaon_share = 0.12F, proton_share = 0.06F, other_share = 0.002F;
  float min_odds = 3;           ///< of a mass against all else
  float max_beta_gamma = 1.3F;  ///< beyond this a mass changes too little
};

template <class Memory>
struct ChosenMasses {
  Columns<MassFields, Memory> masses;  ///< a row for each track
  Span<Index, Memory> heavy;           ///< room for each track; lists in any order those that are not pions
  Span<Index, Memory> heavy_count;     ///< one value
};

/// Throws std::invalid_argument for a value that is out of range.
inline void validate(const MassConfig& c) {
  const detail::Require require("MassConfig");
  require.that(c.minimum_dedx > 0 && c.resolution > 0 && c.max_beta_gamma > 0 &&
                   std::isfinite(c.minimum_dedx + c.resolution + c.max_beta_gamma),
               "minimum_dedx, resolution and max_beta_gamma must be finite and positive");
  require.that(std::isfinite(c.curve[0] + c.curve[1] + c.curve[2] + c.curve[3] + c.curve[4]),
               "the curve must be finite");
  require.that(c.electron_share >= 0 && c.kaon_share >= 0 && c.proton_share >= 0 && c.other_share >= 0 &&
                   c.electron_share + c.kaon_share + c.proton_share + c.other_share <= 1,
               "the shares must not be negative, and their sum at most 1");
  require.that(c.min_hits >= 1 && c.min_odds >= 1, "min_hits and min_odds must be at least 1");
}

KOKKOS_INLINE_FUNCTION float expected_dedx(const MassConfig& config, float beta_gamma) {
  const float square = beta_gamma * beta_gamma, b = Kokkos::pow(square / (1 + square), config.curve[4] / 2);
  const float rise = -Kokkos::log(config.curve[2] + Kokkos::pow(beta_gamma, -config.curve[3]));
  return config.minimum_dedx * config.curve[0] * (config.curve[1] - b + rise) / b;
}

/// That of a kaon or a proton if the track is slow and has clearly its dE/dx, and else the pion's. `momentum_error` is
/// relative.
KOKKOS_INLINE_FUNCTION float choose_mass(const MassConfig& config, float momentum, float momentum_error, float dedx,
                                         int hits) {
  constexpr float least_beta_gamma = 0.12F;  // a slower particle stops in the gas
  if (hits < config.min_hits ||
      !(dedx > config.minimum_dedx && momentum < config.max_beta_gamma * ParticleMass::proton))
    return ParticleMass::pion;
  const float own = config.resolution * config.resolution * detail::greater(100 / static_cast<float>(hits), 1.0F);
  const auto weight = [&](float mass, float share) {
    const float beta_gamma = momentum / mass, by_momentum = 1.7F * momentum_error / (1 + beta_gamma * beta_gamma);
    const float variance = own + by_momentum * by_momentum,
                miss = Kokkos::log(dedx / expected_dedx(config, beta_gamma));
    const float value = share * Kokkos::exp(-miss * miss / (2 * variance)) / Kokkos::sqrt(6.2832F * variance);
    return beta_gamma > least_beta_gamma && value > 0 ? value : 0;
  };
  const float pion_share = 1 - config.electron_share - config.kaon_share - config.proton_share - config.other_share;
  const float electron_share = config.electron_share * detail::lesser(0.25F / (momentum * momentum), 1.0F);
  const float light =
      weight(ParticleMass::pion, pion_share) + weight(ParticleMass::electron, electron_share) + config.other_share;
  const float kaon = weight(ParticleMass::kaon, config.kaon_share),
              proton = weight(ParticleMass::proton, config.proton_share);
  if (proton > config.min_odds * (light + kaon)) return ParticleMass::proton;
  return kaon > config.min_odds * (light + proton) && momentum < config.max_beta_gamma * ParticleMass::kaon
             ? ParticleMass::kaon
             : ParticleMass::pion;
}

namespace detail {

struct MassScratch {
  float* gains;  ///< for each event

  KOKKOS_FUNCTION MassScratch(ScratchCarver& carver, std::size_t events) : gains(carver.span<float>(events).data()) {}
};

struct IonisingTracks {
  MassConfig config;
  RowEvents events;
  HelixStateFields<ConstPointer> states;
  EnergyLossFields<ConstPointer> losses;
  float* gains;
  ChosenMasses<AnyMemory> chosen;

  /// Whether the fit has measured a momentum.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool measure(std::size_t track, float& momentum, float& error) const {
    if (states.status[track] != HelixStatus::ok || losses.hits[track] < config.min_hits) return false;
    const float pt = 1 / magnitude(states.helix[track].q_over_pt), tan_dip = states.helix[track].tan_dip;
    momentum = pt * square_root(1 + tan_dip * tan_dip);
    error = pt * square_root(states.covariance[track](4, 4));
    return error < 0.2F;
  }
};

/// Fast tracks of any mass lose about what pions do, so they tell the gain of their event's charges.
struct MeasureGains : IonisingTracks {
  static constexpr const char* label = "reko::choose_masses::gain";
  static constexpr Index max_tracks = 1 << 14;
  static constexpr float steps = 1024;  // in a unit of the logarithm, which is summed as an integer

  template <class Team>
  KOKKOS_FUNCTION void operator()(const Team& team, std::size_t event) const {
    if (event == 0 && team.rank() == 0) chosen.heavy_count[0] = 0;
    if (event == events.events() || !is_ok(events.status, event)) return;
    const Index first = events.offsets[event];
    int sum = 0, count = 0;
    for_each(team, static_cast<int>(lesser(events.offsets[event + 1] - first, Index{max_tracks})), [&](int i) {
      float momentum = 0, error = 0;
      if (!measure(first + i, momentum, error) || !(momentum > 1.3F * ParticleMass::proton)) return;
      sum += static_cast<int>(
          steps *
          limited(Kokkos::log(losses.dedx[first + i] / expected_dedx(config, momentum / ParticleMass::pion)), 40));
      ++count;
    });
    sum = team.reduce(sum, Sum{});
    count = team.reduce(count, Sum{});
    // A few tracks count against the given scale as if that came from three, unless they rule it out.
    const float total = static_cast<float>(sum) / steps, tracks = static_cast<float>(count);
    // One or two may be nuclei, which lose some four times as much.
    const bool is_other_unit = count >= 3 ? magnitude(total) > 0.5F * tracks : total > 2 * tracks;
    if (team.rank() == 0) gains[event] = Kokkos::exp(total / (is_other_unit ? tracks : tracks + 3));
  }
};

struct ChooseMasses : IonisingTracks {
  static constexpr const char* label = "reko::choose_masses::choose";

  KOKKOS_FUNCTION void operator()(std::size_t track) const {
    if (track >= events.offsets[events.events()]) return;
    const Index event = events.event_of(track);
    float momentum = 0, error = 0, mass = ParticleMass::pion;
    if (event < events.events() && measure(track, momentum, error))
      mass = choose_mass(config, momentum, error, losses.dedx[track] / gains[event], losses.hits[track]);
    chosen.masses.mass[track] = mass;
    if (mass != ParticleMass::pion)
      chosen.heavy[Kokkos::atomic_fetch_add(chosen.heavy_count.data(), Index{1})] = static_cast<Index>(track);
  }
};

}  // namespace detail

/// For up to limits.events events.
template <class Exec>
std::size_t choose_masses_workspace_bytes(const Exec& /*exec*/, const Limits& limits) {
  return detail::scratch_bytes<detail::MassScratch>(limits.events);
}

/// choose_mass() for each track, after its event's dE/dx has been scaled to that of the event's fast tracks. The masses
/// and the list are what fit_helices() takes to fit the heavy tracks again. A failed fit, one with no momentum, and a
/// track of a flagged event get the pion's mass.
template <class Exec>
void choose_masses(const Exec& exec, const MassConfig& config, const Span<const Index, MemoryOf<Exec>>& track_offsets,
                   const ConstColumns<HelixStateFields, MemoryOf<Exec>>& states,
                   const ConstColumns<EnergyLossFields, MemoryOf<Exec>>& losses,
                   const ChosenMasses<MemoryOf<Exec>>& chosen, const Workspace<MemoryOf<Exec>>& workspace,
                   const Status<MemoryOf<Exec>>& status) {
  const detail::Require require("choose_masses");
  const std::size_t events = status.size(), tracks = states.size();
  validate(config);
  require.bound("status", status);
  require.bound("track_offsets", track_offsets);
  require.bound("states", states);
  require.bound("losses", losses);
  require.bound("masses", chosen.masses);
  require.bound("heavy", chosen.heavy);
  require.bound("heavy_count", chosen.heavy_count);
  require.equal("the number of track_offsets", track_offsets.size(), events + 1);
  require.at_least("the size of losses", losses.size(), tracks);
  require.at_least("the size of masses", chosen.masses.size(), tracks);
  require.at_least("the size of heavy", chosen.heavy.size(), tracks);
  require.equal("the size of heavy_count", chosen.heavy_count.size(), 1);
  const auto scratch = detail::carve<detail::MassScratch>(require, workspace, events);
  const detail::IonisingTracks all{config,        {track_offsets.data(), status},
                                   states,        losses,
                                   scratch.gains, {chosen.masses, chosen.heavy, chosen.heavy_count}};

  detail::check_offsets(exec, track_offsets.data(), tracks, status);
  detail::launch_teams<detail::Traits<Exec>::long_segment>(exec, events > 0 ? events : 1, detail::MeasureGains{all});
  detail::launch_range(exec, tracks, detail::ChooseMasses{all});
}

}  // namespace reko
