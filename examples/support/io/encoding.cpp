// SPDX-License-Identifier: Apache-2.0
#include "support/io/encoding.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <system_error>

#include <iconv.h>

#include "support/io/errors.hpp"

namespace common {
namespace {

using namespace std::string_view_literals;

std::shared_ptr<void> open_converter(const char* to, const char* from) {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw std::system_error(errno, std::generic_category(), "iconv");
  return {converter, iconv_close};
}

/// Takes from `bytes` as far as they are characters. Returns 0 at their end, and otherwise iconv's errno.
int convert(iconv_t converter, std::string_view& bytes, std::string& text) {
  char* next = const_cast<char*>(bytes.data());  // iconv only reads it
  std::size_t left = bytes.size();
  int error = E2BIG;
  for (std::array<char, 4096> piece{}; error == E2BIG;) {
    char* end = piece.data();
    std::size_t room = piece.size();
    error = iconv(converter, &next, &left, &end, &room) == static_cast<std::size_t>(-1) ? errno : 0;
    text.append(piece.data(), end);
  }
  bytes = {next, left};
  return error;
}

std::string escaped(char byte) {
  constexpr std::string_view hex = "0123456789abcdef";
  return {'\\', 'x', hex[static_cast<unsigned char>(byte) / 16], hex[static_cast<unsigned char>(byte) % 16]};
}

/// With stand_in(byte) for each byte that is not part of a character.
std::string mend_utf8(std::string_view bytes, std::string (*stand_in)(char)) {
  if (std::ranges::all_of(bytes, [](unsigned char byte) { return byte < 0x80; })) return std::string(bytes);
  const auto checker = open_converter("UTF-16", "UTF-8");
  std::string text, unused;
  for (; !bytes.empty(); unused.clear()) {
    std::string_view rest = bytes.substr(0, 64);  // iconv may work through all that it is given before it finds a fault
    convert(checker.get(), rest, unused);
    const auto valid = static_cast<std::size_t>(rest.data() - bytes.data());
    text += valid > 0 ? std::string(bytes.substr(0, valid)) : stand_in(bytes.front());
    bytes.remove_prefix(std::max<std::size_t>(valid, 1));
  }
  return text;
}

std::size_t unit_bytes_by_mark(std::string_view start) {
  if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv)) return 4;
  return start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ? 2 : 1;
}

}  // namespace

TextDecoder::TextDecoder(std::string_view start)
    : unit_bytes_(unit_bytes_by_mark(start)),
      converter_(unit_bytes_ == 1 ? nullptr : open_converter("UTF-8", unit_bytes_ == 2 ? "UTF-16" : "UTF-32")) {}

std::size_t TextDecoder::append(std::string_view bytes, bool ends_file, std::string& text) {
  if (!converter_) return text += bytes, bytes.size();
  std::string_view rest = bytes;
  while (const int error = rest.empty() ? 0 : convert(converter_.get(), rest, text)) {
    if (error == EINVAL && !ends_file) break;
    text += replacement_character;
    rest.remove_prefix(std::min(rest.size(), unit_bytes_));
  }
  return bytes.size() - rest.size();
}

void require_text(std::string_view start) {
  if (unit_bytes_by_mark(start) > 1 || start.substr(0, 4).find('\0') == std::string_view::npos) return;
  throw FormatError("the file starts with zero bytes; if it is text, save it as UTF-8, or with a byte-order mark");
}

std::string decode_text(std::string_view bytes) {
  std::string text;
  TextDecoder(bytes).append(bytes.substr(bytes.starts_with(utf8_mark) ? utf8_mark.size() : 0), true, text);
  return mend_utf8(text, [](char /*byte*/) { return std::string(replacement_character); });
}

std::string valid_utf8(std::string_view bytes) { return mend_utf8(bytes, escaped); }

std::string printable(std::string_view bytes) {
  std::string text;
  for (const char c : valid_utf8(bytes))
    text += static_cast<unsigned char>(c) < ' ' || c == 0x7F ? escaped(c) : std::string(1, c);
  return text;
}

}  // namespace common
