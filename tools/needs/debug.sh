# shellcheck shell=bash
install_missing gdb
