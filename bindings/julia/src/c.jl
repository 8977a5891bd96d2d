"""
The C interface, by its own names. The headers in `include/polykern` are its reference.

A struct takes its fields as keywords; the rest are zero, and `struct_size` is set. A `Queue`, `KernelModule`, `Kernel`
or `DeviceArray` may be passed for its handle.
"""
module C

using Libdl: RTLD_NOLOAD, dlopen

const SONAME = "libpolykern.so.0"

libpolykern::String = SONAME

function pkg_config_folder()
    Sys.which("pkg-config") === nothing && return nothing
    # It escapes a path for the shell.
    words = Base.shell_split(read(ignorestatus(`pkg-config --silence-errors --variable=libdir polykern`), String))
    return isempty(words) ? nothing : join(words, ' ')
end

function find_library()
    dlopen(SONAME, RTLD_NOLOAD; throw_error = false) === nothing || return SONAME
    chosen = get(ENV, "POLYKERN_LIB_DIR", "")
    isempty(chosen) || return abspath(chosen, SONAME)
    # An installed tree has this package in share/polykern/julia.
    beside = normpath(realpath(@__DIR__), "../../../../lib", SONAME)
    isfile(beside) && return beside
    folder = pkg_config_folder()
    return folder === nothing ? SONAME : joinpath(folder, SONAME)
end

function __init__()
    global libpolykern = find_library()
    try
        dlopen(libpolykern)
    catch failure
        failure isa ErrorException || rethrow()
        error(failure.msg, "\nInstall Polykern, or set POLYKERN_LIB_DIR to the folder that holds ", SONAME)
    end
end

zeroed(::Type{T}) where {T <: Union{Number, Ptr}} = T(0)
zeroed(::Type{T}) where {T <: Tuple} = map(zeroed, fieldtypes(T))
zeroed(::Type{T}) where {T} = T(zeroed(Tuple{fieldtypes(T)...})...)

include("generated.jl")

end
