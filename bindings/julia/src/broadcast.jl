const DeviceStyle = Broadcast.ArrayStyle{DeviceArray}

Broadcast.BroadcastStyle(::Type{<:Union{DeviceArray, DeviceRow}}) = DeviceStyle()

"The queue of the first array among the arguments, or `nothing`."
first_queue() = nothing
first_queue(_, rest...) = first_queue(rest...)
first_queue(x::DeviceArray, rest...) = x.queue
first_queue(x::DeviceRow, rest...) = parent(x).queue
first_queue(x::Broadcasted, rest...) = first_queue(x.args..., rest...)

stand_in(tape::Tape, x::Broadcasted) = call_on(tape, x.f, map(argument -> stand_in(tape, argument), x.args)...)
stand_in(tape::Tape, x::DeviceArray) = input!(tape, x)
stand_in(tape::Tape, x::DeviceRow) = input!(tape, as_matrix(x))
stand_in(::Tape, x::Union{Number, Ref, Tuple{Any}}) = only(x)
stand_in(::Tape, x::Array{<:Any, 0}) = x[]

function stand_in(tape::Tape, x)
    # Copying a large array at each broadcast would be slow in silence, and a range or a tuple has no other way there.
    is_light = x isa Union{AbstractRange, Tuple} || x isa Union{Adjoint, Transpose} && parent(x) isa AbstractRange
    is_light ||
        throw(ArgumentError("a broadcast mixes a DeviceArray and a $(summary(x)); copy that with `DeviceArray`"))
    return input!(tape, DeviceArray(collect(x); tape.queue))
end

function Base.copy(fused::Broadcasted{DeviceStyle})
    tape = Tape(first_queue(fused))
    return evaluate(tape, trace(() -> stand_in(tape, fused), tape), size(fused))
end

function Broadcast.materialize!(::DeviceStyle, target, fused::Broadcasted)
    Broadcast.check_broadcast_axes(axes(target), fused.args...)
    if target isa DeviceRow
        row = Broadcast.materialize!(similar(parent(target), size(target)), fused)
        assign!(parent(target), target isa Adjoint ? conj(row) : row)
        return target
    end
    target isa DeviceArray || return target .= Array(Broadcast.materialize(fused))
    if fused.f === identity
        source = only(fused.args)
        source isa Union{Number, Ref} && return fill!(target, only(source))
        source isa DeviceArray{eltype(target)} && return spread!(target, source)
        source isa Array && size(source) == size(target) && return assign!(target, source)
    end
    tape = Tape(target.queue)
    return evaluate!(target, tape, trace(() -> stand_in(tape, fused), tape))
end

function require_one_size(x::DeviceArray, rest::DeviceArray...)
    all(y -> size(y) == size(x), rest) && return
    sizes = join(map(size, (x, rest...)), ", ", " and ")
    throw(DimensionMismatch("the arrays have the sizes $sizes; they must be equal"))
end

Base.map(f, x::DeviceArray, rest::DeviceArray...) = (require_one_size(x, rest...); f.(x, rest...))

for arrays in ((:x,), (:x, :y))
    @eval Base.map!(f, target::DeviceArray, $((:($name::DeviceArray) for name in arrays)...)) =
        (require_one_size(target, $(arrays...)); target .= f.($(arrays...)))
end
