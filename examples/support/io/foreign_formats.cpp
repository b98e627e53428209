// SPDX-License-Identifier: Apache-2.0
#include "support/io/foreign_formats.hpp"

#include <array>

namespace common {

std::string refusal_of_format(std::string_view start) {
  using namespace std::string_view_literals;
  struct Format {
    std::string_view signature, name, advice;
    std::size_t offset = 0;
  };
  constexpr std::string_view unpack = "unpack it first", convert = "export its data in a format of the driver's page";
  static constexpr std::array<Format, 16> formats{{
      {"root\0"sv, "a ROOT file", convert},
      {"\x89HDF\r\n", "an HDF5 file", convert},
      {"PAR1\x15", "a Parquet file", convert},
      {"ARROW1\0"sv, "an Arrow file", convert},
      {"\x93NUMPY", "a NumPy array", convert},
      {"SQLite format 3", "an SQLite database", convert},
      {"\xD0\xCF\x11\xE0\xA1\xB1", "an Excel workbook, or another Office file", "save it as CSV"},
      {"PK\x03\x04", "a ZIP archive, a workbook or a PyTorch checkpoint", "unpack it, or save the table as CSV"},
      {"ustar\0"sv, "a tar archive", unpack, 257},
      {"ustar  \0"sv, "a tar archive", unpack, 257},
      {"7z\xBC\xAF\x27\x1C", "a 7-Zip archive", unpack},
      {"1AY&SY", "compressed with bzip2", unpack, 4},
      {"\x04\x22\x4D\x18", "compressed with LZ4", unpack},
      {"\x5D\0\0\x80\0\xFF\xFF\xFF"sv, "in LZMA's old form (.lzma)", "unpack it, or use xz"},
      {"version https://git-lfs", "a pointer of Git LFS", "fetch its content with git lfs pull"},
      {"%PDF-", "a PDF document", convert},
  }};
  for (const auto& [signature, name, advice, offset] : formats) {
    if (start.size() > offset && start.substr(offset).starts_with(signature))
      return "the file is " + std::string(name) + ", which is not read; " + std::string(advice);
  }
  return {};
}

}  // namespace common
