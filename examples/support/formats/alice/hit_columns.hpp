// SPDX-License-Identifier: Apache-2.0
// The columns that binary events and frames share, and the values that they may hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "alice/detector.hpp"
#include "support/formats/alice/columns.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"

namespace alice {

struct HitCounts {
  std::uint32_t clusters = 0, its = 0, trd = 0;

  static HitCounts of(const Clusters& hits);
};

/// The clusters' columns, then those of the ITS and of the TRD.
void append_hit_columns(std::string& bytes, const Clusters& hits);
std::size_t hit_column_bytes(ClusterForm form, HitCounts counts);
/// Throws FormatError for the first wrong value, numbering the hits from `first`. A triggered event's floats stay in
/// `bytes`, which must have an owner.
Clusters read_hit_columns(const common::SharedBytes& bytes, ClusterForm form, HitCounts counts, const Layout& layout,
                          HitCounts first = {});

/// A record that is cut short or of a later release. Unlike a damaged one it leaves a part of the file unread.
class UnreadableRecord : public common::FormatError {
 public:
  using FormatError::FormatError;
  static UnreadableRecord of_version(std::uint32_t version);
};
common::Problem::Kind kind_of(const common::FormatError& error);
/// `hits` are those that they are known to have held.
Dropped damaged_records(std::uint64_t records, HitCounts hits);

/// Throws FormatError.
void check_run_and_field(int run, float bz);
/// The next `count` bytes of a `noun`. Throws UnreadableRecord if there are fewer.
std::string_view peek_whole(common::InputFile& file, std::size_t count, const char* noun);
/// Likewise, and they stay valid.
inline common::SharedBytes share_whole(common::InputFile& file, std::size_t count, const char* noun) {
  return file.share(peek_whole(file, count, noun).size());
}

}  // namespace alice
