// SPDX-License-Identifier: Apache-2.0
// What the environment says of how this process was started, and which GPU follows from that.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <optional>
#include <string_view>

namespace common {

/// As std::getenv.
using Environment = std::function<const char*(const char* name)>;

inline const char* own_environment(const char* name) { return std::getenv(name); }

struct Launch {
  /// Whether the ranks share one run.
  enum class Teamwork : std::uint8_t { none, if_able, required };

  int rank = 0;
  int ranks = 1;
  Teamwork teamwork = Teamwork::none;
  bool knows_launcher = false;  // if not, `rank` and `ranks` are those of a process on its own
};

/// From the variables of Open MPI, MPICH's family or srun; one rank if there are none. REKO_MPI decides on teamwork.
/// Without it there is some only if Open MPI says that it started `program`, the name that this process was called by,
/// on all ranks. A script may start any number of drivers on each, and MPI can be started only once, by all.
Launch find_launch(const Environment& variable, std::string_view program);

/// Which of `devices` visible GPUs a rank takes. Empty leaves it to Kokkos: for a process on its own, which has no
/// `rank_in_node`, on the CPU, and if the user has chosen.
inline std::optional<int> choose_device(std::optional<int> rank_in_node, int devices, const Environment& variable) {
  const bool is_chosen = variable("KOKKOS_DEVICE_ID") != nullptr || variable("KOKKOS_MAP_DEVICE_ID_BY") != nullptr;
  if (!rank_in_node || devices < 1 || is_chosen) return std::nullopt;
  return *rank_in_node % devices;
}

}  // namespace common
