// SPDX-License-Identifier: Apache-2.0
// Columns, ragged collections, workspace and per-event status.
#pragma once

#include <reko/core/buffer.hpp>
#include <reko/core/columns.hpp>
#include <reko/core/explain.hpp>
#include <reko/core/faults.hpp>
#include <reko/core/fields.hpp>
#include <reko/core/kernel.hpp>
#include <reko/core/limits.hpp>
#include <reko/core/out_of_memory.hpp>
#include <reko/core/ragged.hpp>
#include <reko/core/span.hpp>
#include <reko/core/status.hpp>
#include <reko/core/table.hpp>
#include <reko/core/units.hpp>
#include <reko/core/workspace.hpp>
