// SPDX-License-Identifier: Apache-2.0
// Three toy detectors for fit_tracks(), with their particles. The examples, tests and benchmarks share them.
#pragma once

#include <reko/geometry/field_map.hpp>

#include "support/toys/surfaces/flight.hpp"

namespace surfaces {

/// A beam pipe, 12 cylinders and 24 discs of silicon in a solenoid of 2 T, which has 1.2 T at the last disc.
Setup barrel();
/// From 0.3 to 100 GeV in pT, evenly in the logarithm, and out to |eta| = 3.5.
Particle from_collision(const Vector& vertex, common::Random& random);

/// Four stations of x, u, v and x strips along z, with a dipole along y between the second and the third.
Setup spectrometer(double tesla_metres = 0.5);
/// From `least` to 100 GeV, evenly in the logarithm.
Particle from_target(common::Random& random, double least = 0.3);

/// Six planes of pixels along z, with no field.
Setup telescope();
Particle from_beam(double momentum, common::Random& random);

/// The field at each point of a grid from `low` to `high`. For an r-z grid, x is r and y is 0.
reko::FieldMap tabulated(const Field& field, reko::GridKind kind, const Vector& low, const Vector& high,
                         double spacing);
reko::FieldMap barrel_map(reko::GridKind kind = reko::GridKind::rz);
reko::FieldMap spectrometer_map(double tesla_metres = 0.5);

}  // namespace surfaces
