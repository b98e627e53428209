// SPDX-License-Identifier: Apache-2.0
// A Session, which owns a pipeline's memory, and the short forms of the launchers that its pipelines call.
#pragma once

#include <reko/core.hpp>
#include <reko/session/clustering.hpp>
#include <reko/session/finding.hpp>
#include <reko/session/fitting.hpp>
#include <reko/session/frame_selection.hpp>
#include <reko/session/session.hpp>
#include <reko/session/surfaces.hpp>
#include <reko/session/time_frames.hpp>
#include <reko/session/tracking.hpp>
#include <reko/session/vertexing.hpp>
