# shellcheck shell=bash
# DLPack's own header, against which tests/interop checks the tensors.
install_missing libdlpack-dev || say "dlpack.h could not be installed, so the tests of tensors will be skipped"
