// SPDX-License-Identifier: Apache-2.0
#include "alice/one_core.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "alice/pipeline.hpp"
#include "alice/settings.hpp"
#include "harness/batches.hpp"
#include "support/app/alice/event.hpp"

namespace bench {
namespace {

struct Pass {
  double seconds;
  alice::EventResult result;
};

/// The median of three.
double usual_seconds(const Trial& trial) {
  Times times;
  for (int round = 0; round < 3; ++round) times.add(trial());
  return times.median();
}

template <class Space>
Space one_core_of() {
  if constexpr (std::is_constructible_v<Space, int>) {
    return Space(1);
  } else {
    return Space();
  }
}

/// Beside a GPU, where the Reconstructor has no host kernels.
template <class Space>
Pass pass_on_host(const alice::Clusters& event, const alice::Settings& settings) {
  const auto exec = one_core_of<Space>();
  const alice::Pipeline<Space> pipeline(exec, settings);
  reko::Session session(exec);
  const auto input = pipeline.pack(session, std::vector<const alice::Clusters*>(1, &event));
  auto job = session.submit(std::cref(pipeline), input);
  const alice::EventResult result = pipeline.unpack(input, job.result(), 0);
  const double seconds = usual_seconds(on_host([&] {
    job.enqueue();
    exec.fence();
  }));
  return Pass{seconds, result};
}

template <class Exec>
Pass pass_on_one_core(const std::vector<alice::Clusters>& event, const alice::Settings& settings) {
  if constexpr (reko::detail::is_host<Exec>) {
    Batches<alice::Reconstructor> batch(event, 1, one_thread(), settings);
    return Pass{usual_seconds(batch.passes(1, Copies::none)), batch.first().unpack().front()};
  } else {
    using Space = std::conditional_t<reko::detail::is_host<Exec>, Exec, Kokkos::DefaultHostExecutionSpace>;
    return pass_on_host<Space>(event.front(), settings);
  }
}

}  // namespace

alice::Clusters first_sectors(const alice::Clusters& event) {
  const std::size_t sectors = std::max<std::size_t>(2, alice::sector_count * 200000 / (event.sector.size() + 1));
  const auto kept = [&](const auto& column) {
    std::remove_cvref_t<decltype(column)> values;
    for (std::size_t i = 0; i < column.size(); ++i) {
      if (event.sector[i] < sectors) values.push_back(column[i]);
    }
    return values;
  };
  return {kept(event.x),   kept(event.y),    kept(event.z),      kept(event.sector), kept(event.row),
          kept(event.pad), kept(event.time), kept(event.charge), event.its,          event.trd};
}

OneCore tpc_on_one_core(const alice::Clusters& event, const alice::Settings& settings) {
  const std::vector<alice::Clusters> part(1, first_sectors(event));
  const Pass theirs = pass_on_one_core<Kokkos::DefaultExecutionSpace>(part, settings);
  const alice::EventResult ours = Batches<alice::Reconstructor>(part, 1, 1, settings).first().unpack().front();
  const auto close = [](std::size_t a, std::size_t b, std::size_t slack) {
    return a > 0 && std::max(a, b) - std::min(a, b) <= a / 50 + slack;
  };
  return {rate(part.front().sector.size(), theirs.seconds),
          close(ours.tracks.size(), theirs.result.tracks.size(), 2) &&
              close(ours.hits.size(), theirs.result.hits.size(), 100)};
}

Work tpc_work(const alice::Clusters& event, const alice::EventResult& result) {
  const std::size_t floats =
      event.x.size() + event.y.size() + event.z.size() + event.pad.size() + event.time.size() + event.charge.size();
  const std::size_t points = event.its.x.size() + event.trd.x.size();
  const std::size_t clusters = event.sector.size(), used = result.hits.size();
  return {clusters, 4 * floats + 2 * clusters + 13 * points + 4 * used + 101 * result.tracks.size(),
          (94 + 3 * 495) * used};
}

}  // namespace bench
