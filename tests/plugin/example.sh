#!/usr/bin/env bash
# example.sh SOURCE_DIR BUILD_DIR CMAKE_OPTION...: the example plugin builds outside the tree against
# the installed headers, is found only where it is asked for, and runs a kernel.
set -euxo pipefail
source_dir=$1 build_dir=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cmake --install "$build_dir" --prefix installed >/dev/null
cp -r "$source_dir/examples/plugin" source
cmake -S source -B serial -DCMAKE_PREFIX_PATH="$scratch/installed" "$@"
cmake --build serial

cat >reverse.cu <<'KERNEL'
__device__ int step = 10;
__global__ void reverse(int* x) {
  __shared__ int tile[3];
  tile[threadIdx.x] = x[blockIdx.x * 3 + threadIdx.x];
  __syncthreads();
  x[blockIdx.x * 3 + threadIdx.x] = tile[2 - threadIdx.x] + step * blockIdx.x;
}
KERNEL
export POLYKERN_BACKEND=serial POLYKERN_CACHE_DIR=$scratch/cache
run() { installed/bin/polykern run reverse.cu reverse --grid 2 --block 3 -- '[1, 2, 3, 4, 5, 6]'; }
if run; then exit 1; fi
[[ $(POLYKERN_PLUGIN_PATH=$scratch/serial run) == '{"x": [3, 2, 1, 16, 15, 14]}' ]]
