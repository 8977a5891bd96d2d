#error "CUB is not supported; <polykern/kernel.h> has reductions and scans for subgroups and blocks"
