// SPDX-License-Identifier: Apache-2.0
#include <reko/raw/frame_chunks.hpp>
#include <reko/raw/repeated_hits.hpp>

#include "support/catch.hpp"
#include "support/device.hpp"

namespace reko::test {
namespace {

TEST_CASE("A chunk takes frames until it is exactly full, and its reader numbers them") {
  constexpr Index chunk_words = 2 + 2 * 4 + 3 * 3;
  const std::vector<ChunkHit> hits{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {}, {}};
  const auto some = [&](std::size_t first, std::size_t count) { return std::span(hits).subspan(first, count); };
  std::vector<std::uint32_t> words(3 * chunk_words);
  ChunkPacker packer{std::span(words).first(chunk_words)};
  CHECK(packer.add({some(0, 1), {}, {}, {}}));
  CHECK(!packer.add({some(0, 3), {}, {}, {}}));
  CHECK(packer.add({{{}, some(1, 1), {}, some(2, 1)}}));
  CHECK(!packer.add({}));
  CHECK_THROWS_AS(packer.add({some(0, 5), {}, {}, {}}), std::invalid_argument);
  CHECK(std::vector(&words[9], &words[chunk_words]) == std::vector<std::uint32_t>{3, 2, 2, 1, 1, 1, 1, 1, 0, 2});
  const FrameView second = FrameChunks<Kokkos::HostSpace>{{words.data(), words.size()}, chunk_words}.frame(0, 1);
  CHECK(second.first[3] == 1);
  CHECK(std::bit_cast<std::uint32_t>(8.0F) == words[3 + 3 * second.first[3] + 1]);

  std::copy_n(words.begin(), chunk_words, words.begin() + 2 * chunk_words);
  const auto offsets_of = [&](Index capacity, const std::vector<Fault>& expected) {
    Pool pool;
    const auto status = pool.status(3);
    const auto offsets = pool.junk<Index>(4);
    read_frame_chunks(Exec{}, {pool.hold(words), chunk_words}, capacity, offsets,
                      pool.workspace(read_frame_chunks_workspace_bytes(Exec{}, {.events = 3})), status);
    CHECK(faults(status) == expected);
    return read(offsets);
  };
  CHECK(offsets_of(4, {Fault::ok, Fault::ok, Fault::ok}) == std::vector<Index>{0, 2, 2, 4});
  CHECK(offsets_of(3, {Fault::ok, Fault::ok, Fault::overflow}) == std::vector<Index>{0, 2, 2, 2});
  ++words[9];  // a hit more than there is room for
  CHECK(offsets_of(4, {Fault::bad_input, Fault::ok, Fault::ok}) == std::vector<Index>{0, 0, 0, 2});
}

TEST_CASE("A hit is masked if it repeats one of its own frame and layer") {
  const ChunkHit a{1, 2, 3}, b{1, 2, 4};
  const auto chunk_of = [](const std::vector<ChunkHit>& first, const std::vector<ChunkHit>& second) {
    std::vector<std::uint32_t> words(2 + 2 * 4 + 6 * (first.size() + second.size()));
    ChunkPacker packer(words);
    for (int frame = 0; frame < 2; ++frame) packer.add({first, second, {}, {}});
    return words;
  };
  std::vector<ChunkHit> many;
  for (int i = 0; i < 2047; ++i) many.push_back({1, 2, static_cast<float>(i)});
  std::vector<ChunkHit> masked = many;
  many.push_back(a);
  masked.push_back(masked_hit);
  std::vector<std::uint32_t> words = chunk_of({a, b, a, a}, many), broken = words;
  std::vector<std::size_t> frames;
  mask_repeated_hits(words, [&](std::size_t frame) { frames.push_back(frame); });
  CHECK(frames == std::vector<std::size_t>{0, 0, 0, 1, 1, 1});
  CHECK((words == chunk_of({a, b, masked_hit, masked_hit}, masked)));

  broken[broken.size() - 3] = 0xFFFFFFFF;
  mask_repeated_hits(broken, [](std::size_t) { FAIL("the offsets pass the hits"); });
}

}  // namespace
}  // namespace reko::test
