// SPDX-License-Identifier: Apache-2.0
// What an event has lost on its way, by cause.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace alice {

struct Dropped {
  std::map<std::string, std::uint64_t> counts;  // by "what/cause"; none is 0

  void add(const std::string& what, const std::string& cause, std::uint64_t count) {
    if (count > 0) counts[what + "/" + cause] += count;
  }
  void add(const Dropped& other) {
    for (const auto& [name, count] : other.counts) counts[name] += count;
  }

  friend bool operator==(const Dropped&, const Dropped&) = default;
};

}  // namespace alice
