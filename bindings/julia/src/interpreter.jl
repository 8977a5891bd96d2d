# Dispatch, `isa`, `typeof` and `===` can't be overloaded, and would see a stand-in's own type. So a function that gets
# a stand-in is not called. Its lowered code is run here, statement by statement, where those see the element's type.

"The type that a value would have with elements in place of its stand-ins."
element_view(@nospecialize(T)) = T
element_view(T::Union) = Union{element_view(T.a), element_view(T.b)}

function element_view(T::DataType)
    T <: Traced && return T.parameters[1]
    parameters = Any[element_view(parameter) for parameter in T.parameters]
    return all(parameters[i] === T.parameters[i] for i in eachindex(parameters)) ? T : T.name.wrapper{parameters...}
end

Base.@nospecializeinfer function holds_stand_in(@nospecialize(x), seen::Union{Nothing, IdSet{Any}} = nothing)
    x isa Traced && return true
    (isbits(x) || x isa Union{Type, Module, Symbol, String, Task, DeviceArray}) && return false
    if ismutable(x)
        seen = @something seen IdSet{Any}()
        x in seen && return false
        push!(seen, x)
    end
    if x isa Memory
        isbitstype(eltype(x)) && return false
        return any(i -> isassigned(x, i) && holds_stand_in(x[i], seen), eachindex(x))
    end
    for field in 1:nfields(x)
        isdefined(x, field) && holds_stand_in(getfield(x, field), seen) && return true
    end
    return false
end

# ---- Choosing a method ----

"A method's lowered code. Base's generic code and constructors build containers for what they get, stand-ins too."
struct Body
    code::Core.CodeInfo
    method::Method
    static_parameters::Core.SimpleVector
    sees_elements::Bool
end

"What to try for a call, in order. `nothing` is Julia's own call."
const Plan = Vector{Union{Body, Nothing}}

const PLAIN_STATEMENTS = (:call, :(=), :new, :splatnew, :static_parameter, :isdefined, :boundscheck, :copyast)
const HINTS = (:inbounds, :meta, :loopinfo, :inline, :noinline, :purity, :gc_preserve_begin, :gc_preserve_end)

can_interpret(statement::Expr) =
    statement.head === :(=) ? can_interpret(statement.args[2]) : statement.head in (PLAIN_STATEMENTS..., HINTS...)
can_interpret(@nospecialize(statement)) = !(statement isa Core.EnterNode)

is_of_base(method::Method) = Base.moduleroot(method.module) in (Base, Core)

function body_of(match::Core.MethodMatch, world::UInt, sees_elements::Bool)
    # It gets as far as `show`, which says what is wrong.
    match.method.name === :print_to_string && return nothing
    code = Core.Compiler.retrieve_code_info(Base.specialize_method(match), world)
    code !== nothing && all(can_interpret, code.code) && return Body(code, match.method, match.sparams, sees_elements)
    # Base's table by identity would miss in silence.
    is_of_base(match.method) && !(match.method.name in (:objectid, :get, :ht_keyindex)) && return nothing
    throw(ArgumentError("`$(match.method.name)` does not run on a device's elements, since it uses `try` or `ccall`; \
        write a kernel, or copy the array with `Array(x)`"))
end

Base.@nospecializeinfer function make_plan(@nospecialize(signature::Type), builds_object::Bool, world::UInt)
    own = Base._which(signature; world, raise = false)
    own !== nothing && own.method.module === Polykern && return Plan([nothing])
    real = Base._which(element_view(signature); world, raise = false)
    (real === nothing || own === nothing && is_of_base(real.method)) && return Plan([nothing])
    if own !== nothing && own.method === real.method && (builds_object || is_of_base(own.method))
        return Plan([body_of(own, world, false)])
    end
    # Base's method for one type may use the processor's instructions, where its generic one means the same.
    has_fallback = own !== nothing && is_of_base(own.method) && is_of_base(real.method)
    return Plan([body_of(real, world, true); has_fallback ? [body_of(own, world, false)] : []])
end

const PLANS = Base.Lockable(IdDict{Type, Tuple{UInt, Plan}}())

Base.@nospecializeinfer function plan_for(@nospecialize(signature::Type), builds_object::Bool)
    world = Base.tls_world_age()
    known = @lock PLANS get(PLANS[], signature, nothing)
    known !== nothing && known[1] == world && return known[2]
    plan = make_plan(signature, builds_object, world)
    @lock PLANS PLANS[][signature] = (world, plan)
    return plan
end

# ---- Calls ----

"`f(arguments...)`, as it would go for the elements that the stand-ins are for."
Base.@nospecializeinfer function interpret(@nospecialize(f), arguments::Vector{Any})
    f isa Core.Builtin && return interpret_builtin(f, arguments)
    holds_stand_in(f) || any(holds_stand_in, arguments) || return f(arguments...)
    types = Any[Core.Typeof(f)]
    foreach(@nospecialize(x) -> push!(types, Core.Typeof(x)), arguments)
    plan = plan_for(Tuple{types...}, f isa Type)
    length(plan) == 1 && return run_body(plan[1], f, arguments)
    try
        return run_body(plan[1], f, arguments)
    catch failure
        mentions_traced(failure) || rethrow()
    end
    return run_body(plan[2], f, arguments)
end

"The same, and quicker for the stand-ins' own methods."
function interpret_call(f::F, arguments::Vararg{Any, N}) where {F, N}
    is_own = !(f isa Core.Builtin) && plan_for(Base.typesof(f, arguments...), f isa Type)[1] === nothing
    return is_own ? f(arguments...) : interpret(f, Any[arguments...])
end

function is_identical(@nospecialize(a), @nospecialize(b))
    (a === b || ismutable(a) || !(holds_stand_in(a) || holds_stand_in(b))) && return a === b
    T = element_view(typeof(a))
    T === element_view(typeof(b)) || return false
    T <: Whole && return a == b
    throw(ArgumentError("`===` does not run on a device's elements of $T; use `==` or `isequal`"))
end

is_instance(@nospecialize(x), @nospecialize(T)) =
    x isa T && !holds_stand_in(x) || element_view(Core.Typeof(x)) <: element_view(T)

"The built-in functions that pass a value on without looking at it."
const CARRIERS = (tuple, setfield!, setglobal!, Core.memoryrefset!, Core.ifelse, Core.compilerbarrier, typeof)

function interpret_builtin(@nospecialize(f), arguments::Vector{Any})
    f === (===) && return is_identical(arguments...)
    f === isa && return is_instance(arguments...)
    f === typeassert && is_instance(arguments...) && return arguments[1]
    f === invokelatest && return invokelatest(interpret, arguments[1], arguments[2:end])
    f === Core._apply_iterate && return interpret(arguments[2], Any[x for part in arguments[3:end] for x in part])
    f in CARRIERS || f === typeassert || !any(x -> x isa Traced, arguments) || throw(MethodError(f, Tuple(arguments)))
    return f(arguments...)
end

# ---- Statements ----

struct Frame
    body::Body
    slots::Vector{Any}
    values::Vector{Any}
end

"In a variable that has no value yet."
struct Unset end

run_body(::Nothing, @nospecialize(f), arguments::Vector{Any}) = f(arguments...)

function run_body(body::Body, @nospecialize(f), arguments::Vector{Any})
    statements, count = body.code.code, Int(body.method.nargs)
    slots = Any[Unset() for _ in body.code.slotnames]
    slots[1] = f
    copyto!(slots, 2, arguments, 1, count - 1 - body.method.isva)
    body.method.isva && (slots[count] = Tuple(arguments[(count - 1):end]))
    frame, next = Frame(body, slots, Vector{Any}(undef, length(statements))), 1
    while true
        statement, place = statements[next], next
        next += 1
        if statement isa Core.ReturnNode
            return value_in(frame, statement.val)
        elseif statement isa Core.GotoNode
            next = statement.label
        elseif statement isa Core.GotoIfNot
            value_in(frame, statement.cond) || (next = statement.dest)
        elseif statement isa Core.NewvarNode
            slots[statement.slot.id] = Unset()
        else
            frame.values[place] = value_in(frame, statement)
        end
    end
end

function value_in(frame::Frame, @nospecialize(x))
    x isa Core.SSAValue && return frame.values[x.id]
    x isa GlobalRef && return getglobal(x.mod, x.name)
    x isa QuoteNode && return x.value
    x isa Expr && return compute(frame, x)
    x isa Core.SlotNumber || return x
    return frame.slots[x.id] isa Unset ? throw(UndefVarError(frame.body.code.slotnames[x.id], :local)) : frame.slots[x.id]
end

is_set(frame::Frame, x::Core.SlotNumber) = !(frame.slots[x.id] isa Unset)
is_set(frame::Frame, x::Expr) = !(frame.body.static_parameters[x.args[1]] isa TypeVar)
is_set(::Frame, x::GlobalRef) = isdefined(x.mod, x.name)

function compute(frame::Frame, statement::Expr)
    head, parts = statement.head, statement.args
    head === :(=) && return frame.slots[(parts[1]::Core.SlotNumber).id] = value_in(frame, parts[2])
    head === :static_parameter && return frame.body.static_parameters[parts[1]]
    head === :isdefined && return is_set(frame, parts[1])
    head === :boundscheck && return true
    head in HINTS && return nothing
    subject, rest = value_in(frame, parts[1]), Any[value_in(frame, parts[i]) for i in 2:length(parts)]
    head === :copyast && return copy(subject)
    head === :new && return @ccall jl_new_structv(subject::Any, rest::Ptr{Any}, length(rest)::UInt32)::Any
    head === :splatnew && return @ccall jl_new_structt(subject::Any, rest[1]::Any)::Any
    result = interpret(subject, rest)
    # A closure's type names those of the variables that it holds.
    shapes_closure = subject === Core._typeof_captured_variable || subject === Core.apply_type
    return result isa Type && frame.body.sees_elements && !shapes_closure ? element_view(result) : result
end

# Or the first broadcast of each program would compile all this.
precompile(run_body, (Body, Any, Vector{Any}))
precompile(interpret, (Any, Vector{Any}))
precompile(make_plan, (Type, Bool, UInt))
precompile(holds_stand_in, (Any, Nothing))
precompile(element_view, (DataType,))
