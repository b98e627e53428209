# SPDX-License-Identifier: Apache-2.0
# Configures only if this machine has a Kokkos that suits REKO_BACKEND. scripts/build asks before it fetches one.
cmake_minimum_required(VERSION 3.22)
project(reko_kokkos_probe LANGUAGES CXX)
include(../RekoKokkos.cmake)
