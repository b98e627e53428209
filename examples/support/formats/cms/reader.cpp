// SPDX-License-Identifier: Apache-2.0
#include "support/formats/cms/reader.hpp"

#include <utility>

#include "support/app/inputs.hpp"
#include "support/formats/cms/digi_file.hpp"
#include "support/formats/cms/fed_file.hpp"
#include "support/formats/cms/frd_file.hpp"
#include "support/formats/cms/truth_file.hpp"

namespace cms {

bool may_hold_events(const std::filesystem::path& path, bool is_folder) {
  const std::string extension = common::plain_extension(path);
  return is_folder || extension == ".fed" || extension == ".raw" || extension == ".csv" || extension == ".tsv";
}

std::size_t read_event_file(const std::filesystem::path& path, const EventSink& on_event,
                            const common::ProblemSink& on_problem) {
  common::InputFile file(path);
  std::optional<TruthReader> truth;
  std::size_t count = 0;
  const EventSink with_truth = [&](Event&& event) {
    if (!truth) truth.emplace(path, on_problem);
    if (event.id) event.truth = truth->take(*event.id);
    ++count;
    on_event(std::move(event));
  };
  if (common::plain_extension(path) == ".fed" || file.peek(fed_event_mark.size()) == fed_event_mark) {
    read_fed_file(file, with_truth, on_problem);
  } else if (common::plain_extension(path) == ".raw" || looks_like_frd(file)) {
    read_frd_file(file, with_truth, on_problem);
  } else {
    read_digi_file(file, with_truth, on_problem);
  }
  return count;
}

}  // namespace cms
