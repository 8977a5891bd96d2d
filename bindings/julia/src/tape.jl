# A Julia function becomes a formula of the library's by being called on stand-ins that write down what is done to them.

"The terms of a formula over one element of each array."
mutable struct Tape
    const queue::Queue
    const terms::Vector{C.pk_term}
    # The terms only borrow their handles.
    const arrays::Vector{DeviceArray}
end

Tape(queue::Queue) = Tape(queue, [], [])

"A stand-in for an element of type `T`. It is no `Number`, so no compiled method can take it for one."
struct Traced{T}
    tape::Tape
    place::UInt32  # of its term, from 0
end

const Operand = Union{Traced, Number}

Base.broadcastable(x::Traced) = Ref(x)

# Base would hash the stand-in itself, and a look-up in a `Set` would miss in silence.
Base.hash(x::Traced, seed::UInt) = throw(MethodError(hash, (x, seed)))

# Its text, size and type would be the stand-in's own too.
Base.show(::IO, ::Traced) = throw(ArgumentError("a device can't compute with String; copy the array with `Array(x)`"))
Base.sizeof(::Traced{T}) where {T} = sizeof(T)
Base.isbits(::Traced) = true
Base.eltype(::Type{Traced{T}}) where {T} = T

type_of(::Traced{T}) where {T} = T
type_of(x::Number) = typeof(x)

tape_of(x::Traced, rest...) = x.tape
tape_of(_, rest...) = tape_of(rest...)

function require_element(T::Type)
    T <: Element || throw(ArgumentError("a device can't compute with $T; convert to an integer, float or complex type"))
    return T
end

function add_term!(tape::Tape, @nospecialize(T::Type), term::C.pk_term)
    push!(tape.terms, term)
    return Traced{T}(tape, length(tape.terms) - 1)
end

value_term(value::C.pk_value) = C.pk_term(; kind = C.PK_TERM_VALUE, value)

"An operand of the kernel. A number is passed at each launch, so a new one needs no new kernel."
input!(tape::Tape, x) = add_term!(tape, require_element(typeof(x)), value_term(value(x, dtype(typeof(x)))))

function input!(tape::Tape, x::DeviceArray{T}) where {T}
    require_element(T)
    known = findfirst(term -> term.value.array == x.handle, tape.terms)
    known === nothing || return Traced{T}(tape, known - 1)
    push!(tape.arrays, x)
    return add_term!(tape, T, value_term(value(x)))
end

# Every tape has the same places, so on another one a stand-in would mean one of that tape's values.
function on_tape(tape::Tape, x::Traced)
    x.tape === tape && return x
    throw(ArgumentError("a device's element was used outside the call that got it, such as in a nested `map` or \
        reduction, or kept in a variable; broadcast the arrays together, as in `sum(A .* B'; dims = 2)`"))
end
on_tape(tape::Tape, x) = input!(tape, x)

"A term over stand-ins and numbers. The text of a `Symbol` never moves, and equal ones have one address."
function emit(@nospecialize(T::Type), kind::UInt32, function_::C.pk_function, code::Symbol, @nospecialize(operands...))
    tape = tape_of(operands...)::Tape
    place(index) = index <= length(operands) ? on_tape(tape, operands[index]).place::UInt32 : UInt32(0)
    return add_term!(tape, T, C.pk_term(
        kind, dtype(require_element(T)), function_, length(operands), ntuple(place, Val(4)),
        Base.unsafe_convert(Ptr{Cchar}, code), C.pk_value(),
    ))
end

"One of the library's functions, or C++ over `x`, `y` and `z` that has no effects. Its value is converted to `T`."
applied(@nospecialize(T::Type), f::C.pk_function, @nospecialize(operands...)) =
    emit(T, C.PK_TERM_FUNCTION, f, :x, operands...)
applied(@nospecialize(T::Type), code::String, @nospecialize(operands...)) =
    emit(T, C.PK_TERM_PURE_CODE, C.pk_function(0), Symbol(code), operands...)

"The library's conversion, in which an integer wraps and a float stops at an integer type's ends."
cast(@nospecialize(T::Type), @nospecialize(x::Traced)) =
    type_of(x) === T ? x : emit(T, C.PK_TERM_CONVERT, C.pk_function(0), :x, x)

"Has the kernel report `failure`, which is the name of Julia's exception, unless `condition` holds."
require!(::Tape, condition::Traced{Bool}, failure::String) =
    emit(Bool, C.PK_TERM_CODE, C.pk_function(0), Symbol("assert(x && \"", failure, "\"), x"), condition)

# A formula without a check can be deferred.
require!(tape::Tape, condition::Bool, failure::String) = condition || require!(tape, input!(tape, false), failure)

"`convert`, with its check. A number is converted on the host."
converted(tape::Tape, T::Type, x::Number) = input!(tape, convert(T, x))

function converted(tape::Tape, @nospecialize(T::Type), @nospecialize(x::Traced))
    S = type_of(on_tape(tape, x))
    (S === T || T <: Complex) && return cast(T, x)
    S <: Complex && return (require!(tape, imag(x) == 0, "InexactError"); converted(tape, T, real(x)))
    result = cast(T, x)
    if T <: Whole && !(S <: Whole && typemin(T) <= typemin(S) && typemax(S) <= typemax(T))
        require!(tape, result == x, "InexactError")
    end
    return result
end

"The same, but an integer wraps, as it does in mixed arithmetic."
function wrapped(tape::Tape, @nospecialize(T::Type), @nospecialize(x::Operand))
    T <: Whole && type_of(x) <: Integer && type_of(x) !== T || return converted(tape, T, x)
    return on_tape(tape, x % T)
end

mentions_traced(failure::MethodError) = any(argument -> argument isa Traced, failure.args)
mentions_traced(failure::TypeError) = failure.got isa Traced
mentions_traced(_) = false

is_stateless(f) = isempty(typeof(f).parameters) && Base.moduleroot(parentmodule(typeof(f))) in (Base, Core)

"What a call's result is on its tape, in a form for `===`."
outcome(@nospecialize(result)) =
    result isa Traced ? (result.place,) : result isa Number && isbits(result) ? result : nothing

"""
`f` of stand-ins and numbers. One call stands for all elements, so a call on a copy of the tape comes first, and the two
must agree. That finds a function that counts, or that carries an element into its next call.
"""
function call_on(tape::Tape, f::F, arguments...) where {F}
    is_stateless(f) && return interpret_call(f, arguments...)
    trial = Tape(tape.queue, copy(tape.terms), copy(tape.arrays))
    moved(x) = x isa Traced ? typeof(x)(trial, on_tape(tape, x).place) : x
    expected = outcome(interpret(f, Any[map(moved, arguments)...]))
    result = interpret(f, Any[arguments...])
    outcome(result) === expected && tape.terms == trial.terms && return result
    throw(ArgumentError("a function of device elements changes from call to call, but all elements would get the same \
        random number or count; pass an array of them, as from `rand!` or a range"))
end

"The stand-in for what `run` returns."
function trace(run::F, tape::Tape) where {F}
    generator = copy(Random.default_rng())
    result = try
        run()
    catch failure
        mentions_traced(failure) || rethrow()
        throw(ArgumentError(failure isa TypeError ?
            "a function of device elements can't branch on them, or store them as numbers; use `ifelse`, `&` and `|`" :
            "`$(failure.f)` does not run on a device's elements; write a kernel, or copy the array with `Array(x)`"))
    end
    generator == Random.default_rng() ||
        throw(ArgumentError("all elements would get the same random number; fill an array with `rand!` instead"))
    return on_tape(tape, result)
end
