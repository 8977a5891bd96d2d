# shellcheck shell=bash
# For scripts that are run as SCRIPT SOURCE_DIR BUILD_DIR. They work in a scratch folder outside the checkout.
set -euxo pipefail
shopt -s inherit_errexit
source_dir=$1 build_dir=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# A rig that can't be set up ends the script with 77, which counts as skipped.
export POLYKERN_BUILD_DIR=$build_dir POLYKERN_CACHE_DIR=$scratch/cache
unset POLYKERN_COMPILER POLYKERN_PLUGIN_PATH POLYKERN_BACKEND LD_LIBRARY_PATH
place="$scratch/moved to a café"

# on BACKEND COMMAND...
on() {
  if [[ $1 == cpu ]]; then POLYKERN_BACKEND=cpu "${@:2}"; else "$source_dir/tools/with-rig" "$@"; fi
}

# prints TEXT COMMAND...
prints() {
  local output
  output=$("${@:2}")
  [[ $output == "$1" ]]
}

# fails_with TEXT COMMAND...
fails_with() {
  local output
  if output=$("${@:2}" 2>&1); then return 1; fi
  [[ $(tr -s '\n ' ' ' <<<"$output") == *"$1"* ]]
}

# code_of PAGE LANGUAGE [TEXT] prints the page's first such block that holds the text.
code_of() {
  awk -v fence='```'"$2" -v text="${3:-}" '
    inside && $0 == "```" { if (text == "" || index(block, text)) { printf "%s", block; found = 1; exit } inside = 0 }
    inside { block = block $0 "\n" }
    $0 == fence { inside = 1; block = "" }
    END { exit !found }' "$source_dir/$1"
}

# package KIND CPACK_OPTION... fills the folder `packages`.
package() {
  if grep POLYKERN_REFUSAL "$build_dir/CPackConfig.cmake" && [[ ${CI:-} != true ]]; then exit 77; fi
  cpack --config "$build_dir/CPackConfig.cmake" -B "$scratch/packages" -G "$@"
}

# has_runtime PREFIX
has_runtime() {
  prints "$(printf 'libpolykern_%s.so\n' cpu cuda hip level_zero vulkan)" ls --ignore=cuda "$1/lib/polykern"
  grep -q nlohmann "$1/share/doc/polykern/third-party-runtime.txt"
  [[ $(ldd "$1/bin/polykern") == *"libpolykern.so.0 => $1/"* ]]
  [[ $(ldd "$1/lib/libpolykern-cudart.so.0") == *"libpolykern.so.0 => $1/"* ]]
}

# builds_cuda_projects PREFIX
builds_cuda_projects() { "$source_dir/tests/install/cuda-builds.sh" "$1"; }

# runs_the_cpp_page PREFIX: its kernel and its array job, built by the project of docs/installing.md.
runs_the_cpp_page() {
  mkdir project
  code_of docs/installing.md cmake >project/CMakeLists.txt
  code_of docs/cpp.md cpp >project/main.cpp
  cmake -S project -B project/build -G Ninja -DCMAKE_PREFIX_PATH="$1"
  cmake --build project/build
  [[ $(ldd project/build/app) == *"libpolykern.so.0 => $place/"* ]]
  prints "12 14 16 18 20" on cpu project/build/app
  prints "12 14 16 18 20" on vulkan project/build/app
}
