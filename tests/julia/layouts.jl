struct Wrapped
    data::NTuple{2, Float32}
end

@enum Colour::Int32 red = 1

@testset "a struct is matched by its fields' names and types" begin
    kernels = KernelModule("""
        struct Range { float low, high; };
        struct Nested { Range ranges[2]; const float* data; int colour; };
        __global__ void range(float* out, Range r) { out[0] = r.low, out[1] = r.high; }
        __global__ void ranges(float* out, const Range* r) { out[0] = r->low, out[1] = r->high; }
        __global__ void nested(float* out, Nested n) { out[0] = n.colour, out[1] = n.ranges[1].high; }
        __global__ void number(float* out, float x) { out[0] = x; }
        """)
    named = Dict(name => Kernel(kernels, name) for name in ("range", "ranges", "nested", "number"))
    function seen(name, argument)
        out = Polykern.zeros(Float32, 2)
        launch(named[name], out, argument; grid = 1, block = 1)
        return Array(out)
    end
    right, swapped = (low = 1f0, high = 9f0), (high = 9f0, low = 1f0)
    for value in (right, (1f0, 9f0), Wrapped((1, 9)), reinterpret(NTuple{8, UInt8}, (1f0, 9f0)))
        @test seen("range", value) == seen("ranges", DeviceArray([value])) == [1, 9]
    end
    @test seen("nested", (ranges = (right, right), data = C_NULL, colour = red)) == [1, 9]
    @test_throws "(high, low) and (low, high)" seen("range", swapped)
    @test_throws "(high, low) and (low, high)" seen("ranges", DeviceArray([swapped]))
    @test_throws "`r.high` is of type Int32" seen("range", (low = 1f0, high = Int32(9)))
    @test_throws "the fields are (both)" seen("range", (both = 1.0,))
    @test_throws "`n.ranges[]`" seen("nested", (ranges = (right, swapped), data = C_NULL, colour = red))
    @test_throws "`n.data`" seen("nested", (ranges = (right, right), data = 0.0, colour = red))
    @test_throws "`x` is of type Colour" seen("number", red)
end
