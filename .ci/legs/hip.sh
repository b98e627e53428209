# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# For each AMD card, every kernel compiles to a code object without a warning. The drivers and the embedding example then
# link to HIP's runtime, and lack only Kokkos' own library, which no package has for HIP.
# REKO_HIP_ARCHITECTURES may name other cards, such as gfx942.

source .ci/lib/leg.sh
source .ci/lib/gpu.sh
source .ci/lib/spills.sh

install_build_packages
install_missing ccache:ccache clang++-19:clang-19 clang-tools-19 lld-19 llvm-19
unpack_sid hip-headers true --no-depends libamdhip64-dev
conda_forge rocm hip-runtime-amd=6.3 rocm-device-libs=6.4
headers=$REKO_DEPS/hip-headers/usr rocm=$REKO_DEPS/rocm

# compile FOLDER: the folder has the card's name.
compile() {
  local flags
  mapfile -t flags <"$1/flags"
  clang++-19 -x hip "--offload-arch=${1##*/}" -fno-gpu-rdc -O3 -Xarch_host -O0 -fPIC "${flags[@]}" \
    -fno-math-errno -fno-trapping-math -Wall -Wextra -Werror -c "$1/kernels.cpp" -o "$1/kernels.o"
}

listing=$(pkg-config --libs hdf5 libdeflate libisal liblzma libzstd simdjson tbb zlib)
read -ra file_libraries <<<"$listing"

# link PROGRAM INPUT...
link() {
  local lacking
  clang++-19 -fuse-ld=lld -o "$@" "$rocm/lib/libamdhip64.so" "${file_libraries[@]}" \
    -Wl,--warn-unresolved-symbols 2>"$1.log" || die "$1 does not link; see $1.log"
  lacking=$(sed -nE '/undefined symbol: (.* for )?(Kokkos|desul)::/d; s/.*undefined symbol: //p' "$1.log")
  [[ -z $lacking ]] || die "$1 lacks more than Kokkos:"$'\n'"$lacking"
}

# One card has waves of 64 lanes, and the other of 32.
read -ra cards <<<"${REKO_HIP_ARCHITECTURES:-gfx90a gfx1100}"
folders=("${cards[@]/#/build/compile-hip/}")
for folder in "${folders[@]}"; do
  card=${folder##*/}
  configure_gpu_kokkos "$folder" HIP "KOKKOS_ARCH_AMD_${card^^}" KOKKOS_ARCH_AMD_GPU
  printf '%s\n' "--rocm-path=$headers" "--rocm-device-lib-path=$rocm/lib/amdgcn/bitcode" -isystem "$headers/include" \
    >>"$folder/flags"
done
in_parallel compile "${folders[@]}"

# The code that does not see Kokkos is that of the test leg, whose flags let ccache have it.
host=build/hip-host
drivers=(reko-{alice,cms,lhcb,mu3e,silicon})
cmake --preset openmp -B "$host" "-DKokkos_DIR=$(debian_kokkos OPENMP)" -DREKO_WERROR=ON -DREKO_BUILD_TESTS=OFF \
  -DREKO_BUILD_BENCHMARKS=OFF "${WITHOUT_EXTRAS[@]}" >/dev/null
cmake --build "$host" --target "${drivers[@]}" >/dev/null
libraries=("$host"/examples/libreko_{*_host,example_common}.a)
g++ -std=c++20 -Wall -Wextra -Werror -D__HIP_PLATFORM_AMD__ -Iexamples -isystem "$headers/include" \
  -c examples/embedding/cuda_graph.cpp -o "$host/graph.o"

for folder in "${folders[@]}"; do
  link "$folder/reko-hip-graph" "$host/graph.o" "$folder/kernels.o" "${libraries[@]}"
  for driver in "${drivers[@]}"; do
    link "$folder/$driver" "$host/examples/CMakeFiles/$driver.dir"/Unity/*.o "$folder/kernels.o" "${libraries[@]}"
  done
  check_spills "$folder/reko-lhcb" "${folder##*/}"
done
