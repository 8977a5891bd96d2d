# The library sees only the bytes of a struct, so its Julia type is matched here with the kernel's, field by field.

const Address = Union{Ptr, Int64, UInt64}

type_at(pointer::Ptr) = unsafe_load(Ptr{C.pk_type}(pointer))
fields_of(type::C.pk_type) = [unsafe_load(type.fields, index) for index in 1:type.field_count]

"The `PK_TYPE_*` kinds that a type without fields may stand for."
kinds_of(::Type{Bool}) = (C.PK_TYPE_BOOL,)
kinds_of(::Type{<:Signed}) = (C.PK_TYPE_INT,)
kinds_of(::Type{<:Unsigned}) = (C.PK_TYPE_UINT,)
kinds_of(::Type{<:Float}) = (C.PK_TYPE_FLOAT,)
kinds_of(::Type{Core.BFloat16}) = (C.PK_TYPE_BFLOAT,)
kinds_of(::Type{<:Enum}) = (C.PK_TYPE_INT, C.PK_TYPE_UINT)
kinds_of(::Type) = ()

function is_same_scalar(T::Type, type::C.pk_type)
    type.kind == C.PK_TYPE_POINTER && return T <: Address
    # Whether a plain char has a sign depends on the platform.
    return type.kind in kinds_of(T) || T <: Union{Int8, UInt8} && unsafe_string(type.name) == "char"
end

"Why the bytes of a `T` mean something else as a `type`, or `nothing`. `path` names the value."
function mismatch(T::Type, type::C.pk_type, path::String)
    type.kind == C.PK_TYPE_OPAQUE && return nothing
    differs = "`$path` is of type $T, where the kernel has $(unsafe_string(type.name))"
    sizeof(T) == type.size || return "$differs; they have $(sizeof(T)) and $(type.size) bytes"
    type.kind >= C.PK_TYPE_ARRAY && T <: Tuple{Vararg{UInt8}} && return nothing
    is_named = type.kind >= C.PK_TYPE_STRUCT && fieldcount(T) > 0 && !(T <: Union{Tuple, Complex})
    names = Symbol[Symbol(unsafe_string(field.name)) for field in fields_of(type)]
    # A static vector wraps a tuple, and a quantity a number.
    is_wrapper = fieldcount(T) == 1 && !(T <: Tuple) &&
        (type.kind < C.PK_TYPE_STRUCT || fieldtype(T, 1) <: Tuple && fieldname(T, 1) ∉ names)
    is_wrapper && return mismatch(fieldtype(T, 1), type, path)
    type.kind <= C.PK_TYPE_POINTER && return is_same_scalar(T, type) ? nothing : differs
    if type.kind == C.PK_TYPE_SLICE
        is_pair = fieldcount(T) == 2 && all(part -> part <: Address, fieldtypes(T))
        is_pair && (T <: Tuple || fieldnames(T) == (:data, :size)) && return nothing
        return "$differs; pass an address and a length, in a tuple or as `data` and `size`"
    elseif type.kind == C.PK_TYPE_ARRAY
        fieldcount(T) == type.length || return differs
        return first_mismatch(part -> mismatch(part, type_at(type.element), "$path[]"), unique(fieldtypes(T)))
    elseif type.kind == C.PK_TYPE_UNION
        return union_mismatch(T, type, names, path)
    end
    is_named && collect(fieldnames(T)) != names &&
        return "$differs; the fields are ($(join(fieldnames(T), ", "))) and ($(join(names, ", ")))"
    fieldcount(T) == length(names) || return differs
    return first_mismatch(((index, field),) -> field_mismatch(T, index, field, path), enumerate(fields_of(type)))
end

function field_mismatch(T::Type, index::Int, field::C.pk_field, path::String)
    name = string(path, '.', unsafe_string(field.name))
    field.bit_width == 0 || return "`$name` is a bit-field, which no Julia type has"
    offset = fieldoffset(T, index)
    offset == field.offset || return "`$name` is at byte $offset, where the kernel has it at $(field.offset)"
    return mismatch(fieldtype(T, index), type_at(field.type), name)
end

function union_mismatch(T::Type, type::C.pk_type, names::Vector{Symbol}, path::String)
    index = fieldcount(T) == 1 ? findfirst(==(fieldname(T, 1)), names) : nothing
    index === nothing && return "`$path` is a union; pass a struct with one of the fields ($(join(names, ", ")))"
    return field_mismatch(T, 1, fields_of(type)[index], path)
end

function first_mismatch(find, parts)
    for part in parts
        problem = find(part)
        problem === nothing || return problem
    end
    return nothing
end
