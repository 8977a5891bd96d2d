# shellcheck shell=bash
# libFuzzer and the sanitizers' runtimes for Clang.
install_missing libclang-rt-22-dev || say "libclang-rt-22-dev could not be had, so the fuzzers will not build"
