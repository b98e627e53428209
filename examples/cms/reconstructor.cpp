// SPDX-License-Identifier: Apache-2.0
#include "cms/reconstructor.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "cms/packing.hpp"
#include "cms/pipeline.hpp"
#include "common/batch_buffers.hpp"
#include "common/damage.hpp"
#include "common/room.hpp"

namespace cms {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Device = Exec::memory_space;

}  // namespace

struct SharedConditions::State {
  DetectorSizes sizes;
  std::vector<ModuleId> ids;
  common::Arena<Device> memory{"cms::conditions"};
  Detector<Device> detector;
};

SharedConditions::SharedConditions(const Conditions& conditions, std::span<const Sensor> sensors, float thickness)
    : state_(std::make_unique<State>()) {
  State& s = *state_;
  if (conditions.cabling.size() != reko::fed_channels_in_module * conditions.modules.size() ||
      conditions.strips.size() != strips_in_apv * conditions.gains.size()) {
    throw std::invalid_argument("conditions need three channels for each module, and a gain for each 128 strips");
  }
  s.sizes = {conditions.modules.size(), conditions.strips.size(), strips_in_apv, true, !sensors.empty()};
  for (const Module& module : conditions.modules) s.ids.push_back(module.id);

  common::Arena<Kokkos::HostSpace> staging("cms::conditions::host");
  Detector<Kokkos::HostSpace> host;
  staging.lay_out([&](reko::Carver<Kokkos::HostSpace>& carver) { host = {carver, s.sizes}; });
  pack_modules(conditions.modules, sensors, thickness, 0, 0, host);
  std::ranges::copy(conditions.cabling, host.cabling.data());
  std::ranges::copy(conditions.strips, host.strips.data());
  std::ranges::transform(conditions.gains, host.inverse_gains.data(), [](float gain) { return 1.0F / gain; });
  reko::validate(host.conditions());
  reko::validate(host.cabling, host.conditions());

  s.memory.lay_out([&](reko::Carver<Device>& carver) { s.detector = {carver, s.sizes}; });
  reko::copy(Exec{}, s.memory.used(), staging.used());
  Exec{}.fence("cms::SharedConditions");
}

SharedConditions::~SharedConditions() = default;

struct Reconstructor::State final : common::BatchBuffers<Sizes, Input, Output> {
  Settings settings;
  // For each byte of input, a few per cent above CMS's simulated event.
  std::array<common::Room<Capacities>, 2> rooms{{{&Capacities::clusters, reko::Quantity::clusters, 0.119, 256},
                                                 {&Capacities::amplitudes, reko::Quantity::amplitudes, 0.455, 1024}}};
  std::shared_ptr<const SharedConditions> conditions;  // of FedEvents
  std::vector<ModuleId> digi_modules;                  // of DigiEvents, with how many each has
  std::vector<std::size_t> digi_module_counts;

  Intermediate<Device> intermediate;

  State(const common::Stream& stream, const Settings& own) : BatchBuffers(stream, "cms"), settings(own) {}

  /// A digi counts as the bytes that it would take in a FED buffer.
  [[nodiscard]] std::size_t input_bytes() const { return sizes.raw ? 8 * sizes.words : 9 * sizes.digis / 4; }

  void lay_out_outputs() override {
    output.lay_out(sizes, workspace_bytes(exec, settings, sizes), [&](reko::Carver<Device>& carver) {
      intermediate = {carver, sizes, input.device(), output.device()};
    });
  }

  void add_room() override {
    for (auto& room : rooms) room.grow(output.host().status, input_bytes(), sizes.room);
  }

  void reconstruct(const common::StageObserver& after_stage) const override {
    const Detector<Device>& detector = conditions ? conditions->state_->detector : input.device().detector;
    cms::reconstruct(exec, settings, detector, sizes.raw, input.device(), intermediate, output.device(),
                     output.workspace(), after_stage);
  }
};

Reconstructor::Reconstructor(common::Stream& stream, const Settings& settings)
    : common::Reconstructor<Capacities>(std::make_unique<State>(stream, settings)) {
  reko::validate(settings.clustering);
  if (!(settings.thickness >= 0)) throw std::invalid_argument("thickness must not be negative");
  for (const float share : {settings.max_uncabled, settings.max_masked, settings.max_missing}) {
    if (!(share >= 0 && share <= 1))
      throw std::invalid_argument("max_uncabled, max_masked and max_missing must be from 0 to 1");
  }
}

void Reconstructor::pack(Events events, const std::optional<Capacities>& capacities) {
  State& s = buffers<State>();
  s.sizes = measure(events);
  s.conditions = s.sizes.raw ? std::get<FedEvent>(*events.front()).conditions : nullptr;
  if (s.conditions) {
    s.sizes.detector = s.conditions->state_->sizes;
    if (s.settings.positions && !s.sizes.detector.placed) throw std::invalid_argument("positions need sensors");
    if (!s.settings.fused) s.sizes.digis = s.input_bytes() + 1;
  }
  s.sizes.detector.placed = s.settings.positions;
  for (const auto& room : s.rooms)
    s.sizes.room.*room.capacity = capacities ? *capacities.*room.capacity : room.for_input(s.input_bytes());
  s.input.lay_out(s.sizes);
  s.digi_modules.clear();
  s.digi_module_counts.clear();
  if (s.sizes.raw) {
    pack_buffers(events, s.input.host());
  } else {
    pack_digis(events, s.settings.thickness, s.input.host());
    for (const EventData* event : events) {
      const std::vector<Module>& modules = std::get<DigiEvent>(*event).modules;
      for (const Module& module : modules) s.digi_modules.push_back(module.id);
      s.digi_module_counts.push_back(modules.size());
    }
  }
  s.lay_out_outputs();
}

std::vector<EventResult> Reconstructor::unpack() const {
  const State& s = buffers<State>();
  std::vector<EventResult> results(s.sizes.results);
  std::size_t segment = 0, amplitude = 0;
  for (std::size_t event = 0; event < results.size(); ++event) {
    EventResult& result = results[event];
    const auto status = s.output.host().status.row(s.sizes.raw ? event : 0);
    result.status = reko::name(status.fault);
    result.damage = common::damage_of(status);
    const auto ids = s.conditions ? std::span<const ModuleId>(s.conditions->state_->ids)
                                  : std::span(s.digi_modules).subspan(segment, s.digi_module_counts[event]);
    unpack_clusters(s.output.host(), ids, segment, amplitude, result);
    result.counts = unpack_counts(s.output.host(), event);
    if (s.sizes.raw) unpack_faults(s.input.host(), s.output.host(), event, result);
  }
  return results;
}

}  // namespace cms
