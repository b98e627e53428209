// SPDX-License-Identifier: Apache-2.0
#include "support/toys/cms/simulation_files.hpp"

#include <optional>

#include "support/app/progress.hpp"
#include "support/formats/cms/conditions_file.hpp"
#include "support/formats/cms/digi_file.hpp"
#include "support/formats/cms/fed_file.hpp"
#include "support/formats/cms/fed_packer.hpp"
#include "support/formats/cms/truth_file.hpp"
#include "support/toys/cms/simulation.hpp"
#include "support/toys/simulation_folder.hpp"

namespace cms {
namespace {

constexpr const char* fed_name = "events.fed";
constexpr const char* digi_name = "digis.csv";
constexpr const char* fed_truth_name = "events.truth";
constexpr const char* digi_truth_name = "digis.truth";
constexpr const char* geometry_name = "approximate_geometry.csv";
constexpr std::uint32_t max_events = 1U << 24U;  // a FED counts events in 24 bits

void validate(const common::SimulateOptions& options, const SimulationRequest& request) {
  if (request.format != "fed" && request.format != "lite" && request.format != "csv") {
    throw common::UsageError("--format takes fed, lite or csv, not '" + request.format + "'");
  }
  if (!(request.pile_up >= 0 && request.pile_up <= max_pile_up)) throw common::UsageError("--pile-up takes 0 to 1000");
  if (options.events > max_events)
    throw common::UsageError("--events takes at most " + common::number_text(max_events));
}

/// A table describes a strip only by a row, so bad strips within `reach` of a digi get one, with no signal.
DigiEvent with_bad_neighbours(const Conditions& conditions, const DigiEvent& event) {
  constexpr int reach = 8;
  DigiEvent described;
  for (std::size_t m = 0; m < event.modules.size(); ++m) {
    const Module& module = conditions.modules[m];
    described.add_module(module.id, module.strips, module.thickness);
    int next = 0;
    const auto describe_up_to = [&](int end) {
      for (; next < std::min<int>(end, module.strips); ++next) {
        const std::size_t strip = module.first_strip + next;
        if (conditions.strips[strip] < reko::bad_strip) continue;
        described.add_digi(
            {static_cast<std::uint16_t>(next), 0, conditions.strips[strip], conditions.gains[strip / strips_in_apv]});
      }
    };
    for (std::size_t i = event.offsets[m]; i < event.offsets[m + 1]; ++i) {
      const int strip = event.digis[i].strip;
      next = std::max(next, strip - reach);
      describe_up_to(strip);
      described.add_digi(event.digis[i]);
      next = strip + 1;
      describe_up_to(std::min(next + reach, i + 1 < event.offsets[m + 1] ? event.digis[i + 1].strip : max_strips));
    }
  }
  return described;
}

}  // namespace

void write_simulation(const common::SimulateOptions& options, const SimulationRequest& request) {
  validate(options, request);
  const std::filesystem::path& folder = options.output;
  common::Report details;
  details.set("/event_format", request.format);
  details.set("/pile_up", request.pile_up);
  const common::SimulationFolder output(
      options, "reko-cms simulation", details,
      {folder / fed_name, folder / digi_name, folder / fed_truth_name, folder / digi_truth_name,
       folder / conditions_file_name, folder / geometry_name});
  const Conditions conditions = simulate_conditions(options.seed);
  write_approximate_geometry(folder / geometry_name);
  std::optional<common::OutputFile> buffers;
  std::optional<common::TableWriter> digis;
  if (request.format == "csv") {
    digis.emplace(folder / digi_name, digi_columns);
  } else {
    write_conditions(folder / conditions_file_name, conditions);
    buffers.emplace(folder / fed_name);
  }
  common::OutputFile truth(folder / (digis ? digi_truth_name : fed_truth_name));
  truth.write(encode_truth_header());
  const ReadoutMode mode = request.format == "lite" ? ReadoutMode::lite : ReadoutMode::zero_suppressed;
  common::Progress progress;
  for (std::uint32_t index = 0; index < options.events; ++index) {
    progress.show(index);
    const SimulatedEvent event = simulate_event(conditions, request.pile_up, options.seed, index);
    if (buffers) buffers->write(encode_fed_event(pack_feds(conditions, event.digis, index, mode)));
    if (digis) write_digi_event(*digis, index, with_bad_neighbours(conditions, event.digis));
    truth.write(encode_truth(index, event.truth));
  }
  truth.commit();
  if (buffers) buffers->commit();
  if (digis) digis->file().commit();
  output.complete();
}

}  // namespace cms
