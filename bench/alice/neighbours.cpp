// SPDX-License-Identifier: Apache-2.0
// The neighbour finder beside the plain one on one core, neither with its sorting. The pipeline keeps the links on the
// device, so this has one of its own.
#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "alice/one_core.hpp"
#include "alice/pipeline.hpp"
#include "alice/plain_neighbours.hpp"
#include "alice/samples.hpp"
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
  const alice::Pipeline<Exec> pipeline(exec, settings);
  reko::Session session(exec);
  const auto find_links = [&](const reko::Batch<Exec>& b, const alice::Input<Memory>& in) {
    const auto grids = pipeline.sort_clusters(b, in);
    return std::pair(grids.ids, reko::find_neighbours(b, config, grids));
  };
  auto job = session.submit(find_links, pipeline.pack(session, events));
  const auto [ids, links] = job.result();
  const std::size_t clusters = ids.size();
  Timer timer;
  const Trial ours = [&] {
    timer.start();
    job.enqueue([&](std::string_view /*stage*/) { timer.mark(); });
    return timer.laps().back();
  };

  PlainNeighbours plain(config, layout, first_sectors(*events.front()));
  plain.run();
  const std::size_t few = plain.hits().size();
  std::vector<reko::Row<reko::LinkFields>> rows(few);
  for (std::size_t place = 0; place < few; ++place) rows[place] = links.row(place);
  const double alike = share_linked_alike(plain, std::vector(ids.data(), ids.data() + few), rows);
  if (!check(state, alike > 0.995, "the links differ")) return;  // by ties, and where a window holds over 40 hits

  const auto [time, plain_time] = medians_of(state, ours, on_host([&] { plain.run(); }));
  report(state, Work(clusters, 16 * clusters, plain.flops() * clusters / few), time, rate(few, plain_time));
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
