// SPDX-License-Identifier: Apache-2.0
// Reads results.h5 as a user's program would, through the HDF5 library and its filters.
#pragma once

#include <hdf5.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <vector>

#include "support/catch.hpp"
#include "support/io/table.hpp"

namespace common::test {

class Hdf5Reader {
 public:
  explicit Hdf5Reader(const std::filesystem::path& path) {
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);  // so what is opened in the file goes with it
    file_ = H5Fopen(path.c_str(), H5F_ACC_RDONLY, access);
    H5Pclose(access);
    REQUIRE(file_ >= 0);
  }
  ~Hdf5Reader() { H5Fclose(file_); }
  Hdf5Reader(const Hdf5Reader&) = delete;
  Hdf5Reader& operator=(const Hdf5Reader&) = delete;

  /// In the order of their creation.
  [[nodiscard]] std::vector<std::string> names_in(const std::string& group) const {
    std::vector<std::string> names;
    const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(name);
      return 0;
    };
    REQUIRE(H5Literate_by_name(file_, group.c_str(), H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, add, &names,
                               H5P_DEFAULT) == 0);
    return names;
  }

  [[nodiscard]] std::string text_attribute(const std::string& object, const char* name) const {
    const hid_t attribute = H5Aopen_by_name(file_, object.c_str(), name, H5P_DEFAULT, H5P_DEFAULT);
    char* start = nullptr;
    REQUIRE(H5Aread(attribute, H5Aget_type(attribute), static_cast<void*>(&start)) == 0);
    std::string text = start;
    H5free_memory(start);
    return text;
  }

  [[nodiscard]] std::vector<double> doubles(const std::string& column) const {
    return read<double>(H5Dopen2(file_, column.c_str(), H5P_DEFAULT), H5T_NATIVE_DOUBLE);
  }

  /// As a CSV file would hold the table.
  [[nodiscard]] std::string csv(const std::string& table) const {
    std::string header;
    std::vector<std::string> lines;
    for (const std::string& name : names_in(table)) {
      const std::vector<std::string> column = cells(table, name);
      if (header.empty()) lines.resize(column.size());
      REQUIRE(column.size() == lines.size());
      for (std::size_t row = 0; row < lines.size(); ++row) (lines[row] += header.empty() ? "" : ",") += column[row];
      (header += header.empty() ? "" : ",") += name;
    }
    for (const std::string& line : lines) (header += '\n') += line;
    return header + '\n';
  }

 private:
  template <class Value>
  static std::vector<Value> read(hid_t dataset, hid_t type) {
    const auto cells = static_cast<std::size_t>(H5Sget_simple_extent_npoints(H5Dget_space(dataset)));
    std::vector<Value> values(cells * H5Tget_size(type) / sizeof(Value));
    if (cells > 0) REQUIRE(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()) == 0);
    return values;
  }

  template <class Number>
  static std::vector<std::string> numbers(hid_t dataset, hid_t type) {
    Number missing{};
    const bool may_miss = H5Aexists(dataset, "missing") > 0;
    if (may_miss) REQUIRE(H5Aread(H5Aopen(dataset, "missing", H5P_DEFAULT), type, &missing) == 0);
    std::vector<std::string> texts;
    for (const Number value : read<Number>(dataset, type)) {
      const bool is_missing = may_miss && (value == missing || (std::isnan(value) && std::isnan(missing)));
      texts.push_back(is_missing ? "" : number_text(value));
    }
    return texts;
  }

  [[nodiscard]] std::vector<std::string> cells(const std::string& table, const std::string& name) const {
    const hid_t dataset = H5Dopen2(file_, (table + "/" + name).c_str(), H5P_DEFAULT), type = H5Dget_type(dataset);
    const std::size_t width = H5Tget_size(type);
    std::vector<std::string> texts;
    if (H5Tget_class(type) == H5T_STRING) {
      const std::vector<char> bytes = read<char>(dataset, type);
      for (const char* cell = bytes.data(); cell != bytes.data() + bytes.size(); cell += width)
        texts.push_back(csv_field({cell, std::find(cell, cell + width, '\0')}));
    } else if (H5Aexists(dataset, "counts") > 0) {
      const std::vector<std::string> flat = numbers<std::uint64_t>(dataset, H5T_NATIVE_UINT64);
      std::size_t next = 0;
      for (const double count : doubles(table + "/" + text_attribute(table + "/" + name, "counts"))) {
        std::string& list = texts.emplace_back();
        for (int i = 0; i < count; ++i) (list += i > 0 ? " " : "") += flat.at(next++);
      }
      CHECK(next == flat.size());
    } else if (H5Tget_class(type) == H5T_FLOAT) {
      texts = width == 4 ? numbers<float>(dataset, type) : numbers<double>(dataset, type);
    } else if (H5Tget_sign(type) == H5T_SGN_NONE) {
      texts = numbers<std::uint64_t>(dataset, H5T_NATIVE_UINT64);
    } else {
      texts = numbers<std::int64_t>(dataset, H5T_NATIVE_INT64);
    }
    return texts;
  }

  hid_t file_;
};

}  // namespace common::test
