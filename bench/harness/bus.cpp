// SPDX-License-Identifier: Apache-2.0
#include "harness/bus.hpp"

#include <vector>

#include <reko/core/buffer.hpp>
#include <reko/session/allocator.hpp>
#include "support/app/stream_space.hpp"

namespace bench {

Trial bus_copies(std::size_t up_bytes, std::size_t down_bytes, int passes) {
  if (!on_device()) return {};
  const std::vector<common::Stream> streams = common::make_streams(2);
  const reko::Block<reko::HostMemoryOf<Kokkos::DefaultExecutionSpace>> host_input("bus", up_bytes),
      host_output("bus", down_bytes);
  const reko::Block<Kokkos::DefaultExecutionSpace::memory_space> input("bus", up_bytes), output("bus", down_bytes);
  const auto copy = [=] {
    reko::copy(common::execution_space(streams[0]), input.bytes(), host_input.bytes());
    reko::copy(common::execution_space(streams[1]), host_output.bytes(), output.bytes());
  };
  return on_streams(copy, passes, streams);
}

}  // namespace bench
