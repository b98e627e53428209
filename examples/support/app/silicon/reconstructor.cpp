// SPDX-License-Identifier: Apache-2.0
// Between the host's events and a batch's columns.
#include <cstddef>
#include <vector>

#include "silicon/pipeline.hpp"
#include "support/app/silicon/event.hpp"
#include "support/io/parallel.hpp"

namespace silicon {
namespace {

void unpack_event(const Output<common::Host>& out, std::size_t event, EventResult& result) {
  result.status = reko::name(out.status.fault[event]);
  result.vertex_status = reko::name(out.vertex_status.fault[event]);
  result.damage = common::damage_of(out.status.row(event));
  if (out.status.fault[event] != reko::Fault::ok) return;
  result.counts = out.counts.row(event);
  for (reko::Index track = out.tracks.track_offsets[event]; track < out.tracks.track_offsets[event + 1]; ++track) {
    const auto hits = out.tracks.hits[track];
    result.hits.insert(result.hits.end(), hits.id, hits.id + hits.size());
    result.end_track();
    result.fits.push_back(out.fits.row(track));
    result.perigees.push_back(perigee_of(out.perigees.rows.row(track)));
  }
  if (out.vertex_status.fault[event] != reko::Fault::ok) return;
  result.vertices.append(out.vertices[event]);
  for (float& x : result.vertices.x) x += result.counts.beam_x;
  for (float& y : result.vertices.y) y += result.counts.beam_y;
  for (auto* variances : {&result.vertices.var_x, &result.vertices.var_y}) {
    for (float& variance : *variances) variance += result.counts.beam_error * result.counts.beam_error;
  }
}

struct Steps final : common::SessionSteps<Reconstructor, Pipeline, Input> {
  Steps(const common::Stream& own, const Settings& settings, const Detector& modules)
      : SessionSteps(own, common::execution_space(own), settings, modules), detector(&modules) {}
  const Detector* detector;

  void pack(Events events) override {
    std::size_t rows = 0;
    for (const Hits* hits : events) rows += hits->size();
    input = {session.input<reko::MeasurementFields>(events.size(), rows)};
    input.hits.offsets[0] = 0;
    for (std::size_t e = 0; e < events.size(); ++e)
      input.hits.offsets[e + 1] = input.hits.offsets[e] + static_cast<reko::Index>(events[e]->size());
    common::for_each_index(events.size(), [&](std::size_t e) {
      reko::Index row = input.hits.offsets[e];
      for (const Hit& hit : *events[e]) input.hits.rows.set_row(row++, detector->measurement(hit.module, hit.at));
    });
    prepare();
  }

  std::vector<EventResult> unpack() override {
    const Output<common::Host>& out = output();
    std::vector<EventResult> results(out.status.size());
    common::for_each_index(results.size(), [&](std::size_t event) { unpack_event(out, event, results[event]); });
    return results;
  }
};

}  // namespace

std::unique_ptr<Reconstructor> make_reconstructor(const common::Stream& stream, const Settings& settings,
                                                  const Detector& detector) {
  Settings own = settings;
  own.fit.propagation.mass = own.finder.mass;
  return std::make_unique<Steps>(stream, own, detector);
}

}  // namespace silicon
