"""
Kernels in CUDA-style C++, and arrays, on CUDA, HIP, Level Zero, Vulkan or the CPU.

See [`DeviceArray`](@ref), [`Kernel`](@ref) and [`launch`](@ref). [`Polykern.C`](@ref) is the whole C interface.
"""
module Polykern

using Base.Broadcast: Broadcasted
using Base.ScopedValues: ScopedValue, with
using LinearAlgebra: LinearAlgebra, Adjoint, Transpose
using Random: Random, AbstractRNG

export DeviceArray, DeviceMatrix, DeviceVector, Kernel, KernelModule, PolykernError, Queue
export allowscalar, launch, synchronize
public C, backends, default_queue, device_info, fill, ones, queue_of, set_distinct!, suggest_size, variable, zeros
public bfft, bfft!, brfft, fft, fft!, fftfreq, fftshift, ifft, ifft!, ifftshift, irfft, rfft, rfftfreq

include("c.jl")
include("errors.jl")
include("collector.jl")
include("queue.jl")
include("elements.jl")
include("device_array.jl")
include("copies.jl")
include("views.jl")
include("indexing.jl")
include("tape.jl")
include("interpreter.jl")
include("traced_functions.jl")
include("evaluation.jl")
include("broadcast.jl")
include("reductions.jl")
include("sorting.jl")
include("linear_algebra.jl")
include("factorizations.jl")
include("fft.jl")
include("layouts.jl")
include("kernels.jl")

__init__() = atexit(finish_work)

end
