// SPDX-License-Identifier: Apache-2.0
#include "support/toys/cms/simulation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <stdexcept>
#include <utility>

#include "support/toys/random.hpp"

namespace cms {
namespace {

using common::Random;

/// Of the event at pile-up 70, in the order of parts().
struct Activity {
  double clusters;  // in a module
  double width;     // the mean, in strips
  double charge;    // the median
  double noise_code;
};

constexpr std::array<Activity, 20> activities{
    {{15.4, 4.33, 153, 45}, {10.2, 4.43, 148, 45}, {7.1, 3.80, 142, 45},  {5.3, 3.73, 140, 45},  {23.4, 3.18, 117, 44},
     {16.9, 2.81, 112, 39}, {9.9, 2.80, 125, 43},  {8.6, 4.61, 268, 68},  {6.4, 4.65, 251, 68},  {4.7, 4.66, 254, 69},
     {4.0, 4.66, 241, 70},  {2.8, 5.84, 268, 68},  {1.9, 5.41, 243, 69},  {23.8, 2.96, 127, 44}, {21.1, 2.71, 127, 46},
     {13.1, 2.90, 132, 50}, {8.2, 2.78, 135, 51},  {12.1, 4.08, 218, 57}, {7.8, 3.69, 221, 67},  {4.0, 3.82, 228, 70}}};

// Tuned so that clustering gives back that event's numbers of digis and clusters, and its widths.
constexpr double hits_per_cluster = 1.16;
constexpr double span_per_width = 0.58;
constexpr double span_spread = 0.9;
constexpr double charge_spread = 0.9;
constexpr double grazing_share = 0.01;
constexpr double max_coupling = 0.12;  // to each neighbour

constexpr double hard_collision = 3;  // in ordinary collisions
constexpr double noise_pairs_per_strip = 1.4e-3;
constexpr double hot_chance = 0.3;  // that a module's randomly chosen strip fires, if it is bad

const Activity& activity_of(ModuleId id) {
  const Part* part = part_of(id);
  if (part == nullptr) throw std::invalid_argument("the simulation knows only CMS's modules");
  return activities.at(static_cast<std::size_t>(part - parts().data()));
}

template <class Value>
void shuffle(std::span<Value> values, Random& random) {
  for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[random.below(i)]);
}

/// As in CMS, a FED reads modules that lie near each other, in no order.
void cable(Conditions& conditions, Random& random) {
  constexpr std::size_t neighbourhood = 240;
  std::vector<std::size_t> order(conditions.modules.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  for (std::size_t first = 0; first < order.size(); first += neighbourhood) {
    shuffle(std::span(order).subspan(first, std::min(neighbourhood, order.size() - first)), random);
  }
  std::uint16_t number = 0;
  for (const std::size_t module : order) {
    const auto own = std::span(conditions.cabling)
                         .subspan(module * reko::fed_channels_in_module,
                                  conditions.modules[module].strips / reko::strips_in_fed_channel);
    for (std::uint16_t& channel : own) channel = number++;
    shuffle(own, random);
  }
}

/// The charge on one module's strips, until it is read out.
class Readout {
 public:
  void deposit(int strip, int strips, double charge) {
    if (strip < 0 || strip >= strips) return;
    if (charges_.at(strip) == 0) touched_.push_back(strip);
    charges_.at(strip) += charge + 1e-9;
  }

  /// Adds noise and gain, and keeps what a FED would: two neighbours over twice their noise, or one over five times.
  void read_out(std::span<const std::uint16_t> conditions, std::span<const float> gains, Random& random,
                DigiEvent& event) {
    std::ranges::sort(touched_);
    over_.clear();
    for (const int strip : touched_) {
      const float gain = gains[strip / strips_in_apv];
      const double noise = 0.1 * (conditions[strip] % reko::bad_strip);
      const double counts = std::round(std::exchange(charges_.at(strip), 0) * gain + noise * random.normal());
      if (counts < std::floor(2 * noise)) continue;
      const auto adc = static_cast<std::uint16_t>(counts >= 1023 ? 255 : std::min(counts, 254.0));
      over_.push_back({static_cast<std::uint16_t>(strip), adc, conditions[strip], gain});
    }
    touched_.clear();
    for (std::size_t i = 0; i < over_.size(); ++i) {
      const Digi& digi = over_[i];
      const bool paired = (i > 0 && over_[i - 1].strip + 1 == digi.strip) ||
                          (i + 1 < over_.size() && over_[i + 1].strip == digi.strip + 1);
      if (paired || 2 * digi.adc >= digi.condition % reko::bad_strip) event.add_digi(digi);
    }
  }

 private:
  std::array<double, max_strips> charges_{};
  std::vector<int> touched_;
  std::vector<Digi> over_;
};

/// Spreads a particle's charge over the strips that it crosses, and returns the middle of its path.
double add_hit(const Activity& activity, int strips, Random& random, Readout& readout) {
  const double middle = random.uniform(0, strips);
  double slant = std::exp(span_spread * random.normal());
  if (random.chance(grazing_share)) slant *= 12;
  const double span = std::min(span_per_width * (activity.width - 1.2) * slant, 200.0);
  const double charge = 0.7 * activity.charge * std::exp(charge_spread * random.normal()) * std::hypot(1, 0.5 * slant);
  const double coupling = max_coupling * random.uniform();
  const double begin = middle - span / 2, end = middle + span / 2;
  for (auto strip = static_cast<int>(std::floor(begin)); strip < end; ++strip) {
    const double share = (std::min<double>(strip + 1, end) - std::max<double>(strip, begin)) / span;
    const double own = charge * share * random.uniform(0.75, 1.25);
    readout.deposit(strip - 1, strips, coupling * own);
    readout.deposit(strip, strips, (1 - 2 * coupling) * own);
    readout.deposit(strip + 1, strips, coupling * own);
  }
  return middle;
}

void add_noise(std::span<const std::uint16_t> conditions, Random& random, Readout& readout) {
  const auto strips = static_cast<int>(conditions.size());
  for (int count = random.poisson(noise_pairs_per_strip * strips); count > 0; --count) {
    const auto first = static_cast<int>(random.below(conditions.size() - 1));
    for (const int strip : {first, first + 1})
      readout.deposit(strip, strips, 0.25 * (conditions[strip] % reko::bad_strip));
  }
  const auto strip = static_cast<int>(random.below(conditions.size()));
  if (conditions[strip] >= reko::bad_strip && random.chance(hot_chance))
    readout.deposit(strip, strips, random.uniform(40, 400));
}

}  // namespace

Conditions simulate_conditions(std::uint64_t seed) {
  constexpr double bad_strip_share = 0.004, bad_apv_share = 0.002;
  Random random(seed, std::uint64_t{1} << 32U);  // no event has this index
  Conditions conditions;
  for (const ModuleId id : all_modules()) {
    const Module module = conditions.add_module(id, part_of(id)->strips, part_of(id)->thickness);
    for (std::size_t first = module.first_strip; first < conditions.strips.size(); first += strips_in_apv) {
      conditions.gains[first / strips_in_apv] =
          static_cast<float>(std::round(1000 * std::exp(0.07 * random.normal())) / 1000);
      const double level = activity_of(id).noise_code * std::exp(0.08 * random.normal());
      const bool all_bad = random.chance(bad_apv_share);
      for (std::uint16_t& strip : std::span(conditions.strips).subspan(first, strips_in_apv)) {
        strip = static_cast<std::uint16_t>(std::lround(level * random.uniform(0.93, 1.07)));
        if (all_bad || random.chance(bad_strip_share)) strip |= reko::bad_strip;
      }
    }
  }
  cable(conditions, random);
  return conditions;
}

SimulatedEvent simulate_event(const Conditions& conditions, double pile_up, std::uint64_t seed, std::uint32_t index) {
  Random random(seed, index);
  const double intensity = hits_per_cluster * (random.poisson(pile_up) + hard_collision) / (70 + hard_collision);
  SimulatedEvent event;
  Readout readout;
  for (const Module& module : conditions.modules) {
    const Activity& activity = activity_of(module.id);
    const auto strips = std::span(conditions.strips).subspan(module.first_strip, module.strips);
    const double crowding = std::exp(0.3 * random.normal() - 0.045);  // jets and showers; its mean is 1
    const std::size_t first_hit = event.truth.size();
    for (int count = random.poisson(activity.clusters * intensity * crowding); count > 0; --count) {
      event.truth.push_back({module.id, static_cast<float>(add_hit(activity, module.strips, random, readout))});
    }
    std::ranges::sort(std::span(event.truth).subspan(first_hit), {}, &TrueHit::strip);
    add_noise(strips, random, readout);
    event.digis.add_module(module.id, module.strips, module.thickness);
    readout.read_out(strips, std::span(conditions.gains).subspan(module.first_strip / strips_in_apv), random,
                     event.digis);
  }
  return event;
}

}  // namespace cms
