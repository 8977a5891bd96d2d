"""
    DeviceArray(array; queue)
    DeviceArray{T}(array; queue)
    DeviceArray{T}(undef, dims...; queue)

A column-major array in a device's memory, of any bits type. `Array(x)` copies it back. Work on it runs on its queue,
in order, and only what hands something to the host waits. Reading one element at a time needs [`allowscalar`](@ref).

The garbage collector frees it, and `finalize(x)` does so at once.
"""
mutable struct DeviceArray{T, N} <: AbstractArray{T, N}
    # The library is row-major, so it has the axes in reverse order, and then a record's lanes.
    const handle::C.pk_array
    const dims::Dims{N}
    const queue::Queue

    function DeviceArray{T, N}(handle::C.pk_array, queue::Queue) where {T, N}
        shape = output(out -> C.pk_array_get_info(handle, out), C.pk_array_info).shape
        return finalizer(C.pk_array_release, new(handle, ntuple(dim -> unsafe_load(shape, N + 1 - dim), N), queue))
    end
end

const DeviceVector{T} = DeviceArray{T, 1}
const DeviceMatrix{T} = DeviceArray{T, 2}
const DeviceVecOrMat{T} = Union{DeviceVector{T}, DeviceMatrix{T}}
const DeviceRow{T} = Union{Adjoint{T, <:DeviceVector}, Transpose{T, <:DeviceVector}}

Base.size(x::DeviceArray) = x.dims
Base.unsafe_convert(::Type{C.pk_array}, x::DeviceArray) = x.handle

"It borrows `x`, which the caller must preserve."
value(x::DeviceArray) = C.pk_value(; kind = C.PK_VALUE_ARRAY, array = x.handle)

library_shape(T::Type, dims::Dims) = Int64[reverse(dims)..., lanes(T)...]
library_axis(x::DeviceArray, dim::Integer) = Int32(ndims(x) - dim)

"The array whose handle `call` writes to its argument, over memory that exists."
function adopt(call::F, ::Type{DeviceArray{T, N}}, queue::Queue) where {F, T, N}
    handle = Ref(C.pk_array(0))
    check_with_memory(() -> call(handle))
    return DeviceArray{T, N}(handle[], queue)
end

"The same, over new memory."
function allocate(call::F, ::Type{DeviceArray{T, N}}, queue::Queue) where {F, T, N}
    x = adopt(call, DeviceArray{T, N}, queue)
    note_allocation(queue.collector, length(x) * sizeof(T))
    return x
end

function DeviceArray{T, N}(::UndefInitializer, dims::Dims{N}; queue::Queue = default_queue()) where {T, N}
    any(<(0), dims) && throw(ArgumentError("an array can't have the size $dims"))
    kind, shape = dtype(T), library_shape(T, dims)
    return allocate(out -> C.pk_array_create(queue, kind, shape, length(shape), out), DeviceArray{T, N}, queue)
end
DeviceArray{T}(::UndefInitializer, dims::Dims{N}; options...) where {T, N} = DeviceArray{T, N}(undef, dims; options...)
(A::Type{<:DeviceArray{T}})(::UndefInitializer, dims::Integer...; options...) where {T} =
    A(undef, Dims(dims); options...)

DeviceArray(source::AbstractArray{T}; options...) where {T} = DeviceArray{T}(source; options...)
DeviceVector(source::AbstractVector{T}; options...) where {T} = DeviceArray{T}(source; options...)
DeviceMatrix(source::AbstractMatrix{T}; options...) where {T} = DeviceArray{T}(source; options...)
DeviceArray{T}(source::AbstractArray{<:Any, N}; options...) where {T, N} = DeviceArray{T, N}(source; options...)
DeviceArray{T, N}(source::AbstractArray{<:Any, N}; options...) where {T, N} =
    assign!(DeviceArray{T, N}(undef, size(source); options...), source)

function DeviceArray{T, N}(source::DeviceArray{S, N}; queue::Queue = source.queue) where {T, N, S}
    copied = allocate(out -> C.pk_array_copy(queue, source, C.PK_DTYPE_AUTO, out), DeviceArray{S, N}, queue)
    return T === S ? copied : assign!(similar(copied, T), copied)
end

Base.convert(A::Type{<:DeviceArray}, source::AbstractArray) = source isa A ? source : A(source)
Base.similar(x::DeviceArray, ::Type{T}, dims::Dims) where {T} = DeviceArray{T}(undef, dims; x.queue)
Base.copy(x::DeviceArray) = DeviceArray(x)
Base.deepcopy_internal(x::DeviceArray, seen::IdDict) = get!(() -> copy(x), seen, x)

"`Polykern.fill(value, dims...; queue)` is `Base.fill` on the device."
fill(element, dims...; options...) = fill!(DeviceArray{typeof(element)}(undef, dims...; options...), element)

"`Polykern.zeros(T, dims...; queue)` is `Base.zeros` on the device."
zeros(T::Type, dims...; options...) = fill(zero(T), dims...; options...)
zeros(dims...; options...) = zeros(Float64, dims...; options...)

"`Polykern.ones(T, dims...; queue)` is `Base.ones` on the device."
ones(T::Type, dims...; options...) = fill(one(T), dims...; options...)
ones(dims...; options...) = ones(Float64, dims...; options...)

"The queue that an array's work runs on."
queue_of(x::DeviceArray) = x.queue
synchronize(x::DeviceArray) = synchronize(x.queue)

const SCALARS_ALLOWED = ScopedValue(false)

"""
    allowscalar(f)

Calls `f`, which may read and write single elements of device arrays: `allowscalar(() -> x[3])`. Each read waits for
the device, so elsewhere it is an error, lest a generic loop take a million times too long.
"""
allowscalar(f) = with(f, SCALARS_ALLOWED => true)

function require_scalars()
    SCALARS_ALLOWED[] && return
    throw(ArgumentError("a DeviceArray was used one element at a time, which is very slow; \
        work on whole arrays, copy it with `Array(x)`, or wrap the code in `allowscalar() do ... end`"))
end

# The REPL shows the corners of a large array, and only those are read.
Base.show(io::IO, mime::MIME"text/plain", x::Union{DeviceArray, DeviceRow}) =
    allowscalar(() -> invoke(show, Tuple{IO, typeof(mime), AbstractArray}, io, mime, x))
Base.show(io::IO, x::DeviceArray) = show(io, Array(x))
