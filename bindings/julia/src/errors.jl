"""
    PolykernError

A failure that the library reported. `code` is one of `Polykern.C.PK_ERROR_*`, and `message` says what failed and why.
"""
struct PolykernError <: Exception
    code::C.pk_code
    message::String
end

# A task may move to another thread between two calls, so pk_status_message's per-thread text won't do.
function PolykernError(status::C.pk_status)
    text = Base.zeros(UInt8, C.pk_status_copy_message(status, C_NULL, 0) + 1)
    C.pk_status_copy_message(status, text, length(text))
    return PolykernError(C.pk_status_code(status), GC.@preserve text unsafe_string(pointer(text)))
end

Base.showerror(io::IO, failure::PolykernError) = print(io, "PolykernError: ", failure.message)

@noinline fail(status::C.pk_status) = throw(PolykernError(status))
@inline check(status::C.pk_status) = status == C.PK_OK ? nothing : fail(status)

"The status of `call`. Memory that only the garbage collector still holds is no reason to fail."
@inline function with_memory(call::F) where {F}
    status = call()
    status != C.PK_OK && C.pk_status_code(status) == C.PK_ERROR_OUT_OF_MEMORY || return status
    GC.gc()
    return call()
end

"For every call that allocates, and every one that may start deferred work, whose results get their memory only then."
@inline check_with_memory(call::F) where {F} = check(with_memory(call))

"What `call` writes to the output that it is given."
function output(call::F, ::Type{T}) where {F, T}
    result = Ref(T <: Union{Number, Ptr} ? T(0) : T())
    check_with_memory(() -> call(result))
    return result[]
end

"What owns a handle of the library's, in its field `handle`. A `ccall` keeps it alive while it uses the handle."
abstract type Owner{Handle} end

Base.unsafe_convert(::Type{Ptr{T}}, owner::Owner{Ptr{T}}) where {T} = owner.handle
Base.deepcopy_internal(owner::Owner, ::IdDict) = owner
Base.broadcastable(owner::Owner) = Ref(owner)
