#!/usr/bin/env bash
# Installs the checkout's last commit from its git URL, as a user would, and runs the README's example. This builds
# everything anew. Further arguments go to pip.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
python=$1
shift
git -C "$root" rev-parse HEAD &>/dev/null || { echo "this is no git checkout" && exit 77; }
unset PYTHONPATH POLYKERN_COMPILER POLYKERN_PLUGIN_PATH POLYKERN_DEPS_DIR

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
"$python" -m venv environment
environment/bin/pip install --quiet "git+file://$root" pytest "$@"
environment/bin/polykern devices
environment/bin/python -B -m pytest -q -p no:cacheprovider "$root/tests/python/test_manual.py"
