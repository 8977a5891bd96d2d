"The library's axis, the keys and the `pk_sort_options` for Base's keywords. Every sort is stable, whatever `alg` is."
function sort_plan(x::DeviceArray; dims = nothing, by = identity, lt = isless, rev = false, alg = nothing)
    dims === nothing && ndims(x) != 1 && throw(UndefKeywordError(:dims))
    dim = something(dims, 1)
    dim in 1:ndims(x) || throw(ArgumentError("`dims` is $dim, and the array has $(ndims(x)) dimensions"))
    lt === isless || throw(ArgumentError("a DeviceArray is sorted by `isless`; give another order with `by` and `rev`"))
    keys = by === identity ? x : by.(x)
    eltype(keys) <: Union{Whole, Float} ||
        throw(ArgumentError("a device can't order $(eltype(keys)); give a real key with `by`"))
    flags = C.PK_SORT_SIGNED_ZEROS | (something(rev, false) ? C.PK_SORT_DESCENDING : zero(UInt32))
    return library_axis(x, dim), keys, Ref(C.pk_sort_options(; flags))
end

function sort_into!(target::DeviceArray, x::DeviceArray; options...)
    axis, keys, settings = sort_plan(x; options...)
    if keys !== x
        sorted = allocate(typeof(x), x.queue) do out
            C.pk_array_sort_by_key(x.queue, keys, x, axis, settings, C_NULL, out)
        end
        return spread!(target, sorted)
    end
    check_with_memory(() -> C.pk_array_sort(x.queue, x, axis, settings, target, C_NULL))
    return target
end

function permutation(x::DeviceArray{<:Any, N}; options...) where {N}
    axis, keys, settings = sort_plan(x; options...)
    positions = allocate(out -> C.pk_array_argsort(x.queue, keys, axis, settings, out), DeviceArray{Int, N}, x.queue)
    N == 1 && return positions .+= 1
    # Base gives linear indices into the whole array.
    dim = N - axis
    before, along, after = prod(size(x)[1:(dim - 1)]), size(x, dim), prod(size(x)[(dim + 1):end])
    lines = reshape(positions, before, along, after)
    lines .= (1:before) .+ before .* (lines .+ along .* reshape(DeviceArray(0:(after - 1); x.queue), 1, 1, after))
    return positions
end

# Base has one method for vectors and another for the rest.
for Kind in (:DeviceArray, :DeviceVector)
    @eval Base.sort(x::$Kind; options...) = sort_into!(similar(x), x; options...)
    @eval Base.sort!(x::$Kind; options...) = sort_into!(x, x; options...)
end
Base.sortperm(x::DeviceArray; options...) = permutation(x; options...)

"Calls `use` with the library's array of whether `f` holds."
function with_mask(use::F, f, x::DeviceArray) where {F}
    holds = trace_elements(truth ∘ f, x)
    await_quietly(x.queue)
    return with_values(use, holds)
end

"The column-major positions, from 0, at which `f` holds."
find_positions(f, x::DeviceArray) = with_mask(f, x) do mask
    allocate(out -> C.pk_array_find_all(x.queue, mask, C_NULL, out), DeviceVector{Int}, x.queue)
end

for Predicate in (:Function, :(Base.Fix2{typeof(in)}))
    @eval Base.findall(f::$Predicate, x::DeviceArray) = keys_at(x, find_positions(f, x))
end
Base.findall(x::DeviceArray) = findall(identity, x)

function Base.findfirst(f::Function, x::DeviceArray)
    position = with_mask(f, x) do mask
        output(out -> C.pk_array_find_first(x.queue, mask, C_NULL, out), Int64)
    end
    return position < 0 ? nothing : keys(x)[position + 1]
end
Base.findfirst(x::DeviceArray) = findfirst(identity, x)

Base.filter(f, x::DeviceArray) = gather(flat(x), find_positions(f, x), 1)
