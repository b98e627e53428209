// SPDX-License-Identifier: Apache-2.0
// Messages between ranks. No call waits for another rank, except the first and the last.
#pragma once

#include <memory>
#include <optional>
#include <string>

namespace common {

class Transport {
 public:
  struct Place {
    int rank = 0, ranks = 1, rank_in_node = 0;
  };
  struct Message {
    int rank;
    std::string bytes;
  };

  /// Ends MPI, together with all other ranks.
  virtual ~Transport() = default;

  [[nodiscard]] virtual Place place() const = 0;
  /// Messages to one rank with one tag arrive in order. Throws std::length_error from 2 GiB.
  virtual void post(int rank, int tag, std::string bytes) = 0;
  /// Whether all that was posted has been taken.
  virtual bool is_idle() = 0;
  /// A message that has arrived, from `rank` or else from any.
  virtual std::optional<Message> take(std::optional<int> rank, int tag) = 0;
  /// Ends every rank, and does not return.
  virtual void abort(int exit_code) = 0;
};

/// Starts MPI, together with all other ranks, for the calling thread. Null in a build without MPI.
std::unique_ptr<Transport> start_transport();

}  // namespace common
