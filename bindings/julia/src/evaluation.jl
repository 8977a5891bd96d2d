# Handing a tape's formula to the library, which defers it and fuses it with the work around it.

"The status of `pk_array_evaluate` for `result`, which becomes the last term."
function submit(tape::Tape, result::Traced{T}, into, out) where {T}
    result.place == length(tape.terms) - 1 || emit(T, C.PK_TERM_CONVERT, C.pk_function(0), :x, result)
    return GC.@preserve tape C.pk_array_evaluate(tape.queue, tape.terms, length(tape.terms), into, out)
end

function evaluate!(target::DeviceArray, tape::Tape, result::Traced)
    stored = converted(tape, require_element(eltype(target)), result)
    check_with_memory(() -> submit(tape, stored, target, C_NULL))
    return target
end

function evaluate(tape::Tape, result::Traced{T}, dims::Dims{N}) where {T, N}
    # A tuple of one number gives a broadcast a dimension that none of the arrays may have.
    any(x -> ndims(x) == N, tape.arrays) || return evaluate!(DeviceArray{T}(undef, dims; tape.queue), tape, result)
    return allocate(out -> submit(tape, result, C_NULL, out), DeviceArray{T, N}, tape.queue)
end

"""
Calls `use` with the library's array of the values of `result`, and then releases that. The library does not store an
array that is released before its work starts, and the garbage collector would be too late.
"""
function with_values(use::F, result::Traced) where {F}
    tape = result.tape
    length(tape.terms) == 1 && return GC.@preserve tape use(only(tape.terms).value.array)
    handle = output(out -> submit(tape, result, C_NULL, out), C.pk_array)
    try
        return use(handle)
    finally
        C.pk_array_release(handle)
    end
end

"The stand-in for `f` of the elements of arrays of one size."
function trace_elements(f::F, x::DeviceArray, rest::DeviceArray...) where {F}
    tape = Tape(x.queue)
    inputs = map(array -> input!(tape, array), (x, rest...))
    return trace(() -> call_on(tape, f, inputs...), tape)
end
