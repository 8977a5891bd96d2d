# shellcheck shell=bash
# For the tests of the packages and of the ABI.
install_missing dpkg-dev file make pkgconf xz-utils zstd abigail-tools python3 ||
  say "some tools could not be had, so the packages or the ABI will not be tested"
