// SPDX-License-Identifier: Apache-2.0
// The tables that reko-silicon reads, for a detector of three modules.
#pragma once

#include "common/format_case.hpp"
#include "support/formats/silicon/detector_file.hpp"
#include "support/formats/silicon/hit_file.hpp"
#include "support/formats/silicon/truth_files.hpp"

namespace silicon::test {

/// Pixels at x = 30, a trapezoid of strips at z = 500, and a tilted module with errors of its own.
inline const Detector& three_modules() {
  static const Detector detector = make_detector(
      {{1, 2, 1, {30, 0, 0}, {0, 1, 0}, {0, 0, 1}, 0.15F, 8, 8, 30, 0.05F, 0.05F},
       {2, 2, 7, {0, 300, 500}, {1, 0, 0}, {0, 1, 0}, 0.25F, 20, 40, 50, 0.08F, 10},
       {1, 4, 1, {48, 64, 10.5F}, {-0.8F, 0.6F, 0}, {0, 0, 1}, 0.3F, 8, 8, 30, 0.05F, 0.05F, 0.02F, 0.01F, 0.02F}},
      uniform_field(2), {});
  return detector;
}

inline common::test::FormatCases format_cases() {
  using namespace common::test;
  constexpr std::uint64_t first = (std::uint64_t{1} << 52U) + 1, second = ~std::uint64_t{0};
  const Hits hits{{{30, 1.5F, -20.25F}, 0}, {{-12.5F, 310, 500}, 1}, {{47.2F, 64.6F, 3}, 2}, {{30, -7, 2.5F}, 0}};
  const Truth truth{{{first, {0.01F, 0, -3.5F}, {1.5F, 0.25F, -2}, 1}, {second, {4, 5, 6}, {0, 0.5F, 0.75F}, -1}},
                    {{0, 0.25F}, {1, 0.5F}, {0, 0.25F}, {}}};
  const Scratch scratch;
  write_hits(scratch / "a-hits.csv", three_modules(), hits);
  write_truth(scratch / "a-hits.csv", truth);
  std::map<std::string, std::string> files;
  for (const char* name : {"a-hits.csv", "a-labels.csv", "a-particles.csv"})
    files[name] = common::read_whole_file(scratch / name);

  const auto read_event = [](const std::filesystem::path& file, Delivery& found) {
    const Event event = HitReader(three_modules()).read(file.parent_path() / "a-hits.csv", found.sink());
    found.add(event.data);
    if (!event.truth) return;
    found.add(event.truth->labels);
    for (const Particle& p : event.truth->particles) found.add(p.id, p.start, p.momentum, p.charge);
  };
  const auto read_detector = [](const std::filesystem::path& file, Delivery& found) {
    for (const Module& m : read_modules(file)) {
      found.add(m.volume, m.layer, m.number, m.centre, m.u, m.v, m.thickness, m.min_half_u, m.max_half_u, m.half_v,
                m.pitch_u, m.pitch_v, m.x_over_x0.value_or(-1), m.error_u.value_or(-1), m.error_v.value_or(-1));
    }
  };
  return {{"silicon_modules",
           "detectors.csv",
           {bytes_written([](const auto& path) { write_modules(path, three_modules().modules); })},
           read_detector},
          {"silicon_hits", "a-hits.csv", {files["a-hits.csv"]}, read_event, files},
          {"silicon_labels", "a-labels.csv", {files["a-labels.csv"]}, read_event, files},
          {"silicon_particles", "a-particles.csv", {files["a-particles.csv"]}, read_event, files}};
}

}  // namespace silicon::test
