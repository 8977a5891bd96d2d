"Copies all of `source` to `target`, which has as many elements, in column-major order."
function assign!(target::DeviceArray{T}, source::AbstractArray) where {T}
    host = source isa Array{T} ? source : copyto!(Array{T}(undef, size(source)), source)
    check_with_memory(() -> C.pk_array_write(target.queue, target, host, C_NULL))
    return target
end

function assign!(target::DeviceArray{T}, source::DeviceArray{S}) where {T, S}
    shaped = reshaped(source, size(target), C.PK_COPY_IF_NEEDED)
    return T === S ? spread!(target, shaped) : (target .= shaped)
end

function spread!(target::DeviceArray, source::Union{DeviceArray, Element})
    GC.@preserve source check_with_memory(() -> C.pk_array_assign(target.queue, target, Ref(value(source))))
    return target
end

function Base.fill!(x::DeviceArray{T}, element) where {T}
    converted = convert(T, element)
    return spread!(x, T <: Element ? converted : DeviceArray(Base.fill(converted); x.queue))
end

function read!(host::Array{T}, x::DeviceArray{T}) where {T}
    await_quietly(x.queue)
    check_with_memory(() -> C.pk_array_read(x.queue, x, host, C_NULL))
    return host
end

Base.Array{T, N}(x::DeviceArray{S, N}) where {T, N, S} = convert(Array{T, N}, read!(Array{S}(undef, size(x)), x))
Base.Array{T, 2}(x::DeviceRow) where {T} = Array{T, 2}(as_matrix(x))

function Base.copyto!(target::Array{T}, source::DeviceArray{S}) where {T, S}
    return T === S && length(target) == length(source) ? read!(target, source) : copyto!(target, Array(source))
end

# Base has methods of its own for some kinds of source, such as a transposed one, which these must not tie with.
for Source in (:AbstractArray, :(Union{Adjoint{<:Any, <:AbstractMatrix}, Transpose{<:Any, <:AbstractMatrix}}))
    @eval Base.copyto!(target::DeviceArray, source::$Source) =
        length(target) == length(source) ? assign!(target, source) : copyto!(target, 1, source, 1, length(source))
end

function span(start::Integer, count::Integer)
    count >= 0 || throw(ArgumentError("$count elements can't be copied"))
    return start:(start + count - 1)
end

part(source::AbstractArray, range) = view(source, range)
part(source::DeviceArray, range) = view(flat(source), range)

function Base.copyto!(target::DeviceArray, to::Integer, source::AbstractArray, from::Integer, count::Integer)
    target[span(to, count)] = part(source, span(from, count))
    return target
end

Base.copyto!(target::Array, to::Integer, source::DeviceArray, from::Integer, count::Integer) =
    copyto!(target, to, Array(part(source, span(from, count))), 1, count)

Base.:(==)(x::DeviceArray{<:Element}, y::DeviceArray{<:Element}) =
    size(x) == size(y) && mapreduce(==, &, x, y; init = true)
Base.:(==)(x::DeviceArray, y::DeviceArray) = Array(x) == Array(y)
Base.:(==)(x::DeviceArray, y::AbstractArray) = Array(x) == y
Base.:(==)(x::AbstractArray, y::DeviceArray) = x == Array(y)

function draw!(call::F, rng::AbstractRNG, x::DeviceArray) where {F}
    generator = C.pk_generator(; seed = rand(rng, UInt64))
    check_with_memory(() -> call(x.queue, Ref(generator), x))
    return x
end

Random.rand!(x::DeviceArray) = Random.rand!(Random.default_rng(), x)
Random.rand!(rng::AbstractRNG, x::DeviceArray{<:Float}) = draw!(C.pk_array_random_uniform, rng, x)
Random.randn!(rng::AbstractRNG, x::DeviceArray{<:Float}) = draw!(C.pk_array_random_normal, rng, x)
Random.rand!(rng::AbstractRNG, x::DeviceArray{<:Whole}) =
    draw!((queue, generator, x) -> C.pk_array_random_integers(queue, generator, C_NULL, C_NULL, x), rng, x)
