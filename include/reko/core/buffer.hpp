// SPDX-License-Identifier: Apache-2.0
// Owning storage and copies: conveniences for callers that have no memory pool. No launcher needs them.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

#include <Kokkos_Core.hpp>

#include <reko/core/columns.hpp>
#include <reko/core/detail/require.hpp>
#include <reko/core/out_of_memory.hpp>
#include <reko/core/workspace.hpp>

namespace reko {

/// One uninitialised allocation, shared by its copies. Keep it until the stream has passed the work that uses it.
template <class Memory>
class Block {
 public:
  Block() = default;
  /// Throws OutOfMemory.
  Block(const std::string& label, std::size_t bytes) try
      : storage_(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), bytes) {
  } catch (const std::runtime_error& error) {  // older versions of Kokkos have no narrower type for it
    throw OutOfMemory(error.what());
  }

  [[nodiscard]] Workspace<Memory> workspace() const { return {storage_.data(), storage_.size()}; }
  [[nodiscard]] Span<std::byte, Memory> bytes() const { return {storage_.data(), storage_.size()}; }

 private:
  Kokkos::View<std::byte*, Memory> storage_;
};

/// Uninitialised columns in one Block.
template <template <template <class> class> class Fields, class Memory>
class Buffer {
 public:
  Buffer() = default;
  Buffer(const std::string& label, std::size_t size) {
    detail::Require("Buffer").at_most("the size", size, max_rows);
    Carver<Memory> measure;
    measure.template columns<Fields>(size);
    block_ = Block<Memory>(label, measure.bytes());
    columns_ = Carver<Memory>(block_.workspace()).template columns<Fields>(size);
  }

  [[nodiscard]] const Columns<Fields, Memory>& columns() const { return columns_; }

 private:
  Block<Memory> block_;
  Columns<Fields, Memory> columns_;
};

/// Enqueues a copy between spans of one size.
template <class Exec, class T, class To, class U, class From>
void copy(const Exec& exec, const Span<T, To>& to, const Span<U, From>& from) {
  detail::Require("copy").equal("the destination's size", to.size(), from.size());
  if (from.size() == 0) return;
  Kokkos::deep_copy(exec, Kokkos::View<T*, To, Kokkos::MemoryUnmanaged>(to.data(), to.size()),
                    Kokkos::View<const T*, From, Kokkos::MemoryUnmanaged>(from.data(), from.size()));
}

namespace detail {

template <class To, class From, class Exec, class T>
void copy_column(const Exec& exec, T* to, const T* from, std::size_t size) {
  reko::copy(exec, Span<T, To>(to, size), Span<const T, From>(from, size));
}

template <class To, class From, class Exec, class Target, class Source, std::size_t... I>
void copy_columns(const Exec& exec, const Target& to, const Source& from, std::index_sequence<I...> /*numbers*/) {
  (copy_column<To, From>(exec, to.template column<I>(), from.template column<I>(), from.size()), ...);
}

}  // namespace detail

/// Enqueues one copy for each field.
template <class Exec, template <template <class> class> class Fields, class To, template <class> class Field,
          class From>
void copy(const Exec& exec, const Columns<Fields, To>& to, const BasicColumns<Fields, Field, From>& from) {
  detail::Require("copy").equal("the destination's size", to.size(), from.size());
  detail::copy_columns<To, From>(exec, to, from, detail::FieldNumbers<Fields>{});
}

}  // namespace reko
