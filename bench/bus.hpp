// SPDX-License-Identifier: Apache-2.0
// The limit that the bus sets: plain copies between pinned host memory and the device, both ways at once.
#pragma once

#include <cstddef>
#include <vector>

#include "common/arena.hpp"
#include "common/stream_space.hpp"

namespace bench {

class Bus {
 public:
  Bus(std::size_t up_bytes, std::size_t down_bytes)
      : host_input_("bus", up_bytes),
        host_output_("bus", down_bytes),
        input_("bus", up_bytes),
        output_("bus", down_bytes) {}

  /// Each direction has its own stream, and one copy a pass.
  void run(int passes) const {
    for (int pass = 0; pass < passes; ++pass) {
      reko::copy(common::execution_space(streams_[0]), input_.bytes(), host_input_.bytes());
      reko::copy(common::execution_space(streams_[1]), host_output_.bytes(), output_.bytes());
    }
    for (const common::Stream& stream : streams_) stream.wait();
  }

 private:
  std::vector<common::Stream> streams_ = common::make_streams(2);
  reko::Block<common::StagingMemory> host_input_, host_output_;
  reko::Block<Kokkos::DefaultExecutionSpace::memory_space> input_, output_;
};

}  // namespace bench
