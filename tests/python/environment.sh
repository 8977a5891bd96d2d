#!/usr/bin/env bash
# Keeps a virtual environment outside the checkout, to which LINK points.
#   environment.sh PYTHON LINK wheel BUILD_DIR   makes a wheel of that build, and installs it in a new one
#   environment.sh PYTHON LINK run ARGUMENT...   runs its Python
#   environment.sh PYTHON LINK remove
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
python=$1 link=$2 action=$3
shift 3
unset PYTHONPATH POLYKERN_COMPILER POLYKERN_PLUGIN_PATH

if [[ $action == run ]]; then
  cd "$link"
  exec "$(pwd -P)/with space/bin/python" "$@"
fi

[[ ! -L $link ]] || rm -rf "$(readlink "$link")" "$link"
[[ $action == wheel ]] || exit 0

folder=$(mktemp -d)
ln -s "$folder" "$link"
cd "$folder"
pip=("$python" -m pip --quiet --disable-pip-version-check)
"${pip[@]}" wheel "$root" --no-deps --no-build-isolation --config-settings "cmake.define.POLYKERN_BUILD_DIR=$1"

# It borrows NumPy and pytest from the build's environment, and so needs no index.
environment="$folder/with space"
"$python" -m venv --without-pip "$environment"
packages() { "$1" -c 'import sysconfig; print(sysconfig.get_path("purelib"))'; }
packages "$python" >"$(packages "$environment/bin/python")/borrowed.pth"
"${pip[@]}" --python "$environment/bin/python" install --no-index polykern-*-cp311-abi3-linux_*.whl

package=$(packages "$environment/bin/python")/polykern
for part in lib/polykern/libpolykern_{cpu,cuda,hip,level_zero,vulkan}.so libexec/polykern-compiler _core.pyi py.typed \
  share/doc/polykern/third-party-{runtime,compiler,python}.txt; do
  [[ -f $package/$part && ! -L $package/$part ]] || { echo "the wheel lacks $part" && exit 1; }
done
ldd "$package/_core.abi3.so" | grep -F "=> $package/lib/libpolykern.so"
"$environment/bin/polykern" devices | grep cpu
POLYKERN_CACHE_DIR=$folder/cache "$root/tests/install/cuda-builds.sh" "$package" "$environment/bin"
cmake --build cuda_project/build --target counting
[[ $(POLYKERN_CACHE_DIR=$folder/cache POLYKERN_BACKEND=cpu cuda_project/build/counting) == "5 6 7" ]]
