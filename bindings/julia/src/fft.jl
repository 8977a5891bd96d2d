# Fourier transforms, with the names and the conventions of AbstractFFTs.jl.

"The library takes the half spectrum along its last axis, and Julia along the first of `dims`."
library_axes(x::DeviceArray, dims) = reverse!(Int32[library_axis(x, checked_dim(x, dim)) for dim in dims][:])

checked_dim(x::DeviceArray, dim::Integer) =
    dim in 1:ndims(x) ? dim : throw(ArgumentError("`dims` has $dim, and the array has $(ndims(x)) dimensions"))

part_type(::Type{T}) where {T} = real(T) <: Union{Float16, Float32} ? Float32 : Float64

function transform!(target::DeviceArray, x::DeviceArray, kind, dims; norm = C.PK_FFT_NORM_BACKWARD)
    axes = library_axes(x, dims)
    lengths = Int64[size(eltype(target) <: Real ? target : x, ndims(x) - axis) for axis in axes]
    GC.@preserve axes lengths begin
        options = C.pk_fft_options(; axes = pointer(axes), lengths = pointer(lengths), axis_count = length(axes), norm)
        check_with_memory(() -> C.pk_array_fft(target.queue, kind, x, Ref(options), target, C_NULL))
    end
    return target
end

"A new array like `x`, with another length along the first of `dims`."
resized(x::DeviceArray, T::Type, dims, length::Integer) =
    similar(x, T, Base.setindex(size(x), Int(length), checked_dim(x, first(dims))))

for (name, kind, norm, text) in (
    (:fft, C.PK_FFT_FORWARD, C.PK_FFT_NORM_BACKWARD, "The discrete Fourier transform"),
    (:ifft, C.PK_FFT_INVERSE, C.PK_FFT_NORM_BACKWARD, "The inverse of `fft`"),
    (:bfft, C.PK_FFT_INVERSE, C.PK_FFT_NORM_FORWARD, "`ifft` without the division by the lengths"),
)
    @eval begin
        $(Symbol(name, :!))(x::DeviceArray{<:Complex}, dims = 1:ndims(x)) = transform!(x, x, $kind, dims; norm = $norm)
        $name(x::DeviceArray{T}, dims = 1:ndims(x)) where {T <: Element} =
            transform!(similar(x, Complex{part_type(T)}), x, $kind, dims; norm = $norm)
        @doc $("`Polykern.$name(x, dims)`: $text, along `dims` or all dimensions. `$(name)!` works in place.") $name
    end
end

"`Polykern.rfft(x, dims)` is `fft` of real numbers, with only `n ÷ 2 + 1` results along the first of `dims`."
function rfft(x::DeviceArray{T}, dims = 1:ndims(x)) where {T <: Real}
    target = resized(x, Complex{part_type(T)}, dims, size(x, first(dims)) ÷ 2 + 1)
    return transform!(target, x, C.PK_FFT_FORWARD_FROM_REAL, dims)
end

function to_real(x::DeviceArray{T}, length::Integer, dims, norm) where {T <: Element}
    target = resized(x, part_type(T), dims, length)
    size(x, first(dims)) == length ÷ 2 + 1 ||
        throw(DimensionMismatch("$length real numbers have $(length ÷ 2 + 1) frequencies, not $(size(x, first(dims)))"))
    return transform!(target, x, C.PK_FFT_INVERSE_TO_REAL, dims; norm)
end

"`Polykern.irfft(x, length, dims)` inverts `rfft`, whose input had `length` along the first of `dims`."
irfft(x::DeviceArray, length::Integer, dims = 1:ndims(x)) = to_real(x, length, dims, C.PK_FFT_NORM_BACKWARD)

"`Polykern.brfft(x, length, dims)` is `irfft` without the division by the lengths."
brfft(x::DeviceArray, length::Integer, dims = 1:ndims(x)) = to_real(x, length, dims, C.PK_FFT_NORM_FORWARD)

function shift_frequencies(x::DeviceArray, dims, inverse::Bool)
    axes = library_axes(x, dims)
    return allocate(out -> C.pk_array_fft_shift(x.queue, x, axes, length(axes), inverse, out), typeof(x), x.queue)
end

"`Polykern.fftshift(x, dims)` moves frequency 0 to the middle."
fftshift(x::DeviceArray, dims = 1:ndims(x)) = shift_frequencies(x, dims, false)

"`Polykern.ifftshift(x, dims)` undoes `fftshift`."
ifftshift(x::DeviceArray, dims = 1:ndims(x)) = shift_frequencies(x, dims, true)

frequencies(length::Integer, rate::Real, from_real::Bool, queue::Queue) =
    allocate(DeviceVector{part_type(typeof(rate))}, queue) do out
        C.pk_array_fft_frequencies(queue, dtype(part_type(typeof(rate))), length, 1 / Float64(rate), from_real, out)
    end

"`Polykern.fftfreq(n, rate; queue)` gives the frequencies of `fft`'s results, in the precision of the sampling rate."
fftfreq(length::Integer, rate::Real = 1; queue::Queue = default_queue()) = frequencies(length, rate, false, queue)

"`Polykern.rfftfreq(n, rate; queue)` is the same for `rfft`."
rfftfreq(length::Integer, rate::Real = 1; queue::Queue = default_queue()) = frequencies(length, rate, true, queue)
