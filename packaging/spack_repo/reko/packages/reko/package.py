# SPDX-License-Identifier: Apache-2.0
# UNTRIED: written for Spack 1.x, but Spack has never loaded, concretised or installed it. Only ruff and mypy have
# read it, without Spack's types.

from pathlib import Path

from spack.package import depends_on, license, requires, variant, version, when
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Reko(CMakePackage):
    """Particle-reconstruction kernels as a header-only C++20 library on Kokkos, with five example drivers."""

    # Reko has no public address, so the source is the checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("Apache-2.0")

    version("main", branch="main")

    variant("drivers", default=True, description="Build reko-alice, reko-cms, reko-lhcb, reko-mu3e and reko-silicon")
    variant("mpi", default=False, when="+drivers", description="Let the drivers share their input among MPI ranks")
    variant("kernels", default=False, description="Add the target reko::kernels, on Kokkos-Kernels")

    depends_on("cxx", type="build")
    depends_on("cmake@3.22:", type="build")

    # The back end and the GPU's architecture are those of this Kokkos.
    depends_on("kokkos@4.5:5")
    requires("^kokkos+wrapper", when="^kokkos+cuda")
    depends_on("kokkos-kernels", when="+kernels")

    with when("+drivers"):
        depends_on("pkgconfig", type="build")
        depends_on("cli11")
        depends_on("fast-float")
        depends_on("hdf5@1.10.5:")
        depends_on("intel-tbb@2021:")
        depends_on("isa-l")
        depends_on("jemalloc")
        depends_on("libdeflate")
        depends_on("nlohmann-json")
        depends_on("simdjson@3:")
        depends_on("xz")
        depends_on("zlib-api")
        depends_on("zstd")
    depends_on("mpi", when="+mpi")

    def cmake_args(self) -> list[str]:
        on_amd = self.spec.satisfies("^kokkos+rocm")
        return [
            self.define("CMAKE_CXX_COMPILER", self.spec["hip"].hipcc if on_amd else self["kokkos"].kokkos_cxx),
            self.define("REKO_BUILD_TESTS", False),
            self.define("REKO_BUILD_BENCHMARKS", False),
            self.define("REKO_BUILD_EXAMPLES", self.spec.satisfies("+drivers")),
            self.define("REKO_WITH_MPI", self.spec.satisfies("+mpi")),
            self.define("REKO_WITH_KOKKOS_KERNELS", self.spec.satisfies("+kernels")),
        ]
