#!/usr/bin/env bash
# gdb stops at a kernel's source line on the CPU, and GPU code carries its lines, only when asked.
set -euo pipefail
polykern=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat >lines.cu <<'KERNEL'
__global__ void shift(int* x) {
  __shared__ int tile[4];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[(threadIdx.x + 1) % 4];
}
KERNEL

POLYKERN_BACKEND=cpu POLYKERN_DEBUG=1 gdb -nx -batch -ex 'set breakpoint pending on' -ex 'break lines.cu:5' -ex run \
  -ex backtrace -ex delete -ex continue --args "$polykern" run lines.cu shift --grid 1 --block 4 -- '[1,2,3,4]' | tee gdb.log
grep -qE '^#0 .*shift.* at .*lines\.cu:5$' gdb.log
grep -qE '\[2, ?3, ?4, ?1\]' gdb.log

for target in cuda:sm_90 hip:gfx942; do
  "$polykern" compile lines.cu --target $target --emit asm --debug -o debug.s
  grep -qE '\.loc\s+[0-9]+ 5 ' debug.s
  "$polykern" compile lines.cu --target $target --emit asm -o plain.s
  if grep -qE '\.loc\s' plain.s; then exit 1; fi
done
