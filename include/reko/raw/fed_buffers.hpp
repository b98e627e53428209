// SPDX-License-Identifier: Apache-2.0
// A batch of CMS's FED buffers, and what was dropped from it.
#pragma once

#include <cstddef>
#include <cstdint>

#include <reko/core/ragged.hpp>
#include <reko/raw/fed_config.hpp>

namespace reko {

/// The most words in a batch: 4 GiB.
inline constexpr std::size_t max_fed_words = std::size_t{1} << 29U;

template <template <class> class Field>
struct FedBufferFields {
  Field<std::int32_t> fed_id;
  Field<Index> first_word;
  Field<Index> bytes;

  static constexpr ColumnInfo columns[] = {{"fed_id"}, {"first_word"}, {"bytes"}};
};

/// Buffers are as received, each from the start of a word, in any order.
template <class Memory>
struct FedBuffers {
  ConstRagged<FedBufferFields, Memory> buffers;  ///< a segment for each event
  Span<const std::uint64_t, Memory> words;
};

/// cabling[3 * module + pair] is the fed_channel_number() that reads the module's strips from 256 * pair on, or
/// no_fed_channel.
template <class Memory>
using FedCabling = Span<const std::uint16_t, Memory>;

/// A fault costs its buffer or its channel, and leaves the event's status ok.
template <class Memory>
struct FedReport {
  /// One for each buffer. Written for the events that start ok.
  Span<FedFault, Memory> buffer_faults;
  /// At event * fed_fault_kinds + fault: the buffers, or the channels of other buffers, that it dropped.
  /// Those of an event that gets bad_input may be incomplete.
  Span<Index, Memory> counts;
  /// A row for each event, or none.
  Columns<FedVolumeFields, Memory> volumes{};
};

}  // namespace reko
