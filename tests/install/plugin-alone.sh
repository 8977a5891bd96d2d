#!/usr/bin/env bash
# plugin-alone.sh SOURCE_DIR BUILD_DIR BACKEND CMAKE_OPTION...: a plugin builds from its own folder,
# and then acts as the one of the whole build does.
set -euxo pipefail
source_dir=$1 build_dir=$2 backend=$3
shift 3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir -p "$scratch/tree/bin" "$scratch/tree/lib"
cp "$build_dir/bin/polykern" "$scratch/tree/bin"
cp -P "$build_dir"/lib/libpolykern.so* "$scratch/tree/lib"
describe() { "$1/bin/polykern" devices --json | grep -F "\"backend\": \"$backend\"" | sed 's/\]*[,}]*$//'; }
expected=$(describe "$build_dir")
[[ $(describe "$scratch/tree") != "$expected" ]]

# Without optimisation it builds in half the time.
cmake -S "$source_dir/backends/$backend" -B "$scratch/build" -DCMAKE_BUILD_TYPE=None "$@"
cmake --build "$scratch/build" --parallel 1
cmake --install "$scratch/build" --prefix "$scratch/tree"
[[ $(describe "$scratch/tree") == "$expected" ]]
