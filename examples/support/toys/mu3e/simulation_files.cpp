// SPDX-License-Identifier: Apache-2.0
#include "support/toys/mu3e/simulation_files.hpp"

#include <optional>

#include "support/app/progress.hpp"
#include "support/formats/mu3e/chunk_file.hpp"
#include "support/formats/mu3e/hit_table.hpp"
#include "support/formats/mu3e/truth_file.hpp"
#include "support/toys/simulation_folder.hpp"

namespace mu3e {
namespace {

using common::UsageError;

constexpr const char* binary_name = "hits.chunks";
constexpr const char* table_name = "hits.csv";
constexpr const char* truth_name = "hits.truth";

// Together these keep a frame well below max_frame_hits.
constexpr double max_rate = 1e12, max_noise = 1e5;

/// Checks the values, and lists them for the manifest.
common::Report details_of(const SimulationConfig& config, const std::string& format) {
  if (format != "binary" && format != "csv") throw UsageError("--format takes binary or csv, not '" + format + "'");
  common::Report details;
  details.set("/event_format", format);
  const auto add = [&](const std::string& name, double value, double most) {
    if (!(value >= 0 && value <= most)) {
      throw UsageError("--" + name + " takes a number from 0 to " + common::number_text(most) + ", not " +
                       common::number_text(value));
    }
    details.set("/" + name, value);
  };
  add("rate", config.rate, max_rate);
  add("signal", config.signal, 1);
  add("tails", config.tails, 1);
  add("efficiency", config.efficiency, 1);
  add("noise", config.noise, max_noise);
  details.set("/bz", config.bz);
  return details;
}

}  // namespace

void write_simulation(const common::SimulateOptions& options, const SimulationConfig& config,
                      const std::string& format) {
  const std::filesystem::path& folder = options.output;
  const common::SimulationFolder output(options, "reko-mu3e simulation", details_of(config, format),
                                        {folder / binary_name, folder / table_name, folder / truth_name});
  std::optional<common::OutputFile> records;
  std::optional<common::TableWriter> table;
  std::optional<ChunkWriter> chunks;
  if (format == "csv") {
    table.emplace(folder / table_name, hit_columns);
  } else {
    chunks.emplace(records.emplace(folder / binary_name));
  }
  common::OutputFile truth(folder / truth_name);
  truth.write(encode_truth_header());
  common::Progress progress;
  for (std::uint32_t index = 0; index < options.events; ++index) {
    progress.show(index);
    const SimulatedFrame frame = simulate_frame(config, options.seed, index);
    if (chunks) chunks->add(index, frame.hits.spans());
    if (table) write_hit_rows(*table, index, frame.hits.spans());
    truth.write(encode_truth(index, frame.hits.spans(), frame.truth));
  }
  if (chunks) chunks->finish();
  common::OutputFile& hits = table ? table->file() : *records;
  hits.close();
  truth.commit();
  hits.commit();
  output.complete();
}

}  // namespace mu3e
