// SPDX-License-Identifier: Apache-2.0
// The values that `--set NAME=VALUE` and `--config FILE` can change.
#pragma once

#include <optional>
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
    std::string origin{};  // the file and line that gave the value, if any
  };

  /// Throws std::logic_error if the name is taken.
  void add(std::string name, float& value, std::string unit, std::string help);
  void add(std::string name, int& value, std::string unit, std::string help);
  void add(std::string name, bool& value, std::string unit, std::string help);

  /// Applies "NAME=VALUE". Throws UsageError for an unknown name, or a value that is not finite or not of its type.
  void assign(std::string_view assignment);
  /// Likewise.
  void set(std::string_view name, std::string_view value, const std::string& origin = "");
  [[nodiscard]] bool was_assigned(std::string_view name) const;
  /// " (NAME is from ORIGIN)" for each setting that has an origin and is a word of `message`.
  [[nodiscard]] std::string origins_of(std::string_view message) const;

  /// A table of names, present values, units and help, for --help.
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  void add(Entry entry);

  std::vector<Entry> entries_;
};

/// true, on, yes or 1; false, off, no or 0; in any case.
std::optional<bool> parse_switch(std::string_view text);

}  // namespace common
