// SPDX-License-Identifier: Apache-2.0
#include "support/app/launch.hpp"

#include <filesystem>
#include <string_view>
#include <utility>

#include "support/app/settings.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

Launch::Teamwork find_teamwork(const Environment& variable, std::string_view program) {
  const auto text = [&](const char* name) {
    const char* value = variable(name);
    return std::string_view(value != nullptr ? value : "");
  };
  if (const std::optional<bool> wish = parse_switch(text("REKO_MPI"))) {
    return *wish ? Launch::Teamwork::required : Launch::Teamwork::none;
  }
  const bool is_direct =
      text("OMPI_NUM_APP_CTX") == "1" && std::filesystem::path(text("OMPI_COMMAND")).filename() == program;
  return is_direct ? Launch::Teamwork::if_able : Launch::Teamwork::none;
}

}  // namespace

Launch find_launch(const Environment& variable, std::string_view program) {
  const auto number = [&](const char* name) {
    const char* text = variable(name);
    return text != nullptr ? parse_number<int>(text) : std::nullopt;
  };
  const Launch::Teamwork teamwork = find_teamwork(variable, program);
  for (const auto& [rank_name, ranks_name] : {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
                                              {"PMI_RANK", "PMI_SIZE"},
                                              {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    // A shell from `srun --pty` has the variables of a step, but what is typed there runs once.
    if (std::string_view(rank_name) == "SLURM_PROCID" && variable("SLURM_PTY_PORT") != nullptr) continue;
    const std::optional<int> rank = number(rank_name), ranks = number(ranks_name);
    if (rank && ranks && *rank >= 0 && *rank < *ranks) return {*rank, *ranks, teamwork, true};
  }
  return {.teamwork = teamwork};
}

}  // namespace common
