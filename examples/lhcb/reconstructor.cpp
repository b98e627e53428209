// SPDX-License-Identifier: Apache-2.0
#include "lhcb/reconstructor.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "common/batch_buffers.hpp"
#include "common/room.hpp"
#include "lhcb/geometry.hpp"
#include "lhcb/packing.hpp"
#include "lhcb/pipeline.hpp"

namespace lhcb {
namespace {

using Exec = Kokkos::DefaultExecutionSpace;
using Device = Exec::memory_space;
using Host = common::StagingMemory;

using Room = common::Room<Capacities>;

/// Clusters come from words, and the rest from clusters.
std::size_t input_of(const Room& room, const Sizes& sizes) {
  return room.quantity == reko::Quantity::hits ? sizes.words : sizes.room.clusters;
}

/// The seeds that each event needs room for, as far as they are within the limit.
std::size_t seeds_needed(const Output<Host>& output) {
  std::size_t needed = 0;
  for (const Finder finder : finders) {
    const reko::Status<Host>& status = output.found[finder].status;
    for (std::size_t event = 0; event < status.size(); ++event) {
      if (status.fault[event] == reko::Fault::overflow && status.needed[event] <= max_seeds_per_event) {
        needed = std::max<std::size_t>(needed, status.needed[event]);
      }
    }
  }
  return needed;
}

/// Throws std::invalid_argument.
void validate_finders(const VertexSettings& settings) {
  reko::validate(settings.beamline);
  reko::validate(settings.peaks);
  reko::validate(settings.fit);
  if (settings.runs.pvfinder && !settings.model) throw std::invalid_argument("PVFinder needs a model");
}

}  // namespace

struct Reconstructor::State final : common::BatchBuffers<Sizes, Input, Output> {
  Settings settings;
  bool has_geometry = false;
  // A few per cent above LHCb's simulated events.
  std::array<Room, 3> rooms{{{&Capacities::clusters, reko::Quantity::hits, 0.8, 256},
                             {&Capacities::tracks, reko::Quantity::tracks, 0.167, 128},
                             {&Capacities::track_hits, reko::Quantity::track_hits, 0.94, 512}}};
  std::size_t usual_seeds = 20;

  reko::Block<Device> network_memory;
  reko::nn::FusedPvFinder<Device> network;

  common::Mirrored<Detector> detector{"lhcb::detector"};
  Intermediate<Device> intermediate;

  State(const common::Stream& stream, Settings own) : BatchBuffers(stream, "lhcb"), settings(std::move(own)) {}

  void lay_out_outputs() override {
    output.lay_out(sizes, workspace_bytes(exec, settings, sizes), [&](reko::Carver<Device>& carver) {
      intermediate = {carver, sizes, output.device()};
    });
  }

  void add_room() override {
    for (Room& room : rooms) room.grow(output.host().status, input_of(room, sizes), sizes.room);
    sizes.room.seeds = std::max(sizes.room.seeds, seeds_needed(output.host()));
    usual_seeds = std::max(usual_seeds, sizes.room.seeds);
  }

  void reconstruct(const common::StageObserver& after_stage) const override {
    lhcb::reconstruct(exec, settings, detector.device(), sizes.raw, input.device(), intermediate, output.device(),
                      output.workspace(), after_stage);
    find_vertices(exec, settings.vertices, network, intermediate, output.device(), output.workspace(), after_stage);
  }
};

Reconstructor::Reconstructor(common::Stream& stream, const Settings& settings, const Geometry* geometry)
    : common::Reconstructor<Capacities>(std::make_unique<State>(stream, settings)) {
  reko::validate(settings.search);
  reko::validate(settings.fit);
  reko::validate(settings.beam);
  validate_finders(settings.vertices);
  State& s = buffers<State>();
  if (const VertexSettings& vertices = settings.vertices; vertices.runs.pvfinder) {
    const reko::nn::PvFinderModel& model = vertices.model->network;
    s.network_memory = {"lhcb::network", reko::nn::fused_pvfinder_bytes(s.exec, model, vertices.precision())};
    s.network = reko::nn::fuse_pvfinder(s.exec, model, vertices.precision(), s.network_memory.workspace());
  }
  s.has_geometry = geometry != nullptr;
  s.detector.lay_out(s.sizes);
  pack_detector(geometry != nullptr ? *geometry : built_in_geometry(), s.detector.host(), settings.beam, settings.dead);
  s.detector.upload(s.exec);
}

void Reconstructor::pack(Events events, const std::optional<Capacities>& capacities) {
  State& s = buffers<State>();
  Sizes sizes = measure(events);
  if (sizes.raw && !s.has_geometry) throw std::invalid_argument("raw banks need a geometry");
  for (const Room& room : std::span(s.rooms).subspan(sizes.raw ? 0 : 1)) {
    sizes.room.*room.capacity = capacities ? *capacities.*room.capacity : room.for_input(input_of(room, sizes));
  }
  sizes.room.seeds = capacities ? capacities->seeds : s.usual_seeds;
  sizes.runs = s.settings.vertices.runs;
  sizes.details = s.settings.details;
  s.sizes = sizes;
  s.input.lay_out(sizes);
  if (sizes.raw) {
    pack_banks(events, s.input.host());
  } else {
    pack_hits(events, s.settings.beam, s.input.host());
  }
  s.lay_out_outputs();
}

std::vector<EventResult> Reconstructor::unpack() const {
  const State& s = buffers<State>();
  std::vector<EventResult> results;
  results.reserve(s.sizes.events);
  for (std::size_t event = 0; event < s.sizes.events; ++event) {
    results.push_back(unpack_event(s.sizes.raw, s.settings.beam, s.input.host(), s.output.host(), event));
    if (s.sizes.details && results.back().status == "ok") {
      unpack_details(s.sizes.raw, s.settings.beam, s.input.host(), s.output.host(), event, results.back());
    }
  }
  return results;
}

reko::MeasuredBeam measure_beam(const reko::BeamMeasurementConfig& config,
                                const std::vector<std::vector<BeamTrack>>& events) {
  reko::Limits limits{.events = events.size()};
  for (const auto& tracks : events) limits.rows += tracks.size();
  common::Mirrored<BeamBatch> batch("lhcb::beam");
  batch.lay_out(limits);
  const BeamBatch<Host>& host = batch.host();
  reko::Index row = host.tracks.offsets[0] = 0;
  for (std::size_t event = 0; event < events.size(); ++event) {
    for (const BeamTrack& t : events[event]) {
      host.tracks.rows.set_row(row++, {t.x, t.y, t.z, t.tx, t.ty, t.var_position, t.cov_position_slope, t.var_slope, 0,
                                       0, 0, reko::FitStatus::ok});
    }
    host.tracks.offsets[event + 1] = row;
  }
  const Exec exec;
  batch.upload(exec);
  reko::clear_status(exec, batch.device().status);
  reko::measure_beam(exec, config, batch.device().tracks, batch.device().beam, batch.device().status);
  reko::copy(exec, host.beam, batch.device().beam);
  exec.fence("lhcb::measure_beam");
  return host.beam[0];
}

}  // namespace lhcb
