# shellcheck shell=bash
# The halo example's test starts its ranks with MPICH's launcher.
install_missing mpich libmpich-dev || say "MPICH could not be had, so the halo example will not be tested"
