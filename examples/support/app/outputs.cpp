// SPDX-License-Identifier: Apache-2.0
#include "support/app/outputs.hpp"

#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <system_error>
#include <utility>
#include <vector>

#include "support/io/bytes.hpp"
#include "support/io/errors.hpp"
#include "support/io/part_reader.hpp"
#include "support/io/text.hpp"

namespace common {

void refuse_to_replace(const std::filesystem::path& input) {
  throw UsageError("--output would replace the input " + input.string() + "; choose another folder, or move that file");
}

Outputs::Outputs(std::filesystem::path folder, Job& job)
    : folder_(std::move(folder)), part_folder_(folder_ / (".rank" + number_text(job.rank()))), job_(&job) {
  if (folder_.empty()) return;
  earlier_ = find_earlier_run(folder_);
  note_replaced(folder_ / report_file_name);
  for (const std::filesystem::path& file : earlier_.files) note_replaced(file);
}

Outputs::~Outputs() {
  if (parts_.empty()) return;
  part_tables_.clear();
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

TableWriter& Outputs::add_table(const std::string& name, std::string_view header) {
  note_replaced(folder_ / name);
  if (job_->ranks() == 1) return tables_.emplace_back(folder_ / name, header);
  if (header.substr(0, header.find(',')) != "event") throw std::logic_error(name + " does not start with event");
  RecordSink sink;
  if (job_->leads()) {
    sink = [&whole = tables_.emplace_back(folder_ / name, header).file()](std::string_view rows) { whole.write(rows); };
  }
  TableWriter& part = part_tables_.emplace_back(part_path(name), header);
  parts_.push_back({part_path(name), &part.file(), true, sink});
  return part;
}

OutputFile& Outputs::add_file(const std::string& name) {
  note_replaced(folder_ / name);
  return job_->leads() ? files_.emplace_back(folder_ / name) : part_files_.emplace_back(part_path(name));
}

RecordWriter Outputs::add_records(const std::string& name, RecordSink sink) {
  if (job_->ranks() == 1) return [sink](std::uint64_t /*event*/, std::string_view record) { sink(record); };
  const std::filesystem::path path = part_path(name + ".records");
  OutputFile& file = part_files_.emplace_back(path);
  parts_.push_back({path, &file, false, std::move(sink)});
  return [&file](std::uint64_t event, std::string_view record) { file.write(part_record(event, record)); };
}

void Outputs::join_part(const Part& part, std::span<const Block> blocks) {
  part.file->commit();
  PartReader reader(part.path, part.is_table);
  for (const Block& block : blocks) {
    for (bool goes_on = true; goes_on;) {
      job_->check();
      std::string piece = block.rank == job_->rank() ? reader.next(block) : job_->receive(block.rank);
      goes_on = !piece.empty();
      if (!job_->leads()) {
        job_->send(0, std::move(piece));
      } else if (part.is_table) {
        part.sink(piece);
      } else {
        for (ByteReader records(piece); records.left() > 0;) {
          records.take(sizeof(block.first_in_rank));
          part.sink(records.take(records.read<std::uint64_t>()));
        }
      }
    }
  }
  reader.require_end();
}

void Outputs::join(std::span<const Block> blocks) {
  for (const Part& part : parts_) join_part(part, blocks);
}

void Outputs::commit(Report report) {
  std::vector<OutputFile*> all;
  all.reserve(files_.size() + tables_.size() + 1);
  for (OutputFile& file : files_) all.push_back(&file);
  for (TableWriter& table : tables_) all.push_back(&table.file());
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
