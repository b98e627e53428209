// SPDX-License-Identifier: Apache-2.0
// Small neural networks. nn/kokkos_kernels.hpp needs Kokkos-Kernels, and is left out.
#pragma once

#include <reko/nn/activation.hpp>
#include <reko/nn/batch_norm.hpp>
#include <reko/nn/conv.hpp>
#include <reko/nn/dense.hpp>
#include <reko/nn/join_skip.hpp>
#include <reko/nn/layer_weights.hpp>
#include <reko/nn/max_pool.hpp>
#include <reko/nn/precision.hpp>
#include <reko/nn/pvfinder.hpp>
#include <reko/nn/pvfinder_model.hpp>
#include <reko/nn/read_pvfinder.hpp>
#include <reko/nn/safetensors.hpp>
#include <reko/nn/sum_rows.hpp>
#include <reko/nn/tensor.hpp>
#include <reko/nn/transposed_conv.hpp>
#include <reko/nn/weight_file.hpp>
#include <reko/nn/weights.hpp>
