// SPDX-License-Identifier: Apache-2.0
#include "support/app/cms/losses.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "support/formats/cms/fed_file.hpp"
#include "support/io/text.hpp"

namespace cms {
namespace {

// The bytes or digis that must be unread, in one event or in a whole run, for their share to count.
constexpr std::uint64_t telling_in_event = 65536, telling_in_run = 500;
constexpr double max_without_crc = 0.5;

/// A cabled FED with two valid buffers that differ, or whose later one may be better than the one that was read.
std::optional<std::int32_t> fed_in_conflict(const FedEvent& event, const EventResult& result) {
  if (result.faults[static_cast<std::size_t>(reko::FedFault::repeated_fed)] == 0) return std::nullopt;
  std::vector<reko::FedFault> faults(event.buffers.size(), reko::FedFault::ok);
  for (const DroppedFed& fed : result.dropped_feds) faults[fed.buffer] = fed.cause;
  std::map<std::int32_t, std::size_t> first;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    const FedBuffer& buffer = event.buffers[i];
    if (faults[i] == reko::FedFault::ok || faults[i] == reko::FedFault::uncabled_fed) first[buffer.fed_id] = i;
    if (faults[i] != reko::FedFault::repeated_fed) continue;
    const auto found = first.find(buffer.fed_id);
    if (found == first.end()) return buffer.fed_id;
    if (faults[found->second] == reko::FedFault::ok && event.bytes(event.buffers[found->second]) != event.bytes(buffer))
      return buffer.fed_id;
  }
  return std::nullopt;
}

/// Whether the cuts keep nearly all the digis that particles leave, if the noise is that which the FEDs suppressed by.
bool keeps_most_digis(const reko::StripClusterConfig& cuts) {
  const reko::StripClusterConfig usual;
  return cuts.channel <= usual.channel && cuts.seed <= usual.seed && cuts.cluster <= usual.cluster &&
         cuts.max_size >= usual.max_size && cuts.min_charge <= 0;
}

}  // namespace

common::Dropped losses_of(const EventResult& result) {
  common::Dropped losses;
  for (std::size_t kind = 0; kind < result.faults.size(); ++kind) {
    const auto fault = static_cast<reko::FedFault>(kind);
    if (result.faults[kind] > 0)
      losses.add(reko::drops_buffer(fault) ? "feds" : "channels", reko::name(fault), result.faults[kind]);
  }
  losses.add("digis", "bad_strip", result.counts.masked_digis);
  losses.add("clusters", "max_size", result.counts.wide_clusters);
  losses.add("clusters", "min_charge", result.counts.faint_clusters);
  return losses;
}

std::string damage_of(const EventResult& result) {
  for (const DroppedFed& fed : result.dropped_feds) {
    if (fed.cause != reko::FedFault::uncabled_fed && fed.cause != reko::FedFault::repeated_fed)
      return "the buffer of FED " + common::number_text(fed.fed_id) + " is dropped as " + reko::name(fed.cause);
  }
  return result.damage;
}

std::optional<Flag> flag_of(const Event& event, Attendance feds, const EventResult& result, const Settings& settings) {
  const auto* raw = std::get_if<FedEvent>(&event.data);
  if (raw == nullptr || event.damaged) return std::nullopt;
  if (!raw->buffers.empty() && result.dropped_feds.size() == raw->buffers.size()) {
    return Flag{result.status, "every buffer is dropped, the first as " + result.status};
  }
  const bool is_cut = event.ends_early && feds.missing > 0;
  if (is_cut || static_cast<float>(feds.missing) > settings.max_missing * static_cast<float>(feds.cabled)) {
    return Flag{"incomplete", common::number_text(feds.missing) + " of the " + common::number_text(feds.cabled) +
                                  " FEDs in the conditions have no buffer, " +
                                  (is_cut ? "and the file ends there" : "which is more than max_missing")};
  }
  if (const auto fed = fed_in_conflict(*raw, result)) {
    return Flag{reko::name(reko::FedFault::repeated_fed),
                "FED " + common::number_text(*fed) + " has several buffers, and none can be preferred"};
  }
  return std::nullopt;
}

Coverage::Coverage(const Settings& settings)
    : max_uncabled_(settings.max_uncabled),
      max_masked_(settings.max_masked),
      max_unclustered_(keeps_most_digis(settings.clustering) ? settings.max_unclustered : 1) {}

void Coverage::add(const Event& event, const std::filesystem::path& conditions, const EventResult& result) {
  Unread unread{
      {result.volume.uncabled_bytes, result.volume.bytes}, {result.counts.masked_digis, result.counts.digis}, {}, {}};
  const auto* raw = std::get_if<FedEvent>(&event.data);
  if (raw != nullptr) {
    unread.without_crc.whole = 8 * raw->words();
    for (const DroppedFed& fed : result.dropped_feds) {
      const std::string_view bytes = raw->bytes(raw->buffers[fed.buffer]);
      if (fed.cause == reko::FedFault::bad_crc && has_zero_crc(bytes)) unread.without_crc.part += bytes.size();
    }
  }
  require(conditions.string(), {{event.source.string(), unread}}, telling_in_event);

  // Noise alone lights far fewer than 1 % of the strips. One event may be a burst of it, so only the run's sum counts.
  const std::uint64_t good = result.counts.digis - result.counts.masked_digis;
  if (raw != nullptr && result.status == "ok" &&
      100 * good > raw->buffers.size() * reko::channels_in_fed * reko::strips_in_fed_channel) {
    unread.unclustered = {good - std::min<std::uint64_t>(good, result.amplitude_count), good};
  }
  Unread& total = by_conditions_[conditions.string()][event.source.string()];
  for (const auto share : {&Unread::uncabled, &Unread::masked, &Unread::without_crc, &Unread::unclustered}) {
    (total.*share).part += (unread.*share).part;
    (total.*share).whole += (unread.*share).whole;
  }
}

void Coverage::require_enough() const {
  for (const auto& [file, inputs] : by_conditions_) require(file, inputs, telling_in_run);
}

void Coverage::require(const std::string& file, const ByInput& inputs, std::uint64_t least) const {
  const auto check = [&](const std::string& place, Share share, double most, const char* cause) {
    if (share.part < least) return;
    const double found = static_cast<double>(share.part) / static_cast<double>(share.whole);
    if (found > most) throw std::runtime_error(place + ": " + common::fixed_text(100 * found, 1) + " % of " + cause);
  };
  const auto check_sum = [&](Share Unread::*share, double most, const char* cause) {
    Share sum;
    for (const auto& [input, unread] : inputs)
      sum = {sum.part + (unread.*share).part, sum.whole + (unread.*share).whole};
    const std::string& worst =
        std::ranges::max_element(inputs, {}, [&](const auto& input) { return (input.second.*share).part; })->first;
    const char* others = inputs.size() > 1 ? " and others, with " : ", with ";
    check(worst == file ? file : worst + others + file, sum, most, cause);
  };
  check_sum(&Unread::uncabled, max_uncabled_,
            "the data are in FEDs or channels that these conditions lack, and would stay unread. Give the run's own "
            "conditions, or raise max_uncabled to read a part of the tracker");
  check_sum(
      &Unread::masked, max_masked_,
      "the digis are on strips that this table calls bad, and would stay unread. Correct it, or raise max_masked");
  check_sum(&Unread::unclustered, max_unclustered_,
            "the digis are in no cluster, so this table's noise seems far above that which the FEDs suppressed by. "
            "Give the run's own conditions, or raise max_unclustered");
  for (const auto& [input, unread] : inputs) {
    check(input, unread.without_crc, max_without_crc,
          "the data are in buffers whose CRC is left at 0. Use --set check_crc=false to read them unchecked");
  }
}

}  // namespace cms
