// SPDX-License-Identifier: Apache-2.0
// Every format that reko-lhcb reads.
#pragma once

#include "common/format_case.hpp"
#include "lhcb/dead_map.hpp"
#include "lhcb/run3_samples.hpp"
#include "nn/models.hpp"
#include "support/formats/lhcb/bank_file.hpp"
#include "support/formats/lhcb/geometry.hpp"
#include "support/formats/lhcb/json_event.hpp"
#include "support/formats/lhcb/mdf_record.hpp"
#include "support/formats/lhcb/model.hpp"
#include "support/formats/lhcb/reader.hpp"
#include "support/formats/lhcb/truth_files.hpp"

namespace lhcb::test {

inline RawEvent two_banks() { return {{1, 0x800E0503, 2, 0x00124410, 0x00128401}, {0, 2, 5}, {7, 200}, {2, 2}}; }

inline void deliver_events(const std::filesystem::path& file, common::test::Delivery& all) {
  const auto on_event = [&](Event&& event) {
    own_banks(event.data);
    all.add(event.damaged);
    if (event.truth) {
      for (const Particle& one : event.truth->particles) all.add(one.key, one.pid, one.eta, one.is_long, one.hits);
      for (const Vertex& vertex : event.truth->vertices) all.add(vertex.tracks, vertex.x, vertex.y, vertex.z);
    }
    if (const auto* hits = std::get_if<HitEvent>(&event.data)) return all.add(hits->x, hits->y, hits->z, hits->modules);
    const auto& raw = std::get<RawEvent>(event.data);
    all.add(raw.words, raw.bank_offsets, raw.sources, raw.versions, raw.retina);
  };
  read_event_file(file, on_event, all.sink());
}

inline common::test::FormatCases model_cases() {
  const auto tensors = reko::test::seeded_tensors(1, 1, reko::nn::Join::concatenate);
  const std::string cnn = reko::test::allen_cnn_file(tensors), fc = reko::test::allen_fc_file(tensors);
  const auto model_of = [](const std::filesystem::path& file, common::test::Delivery& all) {
    const auto model = read_model(file.filename() == "fc_weights.bin" ? file.parent_path() : file, "");
    all.add(model->network.rcbn1.weight, model->network.outc.bias, model->network.layers[0].weight);
  };
  return {{"safetensors", "model.safetensors", {safetensors_file(tensors, R"("join":"concatenate")")}, model_of},
          {"pvfinder_json",
           "pvfinder_model.json",
           {pvfinder_json(reko::test::seeded_tensors(1, 1, reko::nn::Join::none))},
           model_of},
          {"allen_cnn", "cnn_weights.bin", {cnn}, model_of, {{"fc_weights.bin", fc}}},
          {"allen_fc", "fc_weights.bin", {fc}, model_of, {{"cnn_weights.bin", cnn}}}};
}

inline common::test::FormatCases format_cases() {
  using namespace common::test;
  const HitEvent hits{{1.5F, 2, -8.25F}, {6, 7.125F, 8}, {-287.5F, -237.5F, 12.5F}, {0, 4, 14}};
  const Truth truth{{{.key = 3, .pid = -211, .eta = 2.5F, .is_long = true, .hits = {0, 1, 2}}}, {{5, 0.01, 0, -31.5}}};
  const std::string banks = encode_bank_file(two_banks()), particles = encode_particles(truth);
  const std::string plain = encode_mdf_record(two_banks(), {1, 0}, false);
  const std::string packed = encode_mdf_record(two_banks(), {1, 1}, true);
  const auto without_checksum = [](std::string record) { return record.replace(12, 4, 4, '\0'); };

  RawEvent retina = two_banks();
  retina.retina = true;
  const std::string crossing = encode_banks(retina, {1, 2}),
                    body = crossings_body({crossing + truth_banks(truth, 2), crossing});
  const std::string blocks = root_block("ZS", body.substr(0, 100)) + root_block("XZ", body.substr(100));

  const auto truth_of = [](const std::filesystem::path& file, Delivery& all) {
    deliver_events(file.parent_path().parent_path() / "1_0.bin", all);
  };
  const auto geometry_of = [](const std::filesystem::path& file, Delivery& all) {
    all.values = encode_geometry(read_geometry(file));
  };
  const auto dead_of = [](const std::filesystem::path& file, Delivery& all) {
    all.values = read_dead_map(file.string()).sensors.to_string();
  };
  return {
      {"lhcb_json", "event.json", {encode_json_event(hits, &truth)}, deliver_events},
      {"lhcb_banks", "1_0.bin", {banks}, deliver_events},
      {"lhcb_mdf", "events.mdf", {plain + packed, without_checksum(plain) + without_checksum(packed)}, deliver_events},
      {"lhcb_mdf_run3",
       "events.mdf",
       {without_checksum(frame_mdf_record(body, 1)), without_checksum(frame_mdf_record(blocks, 1, 1))},
       deliver_events},
      {"lhcb_particles", "MC_tracks/1_0.bin", {particles}, truth_of, {{"1_0.bin", banks}}},
      {"lhcb_vertices",
       "MC_PVs/1_0.bin",
       {encode_vertices(truth)},
       truth_of,
       {{"1_0.bin", banks}, {"MC_tracks/1_0.bin", particles}}},
      {"lhcb_geometry",
       geometry_file_name,
       {encode_geometry(built_in_geometry()), counted_geometry(built_in_geometry())},
       geometry_of},
      {"lhcb_dead", "dead.csv", {"module,sensor,format_version\n43,0,1\n47,2,1\n"}, dead_of}};
}

}  // namespace lhcb::test
