# shellcheck shell=bash
# How the scripts of this folder configure and build. They source this file.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$(realpath -m "${POLYKERN_BUILD_DIR:-$root/build}")
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# A build folder that plain CMake made keeps its generator.
configure() {
  CMAKE_GENERATOR=Ninja cmake -S "$root" -B "$build" ${POLYKERN_DEPS_DIR:+"-DPOLYKERN_DEPS_DIR=$(realpath -m "$POLYKERN_DEPS_DIR")"} "$@"
}

build_targets() { cmake --build "$build" --parallel "$jobs" --target "$@"; }

# usage TEXT ARGUMENT ends the script, with success if the argument asks for help.
usage() {
  echo "usage: $1" >&2
  if [[ $2 == -h || $2 == --help ]]; then exit 0; else exit 2; fi
}
