const Whole = Union{Bool, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64}
const Float = Union{Float16, Float32, Float64}

"What the library computes with. An array stores any other bits type as a record: a run of lanes along an extra axis."
const Element = Union{Whole, Float, ComplexF32, ComplexF64}

for T in Base.uniontypes(Element)
    name = T <: Complex ? "COMPLEX$(8 * sizeof(T))" : uppercase(string(T))
    @eval dtype(::Type{$T}) = C.$(Symbol(:PK_DTYPE_, name))
end
dtype(::Type{<:CartesianIndex}) = C.PK_DTYPE_INT64

function dtype(T::Type)
    isbitstype(T) || throw(ArgumentError("a device can't hold elements of $T; use a concrete type without references"))
    return C.PK_DTYPE_UINT8
end

lanes(::Type{<:Element}) = ()
lanes(::Type{CartesianIndex{N}}) where {N} = (N,)
lanes(T::Type) = (sizeof(T),)

"A number for the library. It takes the type that its use asks for, unless it is given a `dtype`."
value(x::Bool, dtype = C.PK_DTYPE_AUTO) = C.pk_value(; kind = C.PK_VALUE_BOOL, dtype, integer = x)
value(x::Integer, dtype = C.PK_DTYPE_AUTO) = C.pk_value(; kind = C.PK_VALUE_INT, dtype, integer = x)
value(x::UInt64, dtype = C.PK_DTYPE_AUTO) = C.pk_value(; kind = C.PK_VALUE_UINT, dtype, integer = x % Int64)
value(x::Real, dtype = C.PK_DTYPE_AUTO) = C.pk_value(; kind = C.PK_VALUE_FLOAT, dtype, real = x)
value(x::Complex, dtype = C.PK_DTYPE_AUTO) = C.pk_value(; kind = C.PK_VALUE_COMPLEX, dtype, real = x.re, imag = x.im)

number(::Type{T}, value::C.pk_value) where {T <: Whole} = value.integer % T
number(::Type{T}, value::C.pk_value) where {T <: Float} = T(value.real)
number(::Type{T}, value::C.pk_value) where {T <: Complex} = T(value.real, value.imag)
