// SPDX-License-Identifier: Apache-2.0
// The neighbour finder beside the plain one on one core, neither with its sorting. The pipeline keeps the links on the
// device, so this calls the kernel itself.
#include <algorithm>
#include <cstddef>
#include <reko/find/find_neighbours.hpp>
#include <string>
#include <vector>

#include "alice/one_core.hpp"
#include "alice/packing.hpp"
#include "alice/plain_neighbours.hpp"
#include "alice/samples.hpp"
#include "common/arena.hpp"
#include "harness/batches.hpp"
#include "harness/values.hpp"

namespace bench {
namespace {

/// The share of the baseline's hits that have Reko's links. They are the event's first, since clusters come by sector.
double share_linked_alike(const PlainNeighbours& plain, const std::vector<reko::Index>& ids,
                          const std::vector<reko::Row<reko::LinkFields>>& links) {
  const auto& hits = plain.hits();
  std::vector<const PlainNeighbours::Hit*> by_id(hits.size());
  for (const auto& hit : hits) by_id.at(hit.id) = &hit;
  const auto same = [&](reko::Index ours, reko::Index theirs) {
    return ours == reko::no_link || theirs == reko::no_link ? ours == theirs : ids.at(ours) == hits[theirs].id;
  };
  std::size_t compared = 0, alike = 0;
  for (std::size_t place = 0; place < hits.size(); ++place) {
    const PlainNeighbours::Hit& hit = *by_id.at(ids[place]);
    if (plain.is_near_empty_row(static_cast<std::uint32_t>(&hit - hits.data()))) continue;
    ++compared;
    alike += same(links[place].up, hit.up) && same(links[place].down, hit.down);
  }
  return static_cast<double>(alike) / static_cast<double>(compared);
}

void neighbours(benchmark::State& state, const std::string& name, std::size_t count) {
  const Exec exec;
  const auto events = batch_of(tpc_sample(name, count)->events, 0, count);
  const alice::Settings settings;
  const alice::Layout& layout = alice::layout_of_run(settings.run);
  reko::NeighbourConfig config = alice::Tuning(settings).neighbours;
  config.max_y_slope = 0;  // the plain one has no wider window for sparse rows
  alice::Sizes sizes;
  sizes.layers = layout.rows();
  sizes.events = count;
  sizes.clusters = alice::count_clusters(events, sizes.has);

  common::Mirrored<alice::Detector> detector("detector");
  common::Mirrored<alice::Input> input("input");
  detector.lay_out(sizes);
  input.lay_out(sizes);
  alice::pack_detector(layout, detector.host());
  alice::pack_clusters(events, sizes.has, detector.host(), input.host());
  detector.upload(exec);
  input.upload(exec);

  const reko::Limits room{.events = count, .rows = sizes.clusters};
  reko::RowGrids<Memory> grids;
  reko::Columns<reko::LinkFields, Memory> links;
  common::Arena<Memory> arena("grids");
  arena.lay_out([&](reko::Carver<Memory>& carver) {
    grids = reko::RowGrids<Memory>(carver, sizes.rows(), room);
    links = carver.columns<reko::LinkFields>(sizes.clusters);
  });
  const reko::Block<Memory> work("work", std::max(reko::build_row_grids_workspace_bytes(exec, room, sizes.rows()),
                                                  reko::find_neighbours_workspace_bytes(exec, room)));
  reko::test::Pool pool;
  const auto status = pool.status(count);
  const auto& geometry = detector.device().geometry;
  reko::build_row_grids(exec, geometry, {input.device().offsets, input.device().placed}, grids, work.workspace(),
                        status);
  const Trial ours =
      on_streams([&] { reko::find_neighbours(exec, config, geometry, grids, links, work.workspace(), status); });

  PlainNeighbours plain(config, layout, first_sectors(*events.front()));
  plain.run();
  const std::size_t few = plain.hits().size();
  const double alike =
      share_linked_alike(plain, reko::test::read(grids.ids.slice(0, few)), reko::test::read(links.slice(0, few)));
  if (!check(state, alike > 0.995, "the links differ")) return;  // by ties, and where a window holds over 40 hits

  const auto [time, plain_time] = medians_of(state, ours, on_host([&] { plain.run(); }));
  report(state, Work(sizes.clusters, 16 * sizes.clusters, plain.flops() * sizes.clusters / few), time,
         rate(few, plain_time));
  state.counters["links_alike"] = alike;
}

const bool neighbours_registered = [] {
  const auto add_case = [](const std::string& name, std::size_t count) {
    add("find/neighbours/" + name + part("events", count), 5, benchmark::kMicrosecond,
        [=](benchmark::State& state) { neighbours(state, name, count); });
  };
  add_case("pp", 1);
  add_case("pp", 64);
  add_case("central", 1);
  if (on_device()) add_case("central", 10);
  return true;
}();

}  // namespace
}  // namespace bench
