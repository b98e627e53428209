// SPDX-License-Identifier: Apache-2.0
#include "support/app/sharing.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "common/program.hpp"
#include "support/app/launch.hpp"
#include "support/app/merger.hpp"
#include "support/io/folder_lock.hpp"
#include "support/results/part_tables.hpp"
#include "support/toys/random.hpp"

namespace {

common::Environment environment_of(std::map<std::string, std::string> variables) {
  return [variables = std::move(variables)](const char* name) {
    const auto found = variables.find(name);
    return found == variables.end() ? nullptr : found->second.c_str();
  };
}

struct MergedTotals {
  std::map<std::string, int> counts;
  std::vector<std::uint64_t> events;
  double longest = 0;

  void merge(common::Merger& merger) {
    merger.sum(counts);
    for (std::uint64_t& event : events) merger.renumber(event);
    merger.first(events, 3, std::identity());
    merger.most(longest);
  }
};

}  // namespace

TEST_CASE("a launcher is known by its variables", "[common][sharing]") {
  const auto launch = [](std::map<std::string, std::string> variables) {
    const common::Launch found = common::find_launch(environment_of(std::move(variables)), "reko-cms");
    return std::pair(found.rank, found.ranks);
  };
  const std::pair alone(0, 1);
  CHECK(launch({}) == alone);
  CHECK(launch({{"PMI_RANK", "1"}, {"PMI_SIZE", "2"}}) == std::pair(1, 2));
  CHECK(launch({{"PMI_RANK", "2"}, {"PMI_SIZE", "2"}}) == alone);
  CHECK(launch({{"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "8"}}) == alone);  // a batch script
  CHECK(launch({{"SLURM_PROCID", "5"}, {"SLURM_STEP_NUM_TASKS", "8"}}) == std::pair(5, 8));
  CHECK(launch({{"SLURM_PROCID", "0"}, {"SLURM_STEP_NUM_TASKS", "8"}, {"SLURM_PTY_PORT", "1"}}) == alone);
  CHECK(launch({{"SLURM_PROCID", "0"},
                {"SLURM_STEP_NUM_TASKS", "2"},
                {"OMPI_COMM_WORLD_RANK", "3"},
                {"OMPI_COMM_WORLD_SIZE", "4"}}) == std::pair(3, 4));
}

TEST_CASE("ranks share a run if they are told to, or if mpirun started the driver itself", "[common][sharing]") {
  using Teamwork = common::Launch::Teamwork;
  const auto teamwork = [](std::map<std::string, std::string> variables) {
    variables.insert({{"OMPI_COMM_WORLD_RANK", "1"}, {"OMPI_COMM_WORLD_SIZE", "2"}, {"OMPI_NUM_APP_CTX", "1"}});
    return common::find_launch(environment_of(std::move(variables)), "reko-cms").teamwork;
  };
  CHECK(teamwork({}) == Teamwork::none);
  CHECK(teamwork({{"OMPI_COMMAND", "reko-cms"}}) == Teamwork::if_able);
  CHECK(teamwork({{"OMPI_COMMAND", "bin/reko-cms"}}) == Teamwork::if_able);
  CHECK(teamwork({{"OMPI_COMMAND", "reko-cms"}, {"REKO_MPI", "0"}}) == Teamwork::none);
  CHECK(teamwork({{"OMPI_COMMAND", "reko-cms"}, {"OMPI_NUM_APP_CTX", "2"}}) == Teamwork::none);
  CHECK(teamwork({{"OMPI_COMMAND", "task.sh"}}) == Teamwork::none);
  CHECK(teamwork({{"OMPI_COMMAND", "task.sh"}, {"REKO_MPI", "1"}}) == Teamwork::required);
}

TEST_CASE("a task of a launcher runs on its own, but not into a folder that another writes", "[common][sharing]") {
  const common::test::Scratch scratch;
  const std::string task = GENERATE("SLURM_PROCID=3 SLURM_STEP_NUM_TASKS=4", "PMI_RANK=1 PMI_SIZE=2");
  REQUIRE(start("reko-mu3e", scratch, "simulate --events 3 --output in", task).code == 0);
  {
    const common::FolderLock other(scratch / "out");
    const common::test::Outcome refused = start("reko-mu3e", scratch, "run in --output out", task);
    CHECK(refused.code == 2);
    CHECK(common::test::contains(refused.err, "out: another task is writing there"));
  }
  CHECK_FALSE(std::filesystem::exists(scratch / "out"));
  REQUIRE(start("reko-mu3e", scratch, "run in --output out", task).code == 0);
  CHECK(common::test::report_in(scratch / "out").at("events") == 3);
}

TEST_CASE("a rank takes the GPU of its place in the node, unless the user has chosen", "[common][sharing]") {
  using common::choose_device;
  const common::Environment none = environment_of({});
  CHECK(choose_device(3, 4, none) == 3);
  CHECK(choose_device(5, 4, none) == 1);
  CHECK(choose_device(2, 1, none) == 0);
  CHECK_FALSE(choose_device(2, -1, none));
  CHECK_FALSE(choose_device(2, 0, none));
  CHECK_FALSE(choose_device(std::nullopt, 4, none));
  CHECK_FALSE(choose_device(2, 4, environment_of({{"KOKKOS_DEVICE_ID", "0"}})));
  CHECK_FALSE(choose_device(2, 4, environment_of({{"KOKKOS_MAP_DEVICE_ID_BY", "random"}})));
}

TEST_CASE("files go to ranks in order and in balance, and only large ones to several", "[common][sharing]") {
  for (std::uint64_t trial = 0; trial < 300; ++trial) {
    CAPTURE(trial);
    common::Random random(11, trial);
    const int ranks = 1 + static_cast<int>(random.below(12));
    std::vector<std::uint64_t> bytes(1 + random.below(30));
    for (std::uint64_t& size : bytes) size = 1 + random.below(random.chance(0.1) ? 100'000 : 1000);
    const double fair = std::accumulate(bytes.begin(), bytes.end(), 0.0) / ranks;
    const std::vector<common::Share> shares = common::share_files(bytes, ranks);
    std::vector<double> load(ranks);
    int reached = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      const auto& [first, weights] = shares.at(i);
      const auto size = static_cast<double>(bytes[i]);
      REQUIRE((first >= reached && !weights.empty() && (weights.size() == 1 || size > fair)));
      const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
      for (std::size_t k = 0; k < weights.size(); ++k) load.at(first + k) += size * weights[k] / sum;
      reached = shares[i].end_rank() - 1;
    }
    CHECK(std::ranges::max(load) <= 2 * fair);
  }
  const std::vector<std::uint64_t> two{1000, 1000};
  CHECK(common::share_files(two, 6).at(1).first_rank == 3);
  CHECK(common::share_files(two, 6).at(1).weights.size() == 3);
}

TEST_CASE("a file's events are dealt by weight in few blocks, and an event's parts stay together",
          "[common][sharing]") {
  common::Dealer few({4, {1, 1, 1}});
  for (const int rank : {4, 5, 6, 4}) {
    for (const std::uint64_t completed : {0, 0, 1}) {
      CHECK(few.rank() == rank);
      few.pass(completed);
    }
  }
  common::Dealer many({0, {0.5, 1, 0.5}});
  std::vector<double> shares(3);
  int blocks = 0;
  for (int event = 0; event < 1'000'000; ++event) {
    shares.at(many.rank()) += 1e-6;
    blocks += many.block_start() == many.events() ? 1 : 0;
    many.pass(1);
  }
  CHECK(std::abs(shares[0] - 0.25) < 0.01);
  CHECK(std::abs(shares[1] - 0.5) < 0.01);
  CHECK(blocks < 1200);
}

TEST_CASE("a part's rows get the job's numbers, block by block", "[common][sharing]") {
  const common::test::Scratch scratch;
  std::vector<common::Block> blocks{{2, 7, 1, 1}, {0, 0, 98, 0}, {2, 0, 2, 1}, {2, 2, 5, 0}};
  common::number_blocks(blocks);
  const std::vector<common::Block> own{blocks[1], blocks[3]};
  CHECK(common::event_in_job(own, 1) == 99);
  CHECK(common::event_in_job(own, 2) == 105);

  const common::TableSpec table("labels", {{common::Cell::word, "label"}});
  const common::Sheet empty{{common::Rows(table)}};
  const auto packed = [&](const std::vector<int>& events, const std::vector<std::string>& labels) {
    common::Sheet sheet = empty;
    sheet.tables[0].add_rows(0, events.size(), {{"event", events}, {"label", labels}});
    return common::pack_sheet(sheet);
  };
  common::PartReader part(
      scratch.write("part", packed({0}, {"a"}) + packed({}, {}) + packed({1, 1, 2}, {"b", "c", "c"})), empty);
  CHECK(common::pack_sheet(part.next(own[0]).value()) == packed({98}, {"a"}));
  CHECK(common::pack_sheet(part.next(own[0]).value()) == packed({99, 99}, {"b", "c"}));
  CHECK_FALSE(part.next(own[0]));
  CHECK_THROWS_AS(part.require_end(), std::logic_error);
  CHECK(common::pack_sheet(part.next(own[1]).value()) == packed({105}, {"c"}));
  CHECK_NOTHROW(part.require_end());
}

TEST_CASE("totals of two ranks merge by their one list of members", "[common][sharing]") {
  MergedTotals even{{{"a", 1}, {"b", 2}}, {1, 3}, 2}, odd{{{"b", 3}, {"c", 4}}, {0, 2}, 5};
  common::Merger even_packer(common::Merger::Numbering([](std::uint64_t event) { return 2 * event; }));
  common::Merger odd_packer(common::Merger::Numbering([](std::uint64_t event) { return 2 * event + 1; }));
  even.merge(even_packer);
  odd.merge(odd_packer);
  common::Merger adder(odd_packer.packed());
  even.merge(adder);
  CHECK(even.counts == std::map<std::string, int>{{"a", 1}, {"b", 5}, {"c", 4}});
  CHECK(even.events == std::vector<std::uint64_t>{1, 2, 5});
  CHECK(even.longest == 5);
}

#ifndef REKO_HAS_MPI
TEST_CASE("a build without MPI refuses to share a run, once", "[common][sharing]") {
  const common::test::Scratch scratch;
  const auto simulate = [&](const std::string& variables) {
    return start("reko-mu3e", scratch, "simulate --events 1 --output in", "PMI_SIZE=2 REKO_MPI=1 " + variables);
  };
  const common::test::Outcome first = simulate("PMI_RANK=0");
  CHECK(first.code == 2);
  CHECK(common::test::contains(first.err, "this build has no MPI"));
  CHECK(simulate("PMI_RANK=1").err.empty());
  const common::test::Outcome unknown = simulate("RANK_OF_AN_UNKNOWN_LAUNCHER=1");
  CHECK(unknown.code == 2);
  CHECK(common::test::contains(unknown.err, "no other rank can be found"));
  CHECK_FALSE(std::filesystem::exists(scratch / "in"));
  CHECK(simulate("REKO_MPI= OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=2 OMPI_NUM_APP_CTX=1 OMPI_COMMAND=reko-mu3e")
            .code == 0);
  CHECK(std::filesystem::exists(scratch / "in"));
}
#endif
