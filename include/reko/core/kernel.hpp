// SPDX-License-Identifier: Apache-2.0
// What a launcher of your own is made of: teams, their loops and scans, launches, and the steps that a batch shares.
// docs/adding-a-kernel.md has a worked example.
#pragma once

#include <cstddef>

#include <reko/core/detail/batch.hpp>
#include <reko/core/detail/flat.hpp>
#include <reko/core/detail/pack_math.hpp>
#include <reko/core/detail/scratch.hpp>

namespace reko::kernel {

/// Checks on the host, which throw std::invalid_argument with the name of the function that was misused.
using detail::Require;

/// A kernel's use of the workspace is a struct built from (ScratchCarver&, sizes...). scratch_bytes<S>(sizes...)
/// measures it, and carve<S>(require, workspace, sizes...) cuts it.
using detail::carve;
using detail::scratch_bytes;
using detail::ScratchCarver;

/// Each enqueues a functor that has a static `label`: kernel(i) for each i below a count. launch_uneven() is for long
/// bodies whose time varies. launch_packs<Real>() calls kernel.run<W>(first), with W rows for each CPU thread.
using detail::launch_packs;
using detail::launch_range;
using detail::launch_uneven;

/// launch_teams<shape>(exec, count, kernel) enqueues kernel(team, i). A team has rank(), size(), barrier(),
/// reduce(value, join), prefix(value, total) and append(wanted, count); every thread must reach each of the last four.
using detail::launch_teams;
/// On a GPU, a team's threads, and how many teams should fit on a multiprocessor.
using detail::Shape;
/// Shapes that suit each card.
template <class Exec>
struct Shapes {
  static constexpr Shape one_warp = detail::Traits<Exec>::short_segment;  ///< for tasks of up to some 128 rows
  static constexpr Shape large = detail::Traits<Exec>::long_segment;      ///< for hundreds or thousands
};
/// with_team(member, body) calls body(team) for the caller's own Kokkos team.
using detail::with_team;

/// The joins of a team's reduce().
using Sum = detail::Sum;
using Min = detail::Least;
using Max = detail::Most;

/// Loops that a team shares out. The body of for_each_in_step() is called as often in every thread, so it may make
/// collective calls. any_of(), first_of() and the prefix sum exclusive_sums() are collective.
using detail::any_of;
using detail::exclusive_sums;
using detail::first_of;
using detail::for_each;
using detail::for_each_in_step;

/// Repeats a step until it returns false, with the threads of a warp kept together.
using detail::is_finite;
using detail::repeat_together;

/// An event's status: is_ok() reads it, flag() sets it from one thread, and report() from a whole team.
using detail::AnyStatus;
using detail::bad_input;
using detail::flag;
using detail::is_ok;
using detail::report;

/// check_offsets() flags all events if their offsets are damaged. allot() turns each allotment() of counts into
/// offsets, and flags the events that do not fit.
using detail::allot;
using detail::allotment;
using detail::check_offsets;

}  // namespace reko::kernel
