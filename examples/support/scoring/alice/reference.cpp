// SPDX-License-Identifier: Apache-2.0
#include "support/scoring/alice/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "alice/detector.hpp"
#include "support/app/rates.hpp"
#include "support/app/run_log.hpp"
#include "support/io/text.hpp"

namespace alice {
namespace {

using common::number_text;
using common::percent_text;

constexpr std::size_t min_reference_clusters = 20;
constexpr std::size_t inner_clusters = 30;

class Helix {
 public:
  explicit Helix(const ReferenceTrack& track)
      : pt_(std::hypot(track.px, track.py)),
        radius_(-pt_ / (0.00299792458 * track.bz * track.charge)),
        from_centre_x_(radius_ * track.py / pt_),
        from_centre_y_(-radius_ * track.px / pt_),
        track_(track) {}

  struct Offset {
    double arc;  // to the nearest point of the circle
    double across, along_z;
  };

  [[nodiscard]] Offset offset_of(double x, double y, double z) const {
    const double dx = x - track_.x + from_centre_x_, dy = y - track_.y + from_centre_y_;
    const double arc =
        radius_ * std::atan2(from_centre_x_ * dy - from_centre_y_ * dx, from_centre_x_ * dx + from_centre_y_ * dy);
    return {arc, std::hypot(dx, dy) - std::abs(radius_), z - track_.z - arc * track_.pz / pt_};
  }

  [[nodiscard]] bool is_near(double x, double y, double z) const {
    const Offset offset = offset_of(x, y, z);
    const double reach = 1 + 0.008 * offset.arc / pt_;
    return offset.arc > 0 && std::abs(offset.across) < reach && std::abs(offset.along_z) < reach;
  }

 private:
  double pt_;
  double radius_;                         // positive for an anticlockwise turn
  double from_centre_x_, from_centre_y_;  // to the start
  ReferenceTrack track_;
};

/// A track with no charge is taken as very stiff.
double distance_from(const ReferenceTrack& theirs, ReferenceTrack ours) {
  if (ours.charge == 0) ours = {1, ours.x, ours.y, ours.z, 1e6 * ours.px, 1e6 * ours.py, 1e6 * ours.pz, ours.bz};
  const Helix::Offset offset = Helix(ours).offset_of(theirs.x, theirs.y, theirs.z);
  return std::hypot(offset.across, offset.along_z);
}

/// The state at the innermost cluster.
ReferenceTrack tpc_fit_of(const reko::Row<reko::HelixStateFields>& fit, bool bends, double bz) {
  const reko::Helix<float>& t = fit.helix;
  const double c = std::cos(fit.alpha), s = std::sin(fit.alpha), phi = fit.alpha + std::asin(t.sin_phi);
  const double pt = bends ? 1 / std::abs(t.q_over_pt) : 1;
  const int charge = bends ? (t.q_over_pt > 0 ? 1 : -1) : 0;
  return {charge, c * t.x - s * t.y, s * t.x + c * t.y, t.z, pt * std::cos(phi), pt * std::sin(phi), pt * t.tan_dip,
          bz};
}

double median_or_nan(std::vector<double> values) {
  if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

double distance_at_vertex(const ReferenceTrack& theirs, const reko::Row<reko::MomentumFields>& ours) {
  return distance_from(theirs, {ours.charge, ours.vx, ours.vy, ours.vz, ours.px, ours.py, ours.pz, theirs.bz});
}

bool matches(const ReferenceTrack& track, const Clusters& clusters, std::span<const std::uint32_t> hits) {
  if (hits.size() < min_reference_clusters) return false;
  const Helix helix(track);
  std::size_t far = 0;
  for (const std::uint32_t hit : hits) {
    const double alpha = alpha_of(clusters.sector[hit]), c = std::cos(alpha), s = std::sin(alpha);
    const double x = clusters.x[hit], y = clusters.y[hit];
    if (!helix.is_near(c * x - s * y, s * x + c * y, clusters.z[hit]) && 5 * ++far > hits.size()) return false;
  }
  return true;
}

void ReferenceScore::add(std::span<const ReferenceTrack> reference, const Clusters& clusters,
                         const EventResult& result) {
  ++events;
  tracks += reference.size();
  for (const ReferenceTrack& theirs : reference) {
    std::optional<std::size_t> longest;
    std::size_t max_clusters = 0;
    bool starts_alike = false;
    for (std::size_t track = 0; track < result.tracks.size(); ++track) {
      const auto hits = result.hits_of(track);
      const std::size_t count = hits.size();
      starts_alike = starts_alike || matches(theirs, clusters, hits.first(std::min(count, inner_clusters)));
      if (!matches(theirs, clusters, hits)) continue;
      ++(longest ? extra_pieces : found);
      if (count > max_clusters) {
        max_clusters = count;
        longest = track;
      }
    }
    found_inside += starts_alike || longest ? 1 : 0;
    if (longest) {
      const auto own = result.tracks.momenta[*longest];
      const double ours = own.charge / std::hypot(double{own.px}, double{own.py});
      differences.push_back(std::abs(ours * std::hypot(theirs.px, theirs.py) / theirs.charge - 1));
      with_its += std::ranges::count(result.tracks.its_hits[*longest], no_point) <= 3 ? 1 : 0;
      distances.push_back(distance_at_vertex(theirs, own));
      tpc_distances.push_back(
          distance_from(theirs, tpc_fit_of(result.tracks.fits[*longest], own.charge != 0, theirs.bz)));
    }
  }
}

double ReferenceScore::found_share() const { return common::ratio(found, tracks); }
double ReferenceScore::extra_share() const { return common::ratio(extra_pieces, found); }
double ReferenceScore::median_difference() const { return median_or_nan(differences); }
double ReferenceScore::its_share() const { return common::ratio(with_its, found); }
double ReferenceScore::median_distance() const { return median_or_nan(distances); }
double ReferenceScore::median_tpc_distance() const { return median_or_nan(tpc_distances); }

void ReferenceScore::add_to(common::Report& report) const {
  report.set("/reference/events", events);
  report.set("/reference/tracks", tracks);
  report.set("/reference/found", found);
  report.set("/reference/found_inside", found_inside);
  report.set("/reference/extra_pieces", extra_pieces);
  report.set("/reference/found_share", found_share());
  report.set("/reference/extra_share", extra_share());
  report.set("/reference/median_q_over_pt_difference", median_difference());
  report.set("/reference/with_its", with_its);
  report.set("/reference/its_share", its_share());
  report.set("/reference/median_distance", median_distance());
  report.set("/reference/median_tpc_distance", median_tpc_distance());
}

std::string ReferenceScore::describe() const {
  if (events == 0)
    return common::summary_line("Reference", "no input has the number of one of its events with a field");
  const auto microns = [](double cm) { return number_text(std::lround(1e4 * cm)); };
  const std::string silicon =
      with_its == 0 ? ""
                    : "; " + percent_text(its_share()) + " with three silicon hits, median distance at the vertex " +
                          microns(median_distance()) + " um (TPC alone " + microns(median_tpc_distance()) + ")";
  return common::summary_line(
      "Reference", number_text(found) + " of ALICE's " + number_text(tracks) + " tracks in " + number_text(events) +
                       " events found (" + percent_text(found_share()) + "; " + number_text(found_inside) +
                       " counting inner clusters alone), extra pieces " + percent_text(extra_share()) +
                       ", median difference in q/pT " + percent_text(median_difference()) + silicon);
}

}  // namespace alice
