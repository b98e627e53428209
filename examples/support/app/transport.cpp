// SPDX-License-Identifier: Apache-2.0
// The only file that knows MPI. A call that fails ends the job, by MPI's default.
#include "support/app/transport.hpp"

#ifdef REKO_HAS_MPI

#include <mpi.h>

#include <cstddef>
#include <list>
#include <stdexcept>
#include <utility>

namespace common {
namespace {

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &place_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place_.ranks);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, place_.rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place_.rank_in_node);
    MPI_Comm_free(&node);
  }
  ~MpiTransport() override {
    for (Posted& posted : posted_) MPI_Wait(&posted.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;

  [[nodiscard]] Place place() const override { return place_; }

  void post(int rank, int tag, std::string bytes) override {
    if (!std::in_range<int>(bytes.size())) throw std::length_error("a message between ranks exceeds 2 GiB");
    Posted& posted = posted_.emplace_back(Posted{std::move(bytes)});
    // Synchronous, so that small messages cannot pile up in the memory of their receiver.
    MPI_Issend(posted.bytes.data(), static_cast<int>(posted.bytes.size()), MPI_BYTE, rank, tag, MPI_COMM_WORLD,
               &posted.request);
  }

  bool is_idle() override {
    posted_.remove_if([](Posted& posted) {
      int has_left = 0;
      MPI_Test(&posted.request, &has_left, MPI_STATUS_IGNORE);
      return has_left != 0;
    });
    return posted_.empty();
  }

  std::optional<Message> take(std::optional<int> rank, int tag) override {
    int has_arrived = 0, size = 0;
    MPI_Status status;
    MPI_Iprobe(rank.value_or(MPI_ANY_SOURCE), tag, MPI_COMM_WORLD, &has_arrived, &status);
    if (has_arrived == 0) return std::nullopt;
    MPI_Get_count(&status, MPI_BYTE, &size);
    Message message{status.MPI_SOURCE, std::string(static_cast<std::size_t>(size), '\0')};
    MPI_Recv(message.bytes.data(), size, MPI_BYTE, message.rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

  void abort(int exit_code) override { MPI_Abort(MPI_COMM_WORLD, exit_code); }

 private:
  struct Posted {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  Place place_;
  std::list<Posted> posted_;
};

}  // namespace

std::unique_ptr<Transport> start_transport() { return std::make_unique<MpiTransport>(); }

}  // namespace common

#else

std::unique_ptr<common::Transport> common::start_transport() { return nullptr; }

#endif
