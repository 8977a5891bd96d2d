# A traced function sees the type of the elements, and not that of their stand-ins.

weight(x) = x
weight(x::Float32) = 2x
weight(x::Integer) = 3x
only_real(x::Real; by = 2) = x * by
by_parameter(x::T) where {T} = T <: AbstractFloat ? x + one(T) : x - one(T)
of_pair(::Tuple) = 1
of_pair(::Tuple{Float32, Float32}) = 2

struct Wrapped{T}
    value::T
end
unwrap(w::Wrapped) = w.value
unwrap(w::Wrapped{Float32}) = -w.value

function boxed(x)
    x = x + x
    return (() -> x isa Float32 ? x : -x)()
end

"Through one function type, so that Julia compiles the broadcast once."
struct Hidden <: Function
    f::Any
end
(hidden::Hidden)(x) = hidden.f(x)

function maps_alike(@nospecialize(f), elements::Vector)
    got, wanted = Array(map(Hidden(f), DeviceArray(elements))), map(Hidden(f), elements)
    return typeof(got) === typeof(wanted) && got == wanted
end

@testset "functions see the type of the elements" begin
    functions = (
        x -> x isa Float32 ? x + 1 : x - 1, x -> typeof(x) == Float32 ? x + 1 : x - 1, x -> typeof(x)(2) * x,
        x -> x::Real, x -> eltype((x, x)) === Int8 ? x : -x, x -> x === nothing ? -x : x, x -> isbits(x) ? x : -x,
        weight, only_real, x -> only_real(x; by = 3), by_parameter, x -> x * of_pair((x, x)), x -> unwrap(Wrapped(x)),
        boxed, (-) ∘ weight, x -> sum(weight, (x, x)), x -> sum(k -> x isa Int8 ? k : x, 1:3), x -> sum([x, x, x]),
        x -> sum(weight(x) * k for k in 1:2), Base.Fix2(isa, Float32), x -> iszero(x) | isone(x) | (x != 2),
        x -> evalpoly(x, (1, 2, 3)), x -> sum((x, x) .* (2, 3)),
    )
    for elements in (Float32[0, 1, 2, 100], Int8[0, 1, 2, 100]), f in functions
        @test maps_alike(f, elements)
    end
    @test agrees(x -> (sum(weight, x), count(e -> e isa Float32, x), isa.(x, Real)), Float32[1, 2])
    @test agrees(x -> (x .=== 2, x .=== Int8(2), map(e -> ifelse(e === 1, 5, e), x)), [1, 2])
    x = DeviceArray(Float32[0, 1])
    @test_throws "`===` does not run" x .=== 0f0
    @test_throws "`===` does not run" map(e -> (e, 1) === (0f0, 1), x)
    @test_throws "can't branch" map(e -> e === 0 ? 1 : 2, DeviceArray([0, 1]))
    @test_throws "uses `try`" map(e -> try e > 0 ? 1 : 2 catch; 3 end, x)
    @test_throws "does not run" map(e -> get(IdDict(0f0 => 1), e, 2), x)
end
