// SPDX-License-Identifier: Apache-2.0
#include "support/app/job.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <thread>
#include <utility>

#include "support/app/packing.hpp"
#include "support/app/timing.hpp"
#include "support/io/errors.hpp"
#include "support/io/text.hpp"

namespace common {
namespace {

// To rank 0: failure, and then stopped. From it: stop, which says that it will report.
enum JobTag : int { data_tag, failure_tag, stop_tag, stopped_tag };

constexpr const char* way_out = ". To run each process on its own, give each its own --output and set REKO_MPI=0";
constexpr double stop_patience = 5;  // seconds, for a rank that is deep in a batch or a read

/// Sleeps between tries unless the wait is short, since MPI's own waits keep a core busy. False if time ran out.
bool poll_until(const std::function<bool()>& is_done, double seconds) {
  constexpr double eager_seconds = 2e-4;
  for (const double start = now(); !is_done();) {
    const double waited = now() - start;
    if (waited > seconds) return false;
    if (waited > eager_seconds) std::this_thread::sleep_for(std::chrono::duration<double>(std::min(waited / 8, 0.01)));
  }
  return true;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

Job::Job(Launch launch) : launch_(launch) {
  const bool is_required = launch.teamwork == Launch::Teamwork::required;
  if (ranks() == 1 && !is_required) return;
  if (launch.teamwork != Launch::Teamwork::none) transport_ = start_transport();
  // An MPI that is not the launcher's takes each process to be alone.
  if (transport_ && transport_->place().ranks == 1) transport_.reset();
  if (transport_) launch_ = {transport_->place().rank, transport_->place().ranks, launch.teamwork, true};
  if (!transport_ && !is_required) launch_ = {};
}

std::optional<int> Job::rank_in_node() const {
  return transport_ ? std::optional(transport_->place().rank_in_node) : std::nullopt;
}

void Job::require_contact() const {
  if (launch_.teamwork == Launch::Teamwork::required && !launch_.knows_launcher) {
    throw UsageError(std::string("REKO_MPI=1, but no other rank can be found: no launcher started this process, or "
                                 "this build has no MPI (REKO_WITH_MPI), or not the MPI of the launcher") +
                     way_out);
  }
  if (ranks() == 1 || transport_) return;
  throw UsageError("started as " + number_text(ranks()) +
                   " ranks, but this build has no MPI (REKO_WITH_MPI), or not the MPI of this launcher" + way_out);
}

void Job::require_agreement(const std::string& command_line) {
  if (!transport_) return;
  if (!leads()) {
    send(0, command_line);
    receive(0);
    return;
  }
  for (int other = 1; other < ranks(); ++other) {
    if (receive(other) == command_line) continue;
    throw UsageError("rank " + number_text(other) + " has another command line than rank 0" + way_out);
  }
  for (int other = 1; other < ranks(); ++other) send(other, {});
}

void Job::look_for_failure() {
  if (!leads()) {
    if (transport_->take(0, stop_tag)) throw JobStopped{};
  } else if (const auto message = transport_->take(std::nullopt, failure_tag)) {
    Failure& failure = foreign_failure_.emplace();
    failure.rank = message->rank;
    unpack_all(message->bytes, failure.exit_code, failure.message, failure.host);
    throw JobStopped{};
  }
}

void Job::check() {
  constexpr double interval = 0.02;
  if (!transport_ || now() - last_check_ < interval) return;
  last_check_ = now();
  look_for_failure();
}

void Job::wait_until(const std::function<bool()>& is_done) {
  const auto try_once = [&] {
    look_for_failure();
    return is_done();
  };
  poll_until(try_once, std::numeric_limits<double>::infinity());
}

void Job::send(int to, std::string bytes) {
  transport_->post(to, data_tag, std::move(bytes));
  wait_until([&] { return transport_->is_idle(); });
}

std::string Job::receive(int from) {
  std::optional<Transport::Message> message;
  wait_until([&] { return (message = transport_->take(from, data_tag)).has_value(); });
  return std::move(message->bytes);
}

int Job::finish(int exit_code) {
  if (transport_ && leads()) {
    for (int other = 1; other < ranks(); ++other) receive(other);
    for (int other = 1; other < ranks(); ++other) send(other, {});
  } else if (transport_) {
    send(0, {});
    receive(0);
  }
  transport_.reset();
  return leads() ? exit_code : exit_success;
}

int Job::fail(std::optional<Failure> own, const std::function<void(const Failure&)>& report) {
  if (own) {
    own->rank = rank();
    own->host = transport_ ? host_name() : "";
  }
  if (!transport_) {  // a launcher may end rank 0 before it has spoken, if another exits with an error
    if (leads()) report(own.value());
    return leads() ? own.value().exit_code : exit_success;
  }
  const Failure failure = own.value_or(foreign_failure_.value_or(Failure{exit_failure, ""}));
  if (leads()) {
    report(failure);
    for (int other = 1; other < ranks(); ++other) transport_->post(other, stop_tag, {});
    int running = ranks() - 1;
    const auto all_have_stopped = [&] {
      while (transport_->take(std::nullopt, stopped_tag)) --running;
      return running == 0;
    };
    poll_until(all_have_stopped, stop_patience);
  } else {
    if (own) transport_->post(0, failure_tag, pack_all(own->exit_code, own->message, own->host));
    if (own && !poll_until([&] { return transport_->take(0, stop_tag).has_value(); }, stop_patience)) {
      report(failure);
    } else {
      transport_->post(0, stopped_tag, {});
      const auto keep_sending = [&] {
        transport_->is_idle();
        return false;
      };
      poll_until(keep_sending, 2 * stop_patience);  // rank 0 ends the job meanwhile
    }
  }
  transport_->abort(failure.exit_code);
  return failure.exit_code;
}

}  // namespace common
