#!/usr/bin/env bash
# No package is made without a plugin. Further arguments go to CMake.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

configure() {
  cmake -S "$source_dir" -B build -DPOLYKERN_BUILD_COMPILER=OFF -DPOLYKERN_BUILD_TESTS=OFF -DPOLYKERN_HIP_INCLUDE_DIR=OFF "$@"
}
configure "${@:3}"
for kind in DEB TXZ; do
  fails_with "the hip plugin" cpack --config build/CPackConfig.cmake -G $kind
done
fails_with "A package would lack" configure -DSKBUILD=2
