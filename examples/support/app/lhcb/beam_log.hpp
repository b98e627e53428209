// SPDX-License-Identifier: Apache-2.0
// Where a run's beam is: measured on its first events, checked against the others, and reported.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <reko/vertex/measured_beam.hpp>

#include "lhcb/settings.hpp"
#include "support/app/lhcb/event.hpp"
#include "support/app/merger.hpp"
#include "support/app/run_log.hpp"

namespace lhcb {

class BeamLog {
 public:
  using Lines = std::vector<reko::Row<reko::LineStateFields>>;

  /// An event that may be kept to check the run's beam.
  struct Witness {
    std::uint64_t event = 0;
    std::string source;
    std::int64_t all_tracks = 0;
    Lines tracks;

    [[nodiscard]] std::pair<std::int64_t, std::uint64_t> largest_first() const { return {-all_tracks, event}; }
    [[nodiscard]] std::uint64_t latest_first() const { return ~event; }
    static auto fields(auto& self) { return std::tie(self.event, self.source, self.all_tracks, self.tracks); }
  };
  enum class Assessment : std::uint8_t { says_nothing, from_beam, stray };

  /// `settle` changes the beam of `settings`, but for what `registry` was given. Both must outlive this object.
  BeamLog(Settings& settings, const common::Settings& registry) : settings_(&settings), registry_(&registry) {}

  /// Takes the tracks of the run's next event, whose data have this size.
  void sample(const Tracks& tracks, std::size_t bytes);
  [[nodiscard]] bool has_enough() const;
  /// Measures the beam. Throws std::runtime_error if vertices are wanted, and a given value would lose them.
  void settle();
  [[nodiscard]] bool is_settled() const { return is_settled_; }
  /// For all ranks at once: settles the others on the beam of rank 0.
  void share(common::Job& job);

  /// On any thread, once the beam is settled.
  [[nodiscard]] Assessment assess(const Tracks& tracks) const;
  /// `source` and `tracks` must live until end_batch().
  void record(std::uint64_t event, const std::filesystem::path& source, const Tracks& tracks, Assessment assessment);
  void end_batch();
  void merge(common::Merger& merger);
  /// When all is recorded and merged: says so if events have lost their vertices because they have another beam.
  [[nodiscard]] std::optional<common::Problem> other_beam() const;
  void add_to(common::Report& report) const;
  [[nodiscard]] std::string summary() const;

 private:
  static constexpr std::size_t kept_witnesses = 32;

  struct Sighting {
    std::uint64_t event;
    const std::filesystem::path* source;
    const Tracks* tracks;

    [[nodiscard]] Witness witness() const;
  };

  [[nodiscard]] bool wants_vertices() const;
  [[nodiscard]] std::optional<common::Problem> other_beam_of(std::vector<Witness> witnesses) const;

  Settings* settings_;
  const common::Settings* registry_;
  std::vector<Tracks> sample_;
  std::size_t events_ = 0, tracks_ = 0, bytes_ = 0;  // that were sampled
  bool is_settled_ = false;
  reko::MeasuredBeam measured_;
  std::string source_ = "default";
  std::uint64_t judged_events_ = 0, stray_events_ = 0;
  std::vector<Witness> strays_;  // the largest events whose tracks do not come from the beam
  std::vector<Witness> latest_;  // which show a small drift
  std::deque<Sighting> recent_;  // of this batch
};

}  // namespace lhcb
