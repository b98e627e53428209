// SPDX-License-Identifier: Apache-2.0
#include "support/io/decompressor.hpp"

#include <algorithm>
#include <new>

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

namespace common {
namespace {

/// For the streams of zlib and liblzma, which name their members alike. Returns code().
template <class Stream, class Code>
auto run_stream(Stream& stream, std::string_view& stored, std::span<char>& plain, const Code& code) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(stored.data()));
  stream.avail_in = static_cast<unsigned>(stored.size());
  stream.next_out = reinterpret_cast<std::uint8_t*>(plain.data());
  stream.avail_out = static_cast<unsigned>(plain.size());
  const auto result = code();
  stored.remove_prefix(stored.size() - stream.avail_in);
  plain = plain.last(stream.avail_out);
  return result;
}

class GzipMember final : public Decompressor {
 public:
  GzipMember() {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  ~GzipMember() override { inflateEnd(&stream_); }

  State expand(std::string_view& stored, std::span<char>& plain) override {
    const int code = run_stream(stream_, stored, plain, [&] { return inflate(&stream_, Z_NO_FLUSH); });
    if (code == Z_STREAM_END) return State::ended;
    return code == Z_OK || code == Z_BUF_ERROR ? State::going : State::damaged;
  }

 private:
  z_stream stream_{};
};

class XzStream final : public Decompressor {
 public:
  XzStream() {
    if (lzma_stream_decoder(&stream_, std::uint64_t{1} << max_window_bits, 0) != LZMA_OK) throw std::bad_alloc();
  }
  ~XzStream() override { lzma_end(&stream_); }

  State expand(std::string_view& stored, std::span<char>& plain) override {
    const lzma_ret code = run_stream(stream_, stored, plain, [&] { return lzma_code(&stream_, LZMA_RUN); });
    if (code == LZMA_STREAM_END) return State::ended;
    if (code == LZMA_MEMLIMIT_ERROR) return State::too_wide;
    return code == LZMA_OK || code == LZMA_BUF_ERROR ? State::going : State::damaged;
  }

 private:
  lzma_stream stream_{};
};

class ZstandardFrame final : public Decompressor {
 public:
  ZstandardFrame() {
    if (!stream_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(stream_.get(), ZSTD_d_windowLogMax, max_window_bits);
  }

  State expand(std::string_view& stored, std::span<char>& plain) override {
    ZSTD_inBuffer in{stored.data(), stored.size(), 0};
    ZSTD_outBuffer out{plain.data(), plain.size(), 0};
    const std::size_t code = ZSTD_decompressStream(stream_.get(), &out, &in);
    stored.remove_prefix(in.pos);
    plain = plain.subspan(out.pos);
    if (ZSTD_isError(code) == 0) return code == 0 ? State::ended : State::going;
    return ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge ? State::too_wide : State::damaged;
  }

 private:
  std::unique_ptr<ZSTD_DStream, std::size_t (*)(ZSTD_DStream*)> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
};

template <class Member>
std::unique_ptr<Decompressor> start_member() {
  return std::make_unique<Member>();
}

}  // namespace

const std::array<Codec, 3> codecs{{{"gzip", ".gz", "\x1F\x8B\x08", start_member<GzipMember>},
                                   {"Zstandard", ".zst", "\x28\xB5\x2F\xFD", start_member<ZstandardFrame>},
                                   {"xz", ".xz", "\xFD\x37zXZ", start_member<XzStream>}}};

const Codec* codec_of(std::string_view start) {
  if (start.starts_with("\x50\x2A\x4D\x18")) return &codecs[1];  // the frame that pzstd puts before each of data
  const auto* found = std::ranges::find_if(codecs, [&](const Codec& own) { return start.starts_with(own.signature); });
  return found != codecs.end() ? found : nullptr;
}

}  // namespace common
