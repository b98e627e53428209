// SPDX-License-Identifier: Apache-2.0
// Our tracks against those that ALICE's own software found in recorded events. Units are cm, GeV and tesla.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "support/app/alice/event.hpp"
#include "support/app/report.hpp"

namespace alice {

/// Global, near the vertex.
struct ReferenceTrack {
  int charge = 0;
  double x = 0, y = 0, z = 0;
  double px = 0, py = 0, pz = 0;
  double bz = 0;  // not 0
};

/// By the event's number.
using Reference = std::map<std::uint64_t, std::vector<ReferenceTrack>>;

/// Reads events.csv and tracks.csv. Keeps the events that have a field, and their tracks with pT >= 0.3 and
/// |eta| <= 0.9. Throws InputError.
Reference read_reference(const std::filesystem::path& folder);

/// Whether these are 20 clusters or more, and 80 % of them lie near the track's helix: in the half turn after its
/// start, and within 1 + 0.008 S/pT both of its circle and in z, S being the transverse arc.
bool matches(const ReferenceTrack& track, const Clusters& clusters, std::span<const std::uint32_t> hits);

/// From the reference track's point to our helix, as its values nearest the beam give it: the distance from the circle
/// and the difference in z there, added in squares.
double distance_at_vertex(const ReferenceTrack& theirs, const reko::Row<reko::MomentumFields>& ours);

/// Sums over events. Rates are fractions, and NaN where there is nothing to count.
struct ReferenceScore {
  std::uint64_t events = 0;
  std::uint64_t tracks = 0;
  std::uint64_t found = 0;          // with a matching track
  std::uint64_t found_inside = 0;   // or with one whose first 30 clusters match
  std::uint64_t extra_pieces = 0;   // their further matching tracks
  std::vector<double> differences;  // |our q/pT over ALICE's - 1|, for each found track's longest match
  std::uint64_t with_its = 0;       // found tracks whose longest match has three silicon hits or more
  // For each of those matches, with silicon hits or not: distance_at_vertex(), and the same for its fit in the TPC.
  std::vector<double> distances, tpc_distances;

  void add(std::span<const ReferenceTrack> reference, const Clusters& clusters, const EventResult& result);
  void merge(auto& merger) {
    merger.sum(events, tracks, found, found_inside, extra_pieces, with_its);
    for (std::vector<double>* values : {&differences, &distances, &tpc_distances}) merger.append(*values);
  }

  [[nodiscard]] double found_share() const;
  /// Over the found tracks.
  [[nodiscard]] double extra_share() const;
  [[nodiscard]] double median_difference() const;
  /// Over the found tracks.
  [[nodiscard]] double its_share() const;
  [[nodiscard]] double median_distance() const;
  [[nodiscard]] double median_tpc_distance() const;

  void add_to(common::Report& report) const;
  [[nodiscard]] std::string describe() const;
};

}  // namespace alice
