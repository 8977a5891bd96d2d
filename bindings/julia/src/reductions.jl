const REDUCTIONS = IdDict{Any, C.pk_reduction}(
    (+) => C.PK_REDUCE_SUM, Base.add_sum => C.PK_REDUCE_SUM,
    (*) => C.PK_REDUCE_PRODUCT, Base.mul_prod => C.PK_REDUCE_PRODUCT,
    min => C.PK_REDUCE_MIN, max => C.PK_REDUCE_MAX,
    (&) => C.PK_REDUCE_AND, (|) => C.PK_REDUCE_OR, xor => C.PK_REDUCE_XOR,
)

compares_floats(op, T::Type) = T <: Float && op in (min, max)

"Calls `use` with the `pk_reduction` and the `pk_reduce_options` that fold with `op` in the type `T`."
function with_reduction(
        use::F, op, T::Type, init, queue::Queue; axes = nothing, map = C_NULL, orders_zeros = true,
    ) where {F}
    reduction = get(REDUCTIONS, op) do
        throw(ArgumentError("a DeviceArray can't be reduced by `$op`; use +, *, min, max, &, | or xor"))
    end
    identity, tape, combine = C.pk_value(), Tape(queue), ""
    # The library's own min and max take the two zeros for equal.
    if orders_zeros && compares_floats(op, T)
        reduction, identity = C.PK_REDUCE_CUSTOM, value(op === min ? Inf : -Inf)
        combine = expression_code(tape, op(Traced{T}(tape, "a"), Traced{T}(tape, "b")))
    end
    declarations = preamble(tape)
    GC.@preserve axes combine declarations begin
        options = C.pk_reduce_options(;
            flags = axes === nothing ? 0 : C.PK_REDUCE_KEEP_AXES,
            axes = axes === nothing ? C_NULL : pointer(axes), axis_count = axes === nothing ? 0 : length(axes),
            dtype = dtype(require_element(T)), map, initial = init === nothing ? C.pk_value() : value(convert(T, init)),
            combine = pointer(combine), identity, preamble = pointer(declarations),
        )
        return use(reduction, Ref(options))
    end
end

function reduced_axes(x::DeviceArray, dims)
    all(dim -> dim isa Integer && dim >= 1, dims) || throw(ArgumentError("`dims` is $dims; pass dimensions from 1 up"))
    return Int32[library_axis(x, dim) for dim in 1:ndims(x) if dim in dims]
end

function fold(op, T::Type, x::DeviceArray, map, ::Colon, init)
    await_quietly(x.queue)
    total(orders_zeros) = with_reduction(op, T, init, x.queue; map, orders_zeros) do reduction, options
        number(T, output(out -> C.pk_array_reduce_to_host(x.queue, reduction, x, options, out, C_NULL), C.pk_value))
    end
    # Telling the zeros apart takes several times as long, and matters only where one of them wins.
    quick = total(false)
    return iszero(quick) && compares_floats(op, T) ? total(true) : quick
end

function fold(op, T::Type, x::DeviceArray, map, dims, init)
    result = with_reduction(op, T, init, x.queue; map, axes = reduced_axes(x, dims)) do reduction, options
        allocate(DeviceArray{T, ndims(x)}, x.queue) do out
            C.pk_array_reduce(x.queue, reduction, x, options, C_NULL, out)
        end
    end
    return init === nothing ? result : convert(DeviceArray{typeof(init)}, result)
end

folded_type(op, E::Type, init) = typeof(op(init === nothing ? one(E) : init, one(E)))

function Base.mapreduce(f, op, x::DeviceArray, rest::DeviceArray...; dims = :, init = nothing)
    require_one_size(x, rest...)
    if !isempty(x)
        tape, element = trace_for_fusion(f, x, rest...)
        T = folded_type(op, type_of(element), init)
        return with_expression(map -> fold(op, T, tape.operands[1], map, dims, init), tape, element; after_array = true)
    end
    # Without elements the result is a matter of types, and of Base's rules for them.
    hosts = map(array -> Array{eltype(array)}(undef, size(array)), (x, rest...))
    result = mapreduce(f, op, hosts...; dims, (init === nothing ? (;) : (; init))...)
    return dims isa Colon ? result : DeviceArray(result; x.queue)
end

truth(x::Union{Bool, Traced{Bool}}) = x
truth(x) = throw(ArgumentError("a condition has the type $(x isa Operand ? type_of(x) : typeof(x)); it must be a Bool"))

Base.count(f, x::DeviceArray; dims = :, init = 0) = mapreduce(truth ∘ f, +, x; dims, init)
Base.count(x::DeviceArray; options...) = count(identity, x; options...)
Base.any(f::Function, x::DeviceArray; dims = :) = mapreduce(truth ∘ f, |, x; dims, init = false)
Base.all(f::Function, x::DeviceArray; dims = :) = mapreduce(truth ∘ f, &, x; dims, init = true)
Base.any(x::DeviceArray; options...) = any(identity, x; options...)
Base.all(x::DeviceArray; options...) = all(identity, x; options...)
Base.extrema(x::DeviceArray) = (minimum(x), maximum(x))

with_key(x::DeviceArray, extreme) = (extreme, findfirst(isequal(extreme), x))
Base.findmax(x::DeviceArray) = with_key(x, maximum(x))
Base.findmin(x::DeviceArray) = with_key(x, minimum(x))
Base.argmax(x::DeviceArray) = findmax(x)[2]
Base.argmin(x::DeviceArray) = findmin(x)[2]

function Base.accumulate!(op, target::DeviceArray{R}, x::DeviceArray{E}; dims = nothing, init = nothing) where {R, E}
    dims === nothing && ndims(x) != 1 && throw(ArgumentError("`dims` must be given for $(summary(x))"))
    require_one_size(target, x)
    axes = reduced_axes(x, something(dims, 1)::Integer)
    isempty(axes) && return copyto!(target, x)
    T = folded_type(op, E, init)
    result = T === R ? target : similar(x, T)
    with_reduction(op, T, init, x.queue) do reduction, options
        check_with_memory(() -> C.pk_array_scan(x.queue, reduction, x, only(axes), options, result, C_NULL))
    end
    return T === R ? target : copyto!(target, result)
end

# Base adds up a vector of floats in pairs, by a loop of its own.
Base.cumsum!(target::DeviceArray, x::DeviceVector; dims::Integer = 1) = accumulate!(Base.add_sum, target, x; dims)
