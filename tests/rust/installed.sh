#!/usr/bin/env bash
# The crates, from a project outside the checkout: their layouts, tests and the manual's example, on two backends.
# shellcheck source=tests/bindings/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../bindings/common.sh"
need rust cargo
install_tree
export CARGO_NET_OFFLINE=true CARGO_TARGET_DIR=$scratch/target
export CARGO_BUILD_JOBS=1 CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

mkdir -p user/{src/bin,tests}
cd user
cat >Cargo.toml <<MANIFEST
[package]
name = "user"
edition = "2024"

[dependencies]
polykern = { path = "$tree/share/polykern/rust/polykern" }
MANIFEST
cp "$root/tests/rust/wrapper.rs" tests
examples rust rust.md >src/main.rs
grep -q assert_eq src/main.rs

run_probe() { mv probe.rs src/bin && cargo run --quiet --bin probe && rm src/bin/probe.rs; }
check_layouts rust run_probe

export POLYKERN_COMMAND=$tree/bin/polykern
cargo test --quiet --test wrapper
# Cargo sets a search path for what it runs, so the program runs without it.
program=$CARGO_TARGET_DIR/debug/user
[[ $("$program") == *"on cpu" ]]
POLYKERN_LIB_DIR=$scratch fails_with 'set POLYKERN_LIB_DIR' "$program"
mv "$tree" "$scratch/moved"
[[ $(POLYKERN_LIB_DIR=$scratch/moved/lib "$program") == *"on cpu" ]]
[[ $(LD_LIBRARY_PATH=$scratch/moved/lib "$program") == *"on cpu" ]]
mv "$scratch/moved" "$tree"

# Away from its tree, the build finds the library by pkg-config or by the variable.
cp -r "$tree/share/polykern/rust" "$scratch/apart"
mkdir "$scratch/apart/polykern-sys/examples"
echo 'fn main() { println!("{:?}", unsafe { std::ffi::CStr::from_ptr(polykern_sys::pk_version()) }); }' \
  >"$scratch/apart/polykern-sys/examples/version.rs"
build_apart=(cargo build --quiet --manifest-path "$scratch/apart/polykern-sys/Cargo.toml" --example version)
for setting in "PKG_CONFIG_PATH=$tree/lib/pkgconfig" "POLYKERN_LIB_DIR=$tree/lib"; do
  env "$setting" "${build_apart[@]}"
  grep -qxF "version = $("$CARGO_TARGET_DIR/debug/examples/version")" "$scratch/apart/Cargo.toml"
done
POLYKERN_LIB_DIR=$scratch fails_with 'set it to the absolute path' "${build_apart[@]}"

"$root/tools/with-rig" vulkan cargo test --quiet --test wrapper
[[ $("$root/tools/with-rig" vulkan "$program") == *"on vulkan" ]]
