// SPDX-License-Identifier: Apache-2.0
// A format with small files from its writer and a way to read them, for the tests and the fuzzers of all formats.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <reko/nn/weight_file.hpp>

#include "common/scratch.hpp"
#include "support/io/bytes.hpp"
#include "support/io/errors.hpp"
#include "support/io/input_file.hpp"
#include "support/io/table.hpp"

namespace common::test {

/// All that a reader delivered, in a form that can be compared.
struct Delivery {
  std::string values;
  std::string problems;

  /// Takes values with no padding, and vectors of them.
  template <class... Values>
  void add(const Values&... more) {
    (add_one(more), ...);
  }
  [[nodiscard]] ProblemSink sink() {
    return [this](const Problem& problem) { problems += problem.cause + '\n'; };
  }

 private:
  template <class Value>
  void add_one(const Value& value) {
    append_value(values, value);
  }
  template <class Value>
  void add_one(const std::vector<Value>& list) {
    append_value(values, list.size());
    append_values<Value>(values, list);
  }
};

struct FormatCase {
  std::string name;
  std::string file;  // the name under which a sample is read
  std::vector<std::string> samples;
  std::function<void(const std::filesystem::path& file, Delivery&)> reader;
  std::map<std::string, std::string> beside{};  // valid files that are read with it

  [[nodiscard]] bool is_table() const { return file.ends_with(".csv"); }

  void prepare(const Scratch& scratch) const {
    for (const auto& [other, bytes] : beside) scratch.write(other, bytes);
  }

  /// In a prepared folder. Catches only what a reader may throw.
  [[nodiscard]] Delivery read(const Scratch& scratch, std::string_view bytes) const {
    Delivery delivery;
    try {
      reader(scratch.write(file, bytes), delivery);
    } catch (const InputError& error) {
      delivery.problems += error.cause();
    } catch (const FormatError& error) {
      delivery.problems += error.what();
    } catch (const UsageError& error) {
      delivery.problems += error.what();
    } catch (const reko::nn::WeightFileError& error) {
      delivery.problems += error.what();
    }
    return delivery;
  }
};

using FormatCases = std::vector<FormatCase>;

/// What write(path) puts in its file.
inline std::string bytes_written(const std::function<void(const std::filesystem::path&)>& write) {
  const Scratch scratch;
  write(scratch / "file");
  return read_whole_file(scratch / "file");
}

inline std::string table_written(std::string_view header, const std::function<void(TableWriter&)>& add_rows) {
  return bytes_written([&](const std::filesystem::path& path) {
    TableWriter table(path, header);
    add_rows(table);
    table.file().commit();
  });
}

}  // namespace common::test
