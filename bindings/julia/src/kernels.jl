"""
    KernelModule(source; defines, include_dirs, instantiations, fast_math, debug, queue)
    KernelModule(; file, ...)
    KernelModule(; bundle, queue)

Kernels for `queue`'s device: from CUDA-style C++ in a string or a file, or from a bundle's path or bytes, which needs
no compiler. `defines` are `"NAME"` or `"NAME=VALUE"`, and `instantiations` are template kernels, such as `"tile<16>"`.
"""
mutable struct KernelModule <: Owner{C.pk_module}
    const handle::C.pk_module
    const queue::Queue

    KernelModule(handle::C.pk_module, queue::Queue) = finalizer(C.pk_module_release, new(handle, queue))
end

load(call::F, queue::Queue) where {F} =
    KernelModule(GC.@preserve(queue, output(out -> call(queue.device, out), C.pk_module)), queue)

strings(item::AbstractString) = String[item]
strings(items) = String[items...]

function compile(
        call::F, text::AbstractString; defines = (), include_dirs = (), instantiations = (), fast_math::Bool = false,
        debug::Bool = false, queue::Queue = default_queue(),
    ) where {F}
    lists = map(strings, (defines, include_dirs, instantiations))
    GC.@preserve lists begin
        pointers = map(list -> Ptr{Cchar}[Base.unsafe_convert(Cstring, item) for item in list], lists)
        options = C.pk_compile_options(;
            flags = fast_math * C.PK_COMPILE_FAST_MATH | debug * C.PK_COMPILE_DEBUG,
            defines = pointer(pointers[1]), define_count = length(lists[1]),
            include_dirs = pointer(pointers[2]), include_dir_count = length(lists[2]),
            instantiations = pointer(pointers[3]), instantiation_count = length(lists[3]),
        )
        return GC.@preserve pointers load((device, out) -> call(device, text, Ref(options), out), queue)
    end
end

load_bundle(path::AbstractString; queue::Queue = default_queue()) =
    load((device, out) -> C.pk_module_from_bundle_file(device, path, out), queue)
load_bundle(bytes::Vector{UInt8}; queue::Queue = default_queue()) =
    load((device, out) -> C.pk_module_from_bundle(device, bytes, length(bytes), out), queue)

KernelModule(source::AbstractString; options...) = compile(C.pk_module_from_source, source; options...)

function KernelModule(; file = nothing, bundle = nothing, options...)
    (file === nothing) != (bundle === nothing) || throw(ArgumentError("give a source, a `file` or a `bundle`"))
    return file === nothing ? load_bundle(bundle; options...) : compile(C.pk_module_from_file, file; options...)
end

"""
    Polykern.variable(kernels, name)

An array over a `__device__` or `__constant__` variable. `float table[4][8]` has the size `(8, 4)`.
"""
function variable(kernels::KernelModule, name::AbstractString)
    handle = output(out -> C.pk_module_get_array(kernels, name, out), C.pk_array)
    info = output(out -> C.pk_array_get_info(handle, out), C.pk_array_info)
    for T in Base.uniontypes(Element)
        dtype(T) == info.dtype && return DeviceArray{T, Int(info.rank)}(handle, kernels.queue)
    end
    C.pk_array_release(handle)
    throw(ArgumentError("`$name` holds numbers that Julia has no type for; declare it with another"))
end

"""
    Kernel(source, name; options...)
    Kernel(kernels::KernelModule, name)

A `__global__` function, by its name as written: `"saxpy"`, `"image::blur"` or `"tile<float, 16>"`. The options are
those of [`KernelModule`](@ref).
"""
mutable struct Kernel <: Owner{C.pk_kernel}
    const handle::C.pk_kernel
    const queue::Queue
    # The types of the latest arguments whose structs matched.
    @atomic matched::DataType

    function Kernel(kernels::KernelModule, name::AbstractString)
        handle = output(out -> C.pk_module_get_kernel(kernels, name, out), C.pk_kernel)
        return finalizer(C.pk_kernel_release, new(handle, kernels.queue, Nothing))
    end
end

Kernel(source::AbstractString, name::AbstractString; options...) =
    Kernel(KernelModule(source; instantiations = '<' in name ? (name,) : (), options...), name)

"What it points to lives as long as `kernel`."
kernel_info(kernel::Kernel) = output(out -> C.pk_kernel_get_info(kernel, out), C.pk_kernel_info)
kernel_name(kernel::Kernel) = GC.@preserve kernel unsafe_string(kernel_info(kernel).name)

Base.show(io::IO, kernel::Kernel) = print(io, "Kernel `", kernel_name(kernel), "` on ", kernel.queue)

function Base.show(io::IO, kernels::KernelModule)
    names = GC.@preserve kernels begin
        info = output(out -> C.pk_module_get_info(kernels, out), C.pk_module_info)
        unsafe_string.(unsafe_load.(info.kernel_names, 1:info.kernel_count))
    end
    return print(io, "KernelModule [", join(names, ", "), "] on ", kernels.queue)
end

"A `block` size that keeps the device busy, and the smallest `grid` of such blocks that fills it."
function suggest_size(kernel::Kernel; shared::Integer = 0)
    block, grid = Ref(UInt32(0)), Ref(UInt32(0))
    check(C.pk_kernel_suggest_size(kernel, shared, block, grid))
    return (grid = Int(grid[]), block = Int(block[]))
end

"What the library checks against a kernel's signature by itself."
const Checked = Union{DeviceArray{<:Element}, Real, Complex}

"The library would take a struct's bytes for a pointer, or for any struct of their size."
function check_struct(kernel::Kernel, index::Int, argument)
    refuse(problem) = throw(ArgumentError("$(kernel_name(kernel)): the argument $(summary(argument)) $problem"))
    argument isa DeviceArray || isbits(argument) ||
        refuse("is in the host's memory; pass a DeviceArray, a number or a bits type")
    GC.@preserve kernel begin
        info = kernel_info(kernel)
        index <= info.parameter_count || return
        parameter = unsafe_load(info.parameters, index)
        name, type = unsafe_string(parameter.name), type_at(parameter.type)
        function require_match(T::Type, wanted::C.pk_type, path::String)
            problem = mismatch(T, wanted, path)
            problem === nothing || throw(ArgumentError("$(kernel_name(kernel)): $problem. \
                Give the Julia type the kernel's names and types, or pass its bytes as a tuple of UInt8"))
        end
        if type.kind ∉ (C.PK_TYPE_POINTER, C.PK_TYPE_SLICE)
            argument isa DeviceArray || require_match(typeof(argument), type, name)
            return
        end
        argument isa Union{DeviceArray, Nothing} ||
            refuse("stands for a $(unsafe_string(type.name)); pass a DeviceArray")
        element = unsafe_load(type.element)
        argument === nothing && return
        size = sizeof(eltype(argument))
        # A record's lanes are bytes to the library, which checks them against numbers.
        element.kind < C.PK_TYPE_ARRAY && return
        element.size == size ||
            refuse("has elements of $size bytes, and a $(unsafe_string(element.name)) has $(element.size)")
        require_match(eltype(argument), element, "$name[]")
    end
    return
end

raw_argument(::Ref{Nothing}) = C.pk_arg_address(0)
raw_argument(box::Ref{T}) where {T} = C.pk_arg_bytes(Base.unsafe_convert(Ptr{T}, box), sizeof(T))
raw_argument(_) = C.pk_arg()

"`raw` holds the arguments that are no `pk_value`."
@inline function enqueue(queue::Queue, kernel::Kernel, config::C.pk_launch_config, arguments::Tuple, raw)
    values = Ref(map(x -> x isa Union{DeviceArray, Checked} ? value(x) : C.pk_value(), arguments))
    return GC.@preserve arguments values begin
        listed = Ptr{C.pk_value}(pointer_from_objref(values))
        check_with_memory(() -> C.pk_launch_values(queue, kernel, Ref(config), listed, raw, length(arguments)))
    end
end

extents(size::Integer) = extents((size,))
extents(size::Union{NTuple{1, Integer}, NTuple{2, Integer}, NTuple{3, Integer}}) =
    ntuple(axis -> UInt32(get(size, axis, 1)), 3)

"""
    launch(kernel, arguments...; grid, block, shared = 0, queue)

Enqueues `kernel` on `grid` blocks of `block` threads, each an integer or a tuple of up to three, with `shared` bytes of
dynamic shared memory. It does not wait. The default queue is that of the first array, or else the kernel's.

A number becomes its parameter's type, which must hold it. A contiguous `DeviceArray` of the right element type goes to
a pointer or a `pk::slice`, `nothing` is a null pointer, and any other bits type goes to a struct whose fields have
the same names, types and places. A tuple stands for the fields in their order, and one of `UInt8` for the bytes.
"""
@inline function launch(
        kernel::Kernel, arguments::Vararg{Any, N}; grid, block, shared::Integer = 0,
        queue::Queue = something(first_queue(arguments...), kernel.queue),
    ) where {N}
    config = C.pk_launch_config(; grid = extents(grid), block = extents(block), dynamic_shared_size = shared)
    arguments isa Tuple{Vararg{Checked}} && return enqueue(queue, kernel, config, arguments, C_NULL)
    if (@atomic :monotonic kernel.matched) !== typeof(arguments)
        foreach(index -> arguments[index] isa Checked || check_struct(kernel, index, arguments[index]), 1:N)
        @atomic :monotonic kernel.matched = typeof(arguments)
    end
    boxes = Any[x isa Union{DeviceArray, Checked} ? x : Ref(x) for x in arguments]
    return GC.@preserve boxes enqueue(queue, kernel, config, arguments, C.pk_arg[raw_argument(box) for box in boxes])
end
