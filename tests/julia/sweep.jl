# Every traced function against Base, on the edges of many types. It compiles some hundreds of kernels.
include("support.jl")

"Whether `f` agrees with Base on each of the argument lists that Base takes."
function agrees_where_defined(@nospecialize(f), @nospecialize(lists))
    defined = filter(list -> try f(list...) isa Polykern.Element catch; false end, vec(lists))
    isempty(defined) && return true
    columns = [getindex.(defined, place) for place in 1:length(first(defined))]
    wanted = map(f, columns...)
    got = Array(f.(map(DeviceArray, columns)...))
    # Base loses the sign of (-0.0)^7.0.
    same(a, b) = b isa Integer || b isa Real && iszero(b) && f !== (^) ? isequal(a, b) : near(a, b)
    wrong = findall(!, map(same, got, wanted))
    eltype(got) === eltype(wanted) && isempty(wrong) && return true
    println(stderr, "$f gave $(eltype(got)) for $(eltype(wanted)); ", first(zip(defined[wrong], got[wrong]), 3))
    return false
end

const UNARY = (
    +, -, ~, !, abs, abs2, sign, signbit, inv, float, floor, ceil, trunc, round, isnan, isinf, isfinite, iszero, angle,
    sqrt, cbrt, exp, exp2, exp10, expm1, log, log2, log10, log1p, sin, tan, asin, acos, atan, sinh, tanh, acosh, atanh,
    sinpi, Bool, Int32, UInt64, Float16, ComplexF32,
)
const BINARY = (
    +, -, *, /, ^, &, xor, <<, >>, >>>, div, rem, mod, fld, min, max, copysign, atan, hypot, complex, ==, <=, isless,
    isequal,
)
const PAIRS = ((Bool, Bool), (Int8, UInt8), (UInt64, Int64), (Int64, Int32), (Float32, Int64), (Float64, Float16))

@testset "Traced functions" begin
    for T in (Bool, Int8, UInt64, Float16, Float64), f in UNARY
        @test agrees_where_defined(f, tuple.(edges(T)))
    end
    for (A, B) in PAIRS, f in BINARY
        @test agrees_where_defined(f, collect(Iterators.product(edges(A), edges(B))))
    end
end
