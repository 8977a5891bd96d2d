Base.checkindex(::Type{Bool}, axis::AbstractUnitRange, index::DeviceArray{<:Union{Signed, Unsigned}}) =
    all(i -> (first(axis) <= i) & (i <= last(axis)), index)

"How far apart the elements along each dimension are in a linear index, and the dimensions' lengths."
linear_steps(x::DeviceArray) = DeviceArray(Int[prod(size(x)[1:(dim - 1)]) for dim in 1:ndims(x)]; x.queue)
lengths(x::DeviceArray) = DeviceArray(Int[size(x)...]; x.queue)

function linear_indices(x::DeviceArray{<:Any, N}, index::DeviceArray{CartesianIndex{N}, M}) where {N, M}
    parts = retyped(DeviceArray{Int, M + 1}, index)
    all((1 .<= parts) .& (parts .<= lengths(x))) || throw(BoundsError(x, (index,)))
    return reshape(sum((parts .- 1) .* linear_steps(x); dims = 1, init = 1), size(index))
end

"The keys of `x` for positions that count from 0."
keys_at(::DeviceVector, positions::DeviceVector{Int}) = positions .+= 1

function keys_at(x::DeviceArray{<:Any, N}, positions::DeviceVector{Int}) where {N}
    parts = reshape(positions, 1, length(positions)) .÷ linear_steps(x) .% lengths(x) .+ 1
    return retyped(DeviceVector{CartesianIndex{N}}, parts)
end

positions_of(index::Strided, ::Queue) = index
positions_of(index::DeviceArray{<:Integer}, ::Queue) = Int.(index) .- 1
positions_of(index::AbstractArray{<:Integer}, queue::Queue) = DeviceArray{Int}(index .- 1; queue)
positions_of(index::AbstractRange{<:Integer}, ::Queue) = index
positions_of(index::Base.LogicalIndex{Int}, queue::Queue) = find_positions(identity, on_device(index.mask, queue))
positions_of(index, ::Queue) =
    throw(ArgumentError("a DeviceArray can't take an index of $(eltype(index)) here; use integers, or a single index"))

on_device(x::DeviceArray, ::Queue) = x
on_device(x::AbstractArray, queue::Queue) = DeviceArray(x; queue)

"Checked indices, each an integer, a range, or an array on the device of positions that count from 0."
function resolve(x::DeviceArray, given::Tuple)
    indices = to_indices(x, given)
    checkbounds(x, indices...)
    return map(index -> positions_of(index, x.queue), indices)
end

function resolve(x::DeviceArray, (mask,)::Tuple{AbstractArray{Bool}})
    checkbounds(x, mask)
    return (find_positions(identity, on_device(mask, x.queue)),)
end

function resolve(x::DeviceArray{<:Any, N}, (index,)::Tuple{AbstractArray{CartesianIndex{N}}}) where {N}
    index isa CartesianIndices && return resolve(x, index.indices)
    return (linear_indices(x, on_device(index, x.queue)) .- 1,)
end

"The view that the integers and ranges select, and the indices that are left to apply to it."
function split_indices(x::DeviceArray, indices::Tuple)
    selected = strided_view(x, map((index, axis) -> index isa Strided ? index : axis, indices, axes(x)))
    kept = filter(index -> !(index isa Int), indices)
    return selected, map(index -> index isa Strided ? (1:length(index)) : index, kept)
end

function gather(x::DeviceArray{T, N}, positions::DeviceArray{Int, M}, dim::Int) where {T, N, M}
    return allocate(DeviceArray{T, N - 1 + M}, x.queue) do out
        C.pk_array_take(x.queue, x, positions, library_axis(x, dim), out)
    end
end

function Base.getindex(x::DeviceArray, given...)
    indices = resolve(x, given)
    indices isa Tuple{Vararg{Int}} && return only(Array(element_view(x, indices)))
    selected, rest = split_indices(reshaped(x, indexed_size(x, indices), C.PK_COPY_IF_NEEDED), indices)
    indices isa Tuple{Vararg{Strided}} && return copy(selected)
    await_quietly(x.queue)
    # An index may add dimensions, which moves only those behind it.
    for dim in length(rest):-1:1
        rest[dim] isa DeviceArray && (selected = gather(selected, rest[dim], dim))
    end
    return selected
end

function element_view(x::DeviceArray, indices::Tuple{Vararg{Int}})
    require_scalars()
    return strided_view(x, Tuple(CartesianIndices(x)[indices...]))
end

function scatter!(x::DeviceArray{T}, source::AbstractArray, indices::Tuple, distinct::Bool) where {T}
    count(index -> index isa DeviceArray, indices) == 1 ||
        throw(ArgumentError("assigning to a DeviceArray takes one array among the indices; use one of CartesianIndex"))
    values = assign!(similar(x, Dims(Iterators.flatten(map(size, indices)))), source)
    await_quietly(x.queue)
    set = distinct ? C.pk_array_set_distinct : C.pk_array_set
    GC.@preserve indices values check_with_memory() do
        set(x.queue, x, library_indices(indices), length(indices), Ref(value(values)))
    end
    return x
end

may_repeat(index) = index isa AbstractArray && !(index isa Union{AbstractRange, AbstractArray{Bool}})

Base.setindex!(x::DeviceArray, source, given...) = store!(x, source, given, !any(may_repeat, given))

"""
    Polykern.set_distinct!(x, source, indices...)

`x[indices...] = source` for indices that name no element twice, which spares the search for the last write.
"""
set_distinct!(x::DeviceArray, source, given...) = store!(x, source, given, true)

function store!(x::DeviceArray, source, given::Tuple, distinct::Bool)
    indices = resolve(x, given)
    indices isa Tuple{Vararg{Int}} && return (fill!(element_view(x, indices), source); x)
    Base.setindex_shape_check(source, map(length, indices)...)
    shaped = reshaped(x, indexed_size(x, indices), C.PK_COPY_IF_NEEDED)
    selected, rest = split_indices(shaped, indices)
    indices isa Tuple{Vararg{Strided}} ? assign!(selected, source) : scatter!(selected, source, rest, distinct)
    # A linear index into a view with gaps went to a copy.
    output(out -> C.pk_array_may_overlap(x, shaped, out), UInt32) == 0 && assign!(x, shaped)
    return x
end

"The left side of `x[indices...] .= ...`, where no view can stand for it."
struct Selection{A <: DeviceArray, I <: Tuple}
    array::A
    indices::I
end

function Base.dotview(x::DeviceArray, given...)
    is_view = all(index -> index isa Union{Integer, AbstractRange{<:Integer}, Colon, CartesianIndex}, given)
    return is_view && (length(given) > 1 || ndims(x) == 1) ? view(x, given...) : Selection(x, given)
end

for Source in (:Any, :(Broadcasted{<:Any}))
    @eval function Broadcast.materialize!(target::Selection, source::$Source)
        values = Broadcast.materialize!(target.array[target.indices...], source)
        target.array[target.indices...] = values
        return values
    end
end
