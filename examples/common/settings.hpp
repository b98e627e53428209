// SPDX-License-Identifier: Apache-2.0
// The values that `--set NAME=VALUE` can change.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace common {

/// Refers to the variables that it is given, so they must outlive it.
class Settings {
 public:
  struct Entry {
    std::string name;
    std::variant<float*, int*, bool*> target;
    std::string unit;  // may be empty
    std::string help;
    bool assigned = false;
  };

  /// Throws std::logic_error if the name is taken.
  void add(std::string name, float& value, std::string unit, std::string help);
  void add(std::string name, int& value, std::string unit, std::string help);
  void add(std::string name, bool& value, std::string unit, std::string help);

  /// Applies "NAME=VALUE". Throws UsageError for an unknown name, or a value that is not finite or not of its type.
  void assign(std::string_view assignment);
  [[nodiscard]] bool was_assigned(std::string_view name) const;

  /// A table of names, present values, units and help, for --help.
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

 private:
  void add(Entry entry);

  std::vector<Entry> entries_;
};

}  // namespace common
