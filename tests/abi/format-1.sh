#!/usr/bin/env bash
# format-1.sh POLYKERN BUNDLE: the stored bundle runs without a compiler, and its output and faults arrive.
set -euxo pipefail
run() { POLYKERN_COMPILER=/absent "$1" run "$2" 'mix<4>' --grid 1 --block 4 -- '{"offset": 5, "factor": 10}' "$3" zeros:4; }

[[ $(run "$@" '[1, 2, 3, 4]') == *$'mixed 4\n{"out": [145, 135, 125, 115]}' ]]
if complaint=$(run "$@" '[1, 2, 3]' 2>&1); then exit 1; fi
[[ $complaint == *"index 3 is outside a slice of 3 (format-1.cu:16,"* ]]
