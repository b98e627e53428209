// SPDX-License-Identifier: Apache-2.0
#include "cms/samples.hpp"
#include "raw/fed_builder.hpp"
#include "support/catch.hpp"
#include "support/data.hpp"

namespace cms::test {
namespace {

/// The number of digis and their hash, with each channel as a module.
std::pair<std::size_t, std::uint32_t> unpacked(const std::filesystem::path& file, bool check_status) {
  using reko::test::Exec;
  const auto event = std::get<FedEvent>(events_in(file).at(0).data);
  reko::test::RawEvent buffers;
  for (const FedBuffer& buffer : event.buffers)
    buffers.push_back({buffer.fed_id, {event.bytes(buffer).begin(), event.bytes(buffer).end()}});
  constexpr std::size_t channels = std::size_t{reko::fed_count} * reko::channels_in_fed;
  std::vector<std::uint16_t> cabling(3 * channels, reko::no_fed_channel);
  for (std::size_t number = 0; number < channels; ++number) cabling[3 * number] = static_cast<std::uint16_t>(number);

  reko::test::Pool pool;
  const reko::test::FedBatch batch(pool, {buffers});
  const auto digis = pool.ragged<reko::StripDigiFields>(channels, 8 * event.words());
  reko::unpack_fed_buffers(Exec{}, {.check_status = check_status}, pool.hold(cabling), batch.input, digis, batch.report,
                           pool.workspace(reko::unpack_fed_buffers_workspace_bytes(Exec{}, {.events = 1}, channels)),
                           pool.status(1));
  Hash hash;
  std::size_t count = 0, number = 0;
  for (const auto& channel : reko::test::read(digis)) {
    for (const auto& digi : channel) {
      hash.add(static_cast<std::uint16_t>(reko::first_fed_id + number / reko::channels_in_fed));
      hash.add(static_cast<std::uint8_t>(number % reko::channels_in_fed));
      hash.add(static_cast<std::uint8_t>(digi.strip));
      hash.add(digi.adc);
    }
    count += channel.size();
    ++number;
  }
  return {count, hash.value()};
}

TEST_CASE("CMS's simulated and recorded buffers unpack to the known digis", "[cms][data]") {
  const auto folder = data_path("strips");
  if (!folder) return;
  CHECK(unpacked(*folder / "ttbar_pu70.fed.gz", true) == std::pair<std::size_t, std::uint32_t>(517941, 0x4F621B86));
  CHECK(unpacked(*folder / "collision.fed.gz", true) == std::pair<std::size_t, std::uint32_t>(150956, 0xDD5DBC2E));
  CHECK(unpacked(*folder / "collision.fed.gz", false) == std::pair<std::size_t, std::uint32_t>(152507, 0x21A6033A));
}

}  // namespace
}  // namespace cms::test
