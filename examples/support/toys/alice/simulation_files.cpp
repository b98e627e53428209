// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/simulation_files.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <thread>
#include <utility>

#include "support/app/progress.hpp"
#include "support/formats/alice/cluster_file.hpp"
#include "support/formats/alice/cluster_table.hpp"
#include "support/formats/alice/frame_file.hpp"
#include "support/formats/alice/map_file.hpp"
#include "support/formats/alice/point_table.hpp"
#include "support/formats/alice/side_files.hpp"
#include "support/formats/alice/truth_file.hpp"
#include "support/toys/alice/simulation_frames.hpp"
#include "support/toys/simulation_folder.hpp"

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

constexpr double max_rate = 10'000;  // kHz
// Sums of dN/deta over collisions. Each unit makes about 1300 clusters.
constexpr double max_dn_deta_per_ms = 100'000;
constexpr double max_dn_deta_with_truth = 75'000, max_dn_deta_in_table = 37'500;  // in a frame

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

/// As for the reconstruction.
int simulation_threads() {
  const char* text = std::getenv("OMP_NUM_THREADS");
  const auto cores = static_cast<int>(std::thread::hardware_concurrency());
  return std::clamp(common::parse_number<int>(text == nullptr ? "" : text).value_or(cores), 1, 256);
}

void check_frame_size(const SimulationRequest& request, const FrameConfig& config) {
  const double per_ms = config.rate * config.system.dn_deta;
  if (per_ms > max_dn_deta_per_ms) {
    throw UsageError("--rate is at most " + common::fixed_text(max_dn_deta_per_ms / config.system.dn_deta, 1) +
                     " for such collisions");
  }
  const auto check_length = [&](double most, const std::string& frame, const std::string& remedy) {
    if (per_ms * config.length / 1000 <= most) return;
    throw UsageError("at this rate " + frame + " lasts " + common::fixed_text(most / per_ms, 2) +
                     " ms at most; lower --length, or " + remedy);
  };
  if (request.alone) return;
  if (!request.no_truth) check_length(max_dn_deta_with_truth, "a frame with truth", "add --no-truth");
  if (request.format == "csv") check_length(max_dn_deta_in_table, "a frame in a table", "use --format binary");
}

/// Nothing for plain triggered events.
std::optional<FrameConfig> frame_config_of(const SimulationRequest& request, const SimulationConfig& system) {
  if (request.rate.empty() && request.length.empty()) {
    if (request.alone || !request.distortions.empty()) {
      throw UsageError("--alone and --distortions are for time frames: give --rate or --length");
    }
    return std::nullopt;
  }
  if (!request.pile_up.empty()) throw UsageError("--pile-up is for triggered events; in time frames --rate sets it");
  FrameConfig config{.system = system, .threads = simulation_threads()};
  if (!request.rate.empty()) config.rate = number_up_to(max_rate, "--rate", request.rate);
  if (!request.length.empty())
    config.length = 1000 * number_up_to(max_simulated_length / 1000, "--length", request.length);
  if (config.rate == 0 || config.length == 0) throw UsageError("--rate and --length must be above 0");
  if (!request.distortions.empty())
    config.distortions = number_up_to(max_distortions, "--distortions", request.distortions);
  if (request.alone && config.distortions > 0) throw UsageError("the events of --alone have no distortions");
  check_frame_size(request, config);
  return config;
}

common::Report manifest_details(const SimulationRequest& request, const SimulationConfig& config,
                                const std::optional<FrameConfig>& frames) {
  common::Report details;
  details.set("/event_format", request.format);
  details.set("/system", request.system);
  details.set("/dn_deta", config.dn_deta);
  if (!frames) details.set("/pile_up", config.pile_up);
  details.set("/run", config.run);
  details.set("/bz", config.bz);
  details.set("/truth", !request.no_truth);
  if (frames) {
    details.set("/rate_khz", frames->rate);
    details.set("/length_ms", frames->length / 1000);
    details.set("/distortions_cm", frames->distortions);
    details.set("/alone", request.alone);
  }
  return details;
}

/// The files of one simulation, for either events or frames. None has its name before `commit`.
class SimulationWriter {
 public:
  SimulationWriter(const std::filesystem::path& folder, const SimulationRequest& request, bool for_frames)
      : folder_(folder), run_(request.run), bz_(static_cast<float>(request.bz)) {
    if (request.format == "csv") {
      table_.emplace(folder / table_name, for_frames ? frame_columns(true) : cluster_columns);
      its_.emplace(side_file(folder / table_name, its_extension), point_columns);
      trd_.emplace(side_file(folder / table_name, trd_extension), point_columns);
      files_ = {&its_->file(), &trd_->file(), &table_->file()};
    } else {
      files_ = {&records_.emplace(folder / binary_name)};
    }
    if (!request.no_truth) add_side_file(truth_, folder / truth_name, encode_truth_header());
  }

  static std::vector<std::filesystem::path> all_names(const std::filesystem::path& folder) {
    const std::filesystem::path binary = folder / binary_name;
    return {binary,
            folder / table_name,
            folder / truth_name,
            side_file(binary, its_extension),
            side_file(binary, trd_extension),
            side_file(binary, map_extension)};
  }

  void write_map(const Calibration& calibration) {
    add_side_file(map_, side_file(folder_ / binary_name, map_extension), encode_map(calibration));
  }

  void write_event(const SimulatedEvent& event) {
    if (records_) records_->write(encode_clusters(id_, run_, bz_, event.clusters));
    if (table_) {
      write_cluster_rows(*table_, id_, run_, bz_, event.clusters);
      write_points(event.clusters, 0);
    }
    if (truth_) truth_->write(encode_truth(id_, event.clusters, event.truth));
    progress_.show(++id_);
  }

  void write_frame(FrameSimulation frame, double piece_length) {
    const FrameHeader header{id_, run_, bz_, static_cast<float>(drift_velocity_of(run_))};
    FrameEncoder encoder(header);
    HitDigest digest;
    Truth truth;
    for (double origin = 0; std::optional<SimulatedEvent> made = frame.next_piece(); origin += piece_length) {
      FramePiece piece{origin, std::move(made->clusters)};
      for (std::vector<float>* times : {&piece.hits.time, &piece.hits.its.time, &piece.hits.trd.time}) {
        for (float& time : *times) time = static_cast<float>(time - origin);
      }
      if (records_) records_->write(encoder.encode(piece));
      if (table_) {
        write_frame_rows(*table_, true, header, piece);
        write_points(piece.hits, origin);
      }
      if (!truth_) continue;
      digest.add_piece(piece.hits);
      append_piece(truth, made->truth);
      if (truth.clusters() > max_truth_clusters)
        throw std::runtime_error("a frame is too large for truth; add --no-truth");
    }
    if (records_) records_->write(encoder.encode_end());
    if (truth_) truth_->write(encode_truth(id_, digest, truth));
    progress_.show(++id_);
  }

  void commit() {
    for (common::OutputFile* file : files_) file->close();
    for (common::OutputFile* file : files_) file->commit();
  }

 private:
  void add_side_file(std::optional<common::OutputFile>& file, const std::filesystem::path& path,
                     std::string_view bytes) {
    file.emplace(path).write(bytes);
    files_.insert(files_.begin(), &*file);
  }

  void write_points(const Clusters& hits, double origin) {
    write_point_rows(*its_, id_, hits.its, origin);
    write_point_rows(*trd_, id_, hits.trd, origin);
  }

  std::filesystem::path folder_;
  int run_;
  float bz_;
  std::uint32_t id_ = 0;
  std::optional<common::OutputFile> records_, truth_, map_;
  std::optional<common::TableWriter> table_, its_, trd_;
  std::vector<common::OutputFile*> files_;  // that of the clusters is last
  common::Progress progress_;
};

}  // namespace

void write_simulation(const common::SimulateOptions& options, const SimulationRequest& request) {
  const SimulationConfig config = config_of(request);
  if (request.format != "binary" && request.format != "csv") {
    throw UsageError("--format takes binary or csv, not '" + request.format + "'");
  }
  const std::optional<FrameConfig> frames = frame_config_of(request, config);
  const common::SimulationFolder output(options, "reko-alice simulation", manifest_details(request, config, frames),
                                        SimulationWriter::all_names(options.output));
  SimulationWriter writer(options.output, request, frames && !request.alone);
  if (const auto calibration = frames ? simulate_calibration(*frames, options.seed) : std::nullopt) {
    writer.write_map(*calibration);
  }
  for (std::uint32_t index = 0; index < options.events; ++index) {
    if (!frames) {
      writer.write_event(simulate_event(config, options.seed, index));
    } else if (request.alone) {
      const FrameSimulation frame(*frames, options.seed, index);
      for (std::size_t i = 0; i < frame.collisions().size(); ++i) writer.write_event(frame.alone(i));
    } else {
      writer.write_frame({*frames, options.seed, index}, frames->piece_length);
    }
  }
  writer.commit();
  output.complete();
}

}  // namespace alice
