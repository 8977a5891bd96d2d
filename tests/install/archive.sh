#!/usr/bin/env bash
# The archive is one folder that works anywhere. A third argument is the CPack generator.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

package "$3"
mkdir unpacked
tar -xf packages/*.tar.* -C unpacked
mv -T unpacked/polykern-*-linux-x86_64 "$place"
rmdir unpacked
has_runtime "$place"
prints $'polykern\npolykern-nvcc' ls "$place/bin"
runs_the_cpp_page "$place"
builds_cuda_projects "$place"
