#!/usr/bin/env bash
# planted.sh SOURCE_DIR: the check of layers passes on the sources, and finds each kind of mistake in a copy of them.
set -euo pipefail
source_dir=$1
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
"$source_dir/tools/check_layers.py"

# finds FILE LINE COMPLAINT
finds() {
  cp -r "$source_dir"/{abi,core,docs,format,include,support,testing} "$copy"
  echo "$2" >>"$copy/$1"
  if "$source_dir/tools/check_layers.py" "$copy" 2>"$copy/complaint"; then exit 1; fi
  grep -F "$3" "$copy/complaint"
}

finds core/memory/pool.cpp '#include "core/queue/queue.hpp"' 'core/memory/ may not use core/queue/'
finds testing/call.cpp '#include "../core/device/device.hpp"' 'testing/ may not use core/device/'
finds core/queue/stream.cpp '#include "core/queue/queue.hpp"' 'these include each other'
finds core/loose.cpp '' 'core/loose.cpp: its folder is not in the table'
