// SPDX-License-Identifier: Apache-2.0
#include "alice/reader.hpp"

#include <utility>

#include "alice/formats/cluster_file.hpp"
#include "alice/formats/cluster_table.hpp"
#include "alice/formats/truth_file.hpp"
#include "common/inputs.hpp"

namespace alice {

bool may_hold_events(const std::filesystem::path& path, bool is_folder) {
  const std::string extension = common::plain_extension(path);
  return is_folder || extension == ".tpc" || extension == ".csv" || extension == ".tsv";
}

std::size_t read_event_file(const std::filesystem::path& path, Choice<int> run, const EventSink& on_event,
                            const common::ProblemSink& on_problem) {
  common::InputFile file(path);
  std::optional<TruthReader> truth;
  std::size_t count = 0;
  const EventSink with_truth = [&](Event&& event) {
    if (!truth) truth.emplace(path, on_problem);
    event.truth = truth->take(event);
    ++count;
    on_event(std::move(event));
  };
  if (common::plain_extension(path) == ".tpc" || file.peek(cluster_signature.size()) == cluster_signature) {
    read_cluster_file(file, run, with_truth, on_problem);
  } else {
    read_cluster_table(file, run, with_truth, on_problem);
  }
  return count;
}

Clusters read_clusters(const std::filesystem::path& path) {
  Clusters clusters;
  const std::size_t events = read_event_file(
      path, {1}, [&](Event&& event) { clusters = std::move(event.data); },
      [](const common::Problem& problem) { throw std::runtime_error(problem.file.string() + ": " + problem.cause); });
  if (events != 1) throw common::InputError(path, "the file holds several events");
  return clusters;
}

}  // namespace alice
