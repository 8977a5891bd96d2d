# The package against Base, on the CPU. It needs two threads beside the main one.
include("support.jl")

@testset "Polykern" begin
    @test isempty(detect_ambiguities(Polykern))
    include("arrays.jl")
    include("algorithms.jl")
    include("broadcast.jl")
    include("element_types.jl")
    include("factorizations.jl")
    include("fft.jl")
    include("kernels.jl")
    include("layouts.jl")
end
