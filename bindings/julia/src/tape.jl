# A Julia function becomes one fused kernel by being called on stand-ins that write down what is done to them.

include_dependency("prelude.cuh")
const PRELUDE = read(joinpath(@__DIR__, "prelude.cuh"), String)

"C++ statements over one element of each operand."
mutable struct Tape
    const queue::Queue
    const operands::Vector{Any}
    const statements::Vector{String}
    const headers::Vector{String}
    may_fault::Bool
end

Tape(queue::Queue) = Tape(queue, [], [], [], false)

"A stand-in for an element of type `T`. It is no `Number`, so no compiled method can take it for one."
struct Traced{T}
    tape::Tape
    name::String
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

"An operand of the kernel. A number is passed at each launch, so a new one needs no new kernel."
function input!(tape::Tape, @nospecialize(x))
    T = require_element(x isa DeviceArray ? eltype(x) : typeof(x))
    index = x isa DeviceArray ? findfirst(known -> known === x, tape.operands) : nothing
    return Traced{T}(tape, string('x', @something index length(push!(tape.operands, x))))
end

# Every tape has the same names, so on another one a stand-in would mean one of that tape's values.
function on_tape(tape::Tape, x::Traced)
    x.tape === tape && return x
    throw(ArgumentError("a device's element was used outside the call that got it, such as in a nested `map` or \
        reduction, or kept in a variable; broadcast the arrays together, as in `sum(A .* B'; dims = 2)`"))
end
on_tape(tape::Tape, x) = input!(tape, x)

needs!(tape::Tape, header::String) = header in tape.headers || push!(tape.headers, header)

function spell(tape::Tape, @nospecialize(T::Type))
    T <: Complex && return (needs!(tape, "polykern/kernel.h"); "pk::complex<$(spell(tape, real(T)))>")
    return T === Bool ? "bool" : T <: Whole ? lowercase(string(T, "_t")) : T === Float64 ? "double" : "float"
end

"The value of C++ `code`, converted as C++ does."
function emit(tape::Tape, @nospecialize(T::Type), code::String)
    name, spelled = string('t', length(tape.statements)), spell(tape, require_element(T))
    # Kernels compute Float16 in float, and Julia rounds after each step.
    T === Float16 && (needs!(tape, "cuda_fp16.h"); code = "__half($code)")
    push!(tape.statements, "const auto $name = $spelled($code);\n")
    return Traced{T}(tape, name)
end

"Has the kernel report `failure`, which is the name of Julia's exception, unless `condition` holds."
function require!(tape::Tape, condition::String, failure::String)
    tape.may_fault = true
    return push!(tape.statements, "assert(($condition) && \"$failure\");\n")
end

"`convert`, with its check. A number is converted on the host."
converted(tape::Tape, T::Type, x::Number) = input!(tape, convert(T, x))

function converted(tape::Tape, @nospecialize(T::Type), @nospecialize(x::Traced))
    S = type_of(on_tape(tape, x))
    S === T && return x
    T <: Complex && return complex(converted(tape, real(T), real(x)), converted(tape, real(T), imag(x)))
    S <: Complex && return (require!(tape, "$(x.name).im == 0", "InexactError"); converted(tape, T, real(x)))
    if T <: Whole && !(S <: Whole && typemin(T) <= typemin(S) && typemax(S) <= typemax(T))
        require!(tape, "julia::fits<$(spell(tape, T))>($(x.name))", "InexactError")
    end
    return emit(tape, T, T === Float16 && S <: Whole ? "float($(x.name))" : x.name)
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

"What a call has left on the tape, in a form for `===`."
function outcome(tape::Tape, @nospecialize(result))
    value = result isa Traced ? result.name : result isa Number && isbits(result) ? result : nothing
    return (join(tape.statements), Tuple(tape.operands), value)
end

"""
`f` of stand-ins and numbers. One call stands for all elements, so a call on a copy of the tape comes first, and the two
must agree. That finds a function that counts, or that carries an element into its next call.
"""
function call_on(tape::Tape, f::F, arguments...) where {F}
    is_stateless(f) && return interpret_call(f, arguments...)
    trial = Tape(tape.queue, copy(tape.operands), copy(tape.statements), copy(tape.headers), tape.may_fault)
    moved(x) = x isa Traced ? typeof(x)(trial, on_tape(tape, x).name) : x
    expected = outcome(trial, interpret(f, Any[map(moved, arguments)...]))
    result = interpret(f, Any[arguments...])
    outcome(tape, result) === expected && return result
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

expression_code(tape::Tape, result::Traced) = string("[&] {\n", join(tape.statements), "return ", result.name, ";\n}()")
preamble(tape::Tape) = string(join("#include <$header>\n" for header in tape.headers), PRELUDE)

"""
Calls `use` with a pointer to the `pk_expression` for `result`. With `after_array`, the first operand is left out, for
the functions that take it beside their expression.
"""
function with_expression(use::F, tape::Tape, result::Traced; after_array::Bool = false) where {F}
    is_plain = after_array && result.name == "x1" && length(tape.operands) == 1
    is_plain && return use(Ptr{C.pk_expression}(0))
    names = join(("x$index" for index in eachindex(tape.operands)), ',')
    texts = (expression_code(tape, result), names, preamble(tape))
    listed = tape.operands[(1 + after_array):end]
    operands = C.pk_value[x isa DeviceArray ? value(x) : value(x, dtype(typeof(x))) for x in listed]
    GC.@preserve tape texts operands begin
        expression = [C.pk_expression(;
            code = pointer(texts[1]), names = pointer(texts[2]), preamble = pointer(texts[3]),
            operands = pointer(operands), operand_count = length(operands), dtype = dtype(type_of(result)),
        )]
        return GC.@preserve expression use(pointer(expression))
    end
end

function evaluate!(target::DeviceArray, tape::Tape, result::Traced)
    with_expression(tape, converted(tape, require_element(eltype(target)), result)) do expression
        check_with_memory(() -> C.pk_array_map(target.queue, expression, target, C_NULL))
    end
    return target
end

evaluate(tape::Tape, result::Traced{T}, dims::Dims) where {T} =
    evaluate!(DeviceArray{T}(undef, dims; tape.queue), tape, result)

"""
The tape and the result of `f` on the elements of arrays of one size, of which the first is the tape's first operand.
Only a map can report a fault, so a function that may have one is evaluated beforehand.
"""
function trace_for_fusion(f::F, x::DeviceArray, rest::DeviceArray...) where {F}
    tape = Tape(x.queue)
    inputs = map(array -> input!(tape, array), (x, rest...))
    result = trace(() -> call_on(tape, f, inputs...), tape)
    tape.may_fault || return tape, result
    plain = Tape(x.queue)
    return plain, input!(plain, evaluate(tape, result, size(x)))
end
