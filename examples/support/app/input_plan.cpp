// SPDX-License-Identifier: Apache-2.0
#include "support/app/input_plan.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <system_error>

#include "support/app/packing.hpp"
#include "support/io/text.hpp"

namespace common {

InputPlan::InputPlan(std::span<const std::filesystem::path> inputs, const SharingRules& rules, Job& job, RunLog& log)
    : job_(&job), log_(&log) {
  if (job.leads()) {
    share_out(list(inputs, rules.filter), rules);
  } else {
    unpack_all(job.receive(0), steps_);
  }
}

std::vector<InputPlan::Step> InputPlan::list(std::span<const std::filesystem::path> inputs, const InputFilter& filter) {
  std::vector<Step> steps;
  std::uint64_t number = 0;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    bool has_problem = false;
    const FileReader note = [&](const std::filesystem::path& file) {
      job_->check();
      steps.push_back({number++, input, file, file == inputs[input], {}});
      return std::size_t{1};
    };
    read_input(inputs[input], filter, note, [&](const Problem& problem) {
      has_problem = true;
      log_->add_input_problem(problem, number++);
    });
    if (!has_problem && !steps.back().is_named) folders_[input] = {inputs[input], number++};
  }
  return steps;
}

void InputPlan::share_out(std::vector<Step> steps, const SharingRules& rules) {
  constexpr std::uint64_t opening_bytes = 512;  // what a file costs beside its content
  std::vector<std::uint64_t> bytes;
  bool needs_one_reader = rules.needs_one_reader;
  for (const Step& step : steps) {
    std::error_code error;
    // A pipe can be read once, and standard input only on rank 0.
    needs_one_reader = needs_one_reader || (step.is_named && std::filesystem::is_other(step.file, error));
    const std::uint64_t size = std::filesystem::file_size(step.file, error);
    bytes.push_back(error || (!step.is_named && rules.is_side_file(step.file)) ? 1 : opening_bytes + size);
  }
  const std::vector<Share> shares = share_files(bytes, needs_one_reader ? 1 : job_->ranks());
  std::vector<std::vector<Step>> by_rank(static_cast<std::size_t>(job_->ranks()));
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i].share = shares[i];
    if (shares[i].weights.size() > 1) shared_files_[steps[i].number] = steps[i].file;
    for (int rank = shares[i].first_rank; rank < shares[i].end_rank(); ++rank) by_rank[rank].push_back(steps[i]);
  }
  for (int rank = 1; rank < job_->ranks(); ++rank) job_->send(rank, pack_all(by_rank[rank]));
  steps_ = std::move(by_rank[0]);
}

std::vector<std::filesystem::path> InputPlan::files() const {
  std::vector<std::filesystem::path> own(steps_.size());
  std::ranges::transform(steps_, own.begin(), &Step::file);
  return own;
}

void InputPlan::read(const FileReader& read, const std::function<void()>& flush) {
  const ProblemSink on_problem = [&](const Problem& problem) { add_problem(problem); };
  const auto leave = [](InputPlan* /*plan*/) { current = nullptr; };
  const std::unique_ptr<InputPlan, decltype(leave)> at_return(this);
  for (const Step& step : steps_) {
    job_->check();
    const bool is_shared = step.share.weights.size() > 1;
    if (is_shared && dealer_) flush();
    if (is_shared || !dealer_) {
      dealer_.emplace(step.share);
      dealer_step_ = step.number;
    }
    step_ = &step;
    is_left_to_owner_ = false;
    current = is_shared ? this : nullptr;
    std::vector<std::size_t>& fruitful = account_.fruitful_inputs;
    if (read_input_file(step.file, step.is_named, read, on_problem) &&
        (fruitful.empty() || fruitful.back() != step.input)) {
      fruitful.push_back(step.input);
    }
    if (!is_shared) continue;
    flush();
    account_.shared_events.emplace_back(step.number, dealer_->events());
    dealer_.reset();
  }
  if (dealer_) flush();
}

std::optional<RecordShare::Ticket> InputPlan::claim(std::uint64_t events) {
  job_->check();
  const bool is_own = dealer_->rank() == job_->rank();
  std::vector<Block>& blocks = account_.blocks;
  if (is_own &&
      (blocks.empty() || blocks.back().step != dealer_step_ || blocks.back().start != dealer_->block_start())) {
    blocks.push_back({dealer_step_, dealer_->block_start(), 0, job_->rank()});
  }
  const Ticket ticket{blocks.size() - 1, dealer_->events()};
  dealer_->pass(events);
  return is_own ? std::optional(ticket) : std::nullopt;
}

void InputPlan::redeem(Ticket ticket, const std::function<void()>& deliver) {
  redeemed_ = ticket;
  // The other ranks are already beyond this place, so the file cannot be given up here.
  try {
    deliver();
  } catch (const FormatError& error) {
    throw std::runtime_error(step_->file.string() + ": " + error.what());
  } catch (const InputError& error) {
    throw std::runtime_error(error.what());
  }
  redeemed_.reset();
}

bool InputPlan::leave_to_owner() {
  is_left_to_owner_ = true;
  return dealer_->rank() == job_->rank();
}

bool InputPlan::takes(std::uint64_t events) {
  is_left_to_owner_ = is_left_to_owner_ && events == 0;
  const std::optional<Ticket> ticket = redeemed_ ? redeemed_ : claim(events);
  if (ticket) account_.blocks[ticket->block].events += events;
  return ticket.has_value();
}

void InputPlan::add_problem(const Problem& problem) {
  if (redeemed_ || (is_left_to_owner_ ? dealer_->rank() : step_->share.first_rank) == job_->rank())
    log_->add_input_problem(problem, step_->number, redeemed_ ? redeemed_->position : dealer_->events());
}

std::vector<Block> InputPlan::gather() {
  std::vector<Block> blocks;
  std::map<std::uint64_t, std::pair<int, std::uint64_t>> first_counts;  // by step: a rank, and the events it found
  for (int rank = 0; rank < job_->ranks(); ++rank) {
    if (rank > 0) unpack_all(job_->receive(rank), account_);
    blocks.insert(blocks.end(), account_.blocks.begin(), account_.blocks.end());
    for (const std::size_t input : account_.fruitful_inputs) folders_.erase(input);
    for (const auto& [step, events] : account_.shared_events) {
      const auto [other, expected] = first_counts.try_emplace(step, rank, events).first->second;
      if (events == expected) continue;
      throw std::runtime_error(shared_files_.at(step).string() + ": rank " + number_text(other) + " found " +
                               number_text(expected) + " events, but rank " + number_text(rank) + " found " +
                               number_text(events) + "; all ranks must see the same files");
    }
  }
  for (const auto& [input, folder] : folders_) log_->add_input_problem(barren_folder(folder.first), folder.second);
  return blocks;
}

std::vector<Block> InputPlan::settle() {
  std::erase_if(account_.blocks, [](const Block& block) { return block.events == 0; });
  std::vector<Block> blocks;
  if (!job_->leads()) {
    job_->send(0, pack_all(account_));
    unpack_all(job_->receive(0), blocks);
    return blocks;
  }
  blocks = gather();
  number_blocks(blocks);
  std::vector<std::vector<Block>> by_rank(static_cast<std::size_t>(job_->ranks()));
  for (const Block& block : blocks) by_rank[block.rank].push_back(block);
  for (int rank = 1; rank < job_->ranks(); ++rank) job_->send(rank, pack_all(by_rank[rank]));
  return blocks;
}

}  // namespace common
