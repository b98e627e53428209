// SPDX-License-Identifier: Apache-2.0
#include "support/app/outputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <utility>
#include <vector>

#include "support/io/errors.hpp"
#include "support/io/text.hpp"

namespace common {

void refuse_to_replace(const std::filesystem::path& input) {
  throw UsageError("--output would replace the input " + input.string() + "; choose another folder, or move that file");
}

Outputs::Outputs(std::filesystem::path folder, OutputFormat format, Job& job)
    : folder_(std::move(folder)),
      part_folder_(folder_ / (".rank" + number_text(job.rank()))),
      format_(format),
      job_(&job) {
  if (folder_.empty()) return;
  earlier_ = find_earlier_run(folder_);
  note_replaced(folder_ / report_file_name);
  for (const std::filesystem::path& file : earlier_.files) note_replaced(file);
  const auto make_file = [this](const std::string& table) -> OutputFile& {
    return table_files_.emplace_back(table_path(table));
  };
  results_.emplace(format, make_file, job.ranks() > 1 ? &part_files_.emplace_back(part_path("tables")) : nullptr, job);
}

Outputs::~Outputs() {
  results_.reset();
  if (part_files_.empty()) return;
  part_files_.clear();
  std::error_code not_empty;
  std::filesystem::remove(part_folder_, not_empty);
}

std::filesystem::path Outputs::part_path(const std::string& name) const {
  return part_folder_ / (name + "." + number_text(getpid()));
}

void Outputs::note_replaced(const std::filesystem::path& file) {
  if (const std::optional<FileId> id = id_of(file)) replaced_.emplace(*id, file);
}

void Outputs::require_inputs_kept() const {
  for (const auto& [id, file] : replaced_) {
    if (FilesRead::has(id)) refuse_to_replace(file);
  }
}

bool Outputs::is_of_earlier_run(const std::filesystem::path& file) const {
  std::error_code absent;
  return std::ranges::count(earlier_.files, folder_ / file.filename()) > 0 &&
         std::filesystem::equivalent(file.parent_path(), folder_, absent);
}

std::filesystem::path Outputs::table_path(const std::string& table) const {
  return folder_ / (format_ == OutputFormat::hdf5 ? "results.h5" : table + ".csv");
}

TableId Outputs::add_table(const std::string& name, const ColumnList& columns) {
  note_replaced(table_path(name));
  return results_->add_table(name, columns);
}

OutputFile& Outputs::add_file(const std::string& name) {
  note_replaced(folder_ / name);
  return job_->leads() ? files_.emplace_back(folder_ / name) : part_files_.emplace_back(part_path(name));
}

void Outputs::commit(Report report) {
  results_->finish();
  std::vector<OutputFile*> all;
  all.reserve(files_.size() + table_files_.size() + 1);
  for (OutputFile& file : files_) all.push_back(&file);
  for (OutputFile& file : table_files_) all.push_back(&file);
  for (std::size_t i = 0; i < all.size(); ++i)
    report.set("/files/" + number_text(i), all[i]->path().filename().string());
  OutputFile report_file(folder_ / report_file_name);
  report_file.write(report.text());
  all.push_back(&report_file);
  for (OutputFile* file : all) file->close();
  remove_earlier_run(folder_, report.text_at("/driver"));
  for (OutputFile* file : all) file->commit();
}

}  // namespace common
