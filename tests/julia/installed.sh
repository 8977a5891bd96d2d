#!/usr/bin/env bash
# The Julia package, installed outside the checkout: its layouts, its tests, and the manual's examples on two backends.
# shellcheck source=tests/bindings/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../bindings/common.sh"
need julia julia
install_tree

# Pkg fetches a registry unless the depot has one, so this one has an empty one.
export JULIA_DEPOT_PATH=$scratch/depot: JULIA_PKG_OFFLINE=true JULIA_PKG_SERVER='' JULIA_PROJECT=$scratch/project
export JULIA_PKG_PRECOMPILE_AUTO=0 OPENBLAS_NUM_THREADS=1
unset JULIA_LOAD_PATH
mkdir -p depot/registries/Empty
cat >depot/registries/Empty/Registry.toml <<REGISTRY
name = "Empty"
uuid = "00000000-0000-4000-8000-000000000000"
[packages]
REGISTRY
# Compiling takes most of the time.
julia=(julia --startup-file=no --optimize=0 --debug-info=0)

"${julia[@]}" -e 'using Pkg; Pkg.develop(path = ARGS[1])' "$tree/share/polykern/julia"
"${julia[@]}" --optimize=2 "$root/tests/julia/optimized.jl"
check_layouts julia "${julia[@]}" probe.jl

# Away from its tree, and with no Pkg, it finds the library by pkg-config or by the variable, or says how to.
cp -r "$tree/share/polykern/julia" apart
apart=(env JULIA_LOAD_PATH="$scratch/apart:" "${julia[@]}"
  -e 'using Polykern; print(realpath(Polykern.C.libpolykern))')
library=$(realpath "$tree/lib/libpolykern.so")
[[ $(PKG_CONFIG_PATH=$tree/lib/pkgconfig "${apart[@]}") == "$library" ]]
[[ $(POLYKERN_LIB_DIR=$tree/lib "${apart[@]}") == "$library" ]]
POLYKERN_LIB_DIR=$scratch fails_with 'set POLYKERN_LIB_DIR' "${apart[@]}"

examples julia julia.md >examples.jl
grep -q @assert examples.jl
"${julia[@]}" --threads=2,1 -e 'foreach(include, ARGS)' examples.jl "$root/tests/julia/runtests.jl"
[[ ${2:-} != --full ]] || "${julia[@]}" "$root/tests/julia/sweep.jl"
"$root/tools/with-rig" vulkan "${julia[@]}" --load examples.jl -e '@assert Polykern.device_info().backend == "vulkan"'
