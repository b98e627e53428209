// SPDX-License-Identifier: Apache-2.0
// Every format that reko-mu3e reads.
#pragma once

#include "common/format_case.hpp"
#include "support/formats/mu3e/chunk_file.hpp"
#include "support/formats/mu3e/hit_table.hpp"
#include "support/formats/mu3e/reader.hpp"
#include "support/formats/mu3e/truth_file.hpp"

namespace mu3e::test {

inline Frame five_hits() {
  return {{{{{-3.25F, 23.572F, 1}, {23.1F, -4.5F, -54.76F}}, {{1e-5F, 29.8F, 3}}, {{70, 20.5F, 9}}, {{85, 3, -120}}}}};
}

/// Two frames of five_hits(), with little room to spare.
inline std::vector<std::uint32_t> small_chunk() {
  std::vector<std::uint32_t> words(chunk_words(2, 11));
  reko::ChunkPacker packer(words);
  for (int frame = 0; frame < 2; ++frame) packer.add(five_hits().spans());
  return words;
}

inline void deliver_chunks(const std::filesystem::path& file, common::test::Delivery& all) {
  const ChunkSink on_chunk = [&](InputChunk&& chunk) {
    all.add(chunk.damaged, chunk.data.words.own());
    for (const InputFrame& frame : chunk.frames) {
      all.add(frame.number, frame.is_incomplete, frame.rows);
      if (frame.truth) all.add(frame.truth->truth.particles, frame.truth->truth.labels);
    }
  };
  Reader reader(16);
  reader.read(file, on_chunk, all.sink());
  reader.flush(on_chunk);
}

inline common::test::FormatCases format_cases() {
  using namespace common::test;
  const Frame frame = five_hits();
  const std::string hits = table_written(hit_columns, [&](common::TableWriter& table) {
    write_hit_rows(table, 0, frame.spans());
    write_hit_rows(table, 1, {});
    write_hit_rows(table, 1200, frame.spans());
  });
  const std::string chunks = encode_chunk(small_chunk(), std::vector<std::uint64_t>{0, 1}, false) +
                             encode_chunk(small_chunk(), std::vector<std::uint64_t>{2, 3}, true);
  const Truth one_particle{{{.px = 30}}, {{0, 0}, {}, {0, 1}, {0, 2}, {0, 3}}};
  std::string truth = encode_truth_header();
  for (std::uint32_t number = 0; number < 4; ++number) truth += encode_truth(number, frame.spans(), one_particle);
  const auto truth_of = [](const std::filesystem::path& file, Delivery& all) {
    deliver_chunks(file.parent_path() / "hits.chunks", all);
  };
  return {{"mu3e_hits", "hits.csv", {hits}, deliver_chunks},
          {"mu3e_chunks", "hits.chunks", {chunks}, deliver_chunks},
          {"mu3e_truth", "hits.truth", {truth}, truth_of, {{"hits.chunks", chunks}}}};
}

}  // namespace mu3e::test
