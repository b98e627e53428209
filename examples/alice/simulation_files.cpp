// SPDX-License-Identifier: Apache-2.0
#include "alice/simulation_files.hpp"

#include <cmath>
#include <optional>

#include "alice/formats/cluster_file.hpp"
#include "alice/formats/cluster_table.hpp"
#include "alice/formats/truth_file.hpp"
#include "alice/simulation.hpp"
#include "common/progress.hpp"
#include "common/simulation_folder.hpp"

namespace alice {
namespace {

using common::number_text;
using common::UsageError;

constexpr const char* binary_name = "clusters.tpc";
constexpr const char* table_name = "clusters.csv";
constexpr const char* truth_name = "clusters.truth";

// Together these keep an event well below max_event_clusters.
constexpr double max_dn_deta = 5000;
constexpr double max_proton_pile_up = 1000, max_lead_pile_up = 10;

SimulationConfig system_named(const std::string& name) {
  if (name == "pp") return pp_system;
  if (name == "pbpb") return pbpb_system;
  if (name == "central") return central_system;
  throw UsageError("--system takes pp, pbpb or central, not '" + name + "'");
}

double number_up_to(double most, const std::string& flag, const std::string& text) {
  const std::optional<double> value = common::parse_number<double>(text);
  if (!value || !(*value >= 0 && *value <= most)) {
    throw UsageError(flag + " takes a number from 0 to " + number_text(most) + ", not '" + text + "'");
  }
  return *value;
}

SimulationConfig config_of(const SimulationRequest& request) {
  SimulationConfig config = system_named(request.system);
  if (!request.dn_deta.empty()) {
    config.dn_deta = number_up_to(max_dn_deta, "--dn-deta", request.dn_deta);
    config.minimum_bias = false;
  }
  if (!request.pile_up.empty()) {
    const double most = config.beams == Beams::protons ? max_proton_pile_up : max_lead_pile_up;
    config.pile_up = number_up_to(most, "--pile-up", request.pile_up);
  }
  if (request.run < 1 || request.run > 3) throw UsageError("--run takes 1, 2 or 3");
  if (std::abs(request.bz) > max_bz) {
    throw UsageError("--bz takes tesla, from -" + number_text(max_bz) + " to " + number_text(max_bz));
  }
  config.run = request.run;
  config.bz = request.bz;
  return config;
}

}  // namespace

void write_simulation(const common::SimulateOptions& options, const SimulationRequest& request) {
  const SimulationConfig config = config_of(request);
  if (request.format != "binary" && request.format != "csv") {
    throw UsageError("--format takes binary or csv, not '" + request.format + "'");
  }
  common::Report details;
  details.set("/event_format", request.format);
  details.set("/system", request.system);
  details.set("/dn_deta", config.dn_deta);
  details.set("/pile_up", config.pile_up);
  details.set("/run", config.run);
  details.set("/bz", config.bz);
  const std::filesystem::path& folder = options.output;
  const common::SimulationFolder output(options, "reko-alice simulation", details,
                                        {folder / binary_name, folder / table_name, folder / truth_name});
  std::optional<common::OutputFile> records;
  std::optional<common::Table> table;
  if (request.format == "csv") {
    table.emplace(folder / table_name, cluster_columns);
  } else {
    records.emplace(folder / binary_name);
  }
  common::OutputFile truth(folder / truth_name);
  truth.write(encode_truth_header());
  const auto bz = static_cast<float>(config.bz);
  common::Progress progress;
  for (std::uint32_t index = 0; index < options.events; ++index) {
    progress.show(index);
    const SimulatedEvent event = simulate_event(config, options.seed, index);
    if (records) records->write(encode_clusters(index, config.run, bz, event.clusters));
    if (table) write_cluster_rows(*table, index, config.run, bz, event.clusters);
    truth.write(encode_truth(index, event.clusters, event.truth));
  }
  common::OutputFile& clusters = table ? table->file() : *records;
  clusters.close();
  truth.commit();
  clusters.commit();
  output.complete();
}

}  // namespace alice
