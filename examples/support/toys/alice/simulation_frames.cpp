// SPDX-License-Identifier: Apache-2.0
#include "support/toys/alice/simulation_frames.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>
#include <utility>

namespace alice {
namespace {

using simulation::Recording;
using simulation::Signal;
using simulation::TruePoint;

constexpr std::uint64_t frame_stream = 0x6672616D65;
constexpr double part_dn_deta = 25;  // a collision is made in parts of at most this size, each with its own streams
constexpr double rounding_margin = 0.02;  // us

/// Calls `task` with each number below `count`.
template <class Task>
void share_out(std::size_t count, int threads, const Task& task) {
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < count; i = next++) task(i);
  };
  std::vector<std::future<void>> others;
  for (int i = 1; i < threads && std::cmp_less(i, count); ++i) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}

template <class Value>
void extend(std::vector<Value>& values, const std::vector<Value>& more) {
  values.insert(values.end(), more.begin(), more.end());
}

void extend(Points& points, const Points& more) {
  for (const auto column : {&Points::x, &Points::y, &Points::z, &Points::time}) extend(points.*column, more.*column);
  extend(points.layer, more.layer);
}

std::uint32_t relabelled(std::uint32_t label, std::uint32_t first) {
  return label == no_particle ? label : first + label;
}

void extend(std::vector<TruePoint>& hits, const std::vector<TruePoint>& more, std::uint32_t first_label, double time) {
  for (TruePoint hit : more) {
    hit.particle = relabelled(hit.particle, first_label);
    hit.time = static_cast<float>(time);
    hits.push_back(hit);
  }
}

double middle_of_readout(double time, double length) { return (std::floor(time / length) + 0.5) * length; }

}  // namespace

std::optional<Calibration> simulate_calibration(const FrameConfig& config, std::uint64_t seed) {
  if (config.distortions == 0) return std::nullopt;
  return simulation::make_calibration(config.system.run, {config.distortions}, seed);
}

FrameSimulation::FrameSimulation(const FrameConfig& config, std::uint64_t seed, std::uint64_t index)
    : config_(config),
      seed_(seed),
      frame_seed_(common::Random(seed ^ frame_stream, index).bits()),
      rows_(sector_count * layout_of_run(config.system.run).rows()) {
  if (config.distortions != 0) gains_ = simulation::make_gains(config.system.run, seed);
  waiting_.signals.resize(rows_.size());
  const double drift_time = full_drift_length / drift_velocity_of(config.system.run), gap = 1000 / config.rate;
  common::Random random(frame_seed_);
  double time = gap * random.exponential();
  while (time < config.length) {
    collisions_.push_back(simulation::draw_collision(config.system, random));
    true_collisions_.push_back({time, static_cast<float>(collisions_.back().vertex.z),
                                time < drift_time || time > config.length - drift_time});
    time += gap * random.exponential();
  }
}

std::vector<Recording> FrameSimulation::record(std::size_t first, std::size_t end, bool distorted) const {
  struct Part {
    simulation::Collision share;
    std::uint32_t collision;
    std::uint64_t seed;
  };
  std::vector<Part> parts;
  for (std::size_t i = first; i < end; ++i) {
    simulation::Collision share = collisions_[i];
    const int count = 1 + static_cast<int>(share.dn_deta / part_dn_deta);
    share.dn_deta /= count;
    common::Random seeds(frame_seed_, i + 1);
    for (int part = 0; part < count; ++part) parts.push_back({share, static_cast<std::uint32_t>(i), seeds.bits()});
  }
  std::vector<Recording> recordings(parts.size());
  share_out(parts.size(), config_.threads, [&](std::size_t i) {
    common::Random particles(parts[i].seed, 0), pads(parts[i].seed, 1), points(parts[i].seed, 2);
    simulation::Recorder recorder(config_.system, seed_, {&particles, &pads, &points},
                                  simulation::Distortions{distorted ? config_.distortions : 0},
                                  std::span(gains_).first(distorted ? gains_.size() : 0));
    recorder.add(parts[i].share, parts[i].collision);
    recordings[i] = recorder.finish();
  });
  // Without a particle a part holds nothing, not even the number of its collision.
  std::erase_if(recordings, [](const Recording& part) { return part.particles.empty(); });
  return recordings;
}

/// Records the collisions of one more piece length, and merges what no later one can reach.
void FrameSimulation::advance(Truth& truth) {
  double horizon = static_cast<double>(++advances_) * config_.piece_length;
  const std::size_t first = next_collision_;
  while (next_collision_ < collisions_.size() && true_collisions_[next_collision_].time < horizon) {
    truth.collisions.push_back(true_collisions_[next_collision_++]);
  }
  if (next_collision_ == collisions_.size()) horizon = HUGE_VAL;
  std::vector<Recording> parts = record(first, next_collision_, true);
  const auto time_of = [&](const Recording& part) { return true_collisions_[part.particles.front().collision].time; };
  std::vector<std::uint32_t> first_labels;
  for (const Recording& part : parts) {
    first_labels.push_back(particles_);
    extend(waiting_.its, part.its, particles_, middle_of_readout(time_of(part), its_frame_length));
    extend(waiting_.trd, part.trd, particles_, middle_of_readout(time_of(part), trd_frame_length));
    extend(truth.particles, part.particles);
    particles_ += static_cast<std::uint32_t>(part.particles.size());
  }
  const Layout& layout = layout_of_run(config_.system.run);
  const double velocity = drift_velocity_of(config_.system.run);
  share_out(rows_.size(), config_.threads, [&](std::size_t place) {
    const int sector = static_cast<int>(place) / layout.rows(), row = static_cast<int>(place) % layout.rows();
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const double start = velocity * time_of(parts[i]);
      for (Signal signal : parts[i].signals[place]) {
        signal.z =
            static_cast<float>(start + std::max(full_drift_length - simulation::side_of(sector) * signal.z, 0.0));
        signal.particle = relabelled(signal.particle, first_labels[i]);
        waiting_.signals[place].push_back(signal);
      }
    }
    rows_[place].add(waiting_.signals[place], layout.groups[layout.group_of(row)].pad_width,
                     static_cast<float>(velocity * horizon));
  });
  complete_until_ = horizon - its_frame_length / 2;
  for (const std::vector<Signal>& row : waiting_.signals) {
    if (!row.empty()) complete_until_ = std::min(complete_until_, row.front().z / velocity - rounding_margin);
  }
}

void FrameSimulation::move_clusters(double end, SimulatedEvent& piece) {
  const Layout& layout = layout_of_run(config_.system.run);
  const double velocity = drift_velocity_of(config_.system.run);
  Clusters& clusters = piece.clusters;
  auto merged = rows_.begin();
  for (int sector = 0; sector < sector_count; ++sector) {
    for (int row = 0; row < layout.rows(); ++row, ++merged) {
      if (merged->clusters().empty()) continue;
      const double step = simulation::side_of(sector) * layout.groups[layout.group_of(row)].pad_width;
      const double pads = layout.pads(row);
      std::size_t moved = 0;
      for (const simulation::MergedRow::Cluster& cluster : merged->clusters()) {
        const auto time = static_cast<float>(cluster.z / velocity);
        if (time >= end) break;
        clusters.sector.push_back(static_cast<std::uint8_t>(sector));
        clusters.row.push_back(static_cast<std::uint8_t>(row));
        clusters.pad.push_back(static_cast<float>(std::clamp(cluster.y / step + (pads - 1) / 2, -0.5, pads - 0.5)));
        clusters.time.push_back(time);
        clusters.charge.push_back(cluster.charge);
        merged->add_labels(cluster, piece.truth);
        ++moved;
      }
      merged->drop_first(moved);
    }
  }
}

std::optional<SimulatedEvent> FrameSimulation::next_piece() {
  const auto is_empty = [](const simulation::MergedRow& row) { return row.clusters().empty(); };
  if (complete_until_ == HUGE_VAL && waiting_.its.empty() && waiting_.trd.empty() &&
      std::ranges::all_of(rows_, is_empty)) {
    return std::nullopt;
  }
  const double end = static_cast<double>(++pieces_) * config_.piece_length;
  SimulatedEvent piece;
  while (complete_until_ < end) advance(piece.truth);
  move_clusters(end, piece);
  simulation::move_points(waiting_.its, end, piece.clusters.its, piece.truth.its_labels);
  simulation::move_points(waiting_.trd, end, piece.clusters.trd, piece.truth.trd_labels);
  return piece;
}

SimulatedEvent FrameSimulation::alone(std::size_t collision) const {
  TrueCollision truth = true_collisions_.at(collision);
  truth.time = 0;
  Recording whole{{}, simulation::RowSignals(rows_.size()), {}, {}};
  for (const Recording& part : record(collision, collision + 1, false)) {
    const auto first_label = static_cast<std::uint32_t>(whole.particles.size());
    extend(whole.particles, part.particles);
    extend(whole.its, part.its, first_label, 0);
    extend(whole.trd, part.trd, first_label, 0);
    for (std::size_t place = 0; place < rows_.size(); ++place) {
      for (Signal signal : part.signals[place]) {
        signal.particle = relabelled(signal.particle, first_label);
        whole.signals[place].push_back(signal);
      }
    }
  }
  for (TrueParticle& particle : whole.particles) particle.collision = 0;
  return simulation::triggered_event(std::move(whole), config_.system.run, {truth});
}

void append_piece(Truth& frame, const Truth& piece) {
  extend(frame.collisions, piece.collisions);
  extend(frame.particles, piece.particles);
  const std::uint32_t before = frame.label_offsets.back();
  for (const std::uint32_t end : std::span(piece.label_offsets).subspan(1)) frame.label_offsets.push_back(before + end);
  extend(frame.labels, piece.labels);
  for (const std::uint32_t label : piece.labels) ++frame.particles[label].clusters;
  extend(frame.its_labels, piece.its_labels);
  extend(frame.trd_labels, piece.trd_labels);
}

SimulatedEvent simulate_frame(const FrameConfig& config, std::uint64_t seed, std::uint64_t index) {
  FrameSimulation pieces(config, seed, index);
  SimulatedEvent frame;
  while (const std::optional<SimulatedEvent> piece = pieces.next_piece()) {
    for (const auto column : {&Clusters::pad, &Clusters::time, &Clusters::charge}) {
      extend(frame.clusters.*column, piece->clusters.*column);
    }
    extend(frame.clusters.sector, piece->clusters.sector);
    extend(frame.clusters.row, piece->clusters.row);
    extend(frame.clusters.its, piece->clusters.its);
    extend(frame.clusters.trd, piece->clusters.trd);
    append_piece(frame.truth, piece->truth);
  }
  return frame;
}

}  // namespace alice
