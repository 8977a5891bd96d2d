#!/usr/bin/env bash
# An installed tree works from another place, through CMake and pkg-config, as the README and the docs say.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

cmake --install "$build_dir" --prefix installed >/dev/null
mv installed "$place"
if grep -rIlF -e "$source_dir" -e "$build_dir" -e "$scratch" "$place/lib" "$place/include"; then exit 1; fi
for program in "$place"/bin/*; do
  [[ $program == */polykern-nvcc || $(ldd "$program") == *"=> $place/"*libpolykern.so* ]]
done

echo '__global__ void twice(int* x) { x[threadIdx.x] *= 2; }' >twice.cu
prints '{"x": [6, 8]}' on cpu "$place/bin/polykern" run twice.cu twice --grid 1 --block 2 -- '[3, 4]'
[[ $(on cpu "$place/bin/polykern-conformance" --test-case='saxpy leaves*' | tail -n 1) == "1 passed, 0 failed" ]]

code_of README.md c >readme.inc
cp "$source_dir/tests/install/readme.c" main.c
eval "$(code_of docs/installing.md sh pkg-config | sed "s|~/polykern|\"\$place\"|")"
prints "12 24 36 48" on cpu ./app
prints "12 24 36 48" on vulkan ./app

runs_the_cpp_page "$place"
builds_cuda_projects "$place"
cmake --build cuda_project/build --target counting
prints "5 6 7" on cpu cuda_project/build/counting

cmake --install "$build_dir" --prefix runtime --component runtime >/dev/null
prints $'bin\nlib\nshare' ls runtime
prints $'libpolykern-cudart.so.0\nlibpolykern.so.0\npolykern' env LC_ALL=C ls runtime/lib
