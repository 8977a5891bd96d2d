#!/usr/bin/env bash
# headers.sh SOURCE_DIR: each public header compiles alone, and twice over, under GCC and Clang with strict warnings.
set -euo pipefail
cd "$1"
strict=(-fsyntax-only -Iinclude -Iabi -pedantic-errors -Werror -Wall -Wextra -Wshadow -Wconversion -Wundef -Wcast-qual)

# compiles HEADER COMPILER OPTION...
compiles() {
  echo "$*"
  printf '#include <polykern/%s>\n' "${1#*/polykern/}"{,} | "${@:2}" "${strict[@]}" -
}

for header in {include,abi}/polykern/*.h; do
  for compiler in gcc clang-22; do
    compiles "$header" $compiler -x c -std=c99 -Wstrict-prototypes -Wpadded
    compiles "$header" $compiler -x c++ -std=c++11 -Wold-style-cast
    compiles "$header" $compiler -x c++ -std=c++20
  done
done

compiles include/polykern/polykern.hpp gcc -x c++ -std=c++23 -Wold-style-cast
compiles include/polykern/polykern.hpp clang-22 -x c++ -std=c++17 -Wold-style-cast
for header in include/polykern/cpp/*.hpp; do compiles "$header" gcc -x c++ -std=c++17; done
compiles abi/polykern/plugin.hpp clang-22 -x c++ -std=c++20
