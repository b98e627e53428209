// SPDX-License-Identifier: Apache-2.0
// Every format that reko-cms reads.
#pragma once

#include "common/format_case.hpp"
#include "support/formats/cms/conditions_file.hpp"
#include "support/formats/cms/digi_file.hpp"
#include "support/formats/cms/fed_file.hpp"
#include "support/formats/cms/fed_packer.hpp"
#include "support/formats/cms/frd_file.hpp"
#include "support/formats/cms/reader.hpp"
#include "support/formats/cms/truth_file.hpp"

namespace cms::test {

/// Two modules on the first channels of the first FED, with a few digis each.
struct TwoModules {
  std::vector<ModuleId> ids{369120277, 369120278};
  Conditions conditions;
  DigiEvent event;

  TwoModules() {
    std::uint16_t channel = 0;
    for (const ModuleId id : ids) {
      conditions.add_module(id, 512, 0.029F);
      conditions.cabling[conditions.cabling.size() - 3] = channel++;
      conditions.cabling[conditions.cabling.size() - 2] = channel++;
      event.add_module(id, 512, 0.029F);
      for (const int strip : {7, 8, 130, 300}) event.add_digi({static_cast<std::uint16_t>(strip), 90, 41, 1.125F});
    }
    std::ranges::fill(conditions.strips, std::uint16_t{41});
    conditions.strips[20] += reko::bad_strip;
    conditions.gains[1] = 1.125F;
  }
};

inline void deliver_modules(const std::vector<Module>& modules, common::test::Delivery& all) {
  for (const Module& module : modules) all.add(module.id, module.first_strip, module.strips, module.thickness);
}

inline void deliver_events(const std::filesystem::path& file, common::test::Delivery& all) {
  const auto on_event = [&](Event&& event) {
    all.add(event.id.value_or(0), event.damaged, event.truth.value_or(Truth{}));
    if (const auto* buffers = std::get_if<FedEvent>(&event.data)) {
      for (const FedBuffer& buffer : buffers->buffers)
        all.add(buffer.fed_id, std::vector(buffers->bytes(buffer).begin(), buffers->bytes(buffer).end()));
      return;
    }
    const auto& digis = std::get<DigiEvent>(event.data);
    deliver_modules(digis.modules, all);
    for (const Digi& digi : digis.digis) all.add(digi.strip, digi.adc, digi.condition, digi.gain);
  };
  read_event_file(file, on_event, all.sink());
}

inline common::test::FormatCases format_cases() {
  using namespace common::test;
  const TwoModules two;
  const std::string digis = table_written(digi_columns, [&](common::TableWriter& table) {
    for (const std::uint64_t id : {0U, 1U}) write_digi_event(table, id, two.event);
  });
  const std::string buffers = encode_fed_event(pack_feds(two.conditions, two.event, 0)) +
                              encode_fed_event(pack_feds(two.conditions, two.event, 1, ReadoutMode::lite));
  const std::string frd = encode_frd_event(pack_feds(two.conditions, two.event, 0), 7, 0) +
                          encode_frd_event(pack_feds(two.conditions, two.event, 1), 7, 1);
  const std::string frd_header = std::string("RAW_0002\x20") + std::string(23, '\0');
  const Truth hits{{two.event.modules[0].id, 7.5F}, {two.event.modules[1].id, 300.25F}};
  const std::string truth = encode_truth_header() + encode_truth(0, hits) + encode_truth(1, hits);
  std::string geometry = bytes_written([&](const auto& file) { write_approximate_geometry(file, two.ids); });
  geometry.erase(0, geometry.find('\n') + 1);  // the title

  const auto conditions_of = [](const std::filesystem::path& file, Delivery& all) {
    const Conditions conditions = read_conditions(file);
    deliver_modules(conditions.modules, all);
    all.add(conditions.cabling, conditions.strips, conditions.gains);
  };
  const auto geometry_of = [ids = two.ids](const std::filesystem::path& file, Delivery& all) {
    const Geometry read(file);
    for (const ModuleId id : ids) all.add(read.sensor(id).value_or(Sensor{}));
  };
  const auto truth_of = [](const std::filesystem::path& file, Delivery& all) {
    deliver_events(file.parent_path() / "events.fed", all);
  };
  const auto write_two = [&](const std::filesystem::path& file) { write_conditions(file, two.conditions); };
  return {{"cms_digis", "digis.csv", {digis}, deliver_events},
          {"cms_conditions", "conditions.csv", {bytes_written(write_two)}, conditions_of},
          {"cms_geometry", "geometry.csv", {geometry}, geometry_of},
          {"cms_fed", "events.fed", {buffers}, deliver_events},
          {"cms_frd", "events.raw", {frd_header + frd, frd}, deliver_events},
          {"cms_truth", "events.truth", {truth}, truth_of, {{"events.fed", buffers}}}};
}

}  // namespace cms::test
