// SPDX-License-Identifier: Apache-2.0
#include "cms/samples.hpp"

#include <map>

#include "all_cores.hpp"
#include "cms/formats/conditions_file.hpp"
#include "cms/formats/fed_packer.hpp"
#include "cms/reader.hpp"
#include "cms/reconstructor.hpp"
#include "cms/simulation.hpp"
#include "support/data.hpp"

namespace bench {
namespace {

constexpr std::uint64_t seed = 1225;  // the kernels were tuned on 2026

std::map<StripSource, StripSample> samples;

StripSample simulated(double pile_up, std::uint32_t count) {
  StripSample sample{cms::simulate_conditions(seed), std::vector<cms::EventData>(count)};
  on_all_cores(count, [&](std::size_t place) {
    const auto i = static_cast<std::uint32_t>(place);
    sample.events[i] =
        cms::pack_feds(sample.conditions, cms::simulate_event(sample.conditions, pile_up, seed, i).digis, i);
  });
  return sample;
}

StripSample read(const std::filesystem::path& folder) {
  StripSample sample{cms::read_conditions(folder / "ttbar_pu70_channels.csv.gz"), {}};
  cms::read_event_file(
      folder / "ttbar_pu70.fed.gz", [&](cms::Event&& event) { sample.events.push_back(std::move(event.data)); },
      [](const common::Problem& problem) { throw common::InputError(problem.file, problem.cause); });
  return sample;
}

}  // namespace

const StripSample* strip_sample(StripSource source) {
  if (samples.contains(source)) return &samples[source];
  const std::uint32_t count = common::Runtime::on_device() ? 256 : 64;
  StripSample sample;
  if (source == StripSource::cms_event) {
    const auto folder = data_path("strips");
    if (!folder) return nullptr;
    sample = read(*folder);
  } else {
    sample = source == StripSource::pile_up_70 ? simulated(70, count) : simulated(200, count / 2);
  }
  const auto shared = std::make_shared<const cms::SharedConditions>(sample.conditions);
  for (cms::EventData& event : sample.events) std::get<cms::FedEvent>(event).conditions = shared;
  return &(samples[source] = std::move(sample));
}

void drop_strip_samples() { samples.clear(); }

}  // namespace bench
