// SPDX-License-Identifier: Apache-2.0
// Three uses of fit_tracks(). Each has its toy write a detector's files into `folder`, works from those, and says
// whether the results agree with the toy's truth.
#pragma once

#include <filesystem>
#include <iostream>
#include <reko/session.hpp>
#include <vector>

#include "support/formats/surfaces/detector_files.hpp"
#include "support/scoring/surfaces/pulls.hpp"
#include "support/toys/surfaces/setups.hpp"

namespace fits {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Offsets = reko::Span<const reko::Index, Memory>;
using Hits = reko::ConstRagged<reko::MeasurementFields, Memory>;
using Tracks = std::vector<surfaces::Track>;

bool barrel(const std::filesystem::path& folder);
bool spectrometer(const std::filesystem::path& folder);
bool telescope(const std::filesystem::path& folder);

inline auto input(reko::Session<>& session, const Tracks& tracks) {
  std::vector<std::vector<reko::Measurement>> hits;
  hits.reserve(tracks.size());
  for (const surfaces::Track& track : tracks) hits.push_back(track.hits);
  return session.input<reko::MeasurementFields>(hits);
}

/// Prints the pulls. They must be right, and at most one track in a thousand may fail.
template <class Fits>
bool judge(const surfaces::Setup& setup, const Tracks& tracks, const Fits& fits, surfaces::Pulls pulls = {},
           int parameters = 5) {
  const std::size_t fitted = pulls.add_fits(setup, tracks, fits, parameters);
  std::cout << fitted << " of " << tracks.size() << " tracks are fitted\n" << pulls.table();
  return pulls.are_right() && 1000 * fitted >= 999 * tracks.size();
}

}  // namespace fits
