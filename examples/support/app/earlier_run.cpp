// SPDX-License-Identifier: Apache-2.0
#include "support/app/earlier_run.hpp"

#include <optional>
#include <string>
#include <system_error>

#include <fstream>
#include <nlohmann/json.hpp>

#include "support/io/errors.hpp"
#include "support/io/files_read.hpp"
#include "support/io/input_file.hpp"

namespace common {

EarlierRun find_earlier_run(const std::filesystem::path& folder) {
  const std::filesystem::path report_file = folder / report_file_name;
  const std::optional<FileId> id = id_of(report_file);
  std::error_code unknown;
  if (!id || FilesRead::has(id) || std::filesystem::file_size(report_file, unknown) > max_whole_file_bytes) return {};
  // Not through InputFile, which would count it as an input.
  nlohmann::json report = nlohmann::json::parse(std::ifstream(report_file), nullptr, /*allow_exceptions=*/false);
  if (!report.contains("driver") || !report["driver"].is_string()) return {};
  EarlierRun run{report["driver"], {report_file}};
  for (const nlohmann::json& name : report["files"]) {
    const std::filesystem::path file = name.is_string() ? name.get<std::string>() : "";
    if (!file.has_parent_path() && id_of(folder / file)) run.files.push_back(folder / file);
  }
  return run;
}

void remove_earlier_run(const std::filesystem::path& folder, std::string_view driver) {
  const EarlierRun run = find_earlier_run(folder);
  if (run.driver != driver) return;
  std::error_code ignored;  // what cannot be removed cannot be replaced either, which is then reported
  for (const std::filesystem::path& file : run.files) std::filesystem::remove(file, ignored);
}

}  // namespace common
