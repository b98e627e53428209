// SPDX-License-Identifier: Apache-2.0
// results.h5, through the HDF5 library. It holds no times, so the same calls in the same order give the same bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "support/io/output_file.hpp"
#include "support/results/hdf5_chunk.hpp"
#include "support/results/rows.hpp"

namespace common {

/// For one thread at a time. Members throw std::runtime_error as those of OutputFile do.
class Hdf5File {
 public:
  /// `file` must outlive this object.
  explicit Hdf5File(OutputFile& file);

  /// To the dataset of `column`, which the first call makes. Only its last chunk may be short, or have no cells.
  void append(const ColumnSpec& column, const Hdf5Chunk& chunk);
  /// Makes the table's group, once each of its columns has had its last chunk.
  void add_group(const TableSpec& table);
  void close();

 private:
  /// An identifier of the library, which is closed with its last copy.
  using Handle = std::shared_ptr<const std::int64_t>;

  struct Dataset {
    Handle handle;
    std::size_t cells = 0;
  };

  void check(std::int64_t result) const;
  [[nodiscard]] Handle own(std::int64_t identifier) const;
  [[nodiscard]] Handle new_properties(std::int64_t kind) const;
  [[nodiscard]] Handle new_dataset(const ColumnSpec& column, const Hdf5Chunk& first) const;
  void set_attribute(const Handle& object, const char* name, std::int64_t type, const void* value) const;
  void set_attribute(const Handle& object, const char* name, const std::string& text) const;
  [[nodiscard]] Handle text_type(std::size_t width) const;

  OutputFile* output_;
  Handle file_;
  std::map<const ColumnSpec*, Dataset> datasets_;
};

}  // namespace common
