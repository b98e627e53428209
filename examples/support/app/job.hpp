// SPDX-License-Identifier: Apache-2.0
// The processes that mpirun or srun started together, and how they end together.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "support/app/launch.hpp"
#include "support/app/transport.hpp"

namespace common {

/// Another rank has failed. Not a std::exception, so that no handler of this rank's own faults takes it.
struct JobStopped {};

struct Failure {
  int exit_code = 0;
  std::string message;
  int rank = 0;
  std::string host{};
};

std::string host_name();

/// Rank 0 leads: the others talk only to it, and it alone reports how the job ended. Every wait also looks for a
/// failure elsewhere, and then throws JobStopped. For the main thread only.
class Job {
 public:
  /// Starts MPI if teamwork is required, or if it is wanted and `launch` has several ranks. MPI's count of the ranks
  /// then holds. Without MPI this is a job of one rank, unless teamwork is required.
  explicit Job(Launch launch);

  [[nodiscard]] int rank() const { return launch_.rank; }
  [[nodiscard]] int ranks() const { return launch_.ranks; }
  [[nodiscard]] bool leads() const { return rank() == 0; }
  /// Empty for a process on its own.
  [[nodiscard]] std::optional<int> rank_in_node() const;

  /// Throws UsageError if there are several ranks that cannot reach each other, or may be.
  void require_contact() const;
  /// For all ranks at once. Throws UsageError if they are in contact and have different command lines.
  void require_agreement(const std::string& command_line);

  void send(int to, std::string bytes);
  std::string receive(int from);
  /// Throws JobStopped if another rank has failed. Cheap enough to call for every event.
  void check();

  /// On rank 0 the job's work is done, and on another its share. Returns what this process exits with.
  int finish(int exit_code);
  /// Ends the job, once this rank has removed its files; `own` is empty after JobStopped. Only one rank calls
  /// `report`, with the first failure. Returns what this process exits with, if it returns.
  int fail(std::optional<Failure> own, const std::function<void(const Failure&)>& report);

 private:
  void look_for_failure();
  void wait_until(const std::function<bool()>& is_done);

  Launch launch_;
  std::unique_ptr<Transport> transport_;
  double last_check_ = 0;
  std::optional<Failure> foreign_failure_;  // on rank 0
};

}  // namespace common
