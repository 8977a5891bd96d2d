# Base's functions on stand-ins. Each has the result type and the meaning that it has on numbers.

sample(x::Traced{T}) where {T} = one(T)
sample(x::Number) = x isa AbstractIrrational ? x : one(x)
result_type(f, operands...) = typeof(f(map(sample, operands)...))

"Emits `code(a, b...)` for the names of the operands in the type of `f`'s result."
function computed(code, f, operands...)
    @nospecialize
    tape, T = tape_of(operands...), result_type(f, operands...)
    return emit(tape, T, code(map(x -> wrapped(tape, T, x).name, operands)...))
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
Base.rem(x::Traced{<:Whole}, T::Type{<:Whole}) = emit(x.tape, T, T === Bool ? "$(x.name) & 1" : x.name)
Base.float(x::Traced) = float(type_of(x))(x)
Base.zero(x::Traced) = zero(type_of(x))
Base.one(x::Traced) = one(type_of(x))

Base.real(x::Traced{T}) where {T} = T <: Complex ? emit(x.tape, real(T), "$(x.name).re") : x
Base.imag(x::Traced{T}) where {T} = emit(x.tape, real(T), T <: Complex ? "$(x.name).im" : "0")
Base.conj(x::Traced{T}) where {T} = T <: Complex ? complex(real(x), -imag(x)) : x

@binary function complex(a, b)
    tape, T = tape_of(a, b), result_type(complex, a, b)
    return emit(tape, T, "$(converted(tape, real(T), a).name), $(converted(tape, real(T), b).name)")
end

for (f, name) in ((:floor, "floor"), (:ceil, "ceil"), (:trunc, "trunc"), (:round, "rint"))
    @eval Base.$f(x::Traced{<:Whole}) = x
    @eval Base.$f(x::Traced{<:Float}) = computed(x -> string($name, '(', x, ')'), $f, x)
    @eval Base.$f(::Type{T}, x::Traced{<:Real}) where {T <: Whole} = T($f(x))
end

# ---- Comparisons ----

"The number in the other operand's type where that holds it, which makes the cheapest comparison."
function beside(other::Traced{T}, x::Number) where {T}
    holds = T <: Whole ? x isa Integer && typemin(T) <= x <= typemax(T) : (x isa Real || T <: Complex) && T(x) == x
    return input!(other.tape, holds ? T(x) : x)
end
beside(other, x::Traced) = on_tape(tape_of(other, x), x)

function compared(operator::String, orders::String, a, b)
    @nospecialize
    a, b = beside(b, a), beside(a, b)
    type_of(a) === type_of(b) && return emit(a.tape, Bool, "$(a.name) $operator $(b.name)")
    return emit(a.tape, Bool, "julia::order($(a.name), $(b.name)) $orders")
end

@binary ==(a, b) = is_complex(a, b) ? (real(a) == real(b)) & (imag(a) == imag(b)) : compared("==", "== 0", a, b)
@binary !=(a, b) = !(a == b)
@binary <(a, b) = (result_type(<, a, b); compared("<", "< 0", a, b))
@binary <=(a, b) = (result_type(<=, a, b); compared("<=", "<= 0", a, b))
@binary isless(a, b) = (a < b) | (isnan(b) & !isnan(a)) | ((a == b) & signbit(a) & !signbit(b))
@binary isequal(a, b) = ((a == b) & (signbit(a) == signbit(b))) | (isnan(a) & isnan(b))
Base.in(x::Traced, values::Vector) = mapreduce(==(x), |, values; init = false)

for f in (:isnan, :isinf, :isfinite, :signbit)
    @eval Base.$f(x::Traced{<:Float}) = emit(x.tape, Bool, string($(string(f)), '(', x.name, ')'))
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
    return emit(tape, T, "$(condition.name) ? $(converted(tape, T, a).name) : $(converted(tape, T, b).name)")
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

wrapping(operator) = (a, b) -> "julia::wrapping($a) $operator julia::wrapping($b)"

@binary +(a, b) = computed(wrapping('+'), +, a, b)
@binary -(a, b) = computed(wrapping('-'), -, a, b)
@binary /(a, b) = computed((a, b) -> "$a / $b", /, a, b)
@binary (&)(a, b) = computed(wrapping('&'), &, a, b)
@binary |(a, b) = computed(wrapping('|'), |, a, b)
@binary xor(a, b) = computed(wrapping('^'), xor, a, b)

@binary function *(a, b)
    # `false` is a zero that even a NaN gives way to.
    type_of(a) === Bool && type_of(b) <: AbstractFloat && return ifelse(a, b, copysign(zero(b), b))
    type_of(b) === Bool && type_of(a) <: AbstractFloat && return b * a
    return computed(wrapping('*'), *, a, b)
end

Base.:+(x::Traced) = computed(string, +, x)
Base.:-(x::Traced) = computed(x -> "-julia::wrapping($x)", -, x)
Base.:!(x::Traced{Bool}) = emit(x.tape, Bool, "!$(x.name)")
Base.:~(x::Traced{<:Whole}) = x isa Traced{Bool} ? !x : computed(x -> "~$x", ~, x)
Base.inv(x::Traced) = one(x) / x
Base.abs(x::Traced{<:Whole}) = x isa Traced{<:Signed} ? ifelse(x < 0, -x, x) : x
Base.abs(x::Traced{<:Float}) = computed(x -> "fabs($x)", abs, x)
Base.abs(x::Traced{<:Complex}) = hypot(real(x), imag(x))
Base.abs2(x::Traced{T}) where {T} = T <: Complex ? abs2(real(x)) + abs2(imag(x)) : x * x
Base.angle(x::Traced) = atan(imag(x), real(x))
Base.sign(x::Traced{T}) where {T <: Real} =
    ifelse(x > 0, one(T), T <: Union{Bool, Unsigned} ? x : ifelse(x < 0, -one(T), x))

@binary copysign(a, b) = on_tape(tape_of(a, b), ifelse(signbit(b), -abs(a), abs(a)))

for (f, name) in ((:<<, "shift_left"), (:>>, "shift_right"))
    @eval @binary function $f(a, b)
        tape, T = tape_of(a, b), result_type($f, a, b)
        shifted, count = converted(tape, T, a), on_tape(tape, b)
        return emit(tape, T, string("julia::", $name, '(', shifted.name, ", ", count.name, ')'))
    end
end
@binary >>>(a, b) = (T = result_type(>>>, a, b); ((a % unsigned(T)) >> b) % T)

negated(x::Traced, is_negative) = ifelse(is_negative, -x, x)
magnitude(x::Traced, U::Type{<:Unsigned}) = negated(x % U, x < 0)

"The quotient and the remainder of integers. Going by their magnitudes suits any mix of signed and unsigned types."
function whole_division(a::Traced{A}, b::Traced{B}, floors::Bool) where {A, B}
    U = unsigned(promote_type(A, B, Int32))
    require!(a.tape, "$(b.name) != 0", "DivideError")
    top, bottom, signs_differ = magnitude(a, U), magnitude(b, U), (a < 0) != (b < 0)
    quotient = negated(emit(a.tape, U, "$(top.name) / $(bottom.name)"), signs_differ)
    rest = negated(emit(a.tape, U, "$(top.name) % $(bottom.name)"), a < 0)
    floors || return quotient, rest
    steps_down = signs_differ & (rest != 0)
    return quotient - steps_down, ifelse(steps_down, rest + b % U, rest)
end

function float_division(a::Traced{T}, b::Traced{T}, floors::Bool) where {T}
    rest = emit(a.tape, T, "fmod($(a.name), $(b.name))")
    floors && (rest = ifelse(rest == 0, copysign(rest, b), ifelse((rest > 0) != (b > 0), rest + b, rest)))
    quotient = round((a - rest) / b)
    # Base divides the smaller types as doubles, which keeps infinities and the sign of a zero.
    T === Float64 || (quotient = ifelse((quotient == 0) | isnan(quotient), (floors ? floor : trunc)(a / b), quotient))
    return quotient, rest
end

function divided(f, a, b)
    @nospecialize
    tape, T, floors, part = tape_of(a, b), result_type(f, a, b), f in (fld, mod), f in (div, fld) ? 1 : 2
    T <: Whole || return float_division(promoted(a, b)..., floors)[part]
    a, b = on_tape(tape, a), on_tape(tape, b)
    part == 1 && T <: Signed && require!(tape, ((a != typemin(T)) | (b != -1)).name, "DivideError")
    return whole_division(a, b, floors)[part] % T
end

for f in (:div, :fld, :rem, :mod)
    @eval @binary $f(a, b) = divided($f, a, b)
end

@binary function ^(a, b)
    tape, T = tape_of(a, b), result_type(^, a, b)
    is_whole(b) || return computed((a, b) -> "pow($a, $b)", ^, a, b)
    base, exponent = converted(tape, T, a), on_tape(tape, b)
    # A float may not hold a large exponent's last bit, which decides the sign.
    T <: Float && return negated(abs(base)^T(exponent), signbit(base) & isodd(exponent))
    T <: Whole && require!(tape, ((exponent >= 0) | (base == 1) | (-base == 1)).name, "DomainError")
    T <: Complex && (base = ifelse(exponent < 0, inv(base), base))
    return emit(tape, T, "julia::whole_power($(base.name), $(magnitude(exponent, UInt64).name))")
end

function Base.literal_pow(::typeof(^), x::Traced, ::Val{p}) where {p}
    p < 0 && return Base.literal_pow(^, inv(x), Val(-p))
    return p == 2 ? x * x : p == 3 ? x * x * x : x^p
end

# ---- Functions of <cmath> ----

for f in (:sqrt, :exp, :log, :sin, :cos)
    @eval Base.$f(x::Traced) = computed(x -> string($(string(f)), '(', x, ')'), $f, x)
end

for f in (:cbrt, :exp2, :exp10, :expm1, :log2, :log10, :log1p, :tan, :asin, :acos, :atan, :sinh, :cosh, :tanh, :asinh,
        :acosh, :atanh, :sinpi, :cospi)
    @eval Base.$f(x::Traced{<:Real}) = computed(x -> string($(string(f)), '(', x, ')'), $f, x)
end

@binary atan(a, b) = computed((a, b) -> "atan2($a, $b)", atan, a, b)
@binary hypot(a, b) = computed((a, b) -> "hypot($a, $b)", hypot, a, b)

for (A, B, D) in ((:Traced, :Operand, :Operand), (:Number, :Traced, :Operand), (:Number, :Number, :Traced))
    @eval Base.muladd(a::$A, b::$B, c::$D) = a * b + c
    @eval Base.fma(a::$A, b::$B, c::$D) =
        is_whole(a, b, c) ? a * b + c : computed((a, b, c) -> "fma($a, $b, $c)", fma, a, b, c)
end
