// SPDX-License-Identifier: Apache-2.0
// ALICE's events.csv and tracks.csv.

#include <cmath>

#include "support/app/inputs.hpp"
#include "support/formats/alice/table_values.hpp"
#include "support/io/whole_table.hpp"
#include "support/scoring/alice/reference.hpp"

namespace alice {
namespace {

using common::CsvReader;

constexpr double min_pt = 0.3, max_reference_eta = 0.9;
constexpr std::size_t max_rows = 10'000'000;

/// Tesla, from the table's kG.
std::map<std::uint64_t, double> read_fields(const std::filesystem::path& path) {
  enum Column : std::uint8_t { event, bz };
  std::map<std::uint64_t, double> fields;
  common::read_whole_table(path, {"event", "bz"}, {}, max_rows, [&](const CsvReader& table) {
    if (!fields.emplace(event_number_in(table, event), table.finite(bz) / 10.0).second)
      table.fail(event, "in one row only");
  });
  return fields;
}

std::filesystem::path plain_or_packed(const std::filesystem::path& path) {
  return common::find_plain_or_packed(path).value_or(path);
}

}  // namespace

Reference read_reference(const std::filesystem::path& folder) {
  enum Column : std::uint8_t { event, charge, x, y, z, px, py, pz };
  const auto fields = read_fields(plain_or_packed(folder / "events.csv"));
  Reference reference;
  for (const auto& [number, bz] : fields) {
    if (bz != 0) reference.try_emplace(number);
  }
  const auto add_track = [&](const CsvReader& table) {
    const auto field = fields.find(event_number_in(table, event));
    if (field == fields.end()) table.fail(event, "in events.csv");
    const auto sign = static_cast<int>(table.whole(charge, -1, 1));
    if (sign == 0) table.fail(charge, "1 or -1");
    const ReferenceTrack track{sign,
                               table.finite(x),
                               table.finite(y),
                               table.finite(z),
                               table.finite(px),
                               table.finite(py),
                               table.finite(pz),
                               field->second};
    const double pt = std::hypot(track.px, track.py);
    if (track.bz != 0 && pt >= min_pt && std::abs(std::asinh(track.pz / pt)) <= max_reference_eta) {
      reference[field->first].push_back(track);
    }
  };
  common::read_whole_table(plain_or_packed(folder / "tracks.csv"), {"event", "charge", "x", "y", "z", "px", "py", "pz"},
                           {}, max_rows, add_track);
  return reference;
}

}  // namespace alice
