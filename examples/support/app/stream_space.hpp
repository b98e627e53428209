// SPDX-License-Identifier: Apache-2.0
// The Kokkos side of a Stream.
#pragma once

#include <memory>

#include <Kokkos_Core.hpp>

#include "support/app/stream.hpp"

namespace common {

struct Stream::Instance {
  Kokkos::DefaultExecutionSpace space;
};

inline const Kokkos::DefaultExecutionSpace& execution_space(const Stream& stream) { return stream.instance().space; }

inline Stream make_stream(const Kokkos::DefaultExecutionSpace& space) {
  return Stream(std::make_shared<const Stream::Instance>(Stream::Instance{space}));
}

}  // namespace common
