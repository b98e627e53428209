// SPDX-License-Identifier: Apache-2.0
// Between the host's events and a batch's columns.
#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "cms/pipeline.hpp"
#include "support/io/parallel.hpp"

namespace cms {

struct SharedConditions {
  std::vector<ModuleId> ids;
  reko::Mirror<common::Exec> memory;
  Detector<common::Device> detector;
};

namespace {

using common::Host;
using Events = Reconstructor::Events;

/// Writes the modules from row `row` on, with their strips moved up by `first_strip`.
void pack_modules(std::span<const Module> modules, std::span<const Sensor> sensors, float thickness, std::size_t row,
                  std::size_t first_strip, const Detector<Host>& to) {
  if (to.sensors.size() > 0 && sensors.size() != modules.size())
    throw std::invalid_argument("each module needs a sensor");
  for (std::size_t m = 0; m < modules.size(); ++m) {
    const Module& module = modules[m];
    to.modules.set_row(row + m, {static_cast<reko::Index>(first_strip + module.first_strip), module.strips,
                                 thickness > 0 ? thickness : module.thickness});
    if (to.sensors.size() == 0) continue;
    const Sensor& s = sensors[m];
    to.sensors.set_row(row + m, {s.centre[0], s.centre[1], s.centre[2], s.across[0], s.across[1], s.across[2],
                                 s.along[0], s.along[1], s.along[2], s.pitch, s.length, s.apex,
                                 0.5F * static_cast<float>(s.strips > 0 ? s.strips : module.strips) + s.lorentz_shift});
  }
}

bool gains_differ_within_an_apv(const DigiEvent& event) {
  for (std::size_t m = 0; m < event.modules.size(); ++m) {
    for (std::size_t i = event.offsets[m] + 1; i < event.offsets[m + 1]; ++i) {
      const Digi &a = event.digis[i - 1], &b = event.digis[i];
      if (a.gain != b.gain && a.strip / strips_in_apv == b.strip / strips_in_apv) return true;
    }
  }
  return false;
}

struct Sizes {
  bool raw = false;
  std::size_t buffers = 0, words = 0, digis = 0;
  DetectorSizes detector;  // of DigiEvents
};

/// Throws std::invalid_argument.
Sizes measure(Events events) {
  Sizes sizes;
  sizes.raw = !events.empty() && std::holds_alternative<FedEvent>(*events.front());
  for (const EventData* event : events) {
    if (event->index() != events.front()->index()) throw std::invalid_argument("a batch holds one kind of event");
    if (const auto* raw = std::get_if<FedEvent>(event)) {
      if (!raw->conditions || raw->conditions != std::get<FedEvent>(*events.front()).conditions) {
        throw std::invalid_argument("the FED buffers of a batch need one set of conditions");
      }
      sizes.buffers += raw->buffers.size();
      sizes.words += raw->words();
    } else {
      const auto& own = std::get<DigiEvent>(*event);
      sizes.digis += own.digis.size();
      sizes.detector.modules += own.modules.size();
      sizes.detector.strips += own.all_strips();
      if (gains_differ_within_an_apv(own)) sizes.detector.strips_per_gain = 1;
    }
  }
  return sizes;
}

void pack_buffers(Events events, const Input<Host>& to) {
  reko::Index buffers = 0, words = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto& event = std::get<FedEvent>(*events[e]);
    to.buffers.offsets[e] = buffers;
    for (const FedBuffer& buffer : event.buffers) {
      to.buffers.rows.set_row(buffers++, {buffer.fed_id, words, buffer.bytes});
      words += static_cast<reko::Index>(buffer.words());
    }
  }
  to.buffers.offsets[events.size()] = buffers;
  common::for_each_index(events.size(), [&](std::size_t e) {
    const auto& event = std::get<FedEvent>(*events[e]);
    for (reko::Index row = to.buffers.offsets[e]; const FedBuffer& buffer : event.buffers) {
      std::uint64_t* const first = to.words.data() + to.buffers.rows.row(row++).first_word;
      if (buffer.bytes > 0) first[buffer.words() - 1] = 0;
      event.bytes(buffer).copy(reinterpret_cast<char*>(first), buffer.bytes);
    }
  });
}

void pack_digis(Events events, float thickness, const Input<Host>& to) {
  const Detector<Host>& detector = to.detector;
  std::fill_n(detector.strips.data(), detector.strips.size(), std::uint16_t{0});
  std::fill_n(detector.inverse_gains.data(), detector.inverse_gains.size(), 1.0F);
  std::size_t modules = 0, strips = 0;
  reko::Index digis = 0;
  for (std::size_t e = 0; e < events.size(); ++e) {
    const auto& event = std::get<DigiEvent>(*events[e]);
    std::fill_n(to.part_of_module.data() + modules, event.modules.size(), static_cast<reko::Index>(e));
    pack_modules(event.modules, event.sensors, thickness, modules, strips, detector);
    for (std::size_t m = 0; m < event.modules.size(); ++m) {
      to.digis.offsets[modules++] = digis;
      for (std::size_t i = event.offsets[m]; i < event.offsets[m + 1]; ++i) {
        const Digi& digi = event.digis[i];
        if (digi.strip >= event.modules[m].strips) throw std::invalid_argument("a digi lies beyond its module");
        const std::size_t strip = strips + event.modules[m].first_strip + digi.strip;
        to.digis.rows.set_row(digis++, {digi.strip, digi.adc});
        detector.strips[strip] = digi.condition;
        detector.inverse_gains[strip / detector.strips_per_gain] = 1.0F / digi.gain;
      }
    }
    strips += event.all_strips();
  }
  to.digis.offsets[modules] = digis;
}

/// Throws std::invalid_argument.
Input<Host> pack_input(reko::Session<common::Exec>& session, Events events, const Settings& settings) {
  Sizes sizes = measure(events);
  sizes.detector.placed = settings.positions;
  const auto input = session.input([&](reko::Carver<Host>& carver) -> Input<Host> {
    if (sizes.raw) {
      return {events.size(), carver.ragged<reko::FedBufferFields>(events.size(), sizes.buffers),
              carver.span<std::uint64_t>(sizes.words)};
    }
    return {.events = events.size(),
            .digis = carver.ragged<reko::StripDigiFields>(sizes.detector.modules, sizes.digis),
            .detector = cut_detector(carver, sizes.detector),
            .part_of_module = carver.span<reko::Index>(sizes.detector.modules)};
  });
  sizes.raw ? pack_buffers(events, input) : pack_digis(events, settings.thickness, input);
  return input;
}

/// Takes the clusters of a segment for each of `ids`, from `segment` on. Their amplitudes start at `amplitudes`.
void unpack_clusters(const Output<Host>& from, std::span<const ModuleId> ids, std::size_t segment,
                     const std::uint8_t* amplitudes, EventResult& result) {
  const reko::Index first = from.offsets[segment], count = from.offsets[segment + ids.size()] - first;
  auto& clusters = result.clusters;
  clusters.resize(count);
  std::copy_n(from.first_strips.data() + first, count, clusters.first_strip.begin());
  std::copy_n(from.widths.data() + first, count, clusters.width.begin());
  std::copy_n(from.barycentres.data() + first, count, clusters.barycentre.begin());
  for (std::size_t m = 0; m < ids.size(); ++m)
    std::fill_n(clusters.module.begin() + (from.offsets[segment + m] - first),
                from.offsets[segment + m + 1] - from.offsets[segment + m], ids[m]);
  std::exclusive_scan(clusters.width.begin(), clusters.width.end(), clusters.first_amplitude.begin(), reko::Index{0});
  result.amplitudes.assign(amplitudes,
                           amplitudes + (count > 0 ? clusters.first_amplitude.back() + clusters.width.back() : 0));
  // Differences of a running sum spare a loop of uncertain length for each cluster.
  thread_local std::vector<std::uint32_t> sums(1);
  sums.resize(std::max(sums.size(), result.amplitudes.size() + 1));
  std::inclusive_scan(result.amplitudes.begin(), result.amplitudes.end(), sums.begin() + 1, std::plus<>(), 0U);
  std::ranges::transform(clusters.first_amplitude, clusters.width, clusters.charge.begin(),
                         [sum = sums.data()](reko::Index at, auto width) { return sum[at + width] - sum[at]; });
  if (from.points.size() > 0) result.points.append(from.points.slice(first, count));
}

void unpack_faults(const Input<Host>& input, const reko::FedReport<Host>& report, std::size_t event,
                   EventResult& result) {
  result.volume = report.volumes.row(event);
  std::copy_n(&report.counts[event * reko::fed_fault_kinds], reko::fed_fault_kinds, result.faults.begin());
  for (reko::Index i = input.buffers.offsets[event]; i < input.buffers.offsets[event + 1]; ++i) {
    const reko::FedFault fault = report.buffer_faults[i];
    if (fault != reko::FedFault::ok)
      result.dropped_feds.push_back({input.buffers.rows.fed_id[i], fault, i - input.buffers.offsets[event]});
  }
  if (!result.dropped_feds.empty() && result.dropped_feds.size() == input.buffers[event].size()) {
    result.status = reko::name(result.dropped_feds.front().cause);
  }
}

struct Steps final : common::SessionSteps<Reconstructor, Pipeline, Input> {
  using SessionSteps::SessionSteps;
  std::vector<bool> wants_clusters;
  std::vector<std::vector<ModuleId>> digi_modules;  // of each DigiEvent

  void pack(Events events) override {
    input = pack_input(session, events, pipeline.settings);
    wants_clusters.clear();
    for (const EventData* event : events)
      wants_clusters.push_back(!input.is_raw() || std::get<FedEvent>(*event).wants_clusters);
    digi_modules.assign(input.is_raw() ? 0 : events.size(), {});
    for (std::size_t e = 0; e < digi_modules.size(); ++e) {
      for (const Module& module : std::get<DigiEvent>(*events[e]).modules) digi_modules[e].push_back(module.id);
    }
    if (input.is_raw()) {
      pipeline.conditions = std::get<FedEvent>(*events.front()).conditions;
      pipeline.of_buffers = pipeline.conditions->detector;
      if (pipeline.settings.positions && pipeline.of_buffers.sensors.size() == 0)
        throw std::invalid_argument("positions need sensors");
    }
    prepare();
  }

  std::vector<EventResult> unpack() override {
    const Output<Host>& out = output();
    std::vector<EventResult> results(input.events);
    const auto ids = [&](std::size_t event) -> const std::vector<ModuleId>& {
      return input.is_raw() ? pipeline.conditions->ids : digi_modules[event];
    };
    std::vector<std::size_t> segments(results.size() + 1), amplitudes(results.size() + 1);  // each event's first
    for (std::size_t event = 0; event < results.size(); ++event)
      segments[event + 1] = segments[event] + ids(event).size();
    common::for_each_index(results.size(), [&](std::size_t event) {
      amplitudes[event + 1] = std::accumulate(out.widths.data() + out.offsets[segments[event]],
                                              out.widths.data() + out.offsets[segments[event + 1]], 0U);
    });
    std::partial_sum(amplitudes.begin(), amplitudes.end(), amplitudes.begin());
    common::for_each_index(results.size(), [&](std::size_t event) {
      EventResult& result = results[event];
      const auto status = out.status.row(input.is_raw() ? event : 0);
      result.status = reko::name(status.fault);
      result.damage = common::damage_of(status);
      result.counts = out.counts.row(event);
      result.cluster_count = out.offsets[segments[event + 1]] - out.offsets[segments[event]];
      result.amplitude_count = amplitudes[event + 1] - amplitudes[event];
      if (wants_clusters[event])
        unpack_clusters(out, ids(event), segments[event], out.amplitudes.data() + amplitudes[event], result);
      if (input.is_raw()) unpack_faults(input, out.report, event, result);
    });
    return results;
  }
};

}  // namespace

std::shared_ptr<const SharedConditions> share_conditions(const Conditions& conditions, std::span<const Sensor> sensors,
                                                         float thickness) {
  if (conditions.cabling.size() != reko::fed_channels_in_module * conditions.modules.size() ||
      conditions.strips.size() != strips_in_apv * conditions.gains.size()) {
    throw std::invalid_argument("conditions need three channels for each module, and a gain for each 128 strips");
  }
  const auto shared = std::make_shared<SharedConditions>();
  for (const Module& module : conditions.modules) shared->ids.push_back(module.id);
  const DetectorSizes sizes{conditions.modules.size(), conditions.strips.size(), strips_in_apv, true, !sensors.empty()};
  const auto host = shared->memory.cut([&](reko::Carver<Host>& carver) { return cut_detector(carver, sizes); });
  pack_modules(conditions.modules, sensors, thickness, 0, 0, host);
  std::ranges::copy(conditions.cabling, host.cabling.data());
  std::ranges::copy(conditions.strips, host.strips.data());
  std::ranges::transform(conditions.gains, host.inverse_gains.data(), [](float gain) { return 1.0F / gain; });
  reko::validate(host.conditions<Kokkos::HostSpace>());
  reko::validate(reko::FedCabling<Kokkos::HostSpace>(host.cabling), host.conditions<Kokkos::HostSpace>());
  shared->detector = shared->memory.on_device(host);
  shared->memory.upload(common::Exec{});
  common::Exec{}.fence("cms::share_conditions");
  shared->memory.free_host();
  return shared;
}

std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings) {
  reko::validate(settings.clustering);
  if (!(settings.thickness >= 0)) throw std::invalid_argument("thickness must not be negative");
  for (const float share : {settings.max_uncabled, settings.max_masked, settings.max_missing}) {
    if (!(share >= 0 && share <= 1))
      throw std::invalid_argument("max_uncabled, max_masked and max_missing must be from 0 to 1");
  }
  return std::make_unique<Steps>(stream, settings);
}

}  // namespace cms
