# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash
# Registers and spills, from the notes of an AMD code object.

# list_resources CODE_OBJECT: a line for each of Reko's kernels, with its vector registers, spilled vector and scalar
# registers, bytes of shared memory and of stack, most threads, and name.
list_resources() {
  llvm-readelf-19 --notes "$1" |
    awk '$1 ~ /^\.[a-z_]+:$/ && /^    \./ { note[$1] = $2 }
         $1 == ".wavefront_size:" && note[".name:"] ~ /4reko/ && ".vgpr_spill_count:" in note {
           printf "%5d %7d %13d %6d %5d %7d %s\n", note[".vgpr_count:"], note[".vgpr_spill_count:"],
             note[".sgpr_spill_count:"], note[".group_segment_fixed_size:"], note[".private_segment_fixed_size:"],
             note[".max_flat_workgroup_size:"], note[".name:"]
         }' | c++filt | sed -E 's/ void .*ParallelFor</ /; s/, Kokkos::(Range|Team)Policy.*//; s/reko::(detail::)?//g'
}

# check_spills PROGRAM CARD: takes the card's code object out of the program, writes that list beside it, and fails if
# a kernel spills a vector register. Those of the track fit and propagation may, within 4 kB of stack.
check_spills() {
  local folder=${1%/*} kernels spilling
  objcopy --output-target=binary --only-section=.hip_fatbin "$1" "$folder/kernels.bundle"
  clang-offload-bundler-19 --unbundle --type=o "--targets=hipv4-amdgcn-amd-amdhsa--$2" \
    "--input=$folder/kernels.bundle" "--output=$folder/kernels.hsaco"
  kernels=$(list_resources "$folder/kernels.hsaco")
  [[ -n $kernels ]] || die "$1 has no kernel of Reko's with a count of spills"
  printf '%s\n' 'vgprs spilled sgprs_spilled shared stack threads kernel' "$kernels" >"$folder/resources.txt"
  spilling=$(awk '/geo::/ ? $5 > 4096 : $2 > 0' <<<"$kernels")
  [[ -z $spilling ]] || die "these kernels spill vector registers on $2:"$'\n'"$spilling"
  echo "$2: $(wc -l <<<"$kernels") kernels are linked; see $folder/resources.txt"
}
