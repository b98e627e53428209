// SPDX-License-Identifier: Apache-2.0
// The numbers that a fused network computes with. Needs no Kokkos.
#pragma once

#include <cstdint>

namespace reko::nn {

/// Sums are FP32 in either. There is no FP16: a sum over tracks has no bound, so no scale keeps it below 65,504.
enum class Precision : std::uint8_t {
  fp32,
  bf16,  ///< weights and activations are rounded to 8 bits, which is faster with tensor cores only
};

constexpr const char* name(Precision precision) { return precision == Precision::fp32 ? "fp32" : "bf16"; }

}  // namespace reko::nn
