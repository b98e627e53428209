// SPDX-License-Identifier: Apache-2.0
#include "support/io/compression.hpp"

#include <algorithm>
#include <new>

#include <zlib.h>

#include "support/io/errors.hpp"

namespace common {
namespace {

const Bytef* zlib_bytes(const void* data) { return static_cast<const Bytef*>(data); }
Bytef* zlib_bytes(void* data) { return static_cast<Bytef*>(data); }

}  // namespace

std::string zlib_compress(std::string_view plain) {
  uLongf size = compressBound(plain.size());
  std::string stream(size, '\0');
  if (compress2(zlib_bytes(stream.data()), &size, zlib_bytes(plain.data()), plain.size(), Z_BEST_SPEED) != Z_OK) {
    throw std::bad_alloc();
  }
  stream.resize(size);
  return stream;
}

std::string zlib_expand(std::string_view stream, std::size_t plain_size) {
  constexpr std::size_t best_ratio = 1032;  // of deflate, so a false size costs no memory
  std::string plain(std::min(plain_size, best_ratio * stream.size()), '\0');
  uLongf size = plain.size();
  if (uncompress(zlib_bytes(plain.data()), &size, zlib_bytes(stream.data()), stream.size()) != Z_OK ||
      size != plain_size) {
    throw FormatError("the zlib stream is damaged, or does not hold the stated " + std::to_string(plain_size) +
                      " bytes");
  }
  return plain;
}

}  // namespace common
