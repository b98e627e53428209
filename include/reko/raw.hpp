// SPDX-License-Identifier: Apache-2.0
// Detector formats to columns.
#pragma once

#include <reko/raw/chunk_packer.hpp>
#include <reko/raw/decode_super_pixels.hpp>
#include <reko/raw/fed_buffers.hpp>
#include <reko/raw/fed_config.hpp>
#include <reko/raw/frame_chunks.hpp>
#include <reko/raw/pixel_blocks.hpp>
#include <reko/raw/repeated_hits.hpp>
#include <reko/raw/retina_banks.hpp>
#include <reko/raw/strip_digis.hpp>
#include <reko/raw/super_pixel_banks.hpp>
#include <reko/raw/unpack_fed_buffers.hpp>
