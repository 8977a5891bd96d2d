"`x` with other `dims`. `copy` is one of `PK_COPY_*`."
function reshaped(x::DeviceArray{T}, dims::Dims{N}, copy) where {T, N}
    size(x) == dims && return x::DeviceArray{T, N}
    shape = library_shape(T, dims)
    return adopt(out -> C.pk_array_reshape(x.queue, x, shape, length(shape), copy, out), DeviceArray{T, N}, x.queue)
end

"The elements in column-major order, for reading."
flat(x::DeviceArray) = reshaped(x, (length(x),), C.PK_COPY_IF_NEEDED)

function Base.reshape(x::DeviceArray, dims::Dims)
    prod(dims) == length(x) && all(>=(0), dims) ||
        throw(DimensionMismatch("an array of size $(size(x)) can't be reshaped to $dims"))
    try
        return reshaped(x, dims, C.PK_COPY_NEVER)
    catch failure
        has_gaps = output(out -> C.pk_array_get_info(x, out), C.pk_array_info).contiguous == 0
        has_gaps && failure isa PolykernError || rethrow()
    end
    throw(ArgumentError("no strides give this view of size $(size(x)) the size $dims; `copy` it first"))
end

const Strided = Union{Int, AbstractRange{<:Integer}}

library_index(index::Int) = C.pk_index(; kind = C.PK_INDEX_INTEGER, start = index - 1)
library_index(index::DeviceArray) = C.pk_index(; kind = C.PK_INDEX_ARRAY, array = index.handle)

function library_index(range::AbstractRange{<:Integer})
    isempty(range) && return C.pk_index(; kind = C.PK_INDEX_SLICE, step = 1)
    start, stop = first(range) - 1, Int(last(range)) - 1 + Int(sign(step(range)))
    return C.pk_index(; kind = C.PK_INDEX_SLICE, start, stop = stop < 0 ? typemin(Int) : stop, step = step(range))
end

library_indices(indices::Tuple) = C.pk_index[map(library_index, reverse(indices))...]

"A view, from an index within bounds for each dimension."
function strided_view(x::DeviceArray{T, N}, indices::NTuple{N, Strided}) where {T, N}
    Result = DeviceArray{T, length(filter(index -> index isa AbstractRange, indices))}
    return adopt(out -> C.pk_array_index(x, library_indices(indices), N, out), Result, x.queue)
end

"The size that `x` has for so many indices: one index is linear, and further dimensions have length 1."
indexed_size(x::DeviceArray, indices::Tuple) =
    length(indices) == 1 ? (length(x),) : ntuple(dim -> size(x, dim), length(indices))

function Base.view(x::DeviceArray, given...)
    indices = to_indices(x, given)
    indices isa Tuple{Vararg{Strided}} ||
        throw(ArgumentError("a view of a DeviceArray takes integers, ranges and colons; use `x[...]` for a copy"))
    checkbounds(x, indices...)
    return strided_view(reshape(x, indexed_size(x, indices)), indices)
end

function permuted(x::DeviceArray{T, N}, order) where {T, N}
    length(order) == N && isperm(order) || throw(ArgumentError("$order is no permutation of $N dimensions"))
    axes = Int32[(library_axis(x, order[dim]) for dim in N:-1:1)..., map(_ -> N, lanes(T))...]
    return adopt(out -> C.pk_array_transpose(x, axes, length(axes), out), DeviceArray{T, N}, x.queue)
end

Base.permutedims(x::DeviceArray, order) = copy(permuted(x, order))
Base.transpose(x::DeviceMatrix{<:Element}) = permuted(x, (2, 1))

read_only(x::DeviceArray) = adopt(out -> C.pk_array_read_only(x, out), typeof(x), x.queue)

# That of a complex matrix is a copy, so a write to it would never reach the matrix.
Base.adjoint(x::DeviceMatrix{<:Element}) = eltype(x) <: Complex ? read_only(conj.(transpose(x))) : transpose(x)

function as_matrix(row::DeviceRow)
    matrix = reshape(parent(row), size(row))
    return row isa Adjoint && eltype(row) <: Complex ? conj.(matrix) : matrix
end

function flipped(x::DeviceArray, dims)
    chosen = dims isa Colon ? (1:ndims(x)) : dims
    all(in(1:ndims(x)), chosen) && allunique(chosen) || throw(ArgumentError("$dims are no dimensions of $(summary(x))"))
    return strided_view(x, ntuple(dim -> dim in chosen ? (size(x, dim):-1:1) : (1:1:size(x, dim)), ndims(x)))
end

for Kind in (:DeviceArray, :DeviceVector)
    @eval Base.reverse(x::$Kind; dims = :) = copy(flipped(x, dims))
    @eval Base.reverse!(x::$Kind; dims = :) = spread!(x, flipped(x, dims))
end

"The same view under another element type: a record for its lanes, which run along the first dimension, or the reverse."
retyped(A::Type{<:DeviceArray}, x::DeviceArray) = adopt(out -> C.pk_array_index(x, C_NULL, 0, out), A, x.queue)
