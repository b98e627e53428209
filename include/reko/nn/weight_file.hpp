// SPDX-License-Identifier: Apache-2.0
// What the readers of weights take, and what they throw. Needs no Kokkos.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace reko::nn {

/// A whole file that the caller has read. `name` is only for messages.
struct WeightFile {
  std::string_view name;
  std::string_view bytes;
};

/// A file is damaged, or does not hold what was asked for. The message is "FILE: CAUSE".
class WeightFileError : public std::runtime_error {
 public:
  WeightFileError(std::string_view file, const std::string& cause)
      : std::runtime_error(std::string(file) + ": " + cause) {}
};

}  // namespace reko::nn
