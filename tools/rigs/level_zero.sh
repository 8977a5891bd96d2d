# shellcheck shell=bash disable=SC2154  # tools/with-rig sources this file and sets the variables
# The real Level Zero loader and its validation layer, over the test driver of tests/rigs/level_zero,
# which runs kernels on PoCL. Any complaint from that driver fails the command.
#
# Intel's own compiler and driver are unpacked too, where apt has them, for the tests that use them.

prefix=$deps/rig-level_zero
intel=$deps/intel

unpack_intel() {
  local packages package
  # Intel's package, and whatever it needs that this machine lacks.
  packages=$(apt-get install --simulate --reinstall --no-install-recommends intel-opencl-icd libigc1 libigdfcl1 |
    awk '$1 == "Inst" { print $2 }') || return
  echo "with-rig: unpacking Intel's GPU compiler and driver into $intel"
  mkdir -p "$intel/debs"
  # shellcheck disable=SC2086  # one word a package
  (cd "$intel/debs" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" $packages) || return
  for package in "$intel"/debs/*.deb; do dpkg -x "$package" "$intel" || return; done
  rm -r "$intel/debs"
}

rig_setup() {
  conda_environment "$prefix" 'level-zero>=1.24' 'pocl-cpu>=7.1,<8' ocl-icd
  once "$intel/polykern.stamp" intel-opencl-icd unpack_intel ||
    echo "with-rig: apt could not fetch intel-opencl-icd, so the tests of Intel's compiler and driver will skip" >&2
}

rig_environment() {
  export ZE_ENABLE_ALT_DRIVERS=$build/rigs/level_zero/libze_test_driver.so
  [[ -f $ZE_ENABLE_ALT_DRIVERS ]] || unavailable "$ZE_ENABLE_ALT_DRIVERS is not built; run tools/test"
  export ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1 POLYKERN_RIG_COMPLAINTS=$complaints
  export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors POCL_DEVICES=cpu POCL_CACHE_DIR=$build/rigs/level_zero/pocl_cache
  # One build of each kernel serves all block sizes.
  export POCL_WORK_GROUP_SPECIALIZATION=0
  # The test driver changes this as it goes, which is safe among threads only for a variable that exists.
  export POCL_WORK_GROUP_METHOD=loops
  prefer_cxx_runtime_of "$prefix"
  ln -s "$prefix"/lib/{libze_loader,libze_validation_layer,libze_tracing_layer,libOpenCL}.so.1 "$scratch/runtime"
  if [[ -f $intel/polykern.stamp ]]; then export POLYKERN_RIG_INTEL=$intel/usr; fi
}

rig_run() { run_without_complaints "$@"; }
