// SPDX-License-Identifier: Apache-2.0
// Each column is an allocation of its own, so that ASan sees an access past its end.

#include <reko/cluster/cluster_fed_buffers.hpp>
#include <reko/cluster/decode_retina_clusters.hpp>
#include <reko/raw.hpp>

#include "cms/format_cases.hpp"
#include "mu3e/format_cases.hpp"
#include "raw/velo_banks.hpp"
#include "support/device.hpp"
#include "target.hpp"

namespace fuzz {
namespace {

using namespace reko;
using namespace reko::test;

template <class Word>
std::vector<Word> words_of(std::string_view bytes) {
  std::vector<Word> words;
  common::ByteReader(bytes).read_into(words, bytes.size() / sizeof(Word));
  return words;
}

template <class Word>
std::string bytes_of(const std::vector<Word>& words) {
  std::string bytes;
  common::append_values<Word>(bytes, words);
  return bytes;
}

/// Modules of one channel each.
StripConditions<Memory> plain_conditions(Pool& pool) {
  std::vector<Row<StripModuleFields>> modules(channels_in_fed, {0, strips_in_fed_channel, 0.03F});
  return {pool.columns<StripModuleFields>(modules), pool.hold(std::vector<std::uint16_t>(strips_in_fed_channel, 40)),
          pool.hold(std::vector<float>(2, 1))};
}

/// A byte of options, then one buffer. It is unpacked, and also clustered directly.
bool unpack_fed(std::string_view bytes) {
  if (bytes.empty()) return false;
  const FedConfig config{(bytes[0] & 1) != 0, (bytes[0] & 2) != 0, (bytes[0] & 4) != 0, (bytes[0] & 8) != 0};
  bytes.remove_prefix(1);
  std::vector<std::uint16_t> cabling(channels_in_fed * fed_channels_in_module, no_fed_channel);
  for (std::uint16_t channel = 0; channel < channels_in_fed; ++channel)
    cabling[fed_channels_in_module * channel] = channel;
  Pool pool;
  const FedBuffers<Memory> input{pool.ragged<FedBufferFields>({{{first_fed_id, 0, static_cast<Index>(bytes.size())}}}),
                                 pool.hold(words_of<std::uint64_t>(bytes))};
  const auto digis = pool.ragged<StripDigiFields>(channels_in_fed, bytes.size());
  const FedReport<Memory> report{pool.junk<FedFault>(1), pool.junk<Index>(fed_fault_kinds)};
  const auto status = pool.status(1);
  unpack_fed_buffers(Exec{}, config, pool.hold(cabling), input, digis, report,
                     pool.workspace(unpack_fed_buffers_workspace_bytes(Exec{}, {.events = 1}, channels_in_fed)),
                     status);
  require(faults(status)[0] == Fault::ok, "a digi for each byte must be enough");
  for (const auto& module : read(digis)) {
    int last = -1;
    for (const auto& digi : module) {
      require(std::exchange(last, digi.strip) < digi.strip && last < strips_in_fed_channel, "strips must rise");
    }
  }
  const auto counts = read(report.counts);
  const StripClusters<Memory> clusters{pool.ragged<StripClusterFields>(channels_in_fed, bytes.size()),
                                       pool.junk<std::uint8_t>(bytes.size())};
  const Limits limits{1, input.words.size()};
  cluster_fed_buffers(Exec{}, config, {}, pool.hold(cabling), plain_conditions(pool), input, clusters, report,
                      pool.workspace(cluster_fed_buffers_workspace_bytes(Exec{}, limits, channels_in_fed)), status);
  require(faults(status)[0] == Fault::ok && read(report.counts) == counts, "both ways must find the same faults");
  return read(report.buffer_faults)[0] == FedFault::ok;
}

/// Each bank follows a word of its source, its version and its length.
SuperPixelBanks<Memory> banks_of(Pool& pool, std::string_view bytes) {
  const auto all = words_of<std::uint32_t>(bytes);
  VeloBanks banks;
  for (std::size_t next = 0; next < all.size();) {
    const std::uint32_t head = all[next++];
    banks.push_back({static_cast<std::uint16_t>(head), static_cast<std::uint8_t>(head >> 16U), {}});
    for (std::uint32_t left = head >> 24U; left > 0 && next < all.size(); --left)
      banks.back().body.push_back(all[next++]);
  }
  return hold_banks(pool, {banks});
}

bool decode_banks(std::string_view bytes) {
  const PixelLayout layout(208, 768, 256);
  Pool pool;
  const auto banks = banks_of(pool, bytes);
  const auto blocks = pool.ragged<PixelBlockFields>(1, banks.words.size());
  const auto status = pool.status(1);
  decode_super_pixels(Exec{}, layout, banks, blocks, pool.junk<Index>(1),
                      pool.workspace(decode_super_pixels_workspace_bytes(Exec{}, {.events = 1})), status);
  require(faults(status)[0] != Fault::overflow, "a block for each word must be enough");
  const auto decoded = read(blocks);
  for (const auto& block : decoded[0]) {
    require(layout.sensor(block.channel) < layout.sensors() && layout.column(block.channel) < layout.columns(),
            "a block must be on a sensor");
  }
  return faults(status)[0] == Fault::ok;
}

bool decode_retina_banks(std::string_view bytes) {
  Pool pool;
  const PixelGeometry<Memory> geometry{PixelLayout(208, 768, 256), pool.columns<SensorFields>(208),
                                       pool.columns<PixelColumnFields>(768), 1};
  const auto banks = banks_of(pool, bytes);
  const auto hits = pool.ragged<HitFields>(1, banks.words.size());
  const auto dropped = pool.junk<Index>(1);
  const auto status = pool.status(1);
  decode_retina_clusters(Exec{}, geometry, banks, hits, dropped,
                         pool.workspace(decode_retina_clusters_workspace_bytes(Exec{}, {.events = 1})), status);
  require(faults(status)[0] != Fault::overflow, "a hit for each word must be enough");
  require(read(hits)[0].size() + read(dropped)[0] <= banks.words.size(), "a word must count once");
  return faults(status)[0] == Fault::ok;
}

bool check_chunk(std::string_view bytes) {
  const auto words = words_of<std::uint32_t>(bytes);
  if (words.size() < least_chunk_words) return false;
  const auto size = static_cast<Index>(words.size());
  Pool pool;
  const auto status = pool.status(1);
  read_frame_chunks(Exec{}, {pool.hold(words), size}, size, pool.junk<Index>(2),
                    pool.workspace(read_frame_chunks_workspace_bytes(Exec{}, {.events = 1})), status);
  const bool is_sound = faults(status)[0] == Fault::ok;
  require(is_sound == mu3e::chunk_fault(words).empty(), "the kernel and the host's check must agree");
  mu3e::Frame frame;
  for (std::size_t i = 0; is_sound && i < words.back(); ++i) mu3e::ValidChunk(words).copy(i, frame);
  return is_sound;
}

}  // namespace

std::vector<Target> raw_targets() {
  Kokkos::initialize();
  static const struct Finaliser {
    ~Finaliser() { Kokkos::finalize(); }
  } finaliser;
  const cms::test::TwoModules two;
  std::vector<std::string> buffers;
  for (const auto mode : {cms::ReadoutMode::zero_suppressed, cms::ReadoutMode::lite}) {
    const cms::FedEvent event = cms::pack_feds(two.conditions, two.event, 0, mode);
    buffers.push_back('\1' + std::string(event.bytes(event.buffers.at(0))));
  }
  const std::vector<std::uint32_t> banks{0x02020007, 1, 0x800E0503, 0x02040010, 0x00124410, 0x00928401};
  return {{"fed_buffers", buffers, unpack_fed},
          {"super_pixels", {bytes_of(banks)}, decode_banks},
          {"retina_clusters", {bytes_of(banks)}, decode_retina_banks},
          {"frame_chunks", {bytes_of(mu3e::test::small_chunk())}, check_chunk}};
}

}  // namespace fuzz
