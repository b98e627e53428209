// SPDX-License-Identifier: Apache-2.0
#include "cms/samples.hpp"

#include <algorithm>
#include <map>

#include "cms/settings.hpp"
#include "harness/all_cores.hpp"
#include "harness/measure.hpp"
#include "support/app/cms/event.hpp"
#include "support/data.hpp"
#include "support/formats/cms/conditions_file.hpp"
#include "support/formats/cms/fed_packer.hpp"
#include "support/formats/cms/reader.hpp"
#include "support/toys/cms/simulation.hpp"

namespace bench {
namespace {

constexpr std::uint64_t seed = 1225;  // the kernels were tuned on 2026

std::map<StripSource, StripSample> samples;

void simulate(double pile_up, std::size_t count, StripSample& sample) {
  const std::size_t first = sample.events.size();
  sample.events.resize(std::max(first, count));
  on_all_cores(sample.events.size() - first, [&](std::size_t added) {
    const auto i = static_cast<std::uint32_t>(first + added);
    sample.events[i] =
        cms::pack_feds(sample.conditions, cms::simulate_event(sample.conditions, pile_up, seed, i).digis, i);
  });
}

StripSample read(const std::filesystem::path& folder) {
  StripSample sample{cms::read_conditions(folder / "ttbar_pu70_channels.csv.gz"), {}};
  cms::read_event_file(
      folder / "ttbar_pu70.fed.gz", [&](cms::Event&& event) { sample.events.push_back(std::move(event.data)); },
      [](const common::Problem& problem) { throw common::InputError(problem.file, problem.cause); });
  return sample;
}

}  // namespace

const StripSample* strip_sample(StripSource source, std::size_t count) {
  if (samples.empty()) before_finalize([] { samples.clear(); });
  if (!samples.contains(source)) {
    if (source == StripSource::cms_event) {
      const auto folder = data_path("strips");
      if (!folder) return nullptr;
      samples[source] = read(*folder);
    } else {
      samples[source].conditions = cms::simulate_conditions(seed);
    }
    samples[source].on_device = cms::share_conditions(samples[source].conditions);
  }
  StripSample& sample = samples[source];
  const std::size_t most = on_device() ? 256 : 64;
  // Beside a GPU the host has many cores, and a few events take as long as one.
  if (on_device()) count = std::max<std::size_t>(count, 16);
  if (source == StripSource::pile_up_70) simulate(70, std::min(count, most), sample);
  if (source == StripSource::pile_up_200) simulate(200, std::min(count, most / 2), sample);
  for (cms::EventData& event : sample.events) std::get<cms::FedEvent>(event).conditions = sample.on_device;
  return &sample;
}

}  // namespace bench
