# Base's functions on stand-ins. Each has the result type and the meaning that it has on numbers.

sample(x::Traced{T}) where {T} = one(T)
sample(x::Number) = x isa AbstractIrrational ? x : one(x)
result_type(f, operands...) = typeof(f(map(sample, operands)...))

"`applied` to the operands in the type of `f`'s result."
function computed(how, f, operands...)
    @nospecialize
    tape, T = tape_of(operands...), result_type(f, operands...)
    return applied(T, how, map(x -> wrapped(tape, T, x), operands)...)
end

"`@binary f(a, b) = ...` defines `Base.f` for two stand-ins, and for one with a number on either side."
macro binary(definition)
    (f, a, b), body = definition.args[1].args, definition.args[2]
    methods = (:(Base.$f(@nospecialize($a::$A), @nospecialize($b::$B)) = $body) for (A, B) in
        ((:Traced, :Traced), (:Traced, :Number), (:Number, :Traced)))
    return esc(Expr(:block, methods...))
end

is_whole(operands...) = all(x -> type_of(x) <: Integer, operands)
is_complex(operands...) = any(x -> type_of(x) <: Complex, operands)

# ---- Conversions ----

(::Type{T})(x::Traced) where {T <: Element} = converted(x.tape, T, x)
Base.convert(::Type{T}, x::Traced) where {T <: Element} = T(x)
Base.oftype(x::Traced, y) = converted(x.tape, type_of(x), y)
Base.rem(x::Traced{S}, T::Type{<:Whole}) where {S <: Whole} = cast(T, T === Bool ? x & one(S) : x)
Base.float(x::Traced) = float(type_of(x))(x)
Base.zero(x::Traced) = zero(type_of(x))
Base.one(x::Traced) = one(type_of(x))

Base.real(x::Traced{T}) where {T} = T <: Complex ? applied(real(T), C.PK_FUNCTION_REAL, x) : x
Base.imag(x::Traced{T}) where {T} = applied(real(T), C.PK_FUNCTION_IMAG, x)
Base.conj(x::Traced{T}) where {T} = T <: Complex ? applied(T, C.PK_FUNCTION_CONJ, x) : x

@binary function complex(a, b)
    tape, T = tape_of(a, b), result_type(complex, a, b)
    return applied(T, "pk::complex<decltype(+x)>(x, y)", converted(tape, real(T), a), converted(tape, real(T), b))
end

"The library's function of that name."
library_function(name) = getglobal(C, Symbol(:PK_FUNCTION_, uppercase(string(name))))

for f in (:floor, :ceil, :trunc, :round)
    @eval Base.$f(x::Traced{<:Whole}) = x
    @eval Base.$f(x::Traced{<:Float}) = computed($(library_function(f)), $f, x)
    @eval Base.$f(::Type{T}, x::Traced{<:Real}) where {T <: Whole} = T($f(x))
end

# ---- Comparisons ----

"The number in the other operand's type where that holds it, which makes the cheapest comparison."
function beside(other::Traced{T}, x::Number) where {T}
    holds = T <: Whole ? x isa Integer && typemin(T) <= x <= typemax(T) : (x isa Real || T <: Complex) && T(x) == x
    return input!(other.tape, holds ? T(x) : x)
end
beside(other, x::Traced) = on_tape(tape_of(other, x), x)

"By the exact values. The library compares two integers or two floats so, but rounds an integer beside a float."
function compared(f::C.pk_function, a, b)
    @nospecialize
    a, b = beside(b, a), beside(a, b)
    is_whole(a) == is_whole(b) && return applied(Bool, f, a, b)
    whole, float = is_whole(a) ? (a, b) : (b, a)
    in_order(whole, float) = is_whole(a) ? applied(Bool, f, whole, float) : applied(Bool, f, float, whole)
    W, F = type_of(whole), promote_type(type_of(float), Float32)
    rounded = cast(F, whole)
    sizeof(W) < sizeof(F) && return in_order(rounded, float)
    # Where rounding makes them equal, the float is whole too, but it may lie just past the integer type's end.
    is_tie, past_end = rounded == float, float == F(typemax(W))
    exact = ifelse(past_end, f != C.PK_FUNCTION_EQUAL && is_whole(a), in_order(whole, cast(W, float)))
    return ifelse(is_tie, exact, in_order(rounded, float))
end

@binary ==(a, b) = is_complex(a, b) ? (real(a) == real(b)) & (imag(a) == imag(b)) : compared(C.PK_FUNCTION_EQUAL, a, b)
@binary !=(a, b) = !(a == b)
@binary <(a, b) = (result_type(<, a, b); compared(C.PK_FUNCTION_LESS, a, b))
@binary <=(a, b) = (result_type(<=, a, b); compared(C.PK_FUNCTION_LESS_EQUAL, a, b))
@binary isless(a, b) = (a < b) | (isnan(b) & !isnan(a)) | ((a == b) & signbit(a) & !signbit(b))
@binary isequal(a, b) = ((a == b) & (signbit(a) == signbit(b))) | (isnan(a) & isnan(b))
Base.in(x::Traced, values::Vector) = mapreduce(==(x), |, values; init = false)

for f in (:isnan, :isinf, :isfinite, :signbit)
    @eval Base.$f(x::Traced{<:Float}) = applied(Bool, $(library_function(f)), x)
end
Base.isnan(::Traced{<:Whole}) = false
Base.isinf(::Traced{<:Whole}) = false
Base.isfinite(::Traced{<:Whole}) = true
Base.signbit(x::Traced{<:Whole}) = x < 0
Base.isnan(x::Traced{<:Complex}) = isnan(real(x)) | isnan(imag(x))
Base.isinf(x::Traced{<:Complex}) = isinf(real(x)) | isinf(imag(x))
Base.isfinite(x::Traced{<:Complex}) = isfinite(real(x)) & isfinite(imag(x))
Base.isodd(x::Traced{<:Whole}) = x % Bool
Base.iseven(x::Traced{<:Whole}) = !isodd(x)

function Base.ifelse(condition::Traced{Bool}, a::Operand, b::Operand)
    tape, T = condition.tape, promote_type(type_of(a), type_of(b))
    return applied(T, C.PK_FUNCTION_WHERE, condition, converted(tape, T, a), converted(tape, T, b))
end

"Both as stand-ins of their common type."
function promoted(a, b)
    @nospecialize
    tape, T = tape_of(a, b), promote_type(type_of(a), type_of(b))
    return converted(tape, T, a), converted(tape, T, b)
end

# A NaN wins, and -0.0 is less than 0.0.
@binary min(a, b) = ((a, b) = promoted(a, b); ifelse((a < b) | isnan(a) | ((a == b) & signbit(a)), a, b))
@binary max(a, b) = ((a, b) = promoted(a, b); ifelse((b < a) | isnan(a) | ((a == b) & signbit(b)), a, b))
Base.clamp(x::Traced, low::Operand, high::Operand) = ifelse(x > high, high, ifelse(x < low, low, x))

# ---- Arithmetic ----

@binary +(a, b) = computed(C.PK_FUNCTION_ADD, +, a, b)
@binary -(a, b) = computed(C.PK_FUNCTION_SUBTRACT, -, a, b)
@binary /(a, b) = computed(C.PK_FUNCTION_DIVIDE, /, a, b)
@binary (&)(a, b) = computed(C.PK_FUNCTION_BITWISE_AND, &, a, b)
@binary |(a, b) = computed(C.PK_FUNCTION_BITWISE_OR, |, a, b)
@binary xor(a, b) = computed(C.PK_FUNCTION_BITWISE_XOR, xor, a, b)

@binary function *(a, b)
    # `false` is a zero that even a NaN gives way to.
    type_of(a) === Bool && type_of(b) <: AbstractFloat && return ifelse(a, b, copysign(zero(b), b))
    type_of(b) === Bool && type_of(a) <: AbstractFloat && return b * a
    return computed(C.PK_FUNCTION_MULTIPLY, *, a, b)
end

Base.:+(x::Traced) = cast(result_type(+, x), x)
Base.:-(x::Traced) = computed(C.PK_FUNCTION_NEGATIVE, -, x)
Base.:!(x::Traced{Bool}) = applied(Bool, C.PK_FUNCTION_LOGICAL_NOT, x)
Base.:~(x::Traced{<:Whole}) = computed(C.PK_FUNCTION_BITWISE_INVERT, ~, x)
Base.inv(x::Traced) = one(x) / x
Base.abs(x::Traced{T}) where {T} = applied(real(T), C.PK_FUNCTION_ABS, x)
Base.abs2(x::Traced{T}) where {T} = T <: Complex ? abs2(real(x)) + abs2(imag(x)) : x * x
Base.angle(x::Traced) = atan(imag(x), real(x))
Base.sign(x::Traced{T}) where {T <: Real} =
    ifelse(x > 0, one(T), T <: Union{Bool, Unsigned} ? x : ifelse(x < 0, -one(T), x))

@binary copysign(a, b) = on_tape(tape_of(a, b), ifelse(signbit(b), -abs(a), abs(a)))

"A negative `count` shifts the other way. One that is a number is looked at on the host."
function shifted(f, forward::C.pk_function, backward::C.pk_function, a, count)
    @nospecialize
    tape, T = tape_of(a, count), result_type(f, a, count)
    bits, distance = converted(tape, T, a), min(magnitude(count, UInt64), UInt64(64)) % T
    count isa Number && return applied(T, count < 0 ? backward : forward, bits, distance)
    return ifelse(count < 0, applied(T, backward, bits, distance), applied(T, forward, bits, distance))
end

@binary <<(a, b) = shifted(<<, C.PK_FUNCTION_BITWISE_LEFT_SHIFT, C.PK_FUNCTION_BITWISE_RIGHT_SHIFT, a, b)
@binary >>(a, b) = shifted(>>, C.PK_FUNCTION_BITWISE_RIGHT_SHIFT, C.PK_FUNCTION_BITWISE_LEFT_SHIFT, a, b)
@binary >>>(a, b) = (T = result_type(>>>, a, b); ((a % unsigned(T)) >> b) % T)

negated(x::Operand, is_negative) = ifelse(is_negative, -x, x)
magnitude(x::Operand, U::Type{<:Unsigned}) = negated(x % U, x < 0)

"The quotient and the remainder of integers. Going by their magnitudes suits any mix of signed and unsigned types."
function whole_division(a::Traced{A}, b::Traced{B}, floors::Bool) where {A, B}
    U = unsigned(promote_type(A, B, Int32))
    top, bottom, signs_differ = magnitude(a, U), magnitude(b, U), (a < 0) != (b < 0)
    quotient = negated(applied(U, C.PK_FUNCTION_FLOOR_DIVIDE, top, bottom), signs_differ)
    rest = negated(applied(U, C.PK_FUNCTION_REMAINDER, top, bottom), a < 0)
    floors || return quotient, rest
    steps_down = signs_differ & (rest != 0)
    return quotient - steps_down, ifelse(steps_down, rest + b % U, rest)
end

function float_division(a::Traced{T}, b::Traced{T}, floors::Bool) where {T}
    rest = applied(T, "fmod(x, y)", a, b)
    floors && (rest = ifelse(rest == 0, copysign(rest, b), ifelse((rest > 0) != (b > 0), rest + b, rest)))
    quotient = round((a - rest) / b)
    # Base divides the smaller types as doubles, which keeps infinities and the sign of a zero.
    T === Float64 || (quotient = ifelse((quotient == 0) | isnan(quotient), (floors ? floor : trunc)(a / b), quotient))
    return quotient, rest
end

"`first | second()`, which is known to hold where `first` is the number `true`."
either(first, second) = first === true || first | second()

function divided(f, a, b)
    @nospecialize
    tape, T, floors, part = tape_of(a, b), result_type(f, a, b), f in (fld, mod), f in (div, fld) ? 1 : 2
    T <: Whole || return float_division(promoted(a, b)..., floors)[part]
    require!(tape, b != 0, "DivideError")
    part == 1 && T <: Signed && require!(tape, either(b != -1, () -> a != typemin(T)), "DivideError")
    return whole_division(on_tape(tape, a), on_tape(tape, b), floors)[part] % T
end

for f in (:div, :fld, :rem, :mod)
    @eval @binary $f(a, b) = divided($f, a, b)
end

const COMPLEX_POWER = """[](auto base, auto count) {
  decltype(base) result(1);
  for (; count != 0; count /= 2, base = base * base) result = count % 2 != 0 ? result * base : result;
  return result;
}(x, y)"""

@binary function ^(a, b)
    tape, T = tape_of(a, b), result_type(^, a, b)
    is_whole(b) || return computed(C.PK_FUNCTION_POW, ^, a, b)
    base, exponent = converted(tape, T, a), on_tape(tape, b)
    # A float may not hold a large exponent's last bit, which decides the sign.
    T <: Float && return negated(abs(base)^T(exponent), signbit(base) & isodd(exponent))
    count = magnitude(exponent, UInt64)
    T <: Complex && return applied(T, COMPLEX_POWER, ifelse(exponent < 0, inv(base), base), count)
    require!(tape, either(b >= 0, () -> (base == 1) | (-base == 1)), "DomainError")
    return applied(T, C.PK_FUNCTION_POW, base % UInt64, count)
end

function Base.literal_pow(::typeof(^), x::Traced, ::Val{p}) where {p}
    p < 0 && return Base.literal_pow(^, inv(x), Val(-p))
    return p == 2 ? x * x : p == 3 ? x * x * x : x^p
end

# ---- Functions of <cmath> ----

for f in (:sqrt, :exp, :log, :sin, :cos)
    @eval Base.$f(x::Traced) = computed($(library_function(f)), $f, x)
end

for f in (:expm1, :log2, :log10, :log1p, :tan, :asin, :acos, :atan, :sinh, :cosh, :tanh, :asinh, :acosh, :atanh)
    @eval Base.$f(x::Traced{<:Real}) = computed($(library_function(f)), $f, x)
end

for f in (:cbrt, :exp2, :exp10, :sinpi, :cospi)
    @eval Base.$f(x::Traced{<:Real}) = computed($("$f(x)"), $f, x)
end

@binary atan(a, b) = computed(C.PK_FUNCTION_ATAN2, atan, a, b)
@binary hypot(a, b) = computed(C.PK_FUNCTION_HYPOT, hypot, a, b)

for (A, B, D) in ((:Traced, :Operand, :Operand), (:Number, :Traced, :Operand), (:Number, :Number, :Traced))
    @eval Base.muladd(a::$A, b::$B, c::$D) = a * b + c
    @eval Base.fma(a::$A, b::$B, c::$D) =
        is_whole(a, b, c) ? a * b + c : computed("fma(x, y, z)", fma, a, b, c)
end
