#!/usr/bin/env bash
# Follows docs/getting-started.md from its second step, and compares what each command prints with the page.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
page=docs/getting-started.md

for component in runtime compiler development; do
  cmake --install "$build_dir" --prefix "$place/polykern" --component $component >/dev/null
done
PATH=$place/polykern/bin:$PATH

code_of $page cpp __global__ >heat.cu
code_of $page cpp 'int main' >main.cpp
code_of $page cmake >CMakeLists.txt
code_of $page sh CMAKE_PREFIX_PATH | HOME=$place bash -e

# shellcheck disable=SC2016  # the backquotes are Markdown's
sed -n '/^```console$/,/^```$/{/^```/!p}' "$source_dir/$page" >expected
[[ -s expected ]]
grep '^\$ ' expected | while IFS= read -r line; do
  echo "$line"
  bash -c "${line#\$ }" 2>&1 || true
done >printed
diff expected printed
