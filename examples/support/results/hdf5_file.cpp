// SPDX-License-Identifier: Apache-2.0
#include "support/results/hdf5_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <fstream>

#include "support/results/table_files.hpp"

namespace common {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

/// The library's own messages are off for each thread apart. Ours name the cause from errno.
void begin_hdf5_calls() {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  errno = 0;
}

hid_t hdf5_number_type(Cell type) {
  const std::array types{H5T_STD_U8LE,  H5T_STD_U16LE, H5T_STD_U32LE, H5T_STD_U64LE,  H5T_STD_I8LE,
                         H5T_STD_I16LE, H5T_STD_I32LE, H5T_STD_I64LE, H5T_IEEE_F32LE, H5T_IEEE_F64LE};
  return types.at(static_cast<std::size_t>(type == Cell::bytes ? Cell::u8 : type));
}

}  // namespace

Hdf5File::Hdf5File(OutputFile& file) : output_(&file) {
  // HDF5 1.10 crashes in its handler at exit if a file could not be closed, as on a full disk.
  H5dont_atexit();
  // The PartFile holds the lock, and this variable would make the library ask for it too.
  unsetenv("HDF5_USE_FILE_LOCKING");  // NOLINT(concurrency-mt-unsafe): no file work has started
  begin_hdf5_calls();
  const Handle access = own(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(*access, false, true));
  check(H5Pset_libver_bounds(*access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  file_ = own(H5Fcreate(file.part_path().c_str(), H5F_ACC_TRUNC, *new_properties(H5P_FILE_CREATE), *access));
  // The library has truncated the file. ext4 then forces it to the disk when it is next closed: better now than when
  // full.
  std::ifstream(file.part_path()).close();
  set_attribute(file_, "format_version", H5T_STD_I32LE, &output_format_version);
}

void Hdf5File::check(std::int64_t result) const {
  if (result >= 0) return;
  const int error = errno != 0 ? errno : EIO;
  H5Eclear2(H5E_DEFAULT);  // a thread that ends would leak the library's messages
  output_->fail(error);
}

Hdf5File::Handle Hdf5File::own(std::int64_t identifier) const {
  check(identifier);
  return {new hid_t(identifier), [](const hid_t* open) {
            begin_hdf5_calls();
            if (H5Iis_valid(*open) > 0) H5Idec_ref(*open);
            H5Eclear2(H5E_DEFAULT);
            delete open;
          }};
}

Hdf5File::Handle Hdf5File::new_properties(std::int64_t kind) const {
  Handle properties = own(H5Pcreate(kind));
  check(H5Pset_obj_track_times(*properties, false));
  // So that readers list tables and columns in their order.
  if (kind != H5P_DATASET_CREATE)
    check(H5Pset_link_creation_order(*properties, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  return properties;
}

Hdf5File::Handle Hdf5File::text_type(std::size_t width) const {
  Handle type = own(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(*type, width));
  check(H5Tset_strpad(*type, H5T_STR_NULLPAD));
  check(H5Tset_cset(*type, H5T_CSET_UTF8));
  return type;
}

void Hdf5File::set_attribute(const Handle& object, const char* name, std::int64_t type, const void* value) const {
  const Handle attribute = own(H5Acreate2(*object, name, type, *own(H5Screate(H5S_SCALAR)), H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(*attribute, type, value));
}

void Hdf5File::set_attribute(const Handle& object, const char* name, const std::string& text) const {
  const char* const start = text.c_str();
  set_attribute(object, name, *text_type(H5T_VARIABLE), static_cast<const void*>(&start));
}

Hdf5File::Handle Hdf5File::new_dataset(const ColumnSpec& column, const Hdf5Chunk& first) const {
  const bool is_text = column.type == Cell::word || column.type == Cell::file_name;
  const Handle type = is_text ? text_type(first.width) : own(H5Tcopy(hdf5_number_type(column.type)));
  const hsize_t empty = 0, unlimited = H5S_UNLIMITED, chunk = std::max<hsize_t>(first.cells, 1);
  const Handle properties = new_properties(H5P_DATASET_CREATE);
  check(H5Pset_chunk(*properties, 1, &chunk));
  check(H5Pset_shuffle(*properties));
  check(H5Pset_deflate(*properties, 1));
  Handle dataset =
      own(H5Dcreate_anon(*file_, *type, *own(H5Screate_simple(1, &empty, &unlimited)), *properties, H5P_DEFAULT));
  set_attribute(dataset, "unit", column.unit);
  if (!column.counts.empty()) set_attribute(dataset, "counts", column.counts);
  if (column.is_optional) {
    visit_number(column.type, [&]<class Number>(Number /*type*/) {
      const auto missing = missing_value<Number>();
      set_attribute(dataset, "missing", *type, &missing);
    });
  }
  return dataset;
}

void Hdf5File::append(const ColumnSpec& column, const Hdf5Chunk& chunk) {
  begin_hdf5_calls();
  Dataset& dataset = datasets_[&column];
  if (!dataset.handle) dataset.handle = new_dataset(column, chunk);
  if (chunk.cells == 0) return;
  const hsize_t start = dataset.cells, end = dataset.cells += chunk.cells;
  const std::uint32_t skipped_filters = chunk.is_filtered ? 0 : 0b11;
  check(H5Dset_extent(*dataset.handle, &end));
  check(H5Dwrite_chunk(*dataset.handle, H5P_DEFAULT, skipped_filters, &start, chunk.bytes.size(), chunk.bytes.data()));
}

void Hdf5File::add_group(const TableSpec& table) {
  begin_hdf5_calls();
  const Handle group =
      own(H5Gcreate2(*file_, table.name.c_str(), H5P_DEFAULT, *new_properties(H5P_GROUP_CREATE), H5P_DEFAULT));
  for (const ColumnSpec& column : table.columns) {
    const hid_t dataset = *datasets_.at(&column).handle;
    check(H5Olink(dataset, *group, column.name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    check(H5Dclose(dataset));
  }
}

void Hdf5File::close() {
  begin_hdf5_calls();
  check(H5Fflush(*file_, H5F_SCOPE_LOCAL));
  check(H5Fclose(*file_));
}

}  // namespace common
