# What holds only where Julia optimises: a launch allocates nothing.
using Polykern

allocated(kernel, x) = @allocated launch(kernel, x, 3; grid = 1, block = (1, 1))

kernel, x = Kernel("__global__ void add(int* x, int amount) { *x += amount; }", "add"), DeviceArray(Int32[1])
@assert minimum(allocated(kernel, x) for _ in 1:2) == 0
@assert Array(x) == [7]
@assert string(pkgversion(Polykern)) == unsafe_string(Polykern.C.pk_version())
