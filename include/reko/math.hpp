// SPDX-License-Identifier: Apache-2.0
// Small matrices, helices, fields and material.
#pragma once

#include <reko/math/field.hpp>
#include <reko/math/helix.hpp>
#include <reko/math/material.hpp>
#include <reko/math/spline.hpp>
#include <reko/math/symmetric.hpp>
#include <reko/math/vector3.hpp>
