#!/usr/bin/env bash
# halo.sh MPIRUN EXAMPLE REFERENCE RANKS=DEVICE,...: with that many ranks, they use those devices and compute the
# reference's plate bit for bit.
set -euxo pipefail
mpirun=$1 example=$2 reference=$3
shift 3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# All ranks are on this machine, and talk through shared memory: for MPICH, and for Open MPI.
export UCX_TLS=posix,self HYDRA_LAUNCHER=fork HYDRA_IFACE=lo
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

"$reference" >expected
for run in "$@"; do
  "$mpirun" -host 127.0.0.1 -n "${run%=*}" "$example" "plate-${run%=*}" >log
  [[ $(sort log | awk '/^rank/ { print $NF }' | paste -sd ,) == "${run#*=}" ]]
  cmp expected "plate-${run%=*}"
done
