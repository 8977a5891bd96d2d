# shellcheck shell=bash
# What the tests of the Julia and Rust bindings share. Each takes the build folder, and works in a scratch folder.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath "$1")
deps=$(realpath -m "${POLYKERN_DEPS_DIR:-$root/.deps}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
tree="$scratch/installed in a café"
unset POLYKERN_LIB_DIR LD_LIBRARY_PATH
export POLYKERN_BACKEND=cpu POLYKERN_BUILD_DIR=$build

lacks() {
  echo "$1 is missing; run tools/setup --test"
  if [[ ${CI:-} == true ]]; then exit 1; else exit 77; fi
}

# need ENVIRONMENT PROGRAM takes the program from that folder of tools/setup's, or else from the PATH.
need() {
  [[ ! -x $deps/$1/bin/$2 ]] || PATH=$deps/$1/bin:$PATH
  command -v "$2" >/dev/null || lacks "$2"
}

need_libclang() { /usr/bin/python3 -c 'import clang.cindex' 2>/dev/null || lacks python3-clang-22; }

install_tree() {
  local component
  for component in runtime development compiler; do
    cmake --install "$build" --prefix "$tree" --component "$component" >/dev/null
  done
}

# check_layouts LANGUAGE COMMAND... has the command run probe.jl or probe.rs, and compares it with the C compiler.
check_layouts() {
  need_libclang
  PYTHONPATH=$root/bindings/generator /usr/bin/python3 -B "$root/tests/bindings/probes.py" "$root/include" "$1"
  "${CC:-cc}" -I "$tree/include" probe.c -o probe
  ./probe >layouts
  grep -qx 'pk_arg.value 8' layouts
  "${@:2}" | diff layouts -
}

# examples LANGUAGE PAGE prints the page's blocks of code in that language.
examples() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$root/docs/$2"; }

# fails_with TEXT COMMAND...
fails_with() {
  local output
  if output=$("${@:2}" 2>&1) || [[ $output != *"$1"* ]]; then
    echo "wanted a failure with \"$1\" from ${*:2}, and got: $output"
    return 1
  fi
}
