#!/usr/bin/env bash
# examples/bundle builds, follows its includes, and then runs with the runtime alone and no writable home.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

for component in runtime compiler development; do
  cmake --install "$build_dir" --prefix "$place" --component $component >/dev/null
done
project="$scratch/my projét"
cp -r "$source_dir/examples/bundle" "$project"
cmake -S "$project" -B "$project/build" -G Ninja -DCMAKE_PREFIX_PATH="$place"
cmake --build "$project/build"
prints "ninja: no work to do." cmake --build "$project/build"
prints "cpu: 0 120 240 255" on cpu "$project/build/brighten"
sed -i s/255/250/ "$project/levels.cuh"
cmake --build "$project/build"

# The other arguments, in a project of C that Make builds.
other="$scratch/other projét"
mkdir -p "$other/kernels" "$other/an include"
cat >"$other/CMakeLists.txt" <<'PROJECT'
cmake_minimum_required(VERSION 3.22)
project(other LANGUAGES C)
find_package(polykern REQUIRED)
polykern_add_bundle(two SOURCES kernels/a.cu "kernels/b b.cu" TARGETS cpu:x86-64 INCLUDE_DIRS "an include"
                    DEFINES "TEXT=\"a $ 'b'\"" FAST_MATH)
PROJECT
echo '__device__ int value(); __global__ void set(int* x) { *x = value() + sizeof TEXT; }' >"$other/kernels/a.cu"
printf '#include <value.h>\n__device__ int value() { return VALUE; }' >"$other/kernels/b b.cu"
cmake -S "$other" -B "$other/build" -G "Unix Makefiles" -DCMAKE_PREFIX_PATH="$place"
for value in 100 200; do
  echo "#define VALUE $value" >"$other/an include/value.h"
  cmake --build "$other/build"
  prints "{\"x\": [$((value + 8))]}" on cpu "$place/bin/polykern" run "$other/build/two.pkb" set --grid 1 --block 1 -- zeros:1
done

cc "$source_dir/tests/install/array.c" -o array -I"$place/include" -L"$place/lib" -lpolykern -Wl,-rpath,"$place/lib"
prints 10 on cpu ./array

package TXZ -D CPACK_COMPONENTS_ALL=runtime
rm -r "$place"
mkdir "$place"
tar -xJf packages/*.tar.xz -C "$place" --strip-components=1
has_runtime "$place"
[[ ! -e $place/libexec ]]

# The cache holds its kernel, which must make no difference.
fails_with "array operations need the compiler" on cpu ./array

# Nothing can be made under /dev/null, even by root.
for backend in cpu vulkan level_zero; do
  prints "$backend: 0 120 240 250" on $backend env -u POLYKERN_CACHE_DIR -u XDG_CACHE_HOME HOME=/dev/null "$project/build/brighten"
done
