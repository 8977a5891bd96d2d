const REDUCTIONS = IdDict{Any, C.pk_reduction}(
    (+) => C.PK_REDUCE_SUM, Base.add_sum => C.PK_REDUCE_SUM,
    (*) => C.PK_REDUCE_PRODUCT, Base.mul_prod => C.PK_REDUCE_PRODUCT,
    min => C.PK_REDUCE_MIN, max => C.PK_REDUCE_MAX,
    (&) => C.PK_REDUCE_AND, (|) => C.PK_REDUCE_OR, xor => C.PK_REDUCE_XOR,
)

library_reduction(op) = get(REDUCTIONS, op) do
    throw(ArgumentError("a DeviceArray can't be reduced by `$op`; use +, *, min, max, &, | or xor"))
end

# The library's own min and max take the two zeros for equal, and it defers no reduction by other code. So floats are
# compared as integers that have their order.
compares_floats(op, T::Type) = T <: Float && op in (min, max)
key_type(op, T::Type) = !compares_floats(op, T) ? T : T === Float64 ? Int64 : Int32

reinterpreted(T::Type, x::Number) = reinterpret(T, x)
reinterpreted(T::Type, x::Traced) = applied(T, "__builtin_bit_cast($(BIT_CASTS[T]), x)", x)
const BIT_CASTS = IdDict{Type, String}(Int32 => "int32_t", Int64 => "int64_t", Float32 => "float", Float64 => "double")

"Reverses the order of the negative integers, and is its own inverse."
mirrored(bits::Operand) = ifelse(bits < 0, bits ⊻ typemax(type_of(bits)), bits)

"What the library combines for an element of type `T`. A NaN gets the key that wins."
function to_key(op, T::Type, x::Traced)
    compares_floats(op, T) || return x
    K, float = key_type(op, T), cast(promote_type(T, Float32), cast(T, x))
    return ifelse(isnan(float), op === min ? typemin(K) : typemax(K), mirrored(reinterpreted(K, float)))
end

"The result of a reduction whose keys have combined to `key`."
function from_key(op, T::Type, key::Operand, init)
    total = compares_floats(op, T) ? T(reinterpreted(promote_type(T, Float32), mirrored(key))) : key
    return init === nothing ? total : op(convert(T, init), total)
end

function reduced_axes(x::DeviceArray, dims)
    all(dim -> dim isa Integer && dim >= 1, dims) || throw(ArgumentError("`dims` is $dims; pass dimensions from 1 up"))
    return Int32[library_axis(x, dim) for dim in 1:ndims(x) if dim in dims]
end

"Defers the reduction of the keys, and gives the status. The library would not defer one with an initial value."
function reduce_keys(op, T::Type, key::Traced, axes, out)
    reduction, kind = library_reduction(op), dtype(require_element(key_type(op, T)))
    return with_values(key) do keys
        GC.@preserve axes begin
            options = C.pk_reduce_options(;
                flags = C.PK_REDUCE_KEEP_AXES, axes = pointer(axes), axis_count = length(axes), dtype = kind,
            )
            C.pk_array_reduce(key.tape.queue, reduction, keys, Ref(options), C_NULL, out)
        end
    end
end

folded_type(op, E::Type, init) = typeof(op(init === nothing ? one(E) : init, one(E)))

function read_total(op, T::Type, total::C.pk_array, queue::Queue, init)
    await_quietly(queue)
    key = output(out -> C.pk_array_read_element(queue, total, 0, out), C.pk_value)
    return from_key(op, T, number(key_type(op, T), key), init)
end

function finish_totals(op, T::Type, totals::C.pk_array, queue::Queue, init, ::Val{N}) where {N}
    if init === nothing && !compares_floats(op, T)
        return allocate(out -> C.pk_array_index(totals, C_NULL, 0, out), DeviceArray{T, N}, queue)
    end
    tape, R = Tape(queue), init === nothing ? T : typeof(init)
    key = add_term!(tape, key_type(op, T), value_term(C.pk_value(; kind = C.PK_VALUE_ARRAY, array = totals)))
    result = converted(tape, R, from_key(op, T, key, init))
    return allocate(out -> submit(tape, result, C_NULL, out), DeviceArray{R, N}, queue)
end

@noinline function start_fold(f::F, op, dims, init, x::DeviceArray, rest::DeviceArray...) where {F}
    element = trace_elements(f, x, rest...)
    T = folded_type(op, type_of(element), init)
    key, axes = to_key(op, T, element), reduced_axes(x, dims isa Colon ? (1:ndims(x)) : dims)
    return T, output(out -> reduce_keys(op, T, key, axes, out), C.pk_array)
end

@noinline function finish_fold(op, T::Type, totals::C.pk_array, queue::Queue, dims, init, rank::Val)
    try
        return dims isa Colon ? read_total(op, T, totals, queue, init) : finish_totals(op, T, totals, queue, init, rank)
    finally
        C.pk_array_release(totals)
    end
end

# Inlined, the caller lets go of an argument such as that of `sum(a .* b)` before the wait, and it is never stored.
@inline function Base.mapreduce(f, op, x::DeviceArray, rest::DeviceArray...; dims = :, init = nothing)
    require_one_size(x, rest...)
    isempty(x) && return fold_empty(f, op, dims, init, x, rest...)
    queue = x.queue
    T, totals = start_fold(f, op, dims, init, x, rest...)
    return finish_fold(op, T, totals, queue, dims, init, Val(ndims(x)))
end

@noinline function fold_empty(f, op, dims, init, x::DeviceArray, rest::DeviceArray...)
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

const SMALLER = "a < b || a != a || (a == b && signbit(a)) ? a : b"
const LARGER = "b < a || a != a || (a == b && signbit(b)) ? a : b"

function scan!(op, target::DeviceArray{T}, x::DeviceArray, axis::Int32, init) where {T}
    # Keys would take a second pass over the results.
    reduction = compares_floats(op, T) ? C.PK_REDUCE_CUSTOM : library_reduction(op)
    options = C.pk_reduce_options(;
        dtype = dtype(require_element(T)), initial = init === nothing ? C.pk_value() : value(convert(T, init)),
        combine = pointer(op === min ? SMALLER : LARGER), identity = value(op === min ? Inf : -Inf),
    )
    return check_with_memory(() -> C.pk_array_scan(x.queue, reduction, x, axis, Ref(options), target, C_NULL))
end

function Base.accumulate!(op, target::DeviceArray{R}, x::DeviceArray{E}; dims = nothing, init = nothing) where {R, E}
    dims === nothing && ndims(x) != 1 && throw(ArgumentError("`dims` must be given for $(summary(x))"))
    require_one_size(target, x)
    axes = reduced_axes(x, something(dims, 1)::Integer)
    isempty(axes) && return copyto!(target, x)
    T = folded_type(op, E, init)
    result = T === R ? target : similar(x, T)
    scan!(op, result, x, only(axes), init)
    return T === R ? target : copyto!(target, result)
end

# Base adds up a vector of floats in pairs, by a loop of its own.
Base.cumsum!(target::DeviceArray, x::DeviceVector; dims::Integer = 1) = accumulate!(Base.add_sum, target, x; dims)
