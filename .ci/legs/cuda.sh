# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Every kernel compiles to machine code without a warning, and would launch on each card that can run its build.
# REKO_CUDA_ARCHITECTURES may name other builds, in Kokkos' words.

source .ci/lib/leg.sh
source .ci/lib/gpu.sh

install_missing g++:g++ python3:python3
PATH=$PATH:/usr/local/cuda/bin
if ! has_command nvcc; then
  conda_forge nvcc cuda-nvcc-impl=13
  PATH=$REKO_DEPS/nvcc/bin:$PATH
fi
nvcc --version | grep release

# compile FOLDER:SOURCE
compile() {
  local folder=${1%%:*} source=${1#*:} flags language=cu
  local output=$folder/${source##*/}
  # These are plain host code, which the cuda preset too gives to the host compiler.
  [[ $source != */cuda_* ]] || language=c++
  mapfile -t flags <"$folder/flags"
  nvcc -x "$language" -ccbin g++ -extended-lambda -Wext-lambda-captures-this "${flags[@]}" \
    --Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror --resource-usage \
    -c "$source" -o "$output.o" >"$output.log" 2>&1 ||
    { grep -v '^ptxas info' "$output.log" >&2 || true; die "$source does not compile in $folder"; }
}

# The oldest card has no BF16 tensor cores, and Ampere's build has the most cards with less than its own.
read -ra architectures <<<"${REKO_CUDA_ARCHITECTURES:-TURING75 AMPERE80}"
units=() logs=()
for architecture in "${architectures[@]}"; do
  sm=sm_${architecture//[A-Z]/}
  folder=build/compile-cuda/$sm
  configure_gpu_kokkos "$folder" Cuda "KOKKOS_ARCH_$architecture"
  # nvcc's -O is for host code alone, which is never run here.
  { printf '%s\n' -O0 "-arch=$sm" && grep '^-' cmake/nvcc-flags.txt | tr ' ' '\n'; } >>"$folder/flags"
  units+=("$folder:$folder/kernels.cpp")
  logs+=("$folder/kernels.cpp.log")
done
in_parallel compile "${units[@]}" "$folder":{examples/embedding/{cuda_graph,own_kernel},tests/cards/cuda_card}.cpp
.ci/check_launches.py tests/cards/cards.csv "${logs[@]}"
