// SPDX-License-Identifier: Apache-2.0
// Reads and damages the files of reko-alice.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/scratch.hpp"
#include "support/formats/alice/reader.hpp"
#include "support/toys/random.hpp"

namespace alice::test {

struct Read {
  std::vector<Event> events;
  std::string problems;
};

inline Read read(const std::filesystem::path& file, Choice<int> run = {1}, const ReadOptions& options = {}) {
  Read all;
  read_event_file(
      file, run, [&](Event&& event) { all.events.push_back(std::move(event)); },
      [&](const common::Problem& problem) { all.problems += problem.cause + "\n"; }, options);
  return all;
}

inline Read read_text(const std::string& text, Choice<int> run = {1}) {
  return read(common::test::Scratch().write("t.csv", text), run);
}

/// Always differs from `bytes`.
inline std::string mutated(std::string bytes, common::Random& random) {
  const std::size_t place = 1 + random.below(bytes.size() - 1);
  switch (random.below(4)) {
    case 0:
      return bytes.substr(0, place);
    case 1:
      return bytes.erase(place, 1);
    default:
      bytes[place] = static_cast<char>(bytes[place] ^ static_cast<int>(1 + random.below(255)));
      return bytes;
  }
}

}  // namespace alice::test
