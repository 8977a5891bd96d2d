#!/usr/bin/env bash
# moved-install.sh SOURCE_DIR BUILD_DIR: an installed tree works from another place, by itself.
set -euxo pipefail
source_dir=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cmake --install "$2" --prefix "$scratch/installed" >/dev/null
tree="$scratch/moved to a café"
mv "$scratch/installed" "$tree"
cd "$scratch"
export POLYKERN_BACKEND=cpu POLYKERN_CACHE_DIR=$scratch/cache

for program in "$tree"/bin/*; do
  [[ $(ldd "$program") == *"=> $tree/"*libpolykern.so* ]]
done

echo '__global__ void twice(int* x) { x[threadIdx.x] *= 2; }' >twice.cu
[[ $("$tree/bin/polykern" run twice.cu twice --grid 1 --block 2 -- '[3, 4]') == '{"x": [6, 8]}' ]]

cc "$source_dir/examples/saxpy.c" -I "$tree/include" -L "$tree/lib" -lpolykern -Wl,-rpath,"$tree/lib" -o saxpy
[[ $(./saxpy) == "12 24 36 48" ]]

[[ $("$tree/bin/polykern-conformance" --test-case='saxpy leaves*' | tail -n 1) == "1 passed, 0 failed" ]]
