# Written by bindings/generator/generate.py from include/polykern/*.h. Run that instead of editing this.

struct pk_device_t end
struct pk_queue_t end
struct pk_event_t end
struct pk_buffer_t end
struct pk_module_t end
struct pk_kernel_t end
struct pk_graph_t end
struct pk_blob_t end
struct pk_status_t end
struct pk_array_t end
struct pk_layout_t end
struct pk_texture_t end

const pk_device = Ptr{pk_device_t}

const pk_queue = Ptr{pk_queue_t}

const pk_event = Ptr{pk_event_t}

const pk_buffer = Ptr{pk_buffer_t}

const pk_module = Ptr{pk_module_t}

const pk_kernel = Ptr{pk_kernel_t}

const pk_graph = Ptr{pk_graph_t}

const pk_blob = Ptr{pk_blob_t}

const pk_status = Ptr{pk_status_t}

const pk_code = UInt32

const pk_wait_callback = Ptr{Cvoid}

@kwdef struct pk_backend_info
    struct_size::UInt64 = sizeof(pk_backend_info)
    name::Ptr{Cchar} = zeroed(Ptr{Cchar})
    problem::Ptr{Cchar} = zeroed(Ptr{Cchar})
    remedy::Ptr{Cchar} = zeroed(Ptr{Cchar})
    device_count::UInt32 = zeroed(UInt32)
    reserved::UInt32 = zeroed(UInt32)
end

@kwdef struct pk_device_info
    struct_size::UInt64 = sizeof(pk_device_info)
    backend::Ptr{Cchar} = zeroed(Ptr{Cchar})
    name::Ptr{Cchar} = zeroed(Ptr{Cchar})
    driver::Ptr{Cchar} = zeroed(Ptr{Cchar})
    index::UInt32 = zeroed(UInt32)
    kind::UInt32 = zeroed(UInt32)
    features::UInt64 = zeroed(UInt64)
    memory_size::UInt64 = zeroed(UInt64)
    compute_units::UInt32 = zeroed(UInt32)
    subgroup_size::UInt32 = zeroed(UInt32)
    max_block_threads::UInt32 = zeroed(UInt32)
    max_block::NTuple{3, UInt32} = zeroed(NTuple{3, UInt32})
    max_grid::NTuple{3, UInt32} = zeroed(NTuple{3, UInt32})
    max_shared_size::UInt32 = zeroed(UInt32)
    max_argument_size::UInt32 = zeroed(UInt32)
    reserved::UInt32 = zeroed(UInt32)
end

@kwdef struct pk_pool_info
    struct_size::UInt64 = sizeof(pk_pool_info)
    used_size::UInt64 = zeroed(UInt64)
    idle_size::UInt64 = zeroed(UInt64)
    idle_limit::UInt64 = zeroed(UInt64)
end

const pk_output_callback = Ptr{Cvoid}

const pk_host_callback = Ptr{Cvoid}

const pk_release_callback = Ptr{Cvoid}

@kwdef struct pk_queue_options
    struct_size::UInt64 = sizeof(pk_queue_options)
    flags::UInt64 = zeroed(UInt64)
    output::pk_output_callback = zeroed(pk_output_callback)
    output_user_data::Ptr{Cvoid} = zeroed(Ptr{Cvoid})
end

const pk_memory_kind = UInt32

@kwdef struct pk_buffer_info
    struct_size::UInt64 = sizeof(pk_buffer_info)
    size::UInt64 = zeroed(UInt64)
    host::Ptr{Cvoid} = zeroed(Ptr{Cvoid})
    kind::pk_memory_kind = zeroed(pk_memory_kind)
    reserved::UInt32 = zeroed(UInt32)
end

@kwdef struct pk_source
    name::Ptr{Cchar} = zeroed(Ptr{Cchar})
    text::Ptr{Cchar} = zeroed(Ptr{Cchar})
end

@kwdef struct pk_compile_options
    struct_size::UInt64 = sizeof(pk_compile_options)
    flags::UInt64 = zeroed(UInt64)
    include_dirs::Ptr{Ptr{Cchar}} = zeroed(Ptr{Ptr{Cchar}})
    include_dir_count::UInt64 = zeroed(UInt64)
    defines::Ptr{Ptr{Cchar}} = zeroed(Ptr{Ptr{Cchar}})
    define_count::UInt64 = zeroed(UInt64)
    instantiations::Ptr{Ptr{Cchar}} = zeroed(Ptr{Ptr{Cchar}})
    instantiation_count::UInt64 = zeroed(UInt64)
    headers::Ptr{pk_source} = zeroed(Ptr{pk_source})
    header_count::UInt64 = zeroed(UInt64)
end

@kwdef struct pk_embedded_code
    data::Ptr{Cvoid} = zeroed(Ptr{Cvoid})
    size::UInt64 = zeroed(UInt64)
    link_group::Ptr{Cvoid} = zeroed(Ptr{Cvoid})
end

const pk_format = UInt32

@kwdef struct pk_cache_info
    struct_size::UInt64 = sizeof(pk_cache_info)
    path::Ptr{Cchar} = zeroed(Ptr{Cchar})
    entry_count::UInt64 = zeroed(UInt64)
    size::UInt64 = zeroed(UInt64)
    size_limit::UInt64 = zeroed(UInt64)
end

@kwdef struct pk_field
    name::Ptr{Cchar} = zeroed(Ptr{Cchar})
    type::Ptr{Cvoid} = zeroed(Ptr{Cvoid})
    offset::UInt64 = zeroed(UInt64)
    bit_offset::UInt32 = zeroed(UInt32)
    bit_width::UInt32 = zeroed(UInt32)
end

@kwdef struct pk_type
    struct_size::UInt64 = sizeof(pk_type)
    name::Ptr{Cchar} = zeroed(Ptr{Cchar})
    kind::UInt32 = zeroed(UInt32)
    alignment::UInt32 = zeroed(UInt32)
    size::UInt64 = zeroed(UInt64)
    element::Ptr{pk_type} = zeroed(Ptr{pk_type})
    element_is_const::UInt32 = zeroed(UInt32)
    field_count::UInt32 = zeroed(UInt32)
    fields::Ptr{pk_field} = zeroed(Ptr{pk_field})
    length::UInt64 = zeroed(UInt64)
end

@kwdef struct pk_module_info
    struct_size::UInt64 = sizeof(pk_module_info)
    kernel_names::Ptr{Ptr{Cchar}} = zeroed(Ptr{Ptr{Cchar}})
    variables::Ptr{pk_field} = zeroed(Ptr{pk_field})
    kernel_count::UInt32 = zeroed(UInt32)
    variable_count::UInt32 = zeroed(UInt32)
    warnings::Ptr{Cchar} = zeroed(Ptr{Cchar})
    cuda_arch::UInt64 = zeroed(UInt64)
end

@kwdef struct pk_kernel_info
    struct_size::UInt64 = sizeof(pk_kernel_info)
    name::Ptr{Cchar} = zeroed(Ptr{Cchar})
    parameters::Ptr{pk_field} = zeroed(Ptr{pk_field})
    parameter_count::UInt32 = zeroed(UInt32)
    static_shared_size::UInt32 = zeroed(UInt32)
    max_dynamic_shared_size::UInt32 = zeroed(UInt32)
    max_block_threads::UInt32 = zeroed(UInt32)
end

@kwdef struct pk_arg
    kind::UInt32 = zeroed(UInt32)
    reserved::UInt32 = zeroed(UInt32)
    value::UInt64 = zeroed(UInt64)
    offset::UInt64 = zeroed(UInt64)
    size::UInt64 = zeroed(UInt64)
end

@kwdef struct pk_launch_config
    struct_size::UInt64 = sizeof(pk_launch_config)
    grid::NTuple{3, UInt32} = zeroed(NTuple{3, UInt32})
    block::NTuple{3, UInt32} = zeroed(NTuple{3, UInt32})
    dynamic_shared_size::UInt32 = zeroed(UInt32)
    flags::UInt32 = zeroed(UInt32)
end

const pk_array = Ptr{pk_array_t}

const pk_dtype = UInt32

@kwdef struct pk_dtype_info
    struct_size::UInt64 = sizeof(pk_dtype_info)
    name::Ptr{Cchar} = zeroed(Ptr{Cchar})
    kind::UInt32 = zeroed(UInt32)
    size::UInt32 = zeroed(UInt32)
    real::pk_dtype = zeroed(pk_dtype)
    reserved::UInt32 = zeroed(UInt32)
    integer_min::Int64 = zeroed(Int64)
    integer_max::UInt64 = zeroed(UInt64)
    float_max::Float64 = zeroed(Float64)
    epsilon::Float64 = zeroed(Float64)
    smallest_normal::Float64 = zeroed(Float64)
end

@kwdef struct pk_value
    kind::UInt32 = zeroed(UInt32)
    dtype::pk_dtype = zeroed(pk_dtype)
    array::pk_array = zeroed(pk_array)
    integer::Int64 = zeroed(Int64)
    real::Float64 = zeroed(Float64)
    imag::Float64 = zeroed(Float64)
end

@kwdef struct pk_array_info
    struct_size::UInt64 = sizeof(pk_array_info)
    dtype::pk_dtype = zeroed(pk_dtype)
    rank::UInt32 = zeroed(UInt32)
    size::Int64 = zeroed(Int64)
    shape::Ptr{Int64} = zeroed(Ptr{Int64})
    strides::Ptr{Int64} = zeroed(Ptr{Int64})
    contiguous::UInt32 = zeroed(UInt32)
    read_only::UInt32 = zeroed(UInt32)
end

@kwdef struct pk_index
    kind::UInt32 = zeroed(UInt32)
    reserved::UInt32 = zeroed(UInt32)
    start::Int64 = zeroed(Int64)
    stop::Int64 = zeroed(Int64)
    step::Int64 = zeroed(Int64)
    array::pk_array = zeroed(pk_array)
end

const pk_function = UInt32

@kwdef struct pk_expression
    struct_size::UInt64 = sizeof(pk_expression)
    code::Ptr{Cchar} = zeroed(Ptr{Cchar})
    names::Ptr{Cchar} = zeroed(Ptr{Cchar})
    preamble::Ptr{Cchar} = zeroed(Ptr{Cchar})
    operands::Ptr{pk_value} = zeroed(Ptr{pk_value})
    operand_count::UInt32 = zeroed(UInt32)
    dtype::pk_dtype = zeroed(pk_dtype)
end

const pk_reduction = UInt32

@kwdef struct pk_reduce_options
    struct_size::UInt64 = sizeof(pk_reduce_options)
    flags::UInt64 = zeroed(UInt64)
    axes::Ptr{Int32} = zeroed(Ptr{Int32})
    axis_count::UInt32 = zeroed(UInt32)
    dtype::pk_dtype = zeroed(pk_dtype)
    map::Ptr{pk_expression} = zeroed(Ptr{pk_expression})
    initial::pk_value = zeroed(pk_value)
    correction::Float64 = zeroed(Float64)
    combine::Ptr{Cchar} = zeroed(Ptr{Cchar})
    identity::pk_value = zeroed(pk_value)
    preamble::Ptr{Cchar} = zeroed(Ptr{Cchar})
end

@kwdef struct pk_sort_options
    struct_size::UInt64 = sizeof(pk_sort_options)
    flags::UInt64 = zeroed(UInt64)
    key::Ptr{pk_expression} = zeroed(Ptr{pk_expression})
end

@kwdef struct pk_generator
    seed::UInt64 = zeroed(UInt64)
    position::UInt64 = zeroed(UInt64)
end

const pk_padding = UInt32

const pk_quantile_method = UInt32

@kwdef struct pk_quantile_options
    struct_size::UInt64 = sizeof(pk_quantile_options)
    flags::UInt64 = zeroed(UInt64)
    axes::Ptr{Int32} = zeroed(Ptr{Int32})
    axis_count::UInt32 = zeroed(UInt32)
    method::pk_quantile_method = zeroed(pk_quantile_method)
    dtype::pk_dtype = zeroed(pk_dtype)
    reserved::UInt32 = zeroed(UInt32)
end

const pk_overlap = UInt32

const pk_flush_callback = Ptr{Cvoid}

const pk_fft_transform = UInt32

const pk_fft_norm = UInt32

@kwdef struct pk_fft_options
    struct_size::UInt64 = sizeof(pk_fft_options)
    axes::Ptr{Int32} = zeroed(Ptr{Int32})
    lengths::Ptr{Int64} = zeroed(Ptr{Int64})
    axis_count::UInt32 = zeroed(UInt32)
    norm::pk_fft_norm = zeroed(pk_fft_norm)
end

@kwdef struct pk_term
    kind::UInt32 = zeroed(UInt32)
    dtype::pk_dtype = zeroed(pk_dtype)
    function_::pk_function = zeroed(pk_function)
    input_count::UInt32 = zeroed(UInt32)
    inputs::NTuple{4, UInt32} = zeroed(NTuple{4, UInt32})
    code::Ptr{Cchar} = zeroed(Ptr{Cchar})
    value::pk_value = zeroed(pk_value)
end

@kwdef struct pk_native_device
    struct_size::UInt64 = sizeof(pk_native_device)
    driver::UInt64 = zeroed(UInt64)
    device::UInt64 = zeroed(UInt64)
    context::UInt64 = zeroed(UInt64)
end

const pk_stream = Int64

@kwdef struct pk_borrowed_memory
    struct_size::UInt64 = sizeof(pk_borrowed_memory)
    flags::UInt64 = zeroed(UInt64)
    address::UInt64 = zeroed(UInt64)
    size::UInt64 = zeroed(UInt64)
    release::pk_release_callback = zeroed(pk_release_callback)
    release_user_data::Ptr{Cvoid} = zeroed(Ptr{Cvoid})
end

@kwdef struct pk_dlpack_device
    type::Int32 = zeroed(Int32)
    id::Int32 = zeroed(Int32)
end

const pk_matrix_norm = UInt32

@kwdef struct pk_matrix_shape
    m::UInt32 = zeroed(UInt32)
    n::UInt32 = zeroed(UInt32)
    k::UInt32 = zeroed(UInt32)
    input_type::UInt32 = zeroed(UInt32)
    accumulator_type::UInt32 = zeroed(UInt32)
end

@kwdef struct pk_product_options
    struct_size::UInt64 = sizeof(pk_product_options)
    flags::UInt64 = zeroed(UInt64)
    alpha::pk_value = zeroed(pk_value)
    beta::pk_value = zeroed(pk_value)
    addend::pk_array = zeroed(pk_array)
    dtype::pk_dtype = zeroed(pk_dtype)
    reserved::UInt32 = zeroed(UInt32)
end

const pk_fault = UInt32

const pk_host_function = Ptr{Cvoid}

@kwdef struct pk_box
    width::UInt64 = zeroed(UInt64)
    rows::UInt64 = zeroed(UInt64)
    layers::UInt64 = zeroed(UInt64)
end

@kwdef struct pk_box_layout
    offset::UInt64 = zeroed(UInt64)
    row_pitch::UInt64 = zeroed(UInt64)
    layer_pitch::UInt64 = zeroed(UInt64)
end

@kwdef struct pk_ipc_memory
    descriptor::Int32 = zeroed(Int32)
    reserved::UInt32 = zeroed(UInt32)
    size::UInt64 = zeroed(UInt64)
    offset::UInt64 = zeroed(UInt64)
    allocation_size::UInt64 = zeroed(UInt64)
    backend::NTuple{16, Cchar} = zeroed(NTuple{16, Cchar})
    key::NTuple{64, UInt8} = zeroed(NTuple{64, UInt8})
end

@kwdef struct pk_device_properties
    struct_size::UInt64 = sizeof(pk_device_properties)
    uuid::NTuple{16, UInt8} = zeroed(NTuple{16, UInt8})
    cache_size::UInt64 = zeroed(UInt64)
    architecture_major::UInt32 = zeroed(UInt32)
    architecture_minor::UInt32 = zeroed(UInt32)
    clock_khz::UInt32 = zeroed(UInt32)
    memory_clock_khz::UInt32 = zeroed(UInt32)
    memory_bus_bits::UInt32 = zeroed(UInt32)
    copy_engines::UInt32 = zeroed(UInt32)
    max_unit_threads::UInt32 = zeroed(UInt32)
    max_unit_blocks::UInt32 = zeroed(UInt32)
    unit_shared_size::UInt32 = zeroed(UInt32)
    unit_registers::UInt32 = zeroed(UInt32)
    max_block_registers::UInt32 = zeroed(UInt32)
    constant_size::UInt32 = zeroed(UInt32)
    pci_domain::UInt32 = zeroed(UInt32)
    pci_bus::UInt32 = zeroed(UInt32)
    pci_device::UInt32 = zeroed(UInt32)
    has_error_correction::UInt32 = zeroed(UInt32)
    has_watchdog::UInt32 = zeroed(UInt32)
    reserved::UInt32 = zeroed(UInt32)
end

@kwdef struct pk_kernel_resources
    struct_size::UInt64 = sizeof(pk_kernel_resources)
    registers::UInt32 = zeroed(UInt32)
    local_size::UInt32 = zeroed(UInt32)
    constant_size::UInt32 = zeroed(UInt32)
    races_with_host::UInt32 = zeroed(UInt32)
end

const pk_layout = Ptr{pk_layout_t}

@kwdef struct pk_tolerance
    given::UInt64 = zeroed(UInt64)
    relative::Float64 = zeroed(Float64)
    absolute::Float64 = zeroed(Float64)
end

@kwdef struct pk_difference
    position::Int64 = zeroed(Int64)
    expected::pk_value = zeroed(pk_value)
    actual::pk_value = zeroed(pk_value)
end

@kwdef struct pk_comparison
    struct_size::UInt64 = sizeof(pk_comparison)
    difference_count::Int64 = zeroed(Int64)
    first::pk_difference = zeroed(pk_difference)
    worst::pk_difference = zeroed(pk_difference)
    tolerance::pk_tolerance = zeroed(pk_tolerance)
end

@kwdef struct pk_test_arg
    value::pk_value = zeroed(pk_value)
    name::Ptr{Cchar} = zeroed(Ptr{Cchar})
    flags::UInt64 = zeroed(UInt64)
end

@kwdef struct pk_test_call
    struct_size::UInt64 = sizeof(pk_test_call)
    queue::pk_queue = zeroed(pk_queue)
    args::Ptr{pk_value} = zeroed(Ptr{pk_value})
    tangents::Ptr{pk_value} = zeroed(Ptr{pk_value})
    cotangents::Ptr{pk_value} = zeroed(Ptr{pk_value})
    gradients::Ptr{pk_value} = zeroed(Ptr{pk_value})
    written::Ptr{UInt32} = zeroed(Ptr{UInt32})
    arg_count::UInt32 = zeroed(UInt32)
    output_count::UInt32 = zeroed(UInt32)
    written_count::UInt32 = zeroed(UInt32)
    reserved::UInt32 = zeroed(UInt32)
end

const pk_test_callback = Ptr{Cvoid}

const pk_compare_callback = Ptr{Cvoid}

@kwdef struct pk_compare_options
    struct_size::UInt64 = sizeof(pk_compare_options)
    tolerance::pk_tolerance = zeroed(pk_tolerance)
    devices::Ptr{Ptr{Cchar}} = zeroed(Ptr{Ptr{Cchar}})
    device_count::UInt64 = zeroed(UInt64)
    report::pk_compare_callback = zeroed(pk_compare_callback)
    report_user_data::Ptr{Cvoid} = zeroed(Ptr{Cvoid})
end

@kwdef struct pk_check_options
    struct_size::UInt64 = sizeof(pk_check_options)
    flags::UInt64 = zeroed(UInt64)
    seed::UInt64 = zeroed(UInt64)
    tolerance::pk_tolerance = zeroed(pk_tolerance)
end

const pk_texture = Ptr{pk_texture_t}

@kwdef struct pk_texture_level
    buffer::pk_buffer = zeroed(pk_buffer)
    offset::UInt64 = zeroed(UInt64)
    row_pitch::UInt64 = zeroed(UInt64)
    layer_pitch::UInt64 = zeroed(UInt64)
end

@kwdef struct pk_texture_layout
    struct_size::UInt64 = sizeof(pk_texture_layout)
    flags::UInt64 = zeroed(UInt64)
    channel_kind::UInt32 = zeroed(UInt32)
    channel_size::UInt32 = zeroed(UInt32)
    channel_count::UInt32 = zeroed(UInt32)
    width::UInt32 = zeroed(UInt32)
    height::UInt32 = zeroed(UInt32)
    depth::UInt32 = zeroed(UInt32)
    levels::Ptr{pk_texture_level} = zeroed(Ptr{pk_texture_level})
    level_count::UInt64 = zeroed(UInt64)
end

@kwdef struct pk_sampler
    struct_size::UInt64 = sizeof(pk_sampler)
    flags::UInt64 = zeroed(UInt64)
    address_modes::NTuple{3, UInt32} = zeroed(NTuple{3, UInt32})
    max_anisotropy::UInt32 = zeroed(UInt32)
    border::NTuple{4, Float64} = zeroed(NTuple{4, Float64})
    level_bias::Float32 = zeroed(Float32)
    min_level::Float32 = zeroed(Float32)
    max_level::Float32 = zeroed(Float32)
    reserved::UInt32 = zeroed(UInt32)
end

const PK_OK = pk_status(0)
const PK_WHOLE_SIZE = UInt64(18446744073709551615)
const PK_SUCCESS = pk_code(0)
const PK_ERROR_INVALID_ARGUMENT = pk_code(1)
const PK_ERROR_INVALID_HANDLE = pk_code(2)
const PK_ERROR_OUT_OF_RANGE = pk_code(3)
const PK_ERROR_OUT_OF_MEMORY = pk_code(4)
const PK_ERROR_NOT_FOUND = pk_code(5)
const PK_ERROR_UNAVAILABLE = pk_code(6)
const PK_ERROR_UNSUPPORTED = pk_code(7)
const PK_ERROR_COMPILE = pk_code(8)
const PK_ERROR_INVALID_IMAGE = pk_code(9)
const PK_ERROR_KERNEL_FAULT = pk_code(10)
const PK_ERROR_DEVICE_LOST = pk_code(11)
const PK_ERROR_TIMEOUT = pk_code(12)
const PK_ERROR_DRIVER = pk_code(13)
const PK_ERROR_INTERNAL = pk_code(14)
const PK_ERROR_INVALID_TYPE = pk_code(15)
const PK_ERROR_MISMATCH = pk_code(16)
const PK_ERROR_INCONCLUSIVE = pk_code(17)
const PK_DEVICE_CPU = UInt32(1)
const PK_DEVICE_DISCRETE_GPU = UInt32(2)
const PK_DEVICE_INTEGRATED_GPU = UInt32(3)
const PK_DEVICE_SOFTWARE = UInt32(4)
const PK_FEATURE_FLOAT64 = UInt32(1)
const PK_FEATURE_ATOMIC64 = UInt32(2)
const PK_FEATURE_FLOAT32_DENORMALS = UInt32(4)
const PK_FEATURE_FLOAT64_DENORMALS = UInt32(8)
const PK_FEATURE_WRAP_HOST_MEMORY = UInt32(16)
const PK_FEATURE_RECURSION = UInt32(32)
const PK_FEATURE_BLOCK_PROGRESS = UInt32(64)
const PK_FEATURE_NO_PINNED_ATOMICS = UInt32(128)
const PK_FEATURE_SHARED_MOVES_WHOLE = UInt32(256)
const PK_QUEUE_UNORDERED = UInt32(1)
const PK_QUEUE_LASTING_OUTPUT = UInt32(2)
const PK_QUEUE_BLOCKING_STREAM = UInt32(4)
const PK_QUEUE_HIGH_PRIORITY = UInt32(8)
const PK_MEMORY_DEVICE = pk_memory_kind(0)
const PK_MEMORY_PINNED = pk_memory_kind(1)
const PK_MEMORY_SHARED = pk_memory_kind(2)
const PK_MEMORY_WRAPPED = pk_memory_kind(3)
const PK_COMPILE_FAST_MATH = UInt32(1)
const PK_COMPILE_DEBUG = UInt32(2)
const PK_FORMAT_BUNDLE = pk_format(0)
const PK_FORMAT_LLVM_UNOPTIMIZED = pk_format(1)
const PK_FORMAT_LLVM = pk_format(2)
const PK_FORMAT_ASSEMBLY = pk_format(3)
const PK_FORMAT_NATIVE = pk_format(4)
const PK_FORMAT_INCLUDES = pk_format(5)
const PK_TYPE_OPAQUE = UInt32(0)
const PK_TYPE_BOOL = UInt32(1)
const PK_TYPE_INT = UInt32(2)
const PK_TYPE_UINT = UInt32(3)
const PK_TYPE_FLOAT = UInt32(4)
const PK_TYPE_BFLOAT = UInt32(5)
const PK_TYPE_POINTER = UInt32(6)
const PK_TYPE_SLICE = UInt32(7)
const PK_TYPE_ARRAY = UInt32(8)
const PK_TYPE_STRUCT = UInt32(9)
const PK_TYPE_UNION = UInt32(10)
const PK_ARG_BOOL = UInt32(1)
const PK_ARG_INT = UInt32(2)
const PK_ARG_UINT = UInt32(3)
const PK_ARG_FLOAT = UInt32(4)
const PK_ARG_BUFFER = UInt32(5)
const PK_ARG_ADDRESS = UInt32(6)
const PK_ARG_BYTES = UInt32(7)
const PK_MAX_RANK = UInt32(32)
const PK_AXIS_FLAT = Int32(-2147483648)
const PK_DTYPE_AUTO = pk_dtype(0)
const PK_DTYPE_BOOL = pk_dtype(1)
const PK_DTYPE_INT8 = pk_dtype(2)
const PK_DTYPE_INT16 = pk_dtype(3)
const PK_DTYPE_INT32 = pk_dtype(4)
const PK_DTYPE_INT64 = pk_dtype(5)
const PK_DTYPE_UINT8 = pk_dtype(6)
const PK_DTYPE_UINT16 = pk_dtype(7)
const PK_DTYPE_UINT32 = pk_dtype(8)
const PK_DTYPE_UINT64 = pk_dtype(9)
const PK_DTYPE_FLOAT16 = pk_dtype(10)
const PK_DTYPE_BFLOAT16 = pk_dtype(11)
const PK_DTYPE_FLOAT32 = pk_dtype(12)
const PK_DTYPE_FLOAT64 = pk_dtype(13)
const PK_DTYPE_COMPLEX64 = pk_dtype(14)
const PK_DTYPE_COMPLEX128 = pk_dtype(15)
const PK_DTYPE_DEDUCED = pk_dtype(256)
const PK_VALUE_NONE = UInt32(0)
const PK_VALUE_BOOL = UInt32(1)
const PK_VALUE_UINT = UInt32(2)
const PK_VALUE_INT = UInt32(3)
const PK_VALUE_FLOAT = UInt32(4)
const PK_VALUE_COMPLEX = UInt32(5)
const PK_VALUE_ARRAY = UInt32(6)
const PK_VALUE_BIG_INT = UInt32(7)
const PK_INDEX_INTEGER = UInt32(1)
const PK_INDEX_SLICE = UInt32(2)
const PK_INDEX_NEW_AXIS = UInt32(3)
const PK_INDEX_ELLIPSIS = UInt32(4)
const PK_INDEX_ARRAY = UInt32(5)
const PK_COPY_IF_NEEDED = UInt32(0)
const PK_COPY_NEVER = UInt32(1)
const PK_COPY_ALWAYS = UInt32(2)
const PK_FUNCTION_ABS = pk_function(0)
const PK_FUNCTION_ACOS = pk_function(1)
const PK_FUNCTION_ACOSH = pk_function(2)
const PK_FUNCTION_ASIN = pk_function(3)
const PK_FUNCTION_ASINH = pk_function(4)
const PK_FUNCTION_ATAN = pk_function(5)
const PK_FUNCTION_ATANH = pk_function(6)
const PK_FUNCTION_BITWISE_INVERT = pk_function(7)
const PK_FUNCTION_CEIL = pk_function(8)
const PK_FUNCTION_CONJ = pk_function(9)
const PK_FUNCTION_COS = pk_function(10)
const PK_FUNCTION_COSH = pk_function(11)
const PK_FUNCTION_EXP = pk_function(12)
const PK_FUNCTION_EXPM1 = pk_function(13)
const PK_FUNCTION_FLOOR = pk_function(14)
const PK_FUNCTION_IMAG = pk_function(15)
const PK_FUNCTION_ISFINITE = pk_function(16)
const PK_FUNCTION_ISINF = pk_function(17)
const PK_FUNCTION_ISNAN = pk_function(18)
const PK_FUNCTION_LOG = pk_function(19)
const PK_FUNCTION_LOG10 = pk_function(20)
const PK_FUNCTION_LOG1P = pk_function(21)
const PK_FUNCTION_LOG2 = pk_function(22)
const PK_FUNCTION_LOGICAL_NOT = pk_function(23)
const PK_FUNCTION_NEGATIVE = pk_function(24)
const PK_FUNCTION_POSITIVE = pk_function(25)
const PK_FUNCTION_REAL = pk_function(26)
const PK_FUNCTION_RECIPROCAL = pk_function(27)
const PK_FUNCTION_ROUND = pk_function(28)
const PK_FUNCTION_SIGN = pk_function(29)
const PK_FUNCTION_SIGNBIT = pk_function(30)
const PK_FUNCTION_SIN = pk_function(31)
const PK_FUNCTION_SINH = pk_function(32)
const PK_FUNCTION_SQRT = pk_function(33)
const PK_FUNCTION_SQUARE = pk_function(34)
const PK_FUNCTION_TAN = pk_function(35)
const PK_FUNCTION_TANH = pk_function(36)
const PK_FUNCTION_TRUNC = pk_function(37)
const PK_FUNCTION_ADD = pk_function(38)
const PK_FUNCTION_ATAN2 = pk_function(39)
const PK_FUNCTION_BITWISE_AND = pk_function(40)
const PK_FUNCTION_BITWISE_LEFT_SHIFT = pk_function(41)
const PK_FUNCTION_BITWISE_OR = pk_function(42)
const PK_FUNCTION_BITWISE_RIGHT_SHIFT = pk_function(43)
const PK_FUNCTION_BITWISE_XOR = pk_function(44)
const PK_FUNCTION_COPYSIGN = pk_function(45)
const PK_FUNCTION_DIVIDE = pk_function(46)
const PK_FUNCTION_EQUAL = pk_function(47)
const PK_FUNCTION_FLOOR_DIVIDE = pk_function(48)
const PK_FUNCTION_GREATER = pk_function(49)
const PK_FUNCTION_GREATER_EQUAL = pk_function(50)
const PK_FUNCTION_HYPOT = pk_function(51)
const PK_FUNCTION_LESS = pk_function(52)
const PK_FUNCTION_LESS_EQUAL = pk_function(53)
const PK_FUNCTION_LOGADDEXP = pk_function(54)
const PK_FUNCTION_LOGICAL_AND = pk_function(55)
const PK_FUNCTION_LOGICAL_OR = pk_function(56)
const PK_FUNCTION_LOGICAL_XOR = pk_function(57)
const PK_FUNCTION_MAXIMUM = pk_function(58)
const PK_FUNCTION_MINIMUM = pk_function(59)
const PK_FUNCTION_MULTIPLY = pk_function(60)
const PK_FUNCTION_NEXTAFTER = pk_function(61)
const PK_FUNCTION_NOT_EQUAL = pk_function(62)
const PK_FUNCTION_POW = pk_function(63)
const PK_FUNCTION_REMAINDER = pk_function(64)
const PK_FUNCTION_SUBTRACT = pk_function(65)
const PK_FUNCTION_CLIP = pk_function(66)
const PK_FUNCTION_WHERE = pk_function(67)
const PK_REDUCE_SUM = pk_reduction(0)
const PK_REDUCE_PRODUCT = pk_reduction(1)
const PK_REDUCE_MIN = pk_reduction(2)
const PK_REDUCE_MAX = pk_reduction(3)
const PK_REDUCE_AND = pk_reduction(4)
const PK_REDUCE_OR = pk_reduction(5)
const PK_REDUCE_XOR = pk_reduction(6)
const PK_REDUCE_ANY = pk_reduction(7)
const PK_REDUCE_ALL = pk_reduction(8)
const PK_REDUCE_COUNT = pk_reduction(9)
const PK_REDUCE_CUSTOM = pk_reduction(10)
const PK_REDUCE_MEAN = pk_reduction(11)
const PK_REDUCE_VARIANCE = pk_reduction(12)
const PK_REDUCE_DEVIATION = pk_reduction(13)
const PK_REDUCE_ARGMIN = pk_reduction(14)
const PK_REDUCE_ARGMAX = pk_reduction(15)
const PK_REDUCE_KEEP_AXES = UInt32(1)
const PK_SCAN_EXCLUSIVE = UInt32(2)
const PK_SCAN_BOTH_ENDS = UInt32(4)
const PK_SORT_DESCENDING = UInt32(1)
const PK_SORT_SIGNED_ZEROS = UInt32(2)
const PK_PAD_CONSTANT = pk_padding(0)
const PK_PAD_EDGE = pk_padding(1)
const PK_PAD_REFLECT = pk_padding(2)
const PK_PAD_SYMMETRIC = pk_padding(3)
const PK_PAD_WRAP = pk_padding(4)
const PK_QUANTILE_LINEAR = pk_quantile_method(0)
const PK_QUANTILE_MIDPOINT = pk_quantile_method(1)
const PK_QUANTILE_HAZEN = pk_quantile_method(2)
const PK_QUANTILE_WEIBULL = pk_quantile_method(3)
const PK_QUANTILE_MEDIAN_UNBIASED = pk_quantile_method(4)
const PK_QUANTILE_NORMAL_UNBIASED = pk_quantile_method(5)
const PK_QUANTILE_INTERPOLATED_INVERTED_CDF = pk_quantile_method(6)
const PK_QUANTILE_AVERAGED_INVERTED_CDF = pk_quantile_method(7)
const PK_QUANTILE_LOWER = pk_quantile_method(8)
const PK_QUANTILE_HIGHER = pk_quantile_method(9)
const PK_QUANTILE_NEAREST = pk_quantile_method(10)
const PK_QUANTILE_INVERTED_CDF = pk_quantile_method(11)
const PK_QUANTILE_CLOSEST_OBSERVATION = pk_quantile_method(12)
const PK_QUANTILE_KEEP_AXES = UInt32(1)
const PK_QUANTILE_SKIP_NAN = UInt32(2)
const PK_OVERLAP_FULL = pk_overlap(0)
const PK_OVERLAP_SAME = pk_overlap(1)
const PK_OVERLAP_VALID = pk_overlap(2)
const PK_FFT_FORWARD = pk_fft_transform(0)
const PK_FFT_INVERSE = pk_fft_transform(1)
const PK_FFT_FORWARD_FROM_REAL = pk_fft_transform(2)
const PK_FFT_INVERSE_TO_REAL = pk_fft_transform(3)
const PK_FFT_FORWARD_TO_REAL = pk_fft_transform(4)
const PK_FFT_INVERSE_FROM_REAL = pk_fft_transform(5)
const PK_FFT_NORM_BACKWARD = pk_fft_norm(0)
const PK_FFT_NORM_ORTHO = pk_fft_norm(1)
const PK_FFT_NORM_FORWARD = pk_fft_norm(2)
const PK_TERM_VALUE = UInt32(1)
const PK_TERM_FUNCTION = UInt32(2)
const PK_TERM_CONVERT = UInt32(3)
const PK_TERM_CODE = UInt32(4)
const PK_TERM_PURE_CODE = UInt32(5)
const PK_MAX_TERM_INPUTS = UInt32(4)
const PK_STREAM_NONE = Int32(-1)
const PK_STREAM_DEFAULT = Int32(0)
const PK_SHARE_READ_ONLY = UInt32(1)
const PK_SHARE_HOST = UInt32(2)
const PK_SHARE_LEGACY = UInt32(4)
const PK_SHARE_COPY = UInt32(8)
const PK_ERROR_LINALG = UInt32(18)
const PK_LINALG_UPPER = UInt32(1)
const PK_LINALG_UNIT_DIAGONAL = UInt32(2)
const PK_LINALG_TRANSPOSE = UInt32(4)
const PK_LINALG_CONJUGATE = UInt32(8)
const PK_LINALG_RIGHT = UInt32(16)
const PK_LINALG_UNCHECKED = UInt32(32)
const PK_LINALG_FULL = UInt32(64)
const PK_LINALG_KEEP_AXES = UInt32(128)
const PK_NORM_FROBENIUS = pk_matrix_norm(0)
const PK_NORM_LARGEST_COLUMN_SUM = pk_matrix_norm(1)
const PK_NORM_SMALLEST_COLUMN_SUM = pk_matrix_norm(2)
const PK_NORM_LARGEST_ROW_SUM = pk_matrix_norm(3)
const PK_NORM_SMALLEST_ROW_SUM = pk_matrix_norm(4)
const PK_NORM_LARGEST_SINGULAR_VALUE = pk_matrix_norm(5)
const PK_NORM_SMALLEST_SINGULAR_VALUE = pk_matrix_norm(6)
const PK_NORM_NUCLEAR = pk_matrix_norm(7)
const PK_MATRIX_FLOAT16 = UInt32(0)
const PK_MATRIX_BFLOAT16 = UInt32(1)
const PK_MATRIX_TF32 = UInt32(2)
const PK_MATRIX_FLOAT32 = UInt32(3)
const PK_MATRIX_FLOAT64 = UInt32(4)
const PK_MATRIX_INT8 = UInt32(5)
const PK_MATRIX_UINT8 = UInt32(6)
const PK_MATRIX_INT32 = UInt32(7)
const PK_PRODUCT_CONJUGATE_LEFT = UInt32(1)
const PK_PRODUCT_CONJUGATE_RIGHT = UInt32(2)
const PK_PRODUCT_TF32 = UInt32(4)
const PK_PRODUCT_LOWER = UInt32(8)
const PK_PRODUCT_UPPER = UInt32(16)
const PK_PRODUCT_DISTINCT = UInt32(32)
const PK_LAUNCH_COOPERATIVE = UInt32(1)
const PK_FAULT_NONE = pk_fault(0)
const PK_FAULT_ASSERTION = pk_fault(1)
const PK_FAULT_TRAP = pk_fault(2)
const PK_FAULT_ACCESS = pk_fault(3)
const PK_TOLERANCE_RELATIVE = UInt32(1)
const PK_TOLERANCE_ABSOLUTE = UInt32(2)
const PK_TEST_CONSTANT = UInt32(1)
const PK_TEST_WRITTEN = UInt32(2)
const PK_CHECK_ACCUMULATE = UInt32(1)
const PK_TEXTURE_LAYERED = UInt32(1)
const PK_TEXTURE_CUBEMAP = UInt32(2)
const PK_TEXTURE_RAW = UInt32(4)
const PK_ADDRESS_CLAMP = UInt32(0)
const PK_ADDRESS_WRAP = UInt32(1)
const PK_ADDRESS_MIRROR = UInt32(2)
const PK_ADDRESS_BORDER = UInt32(3)
const PK_SAMPLER_LINEAR = UInt32(1)
const PK_SAMPLER_NORMALIZED_COORDINATES = UInt32(2)
const PK_SAMPLER_NORMALIZED_VALUES = UInt32(4)
const PK_SAMPLER_SRGB = UInt32(8)
const PK_SAMPLER_LINEAR_LEVELS = UInt32(16)
const PK_SAMPLER_CLAMP_LEVELS = UInt32(32)
const PK_SAMPLER_SEAMLESS = UInt32(64)
const PK_ARG_TEXTURE = UInt32(8)

@inline pk_version() =
    @ccall libpolykern.pk_version()::Ptr{Cchar}
@inline pk_status_create(code, message) =
    @ccall gc_safe=true libpolykern.pk_status_create(code::pk_code, message::Cstring)::pk_status
@inline pk_status_code(status) =
    @ccall libpolykern.pk_status_code(status::pk_status)::pk_code
@inline pk_status_message(status) =
    @ccall libpolykern.pk_status_message(status::pk_status)::Ptr{Cchar}
@inline pk_status_copy_message(status, text, capacity) =
    @ccall libpolykern.pk_status_copy_message(status::pk_status, text::Ptr{Cchar}, capacity::UInt64)::UInt64
@inline pk_blob_get_data(blob, data, size) =
    @ccall gc_safe=true libpolykern.pk_blob_get_data(blob::pk_blob, data::Ptr{Ptr{Cvoid}}, size::Ptr{UInt64})::pk_status
@inline pk_blob_release(blob) =
    @ccall gc_safe=true libpolykern.pk_blob_release(blob::pk_blob)::pk_status
@inline pk_thread_set_wait_callback(callback, user_data) =
    @ccall gc_safe=true libpolykern.pk_thread_set_wait_callback(callback::pk_wait_callback, user_data::Ptr{Cvoid})::pk_status
@inline pk_thread_get_wait_callback(callback, user_data) =
    @ccall gc_safe=true libpolykern.pk_thread_get_wait_callback(callback::Ptr{pk_wait_callback}, user_data::Ptr{Ptr{Cvoid}})::pk_status
@inline pk_prepare_exit(nanoseconds) =
    @ccall gc_safe=true libpolykern.pk_prepare_exit(nanoseconds::UInt64)::pk_status
@inline pk_backend_get_count(count) =
    @ccall gc_safe=true libpolykern.pk_backend_get_count(count::Ptr{UInt32})::pk_status
@inline pk_backend_get_info(backend, info) =
    @ccall gc_safe=true libpolykern.pk_backend_get_info(backend::UInt32, info::Ptr{pk_backend_info})::pk_status
@inline pk_device_open(selector, device) =
    @ccall gc_safe=true libpolykern.pk_device_open(selector::Cstring, device::Ptr{pk_device})::pk_status
@inline pk_device_get_info(device, info) =
    @ccall gc_safe=true libpolykern.pk_device_get_info(device::pk_device, info::Ptr{pk_device_info})::pk_status
@inline pk_device_get_target(device, target) =
    @ccall gc_safe=true libpolykern.pk_device_get_target(device::pk_device, target::Ptr{Ptr{Cchar}})::pk_status
@inline pk_device_wait(device) =
    @ccall gc_safe=true libpolykern.pk_device_wait(device::pk_device)::pk_status
@inline pk_device_release(device) =
    @ccall gc_safe=true libpolykern.pk_device_release(device::pk_device)::pk_status
@inline pk_device_get_pool_info(device, info) =
    @ccall gc_safe=true libpolykern.pk_device_get_pool_info(device::pk_device, info::Ptr{pk_pool_info})::pk_status
@inline pk_device_set_pool_limit(device, idle_limit) =
    @ccall gc_safe=true libpolykern.pk_device_set_pool_limit(device::pk_device, idle_limit::UInt64)::pk_status
@inline pk_device_trim_pool(device) =
    @ccall gc_safe=true libpolykern.pk_device_trim_pool(device::pk_device)::pk_status
@inline pk_queue_create(device, queue) =
    @ccall gc_safe=true libpolykern.pk_queue_create(device::pk_device, queue::Ptr{pk_queue})::pk_status
@inline pk_queue_create_with(device, options, queue) =
    @ccall gc_safe=true libpolykern.pk_queue_create_with(device::pk_device, options::Ptr{pk_queue_options}, queue::Ptr{pk_queue})::pk_status
@inline pk_queue_wait(queue) =
    @ccall gc_safe=true libpolykern.pk_queue_wait(queue::pk_queue)::pk_status
@inline pk_queue_wait_for(queue, nanoseconds) =
    @ccall gc_safe=true libpolykern.pk_queue_wait_for(queue::pk_queue, nanoseconds::UInt64)::pk_status
@inline pk_queue_query(queue, done) =
    @ccall gc_safe=true libpolykern.pk_queue_query(queue::pk_queue, done::Ptr{UInt32})::pk_status
@inline pk_queue_notify(queue, callback, user_data) =
    @ccall gc_safe=true libpolykern.pk_queue_notify(queue::pk_queue, callback::pk_host_callback, user_data::Ptr{Cvoid})::pk_status
@inline pk_queue_wait_event(queue, event) =
    @ccall gc_safe=true libpolykern.pk_queue_wait_event(queue::pk_queue, event::pk_event)::pk_status
@inline pk_queue_get_device(queue, device) =
    @ccall gc_safe=true libpolykern.pk_queue_get_device(queue::pk_queue, device::Ptr{pk_device})::pk_status
@inline pk_queue_on_release(queue, callback, user_data) =
    @ccall gc_safe=true libpolykern.pk_queue_on_release(queue::pk_queue, callback::pk_release_callback, user_data::Ptr{Cvoid})::pk_status
@inline pk_queue_release(queue) =
    @ccall gc_safe=true libpolykern.pk_queue_release(queue::pk_queue)::pk_status
@inline pk_event_record(queue, event) =
    @ccall gc_safe=true libpolykern.pk_event_record(queue::pk_queue, event::Ptr{pk_event})::pk_status
@inline pk_event_wait(event) =
    @ccall gc_safe=true libpolykern.pk_event_wait(event::pk_event)::pk_status
@inline pk_event_query(event, done) =
    @ccall gc_safe=true libpolykern.pk_event_query(event::pk_event, done::Ptr{UInt32})::pk_status
@inline pk_event_elapsed(start, end_, seconds) =
    @ccall gc_safe=true libpolykern.pk_event_elapsed(start::pk_event, end_::pk_event, seconds::Ptr{Float64})::pk_status
@inline pk_event_release(event) =
    @ccall gc_safe=true libpolykern.pk_event_release(event::pk_event)::pk_status
@inline pk_buffer_create(device, kind, size, buffer) =
    @ccall gc_safe=true libpolykern.pk_buffer_create(device::pk_device, kind::pk_memory_kind, size::UInt64, buffer::Ptr{pk_buffer})::pk_status
@inline pk_buffer_wrap(device, host, size, buffer) =
    @ccall gc_safe=true libpolykern.pk_buffer_wrap(device::pk_device, host::Ptr{Cvoid}, size::UInt64, buffer::Ptr{pk_buffer})::pk_status
@inline pk_buffer_subrange(buffer, offset, size, part) =
    @ccall gc_safe=true libpolykern.pk_buffer_subrange(buffer::pk_buffer, offset::UInt64, size::UInt64, part::Ptr{pk_buffer})::pk_status
@inline pk_buffer_get_info(buffer, info) =
    @ccall gc_safe=true libpolykern.pk_buffer_get_info(buffer::pk_buffer, info::Ptr{pk_buffer_info})::pk_status
@inline pk_buffer_get_device(buffer, device) =
    @ccall gc_safe=true libpolykern.pk_buffer_get_device(buffer::pk_buffer, device::Ptr{pk_device})::pk_status
@inline pk_buffer_get_address(buffer, address) =
    @ccall gc_safe=true libpolykern.pk_buffer_get_address(buffer::pk_buffer, address::Ptr{UInt64})::pk_status
@inline pk_buffer_write(queue, buffer, offset, source, size) =
    @ccall gc_safe=true libpolykern.pk_buffer_write(queue::pk_queue, buffer::pk_buffer, offset::UInt64, source::Ptr{Cvoid}, size::UInt64)::pk_status
@inline pk_buffer_read(queue, buffer, offset, destination, size) =
    @ccall gc_safe=true libpolykern.pk_buffer_read(queue::pk_queue, buffer::pk_buffer, offset::UInt64, destination::Ptr{Cvoid}, size::UInt64)::pk_status
@inline pk_buffer_discard(buffer) =
    @ccall gc_safe=true libpolykern.pk_buffer_discard(buffer::pk_buffer)::pk_status
@inline pk_buffer_copy(queue, destination, destination_offset, source, source_offset, size) =
    @ccall gc_safe=true libpolykern.pk_buffer_copy(queue::pk_queue, destination::pk_buffer, destination_offset::UInt64, source::pk_buffer, source_offset::UInt64, size::UInt64)::pk_status
@inline pk_buffer_fill(queue, buffer, offset, size, pattern, pattern_size) =
    @ccall gc_safe=true libpolykern.pk_buffer_fill(queue::pk_queue, buffer::pk_buffer, offset::UInt64, size::UInt64, pattern::Ptr{Cvoid}, pattern_size::UInt32)::pk_status
@inline pk_buffer_release(buffer) =
    @ccall gc_safe=true libpolykern.pk_buffer_release(buffer::pk_buffer)::pk_status
@inline pk_module_from_source(device, source, options, module_) =
    @ccall gc_safe=true libpolykern.pk_module_from_source(device::pk_device, source::Cstring, options::Ptr{pk_compile_options}, module_::Ptr{pk_module})::pk_status
@inline pk_module_from_file(device, path, options, module_) =
    @ccall gc_safe=true libpolykern.pk_module_from_file(device::pk_device, path::Cstring, options::Ptr{pk_compile_options}, module_::Ptr{pk_module})::pk_status
@inline pk_module_link(device, sources, source_count, options, module_) =
    @ccall gc_safe=true libpolykern.pk_module_link(device::pk_device, sources::Ptr{pk_source}, source_count::UInt64, options::Ptr{pk_compile_options}, module_::Ptr{pk_module})::pk_status
@inline pk_module_from_bundle(device, data, size, module_) =
    @ccall gc_safe=true libpolykern.pk_module_from_bundle(device::pk_device, data::Ptr{Cvoid}, size::UInt64, module_::Ptr{pk_module})::pk_status
@inline pk_module_from_bundle_file(device, path, module_) =
    @ccall gc_safe=true libpolykern.pk_module_from_bundle_file(device::pk_device, path::Cstring, module_::Ptr{pk_module})::pk_status
@inline pk_module_from_embedded(device, parts, count, module_) =
    @ccall gc_safe=true libpolykern.pk_module_from_embedded(device::pk_device, parts::Ptr{pk_embedded_code}, count::UInt64, module_::Ptr{pk_module})::pk_status
@inline pk_module_from_native(device, data, size, module_) =
    @ccall gc_safe=true libpolykern.pk_module_from_native(device::pk_device, data::Ptr{Cvoid}, size::UInt64, module_::Ptr{pk_module})::pk_status
@inline pk_module_get_kernel(module_, name, kernel) =
    @ccall gc_safe=true libpolykern.pk_module_get_kernel(module_::pk_module, name::Cstring, kernel::Ptr{pk_kernel})::pk_status
@inline pk_module_get_variable(module_, name, buffer) =
    @ccall gc_safe=true libpolykern.pk_module_get_variable(module_::pk_module, name::Cstring, buffer::Ptr{pk_buffer})::pk_status
@inline pk_module_release(module_) =
    @ccall gc_safe=true libpolykern.pk_module_release(module_::pk_module)::pk_status
@inline pk_kernel_release(kernel) =
    @ccall gc_safe=true libpolykern.pk_kernel_release(kernel::pk_kernel)::pk_status
@inline pk_compile(sources, source_count, options, targets, target_count, format, output) =
    @ccall gc_safe=true libpolykern.pk_compile(sources::Ptr{pk_source}, source_count::UInt64, options::Ptr{pk_compile_options}, targets::Ptr{Ptr{Cchar}}, target_count::UInt64, format::pk_format, output::Ptr{pk_blob})::pk_status
@inline pk_module_get_code(module_, format, output) =
    @ccall gc_safe=true libpolykern.pk_module_get_code(module_::pk_module, format::pk_format, output::Ptr{pk_blob})::pk_status
@inline pk_cache_get_info(info) =
    @ccall gc_safe=true libpolykern.pk_cache_get_info(info::Ptr{pk_cache_info})::pk_status
@inline pk_cache_clear() =
    @ccall gc_safe=true libpolykern.pk_cache_clear()::pk_status
@inline pk_module_get_info(module_, info) =
    @ccall gc_safe=true libpolykern.pk_module_get_info(module_::pk_module, info::Ptr{pk_module_info})::pk_status
@inline pk_kernel_get_info(kernel, info) =
    @ccall gc_safe=true libpolykern.pk_kernel_get_info(kernel::pk_kernel, info::Ptr{pk_kernel_info})::pk_status
@inline pk_kernel_suggest_size(kernel, dynamic_shared_size, block_threads, blocks) =
    @ccall gc_safe=true libpolykern.pk_kernel_suggest_size(kernel::pk_kernel, dynamic_shared_size::UInt32, block_threads::Ptr{UInt32}, blocks::Ptr{UInt32})::pk_status
@inline pk_arg_bool(value) =
    @ccall libpolykern.pk_arg_bool(value::UInt32)::pk_arg
@inline pk_arg_i8(value) =
    @ccall libpolykern.pk_arg_i8(value::Int8)::pk_arg
@inline pk_arg_i16(value) =
    @ccall libpolykern.pk_arg_i16(value::Int16)::pk_arg
@inline pk_arg_i32(value) =
    @ccall libpolykern.pk_arg_i32(value::Int32)::pk_arg
@inline pk_arg_i64(value) =
    @ccall libpolykern.pk_arg_i64(value::Int64)::pk_arg
@inline pk_arg_u8(value) =
    @ccall libpolykern.pk_arg_u8(value::UInt8)::pk_arg
@inline pk_arg_u16(value) =
    @ccall libpolykern.pk_arg_u16(value::UInt16)::pk_arg
@inline pk_arg_u32(value) =
    @ccall libpolykern.pk_arg_u32(value::UInt32)::pk_arg
@inline pk_arg_u64(value) =
    @ccall libpolykern.pk_arg_u64(value::UInt64)::pk_arg
@inline pk_arg_f32(value) =
    @ccall libpolykern.pk_arg_f32(value::Float32)::pk_arg
@inline pk_arg_f64(value) =
    @ccall libpolykern.pk_arg_f64(value::Float64)::pk_arg
@inline pk_arg_buffer(buffer) =
    @ccall libpolykern.pk_arg_buffer(buffer::pk_buffer)::pk_arg
@inline pk_arg_buffer_range(buffer, offset, size) =
    @ccall libpolykern.pk_arg_buffer_range(buffer::pk_buffer, offset::UInt64, size::UInt64)::pk_arg
@inline pk_arg_address(address) =
    @ccall libpolykern.pk_arg_address(address::UInt64)::pk_arg
@inline pk_arg_bytes(data, size) =
    @ccall libpolykern.pk_arg_bytes(data::Ptr{Cvoid}, size::UInt64)::pk_arg
@inline pk_launch_config_1d(blocks, block_threads) =
    @ccall libpolykern.pk_launch_config_1d(blocks::UInt32, block_threads::UInt32)::pk_launch_config
@inline pk_launch(queue, kernel, config, args, arg_count) =
    @ccall gc_safe=true libpolykern.pk_launch(queue::pk_queue, kernel::pk_kernel, config::Ptr{pk_launch_config}, args::Ptr{pk_arg}, arg_count::UInt32)::pk_status
@inline pk_graph_create(device, graph) =
    @ccall gc_safe=true libpolykern.pk_graph_create(device::pk_device, graph::Ptr{pk_graph})::pk_status
@inline pk_graph_add_launch(graph, kernel, config, args, arg_count, step) =
    @ccall gc_safe=true libpolykern.pk_graph_add_launch(graph::pk_graph, kernel::pk_kernel, config::Ptr{pk_launch_config}, args::Ptr{pk_arg}, arg_count::UInt32, step::Ptr{UInt32})::pk_status
@inline pk_graph_add_copy(graph, destination, destination_offset, source, source_offset, size) =
    @ccall gc_safe=true libpolykern.pk_graph_add_copy(graph::pk_graph, destination::pk_buffer, destination_offset::UInt64, source::pk_buffer, source_offset::UInt64, size::UInt64)::pk_status
@inline pk_graph_add_fill(graph, buffer, offset, size, pattern, pattern_size) =
    @ccall gc_safe=true libpolykern.pk_graph_add_fill(graph::pk_graph, buffer::pk_buffer, offset::UInt64, size::UInt64, pattern::Ptr{Cvoid}, pattern_size::UInt32)::pk_status
@inline pk_graph_set_args(graph, step, args, arg_count) =
    @ccall gc_safe=true libpolykern.pk_graph_set_args(graph::pk_graph, step::UInt32, args::Ptr{pk_arg}, arg_count::UInt32)::pk_status
@inline pk_graph_launch(queue, graph) =
    @ccall gc_safe=true libpolykern.pk_graph_launch(queue::pk_queue, graph::pk_graph)::pk_status
@inline pk_graph_release(graph) =
    @ccall gc_safe=true libpolykern.pk_graph_release(graph::pk_graph)::pk_status
@inline pk_dtype_get_info(dtype, info) =
    @ccall gc_safe=true libpolykern.pk_dtype_get_info(dtype::pk_dtype, info::Ptr{pk_dtype_info})::pk_status
@inline pk_dtype_from_name(name, dtype) =
    @ccall gc_safe=true libpolykern.pk_dtype_from_name(name::Cstring, dtype::Ptr{pk_dtype})::pk_status
@inline pk_value_array(array) =
    @ccall libpolykern.pk_value_array(array::pk_array)::pk_value
@inline pk_value_bool(value) =
    @ccall libpolykern.pk_value_bool(value::UInt32)::pk_value
@inline pk_value_int(value) =
    @ccall libpolykern.pk_value_int(value::Int64)::pk_value
@inline pk_value_uint(value) =
    @ccall libpolykern.pk_value_uint(value::UInt64)::pk_value
@inline pk_value_float(value) =
    @ccall libpolykern.pk_value_float(value::Float64)::pk_value
@inline pk_value_complex(real, imag) =
    @ccall libpolykern.pk_value_complex(real::Float64, imag::Float64)::pk_value
@inline pk_value_big_int(nearest, side) =
    @ccall libpolykern.pk_value_big_int(nearest::Float64, side::Int32)::pk_value
@inline pk_result_type(queue, values, count, dtype) =
    @ccall gc_safe=true libpolykern.pk_result_type(queue::pk_queue, values::Ptr{pk_value}, count::UInt32, dtype::Ptr{pk_dtype})::pk_status
@inline pk_args_from_values(kernel, values, count, args) =
    @ccall gc_safe=true libpolykern.pk_args_from_values(kernel::pk_kernel, values::Ptr{pk_value}, count::UInt32, args::Ptr{pk_arg})::pk_status
@inline pk_launch_values(queue, kernel, config, values, args, count) =
    @ccall gc_safe=true libpolykern.pk_launch_values(queue::pk_queue, kernel::pk_kernel, config::Ptr{pk_launch_config}, values::Ptr{pk_value}, args::Ptr{pk_arg}, count::UInt32)::pk_status
@inline pk_value_to_bytes(value, type, bytes) =
    @ccall gc_safe=true libpolykern.pk_value_to_bytes(value::Ptr{pk_value}, type::Ptr{pk_type}, bytes::Ptr{Cvoid})::pk_status
@inline pk_module_get_array(module_, name, array) =
    @ccall gc_safe=true libpolykern.pk_module_get_array(module_::pk_module, name::Cstring, array::Ptr{pk_array})::pk_status
@inline pk_array_set_wait_callback(queue, callback, user_data) =
    @ccall gc_safe=true libpolykern.pk_array_set_wait_callback(queue::pk_queue, callback::pk_wait_callback, user_data::Ptr{Cvoid})::pk_status
@inline pk_array_get_info(array, info) =
    @ccall gc_safe=true libpolykern.pk_array_get_info(array::pk_array, info::Ptr{pk_array_info})::pk_status
@inline pk_array_release(array) =
    @ccall gc_safe=true libpolykern.pk_array_release(array::pk_array)::pk_status
@inline pk_array_get_buffer(array, buffer, offset) =
    @ccall gc_safe=true libpolykern.pk_array_get_buffer(array::pk_array, buffer::Ptr{pk_buffer}, offset::Ptr{UInt64})::pk_status
@inline pk_array_wrap(buffer, offset, dtype, shape, strides, rank, result) =
    @ccall gc_safe=true libpolykern.pk_array_wrap(buffer::pk_buffer, offset::UInt64, dtype::pk_dtype, shape::Ptr{Int64}, strides::Ptr{Int64}, rank::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_create(queue, dtype, shape, rank, result) =
    @ccall gc_safe=true libpolykern.pk_array_create(queue::pk_queue, dtype::pk_dtype, shape::Ptr{Int64}, rank::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_full(queue, dtype, shape, rank, value, result) =
    @ccall gc_safe=true libpolykern.pk_array_full(queue::pk_queue, dtype::pk_dtype, shape::Ptr{Int64}, rank::UInt32, value::Ptr{pk_value}, result::Ptr{pk_array})::pk_status
@inline pk_array_arange(queue, dtype, start, stop, step, result) =
    @ccall gc_safe=true libpolykern.pk_array_arange(queue::pk_queue, dtype::pk_dtype, start::Ptr{pk_value}, stop::Ptr{pk_value}, step::Ptr{pk_value}, result::Ptr{pk_array})::pk_status
@inline pk_array_linspace(queue, dtype, start, stop, count, with_stop, result) =
    @ccall gc_safe=true libpolykern.pk_array_linspace(queue::pk_queue, dtype::pk_dtype, start::Ptr{pk_value}, stop::Ptr{pk_value}, count::Int64, with_stop::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_eye(queue, dtype, rows, columns, diagonal, result) =
    @ccall gc_safe=true libpolykern.pk_array_eye(queue::pk_queue, dtype::pk_dtype, rows::Int64, columns::Int64, diagonal::Int64, result::Ptr{pk_array})::pk_status
@inline pk_array_from_host(queue, dtype, shape, rank, host, host_strides, result) =
    @ccall gc_safe=true libpolykern.pk_array_from_host(queue::pk_queue, dtype::pk_dtype, shape::Ptr{Int64}, rank::UInt32, host::Ptr{Cvoid}, host_strides::Ptr{Int64}, result::Ptr{pk_array})::pk_status
@inline pk_array_write(queue, array, host, host_strides) =
    @ccall gc_safe=true libpolykern.pk_array_write(queue::pk_queue, array::pk_array, host::Ptr{Cvoid}, host_strides::Ptr{Int64})::pk_status
@inline pk_array_read(queue, array, host, host_strides) =
    @ccall gc_safe=true libpolykern.pk_array_read(queue::pk_queue, array::pk_array, host::Ptr{Cvoid}, host_strides::Ptr{Int64})::pk_status
@inline pk_array_read_element(queue, array, position, value) =
    @ccall gc_safe=true libpolykern.pk_array_read_element(queue::pk_queue, array::pk_array, position::Int64, value::Ptr{pk_value})::pk_status
@inline pk_array_index(array, indices, count, view) =
    @ccall gc_safe=true libpolykern.pk_array_index(array::pk_array, indices::Ptr{pk_index}, count::UInt32, view::Ptr{pk_array})::pk_status
@inline pk_array_slice(array, axis, start, stop, step, view) =
    @ccall gc_safe=true libpolykern.pk_array_slice(array::pk_array, axis::Int32, start::Int64, stop::Int64, step::Int64, view::Ptr{pk_array})::pk_status
@inline pk_array_transpose(array, axes, count, view) =
    @ccall gc_safe=true libpolykern.pk_array_transpose(array::pk_array, axes::Ptr{Int32}, count::UInt32, view::Ptr{pk_array})::pk_status
@inline pk_array_move_axes(array, from, to, count, view) =
    @ccall gc_safe=true libpolykern.pk_array_move_axes(array::pk_array, from::Ptr{Int32}, to::Ptr{Int32}, count::UInt32, view::Ptr{pk_array})::pk_status
@inline pk_array_flip(array, axes, count, view) =
    @ccall gc_safe=true libpolykern.pk_array_flip(array::pk_array, axes::Ptr{Int32}, count::UInt32, view::Ptr{pk_array})::pk_status
@inline pk_array_expand(array, axes, count, view) =
    @ccall gc_safe=true libpolykern.pk_array_expand(array::pk_array, axes::Ptr{Int32}, count::UInt32, view::Ptr{pk_array})::pk_status
@inline pk_array_squeeze(array, axes, count, view) =
    @ccall gc_safe=true libpolykern.pk_array_squeeze(array::pk_array, axes::Ptr{Int32}, count::UInt32, view::Ptr{pk_array})::pk_status
@inline pk_array_broadcast(array, shape, rank, view) =
    @ccall gc_safe=true libpolykern.pk_array_broadcast(array::pk_array, shape::Ptr{Int64}, rank::UInt32, view::Ptr{pk_array})::pk_status
@inline pk_array_broadcast_together(arrays, count, views) =
    @ccall gc_safe=true libpolykern.pk_array_broadcast_together(arrays::Ptr{pk_array}, count::UInt32, views::Ptr{pk_array})::pk_status
@inline pk_array_meshgrid(vectors, count, cartesian, views) =
    @ccall gc_safe=true libpolykern.pk_array_meshgrid(vectors::Ptr{pk_array}, count::UInt32, cartesian::UInt32, views::Ptr{pk_array})::pk_status
@inline pk_array_read_only(array, view) =
    @ccall gc_safe=true libpolykern.pk_array_read_only(array::pk_array, view::Ptr{pk_array})::pk_status
@inline pk_array_reinterpret(array, dtype, view) =
    @ccall gc_safe=true libpolykern.pk_array_reinterpret(array::pk_array, dtype::pk_dtype, view::Ptr{pk_array})::pk_status
@inline pk_array_reshape(queue, array, shape, rank, copy, result) =
    @ccall gc_safe=true libpolykern.pk_array_reshape(queue::pk_queue, array::pk_array, shape::Ptr{Int64}, rank::UInt32, copy::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_may_overlap(first, second, overlap) =
    @ccall gc_safe=true libpolykern.pk_array_may_overlap(first::pk_array, second::pk_array, overlap::Ptr{UInt32})::pk_status
@inline pk_array_copy(queue, array, dtype, result) =
    @ccall gc_safe=true libpolykern.pk_array_copy(queue::pk_queue, array::pk_array, dtype::pk_dtype, result::Ptr{pk_array})::pk_status
@inline pk_array_assign(queue, array, value) =
    @ccall gc_safe=true libpolykern.pk_array_assign(queue::pk_queue, array::pk_array, value::Ptr{pk_value})::pk_status
@inline pk_array_concatenate(queue, arrays, count, axis, result) =
    @ccall gc_safe=true libpolykern.pk_array_concatenate(queue::pk_queue, arrays::Ptr{pk_array}, count::UInt32, axis::Int32, result::Ptr{pk_array})::pk_status
@inline pk_array_stack(queue, arrays, count, axis, result) =
    @ccall gc_safe=true libpolykern.pk_array_stack(queue::pk_queue, arrays::Ptr{pk_array}, count::UInt32, axis::Int32, result::Ptr{pk_array})::pk_status
@inline pk_array_roll(queue, array, shifts, axes, count, result) =
    @ccall gc_safe=true libpolykern.pk_array_roll(queue::pk_queue, array::pk_array, shifts::Ptr{Int64}, axes::Ptr{Int32}, count::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_tile(queue, array, repeats, count, result) =
    @ccall gc_safe=true libpolykern.pk_array_tile(queue::pk_queue, array::pk_array, repeats::Ptr{Int64}, count::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_repeat(queue, array, repeats, axis, result) =
    @ccall gc_safe=true libpolykern.pk_array_repeat(queue::pk_queue, array::pk_array, repeats::Ptr{pk_value}, axis::Int32, result::Ptr{pk_array})::pk_status
@inline pk_array_triangle(queue, array, upper, diagonal, result) =
    @ccall gc_safe=true libpolykern.pk_array_triangle(queue::pk_queue, array::pk_array, upper::UInt32, diagonal::Int64, result::Ptr{pk_array})::pk_status
@inline pk_function_get_info(function_, name, operand_count) =
    @ccall gc_safe=true libpolykern.pk_function_get_info(function_::pk_function, name::Ptr{Ptr{Cchar}}, operand_count::Ptr{UInt32})::pk_status
@inline pk_array_apply(queue, function_, operands, count, into, result) =
    @ccall gc_safe=true libpolykern.pk_array_apply(queue::pk_queue, function_::pk_function, operands::Ptr{pk_value}, count::UInt32, into::pk_array, result::Ptr{pk_array})::pk_status
@inline pk_array_try_apply(queue, function_, operands, count, into, result) =
    @ccall gc_safe=true libpolykern.pk_array_try_apply(queue::pk_queue, function_::pk_function, operands::Ptr{pk_value}, count::UInt32, into::pk_array, result::Ptr{pk_array})::pk_status
@inline pk_array_diff(queue, array, axis, order, before, after, result) =
    @ccall gc_safe=true libpolykern.pk_array_diff(queue::pk_queue, array::pk_array, axis::Int32, order::Int64, before::Ptr{pk_value}, after::Ptr{pk_value}, result::Ptr{pk_array})::pk_status
@inline pk_array_map(queue, expression, into, result) =
    @ccall gc_safe=true libpolykern.pk_array_map(queue::pk_queue, expression::Ptr{pk_expression}, into::pk_array, result::Ptr{pk_array})::pk_status
@inline pk_array_reduce(queue, reduction, array, options, into, result) =
    @ccall gc_safe=true libpolykern.pk_array_reduce(queue::pk_queue, reduction::pk_reduction, array::pk_array, options::Ptr{pk_reduce_options}, into::pk_array, result::Ptr{pk_array})::pk_status
@inline pk_array_find_extreme(queue, reduction, array, options, values, positions) =
    @ccall gc_safe=true libpolykern.pk_array_find_extreme(queue::pk_queue, reduction::pk_reduction, array::pk_array, options::Ptr{pk_reduce_options}, values::Ptr{pk_array}, positions::Ptr{pk_array})::pk_status
@inline pk_array_reduce_to_host(queue, reduction, array, options, value, position) =
    @ccall gc_safe=true libpolykern.pk_array_reduce_to_host(queue::pk_queue, reduction::pk_reduction, array::pk_array, options::Ptr{pk_reduce_options}, value::Ptr{pk_value}, position::Ptr{Int64})::pk_status
@inline pk_array_scan(queue, reduction, array, axis, options, into, result) =
    @ccall gc_safe=true libpolykern.pk_array_scan(queue::pk_queue, reduction::pk_reduction, array::pk_array, axis::Int32, options::Ptr{pk_reduce_options}, into::pk_array, result::Ptr{pk_array})::pk_status
@inline pk_array_sort(queue, array, axis, options, into, result) =
    @ccall gc_safe=true libpolykern.pk_array_sort(queue::pk_queue, array::pk_array, axis::Int32, options::Ptr{pk_sort_options}, into::pk_array, result::Ptr{pk_array})::pk_status
@inline pk_array_argsort(queue, array, axis, options, positions) =
    @ccall gc_safe=true libpolykern.pk_array_argsort(queue::pk_queue, array::pk_array, axis::Int32, options::Ptr{pk_sort_options}, positions::Ptr{pk_array})::pk_status
@inline pk_array_sort_by_key(queue, keys, values, axis, options, sorted_keys, sorted_values) =
    @ccall gc_safe=true libpolykern.pk_array_sort_by_key(queue::pk_queue, keys::pk_array, values::pk_array, axis::Int32, options::Ptr{pk_sort_options}, sorted_keys::Ptr{pk_array}, sorted_values::Ptr{pk_array})::pk_status
@inline pk_array_search_sorted(queue, sorted, values, right, sorter, positions) =
    @ccall gc_safe=true libpolykern.pk_array_search_sorted(queue::pk_queue, sorted::pk_array, values::Ptr{pk_value}, right::UInt32, sorter::pk_array, positions::Ptr{pk_array})::pk_status
@inline pk_array_unique(queue, array, values, positions, inverse, counts) =
    @ccall gc_safe=true libpolykern.pk_array_unique(queue::pk_queue, array::pk_array, values::Ptr{pk_array}, positions::Ptr{pk_array}, inverse::Ptr{pk_array}, counts::Ptr{pk_array})::pk_status
@inline pk_array_isin(queue, values, set, invert, result) =
    @ccall gc_safe=true libpolykern.pk_array_isin(queue::pk_queue, values::Ptr{pk_value}, set::Ptr{pk_value}, invert::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_find_all(queue, array, predicate, positions) =
    @ccall gc_safe=true libpolykern.pk_array_find_all(queue::pk_queue, array::pk_array, predicate::Ptr{pk_expression}, positions::Ptr{pk_array})::pk_status
@inline pk_array_find_first(queue, array, predicate, position) =
    @ccall gc_safe=true libpolykern.pk_array_find_first(queue::pk_queue, array::pk_array, predicate::Ptr{pk_expression}, position::Ptr{Int64})::pk_status
@inline pk_array_nonzero(queue, array, indices, count) =
    @ccall gc_safe=true libpolykern.pk_array_nonzero(queue::pk_queue, array::pk_array, indices::Ptr{pk_array}, count::UInt32)::pk_status
@inline pk_array_select(queue, array, predicate, result) =
    @ccall gc_safe=true libpolykern.pk_array_select(queue::pk_queue, array::pk_array, predicate::Ptr{pk_expression}, result::Ptr{pk_array})::pk_status
@inline pk_array_assign_where(queue, array, predicate, value) =
    @ccall gc_safe=true libpolykern.pk_array_assign_where(queue::pk_queue, array::pk_array, predicate::Ptr{pk_expression}, value::Ptr{pk_value})::pk_status
@inline pk_array_get(queue, array, indices, count, result) =
    @ccall gc_safe=true libpolykern.pk_array_get(queue::pk_queue, array::pk_array, indices::Ptr{pk_index}, count::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_set(queue, array, indices, count, value) =
    @ccall gc_safe=true libpolykern.pk_array_set(queue::pk_queue, array::pk_array, indices::Ptr{pk_index}, count::UInt32, value::Ptr{pk_value})::pk_status
@inline pk_array_set_distinct(queue, array, indices, count, value) =
    @ccall gc_safe=true libpolykern.pk_array_set_distinct(queue::pk_queue, array::pk_array, indices::Ptr{pk_index}, count::UInt32, value::Ptr{pk_value})::pk_status
@inline pk_array_take(queue, array, indices, axis, result) =
    @ccall gc_safe=true libpolykern.pk_array_take(queue::pk_queue, array::pk_array, indices::pk_array, axis::Int32, result::Ptr{pk_array})::pk_status
@inline pk_array_take_along(queue, array, indices, axis, result) =
    @ccall gc_safe=true libpolykern.pk_array_take_along(queue::pk_queue, array::pk_array, indices::pk_array, axis::Int32, result::Ptr{pk_array})::pk_status
@inline pk_array_random_uniform(queue, generator, array) =
    @ccall gc_safe=true libpolykern.pk_array_random_uniform(queue::pk_queue, generator::Ptr{pk_generator}, array::pk_array)::pk_status
@inline pk_array_random_normal(queue, generator, array) =
    @ccall gc_safe=true libpolykern.pk_array_random_normal(queue::pk_queue, generator::Ptr{pk_generator}, array::pk_array)::pk_status
@inline pk_array_random_integers(queue, generator, low, high, array) =
    @ccall gc_safe=true libpolykern.pk_array_random_integers(queue::pk_queue, generator::Ptr{pk_generator}, low::Ptr{pk_value}, high::Ptr{pk_value}, array::pk_array)::pk_status
@inline pk_array_matmul(queue, left, right, into, result) =
    @ccall gc_safe=true libpolykern.pk_array_matmul(queue::pk_queue, left::pk_array, right::pk_array, into::pk_array, result::Ptr{pk_array})::pk_status
@inline pk_array_tensordot(queue, left, right, left_axes, right_axes, count, result) =
    @ccall gc_safe=true libpolykern.pk_array_tensordot(queue::pk_queue, left::pk_array, right::pk_array, left_axes::Ptr{Int32}, right_axes::Ptr{Int32}, count::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_vecdot(queue, left, right, axis, result) =
    @ccall gc_safe=true libpolykern.pk_array_vecdot(queue::pk_queue, left::pk_array, right::pk_array, axis::Int32, result::Ptr{pk_array})::pk_status
@inline pk_array_diagonal(array, offset, row_axis, column_axis, view) =
    @ccall gc_safe=true libpolykern.pk_array_diagonal(array::pk_array, offset::Int64, row_axis::Int32, column_axis::Int32, view::Ptr{pk_array})::pk_status
@inline pk_array_windows(array, axis, length, view) =
    @ccall gc_safe=true libpolykern.pk_array_windows(array::pk_array, axis::Int32, length::Int64, view::Ptr{pk_array})::pk_status
@inline pk_array_pad(queue, array, padding, widths, constants, count, result) =
    @ccall gc_safe=true libpolykern.pk_array_pad(queue::pk_queue, array::pk_array, padding::pk_padding, widths::Ptr{Int64}, constants::Ptr{pk_value}, count::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_bincount(queue, array, weights, least_length, result) =
    @ccall gc_safe=true libpolykern.pk_array_bincount(queue::pk_queue, array::pk_array, weights::pk_array, least_length::Int64, result::Ptr{pk_array})::pk_status
@inline pk_array_histogram(queue, array, weights, bins, range, totals, edges) =
    @ccall gc_safe=true libpolykern.pk_array_histogram(queue::pk_queue, array::pk_array, weights::pk_array, bins::Int64, range::Ptr{Float64}, totals::Ptr{pk_array}, edges::Ptr{pk_array})::pk_status
@inline pk_array_histogram_between(queue, array, weights, edges, totals) =
    @ccall gc_safe=true libpolykern.pk_array_histogram_between(queue::pk_queue, array::pk_array, weights::pk_array, edges::pk_array, totals::Ptr{pk_array})::pk_status
@inline pk_array_update(queue, function_, array, indices, count, value) =
    @ccall gc_safe=true libpolykern.pk_array_update(queue::pk_queue, function_::pk_function, array::pk_array, indices::Ptr{pk_index}, count::UInt32, value::Ptr{pk_value})::pk_status
@inline pk_array_quantile(queue, array, fractions, count, options, result) =
    @ccall gc_safe=true libpolykern.pk_array_quantile(queue::pk_queue, array::pk_array, fractions::Ptr{Float64}, count::UInt32, options::Ptr{pk_quantile_options}, result::Ptr{pk_array})::pk_status
@inline pk_array_partition(queue, array, rank, axis, values, positions) =
    @ccall gc_safe=true libpolykern.pk_array_partition(queue::pk_queue, array::pk_array, rank::Int64, axis::Int32, values::Ptr{pk_array}, positions::Ptr{pk_array})::pk_status
@inline pk_array_interpolate(queue, points, known, heights, left, right, result) =
    @ccall gc_safe=true libpolykern.pk_array_interpolate(queue::pk_queue, points::pk_array, known::pk_array, heights::pk_array, left::Ptr{pk_value}, right::Ptr{pk_value}, result::Ptr{pk_array})::pk_status
@inline pk_array_convolve(queue, first, second, overlap, result) =
    @ccall gc_safe=true libpolykern.pk_array_convolve(queue::pk_queue, first::pk_array, second::pk_array, overlap::pk_overlap, result::Ptr{pk_array})::pk_status
@inline pk_array_correlate(queue, first, second, overlap, result) =
    @ccall gc_safe=true libpolykern.pk_array_correlate(queue::pk_queue, first::pk_array, second::pk_array, overlap::pk_overlap, result::Ptr{pk_array})::pk_status
@inline pk_array_einsum(queue, subscripts, operands, count, result) =
    @ccall gc_safe=true libpolykern.pk_array_einsum(queue::pk_queue, subscripts::Cstring, operands::Ptr{pk_array}, count::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_random_choice(queue, generator, population, count, weights, repeats, result) =
    @ccall gc_safe=true libpolykern.pk_array_random_choice(queue::pk_queue, generator::Ptr{pk_generator}, population::Int64, count::Int64, weights::pk_array, repeats::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_queue_flush(queue) =
    @ccall gc_safe=true libpolykern.pk_queue_flush(queue::pk_queue)::pk_status
@inline pk_queue_on_flush(queue, callback, user_data) =
    @ccall gc_safe=true libpolykern.pk_queue_on_flush(queue::pk_queue, callback::pk_flush_callback, user_data::Ptr{Cvoid})::pk_status
@inline pk_array_fft(queue, transform, array, options, into, result) =
    @ccall gc_safe=true libpolykern.pk_array_fft(queue::pk_queue, transform::pk_fft_transform, array::pk_array, options::Ptr{pk_fft_options}, into::pk_array, result::Ptr{pk_array})::pk_status
@inline pk_array_fft_frequencies(queue, dtype, length, spacing, from_real, result) =
    @ccall gc_safe=true libpolykern.pk_array_fft_frequencies(queue::pk_queue, dtype::pk_dtype, length::Int64, spacing::Float64, from_real::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_fft_shift(queue, array, axes, count, inverse, result) =
    @ccall gc_safe=true libpolykern.pk_array_fft_shift(queue::pk_queue, array::pk_array, axes::Ptr{Int32}, count::UInt32, inverse::UInt32, result::Ptr{pk_array})::pk_status
@inline pk_array_evaluate(queue, terms, count, into, result) =
    @ccall gc_safe=true libpolykern.pk_array_evaluate(queue::pk_queue, terms::Ptr{pk_term}, count::UInt32, into::pk_array, result::Ptr{pk_array})::pk_status
@inline pk_device_get_heap_size(device, size) =
    @ccall gc_safe=true libpolykern.pk_device_get_heap_size(device::pk_device, size::Ptr{UInt64})::pk_status
@inline pk_device_set_heap_size(device, size) =
    @ccall gc_safe=true libpolykern.pk_device_set_heap_size(device::pk_device, size::UInt64)::pk_status
@inline pk_device_reset_heap(device) =
    @ccall gc_safe=true libpolykern.pk_device_reset_heap(device::pk_device)::pk_status
@inline pk_device_get_native(device, native) =
    @ccall gc_safe=true libpolykern.pk_device_get_native(device::pk_device, native::Ptr{pk_native_device})::pk_status
@inline pk_device_import(backend, native, device) =
    @ccall gc_safe=true libpolykern.pk_device_import(backend::Cstring, native::Ptr{pk_native_device}, device::Ptr{pk_device})::pk_status
@inline pk_queue_get_stream(queue, stream) =
    @ccall gc_safe=true libpolykern.pk_queue_get_stream(queue::pk_queue, stream::Ptr{pk_stream})::pk_status
@inline pk_queue_import(device, stream, options, queue) =
    @ccall gc_safe=true libpolykern.pk_queue_import(device::pk_device, stream::pk_stream, options::Ptr{pk_queue_options}, queue::Ptr{pk_queue})::pk_status
@inline pk_queue_wait_stream(queue, stream) =
    @ccall gc_safe=true libpolykern.pk_queue_wait_stream(queue::pk_queue, stream::pk_stream)::pk_status
@inline pk_buffer_import(queue, memory, buffer) =
    @ccall gc_safe=true libpolykern.pk_buffer_import(queue::pk_queue, memory::Ptr{pk_borrowed_memory}, buffer::Ptr{pk_buffer})::pk_status
@inline pk_buffer_export(queue, buffer, stream, flags, address, loan) =
    @ccall gc_safe=true libpolykern.pk_buffer_export(queue::pk_queue, buffer::pk_buffer, stream::pk_stream, flags::UInt64, address::Ptr{UInt64}, loan::Ptr{pk_buffer})::pk_status
@inline pk_device_to_dlpack(device, place) =
    @ccall gc_safe=true libpolykern.pk_device_to_dlpack(device::pk_device, place::Ptr{pk_dlpack_device})::pk_status
@inline pk_device_from_dlpack(place, device) =
    @ccall gc_safe=true libpolykern.pk_device_from_dlpack(place::Ptr{pk_dlpack_device}, device::Ptr{pk_device})::pk_status
@inline pk_array_to_dlpack(queue, array, stream, flags, tensor) =
    @ccall gc_safe=true libpolykern.pk_array_to_dlpack(queue::pk_queue, array::pk_array, stream::pk_stream, flags::UInt64, tensor::Ptr{Ptr{Cvoid}})::pk_status
@inline pk_array_from_dlpack(queue, tensor, stream, flags, result) =
    @ccall gc_safe=true libpolykern.pk_array_from_dlpack(queue::pk_queue, tensor::Ptr{Cvoid}, stream::pk_stream, flags::UInt64, result::Ptr{pk_array})::pk_status
@inline pk_dlpack_get_device(tensor, flags, place) =
    @ccall gc_safe=true libpolykern.pk_dlpack_get_device(tensor::Ptr{Cvoid}, flags::UInt64, place::Ptr{pk_dlpack_device})::pk_status
@inline pk_dlpack_release(tensor, flags) =
    @ccall gc_safe=true libpolykern.pk_dlpack_release(tensor::Ptr{Cvoid}, flags::UInt64)::pk_status
@inline pk_linalg_solve(queue, a, b, x, info) =
    @ccall gc_safe=true libpolykern.pk_linalg_solve(queue::pk_queue, a::pk_array, b::pk_array, x::Ptr{pk_array}, info::Ptr{pk_array})::pk_status
@inline pk_linalg_inverse(queue, a, inverse, info) =
    @ccall gc_safe=true libpolykern.pk_linalg_inverse(queue::pk_queue, a::pk_array, inverse::Ptr{pk_array}, info::Ptr{pk_array})::pk_status
@inline pk_linalg_solve_triangular(queue, a, b, flags, into, x) =
    @ccall gc_safe=true libpolykern.pk_linalg_solve_triangular(queue::pk_queue, a::pk_array, b::pk_array, flags::UInt64, into::pk_array, x::Ptr{pk_array})::pk_status
@inline pk_linalg_lu(queue, a, factors, pivots, info) =
    @ccall gc_safe=true libpolykern.pk_linalg_lu(queue::pk_queue, a::pk_array, factors::Ptr{pk_array}, pivots::Ptr{pk_array}, info::Ptr{pk_array})::pk_status
@inline pk_linalg_lu_solve(queue, factors, pivots, b, flags, x) =
    @ccall gc_safe=true libpolykern.pk_linalg_lu_solve(queue::pk_queue, factors::pk_array, pivots::pk_array, b::pk_array, flags::UInt64, x::Ptr{pk_array})::pk_status
@inline pk_linalg_determinant(queue, a, determinant, sign, logarithm) =
    @ccall gc_safe=true libpolykern.pk_linalg_determinant(queue::pk_queue, a::pk_array, determinant::Ptr{pk_array}, sign::Ptr{pk_array}, logarithm::Ptr{pk_array})::pk_status
@inline pk_linalg_cholesky(queue, a, flags, factor, info) =
    @ccall gc_safe=true libpolykern.pk_linalg_cholesky(queue::pk_queue, a::pk_array, flags::UInt64, factor::Ptr{pk_array}, info::Ptr{pk_array})::pk_status
@inline pk_linalg_qr(queue, a, flags, q, r) =
    @ccall gc_safe=true libpolykern.pk_linalg_qr(queue::pk_queue, a::pk_array, flags::UInt64, q::Ptr{pk_array}, r::Ptr{pk_array})::pk_status
@inline pk_linalg_householder(queue, a, packed, taus) =
    @ccall gc_safe=true libpolykern.pk_linalg_householder(queue::pk_queue, a::pk_array, packed::Ptr{pk_array}, taus::Ptr{pk_array})::pk_status
@inline pk_linalg_apply_householder(queue, packed, taus, b, flags, product) =
    @ccall gc_safe=true libpolykern.pk_linalg_apply_householder(queue::pk_queue, packed::pk_array, taus::pk_array, b::pk_array, flags::UInt64, product::Ptr{pk_array})::pk_status
@inline pk_linalg_eigh(queue, a, flags, values, vectors, info) =
    @ccall gc_safe=true libpolykern.pk_linalg_eigh(queue::pk_queue, a::pk_array, flags::UInt64, values::Ptr{pk_array}, vectors::Ptr{pk_array}, info::Ptr{pk_array})::pk_status
@inline pk_linalg_svd(queue, a, flags, u, values, vh, info) =
    @ccall gc_safe=true libpolykern.pk_linalg_svd(queue::pk_queue, a::pk_array, flags::UInt64, u::Ptr{pk_array}, values::Ptr{pk_array}, vh::Ptr{pk_array}, info::Ptr{pk_array})::pk_status
@inline pk_linalg_eig(queue, a, values, vectors) =
    @ccall gc_safe=true libpolykern.pk_linalg_eig(queue::pk_queue, a::pk_array, values::Ptr{pk_array}, vectors::Ptr{pk_array})::pk_status
@inline pk_linalg_rank(queue, a, tolerance, rank) =
    @ccall gc_safe=true libpolykern.pk_linalg_rank(queue::pk_queue, a::pk_array, tolerance::Ptr{pk_value}, rank::Ptr{pk_array})::pk_status
@inline pk_linalg_pseudoinverse(queue, a, tolerance, inverse) =
    @ccall gc_safe=true libpolykern.pk_linalg_pseudoinverse(queue::pk_queue, a::pk_array, tolerance::Ptr{pk_value}, inverse::Ptr{pk_array})::pk_status
@inline pk_linalg_least_squares(queue, a, b, tolerance, x, residuals, rank, values) =
    @ccall gc_safe=true libpolykern.pk_linalg_least_squares(queue::pk_queue, a::pk_array, b::pk_array, tolerance::Ptr{pk_value}, x::Ptr{pk_array}, residuals::Ptr{pk_array}, rank::Ptr{pk_array}, values::Ptr{pk_array})::pk_status
@inline pk_linalg_matrix_power(queue, a, exponent, power) =
    @ccall gc_safe=true libpolykern.pk_linalg_matrix_power(queue::pk_queue, a::pk_array, exponent::Int64, power::Ptr{pk_array})::pk_status
@inline pk_linalg_vector_norm(queue, x, order, axes, count, flags, norm) =
    @ccall gc_safe=true libpolykern.pk_linalg_vector_norm(queue::pk_queue, x::pk_array, order::Float64, axes::Ptr{Int32}, count::UInt32, flags::UInt64, norm::Ptr{pk_array})::pk_status
@inline pk_linalg_matrix_norm(queue, a, kind, flags, norm) =
    @ccall gc_safe=true libpolykern.pk_linalg_matrix_norm(queue::pk_queue, a::pk_array, kind::pk_matrix_norm, flags::UInt64, norm::Ptr{pk_array})::pk_status
@inline pk_device_get_matrix_shape_count(device, count) =
    @ccall gc_safe=true libpolykern.pk_device_get_matrix_shape_count(device::pk_device, count::Ptr{UInt32})::pk_status
@inline pk_device_get_matrix_shape(device, index, shape) =
    @ccall gc_safe=true libpolykern.pk_device_get_matrix_shape(device::pk_device, index::UInt32, shape::Ptr{pk_matrix_shape})::pk_status
@inline pk_matrix_type_get_name(type, name) =
    @ccall gc_safe=true libpolykern.pk_matrix_type_get_name(type::UInt32, name::Ptr{Ptr{Cchar}})::pk_status
@inline pk_array_multiply_add(queue, left, right, options, into, result) =
    @ccall gc_safe=true libpolykern.pk_array_multiply_add(queue::pk_queue, left::pk_array, right::pk_array, options::Ptr{pk_product_options}, into::pk_array, result::Ptr{pk_array})::pk_status
@inline pk_launch_raw(queue, kernel, config, arguments) =
    @ccall gc_safe=true libpolykern.pk_launch_raw(queue::pk_queue, kernel::pk_kernel, config::Ptr{pk_launch_config}, arguments::Ptr{Ptr{Cvoid}})::pk_status
@inline pk_kernel_get_cooperative_blocks(kernel, block_threads, dynamic_shared_size, blocks) =
    @ccall gc_safe=true libpolykern.pk_kernel_get_cooperative_blocks(kernel::pk_kernel, block_threads::UInt32, dynamic_shared_size::UInt32, blocks::Ptr{UInt32})::pk_status
@inline pk_status_fault(status) =
    @ccall libpolykern.pk_status_fault(status::pk_status)::pk_fault
@inline pk_device_has_fault(device, has_fault) =
    @ccall gc_safe=true libpolykern.pk_device_has_fault(device::pk_device, has_fault::Ptr{UInt32})::pk_status
@inline pk_queue_call(queue, function_, user_data) =
    @ccall gc_safe=true libpolykern.pk_queue_call(queue::pk_queue, function_::pk_host_function, user_data::Ptr{Cvoid})::pk_status
@inline pk_graph_add_call(graph, function_, user_data) =
    @ccall gc_safe=true libpolykern.pk_graph_add_call(graph::pk_graph, function_::pk_host_function, user_data::Ptr{Cvoid})::pk_status
@inline pk_event_record_untimed(queue, event) =
    @ccall gc_safe=true libpolykern.pk_event_record_untimed(queue::pk_queue, event::Ptr{pk_event})::pk_status
@inline pk_event_wait_quietly(event, nanoseconds, done) =
    @ccall gc_safe=true libpolykern.pk_event_wait_quietly(event::pk_event, nanoseconds::UInt64, done::Ptr{UInt32})::pk_status
@inline pk_buffer_copy_box(queue, destination, destination_layout, source, source_layout, box) =
    @ccall gc_safe=true libpolykern.pk_buffer_copy_box(queue::pk_queue, destination::pk_buffer, destination_layout::Ptr{pk_box_layout}, source::pk_buffer, source_layout::Ptr{pk_box_layout}, box::Ptr{pk_box})::pk_status
@inline pk_buffer_fill_box(queue, buffer, layout, box, pattern, pattern_size) =
    @ccall gc_safe=true libpolykern.pk_buffer_fill_box(queue::pk_queue, buffer::pk_buffer, layout::Ptr{pk_box_layout}, box::Ptr{pk_box}, pattern::Ptr{Cvoid}, pattern_size::UInt32)::pk_status
@inline pk_buffer_write_box(queue, buffer, layout, source, source_layout, box) =
    @ccall gc_safe=true libpolykern.pk_buffer_write_box(queue::pk_queue, buffer::pk_buffer, layout::Ptr{pk_box_layout}, source::Ptr{Cvoid}, source_layout::Ptr{pk_box_layout}, box::Ptr{pk_box})::pk_status
@inline pk_buffer_read_box(queue, buffer, layout, destination, destination_layout, box) =
    @ccall gc_safe=true libpolykern.pk_buffer_read_box(queue::pk_queue, buffer::pk_buffer, layout::Ptr{pk_box_layout}, destination::Ptr{Cvoid}, destination_layout::Ptr{pk_box_layout}, box::Ptr{pk_box})::pk_status
@inline pk_graph_add_copy_box(graph, destination, destination_layout, source, source_layout, box) =
    @ccall gc_safe=true libpolykern.pk_graph_add_copy_box(graph::pk_graph, destination::pk_buffer, destination_layout::Ptr{pk_box_layout}, source::pk_buffer, source_layout::Ptr{pk_box_layout}, box::Ptr{pk_box})::pk_status
@inline pk_graph_add_fill_box(graph, buffer, layout, box, pattern, pattern_size) =
    @ccall gc_safe=true libpolykern.pk_graph_add_fill_box(graph::pk_graph, buffer::pk_buffer, layout::Ptr{pk_box_layout}, box::Ptr{pk_box}, pattern::Ptr{Cvoid}, pattern_size::UInt32)::pk_status
@inline pk_buffer_create_unified(device, kind, size, buffer) =
    @ccall gc_safe=true libpolykern.pk_buffer_create_unified(device::pk_device, kind::pk_memory_kind, size::UInt64, buffer::Ptr{pk_buffer})::pk_status
@inline pk_device_find_buffer(device, address, buffer, offset) =
    @ccall gc_safe=true libpolykern.pk_device_find_buffer(device::pk_device, address::UInt64, buffer::Ptr{pk_buffer}, offset::Ptr{UInt64})::pk_status
@inline pk_buffer_create_ipc(device, size, buffer) =
    @ccall gc_safe=true libpolykern.pk_buffer_create_ipc(device::pk_device, size::UInt64, buffer::Ptr{pk_buffer})::pk_status
@inline pk_buffer_get_ipc(buffer, memory) =
    @ccall gc_safe=true libpolykern.pk_buffer_get_ipc(buffer::pk_buffer, memory::Ptr{pk_ipc_memory})::pk_status
@inline pk_buffer_open_ipc(device, memory, buffer) =
    @ccall gc_safe=true libpolykern.pk_buffer_open_ipc(device::pk_device, memory::Ptr{pk_ipc_memory}, buffer::Ptr{pk_buffer})::pk_status
@inline pk_device_get_memory(device, free_size, total_size) =
    @ccall gc_safe=true libpolykern.pk_device_get_memory(device::pk_device, free_size::Ptr{UInt64}, total_size::Ptr{UInt64})::pk_status
@inline pk_device_get_properties(device, properties) =
    @ccall gc_safe=true libpolykern.pk_device_get_properties(device::pk_device, properties::Ptr{pk_device_properties})::pk_status
@inline pk_kernel_get_resources(kernel, resources) =
    @ccall gc_safe=true libpolykern.pk_kernel_get_resources(kernel::pk_kernel, resources::Ptr{pk_kernel_resources})::pk_status
@inline pk_kernel_get_occupancy(kernel, block_threads, dynamic_shared_size, blocks) =
    @ccall gc_safe=true libpolykern.pk_kernel_get_occupancy(kernel::pk_kernel, block_threads::UInt32, dynamic_shared_size::UInt32, blocks::Ptr{UInt32})::pk_status
@inline pk_compare_values(name, expected, actual, tolerance, comparison) =
    @ccall gc_safe=true libpolykern.pk_compare_values(name::Cstring, expected::Ptr{pk_value}, actual::Ptr{pk_value}, tolerance::Ptr{pk_tolerance}, comparison::Ptr{pk_comparison})::pk_status
@inline pk_layout_create(queue, values, count, layout) =
    @ccall gc_safe=true libpolykern.pk_layout_create(queue::pk_queue, values::Ptr{pk_value}, count::UInt32, layout::Ptr{pk_layout})::pk_status
@inline pk_layout_get_length(layout, length) =
    @ccall gc_safe=true libpolykern.pk_layout_get_length(layout::pk_layout, length::Ptr{UInt64})::pk_status
@inline pk_layout_flatten(layout, vector, length) =
    @ccall gc_safe=true libpolykern.pk_layout_flatten(layout::pk_layout, vector::Ptr{Float64}, length::UInt64)::pk_status
@inline pk_layout_rebuild(queue, layout, vector, length, values, count) =
    @ccall gc_safe=true libpolykern.pk_layout_rebuild(queue::pk_queue, layout::pk_layout, vector::Ptr{Float64}, length::UInt64, values::Ptr{pk_value}, count::UInt32)::pk_status
@inline pk_layout_release(layout) =
    @ccall gc_safe=true libpolykern.pk_layout_release(layout::pk_layout)::pk_status
@inline pk_test_return(call, name, value) =
    @ccall gc_safe=true libpolykern.pk_test_return(call::Ptr{pk_test_call}, name::Cstring, value::Ptr{pk_value})::pk_status
@inline pk_compare_devices(function_, user_data, args, count, options) =
    @ccall gc_safe=true libpolykern.pk_compare_devices(function_::pk_test_callback, user_data::Ptr{Cvoid}, args::Ptr{pk_test_arg}, count::UInt32, options::Ptr{pk_compare_options})::pk_status
@inline pk_check_forward(queue, function_, jvp, user_data, args, count, options) =
    @ccall gc_safe=true libpolykern.pk_check_forward(queue::pk_queue, function_::pk_test_callback, jvp::pk_test_callback, user_data::Ptr{Cvoid}, args::Ptr{pk_test_arg}, count::UInt32, options::Ptr{pk_check_options})::pk_status
@inline pk_check_reverse(queue, function_, vjp, user_data, args, count, options) =
    @ccall gc_safe=true libpolykern.pk_check_reverse(queue::pk_queue, function_::pk_test_callback, vjp::pk_test_callback, user_data::Ptr{Cvoid}, args::Ptr{pk_test_arg}, count::UInt32, options::Ptr{pk_check_options})::pk_status
@inline pk_texture_create(layout, sampler, texture) =
    @ccall gc_safe=true libpolykern.pk_texture_create(layout::Ptr{pk_texture_layout}, sampler::Ptr{pk_sampler}, texture::Ptr{pk_texture})::pk_status
@inline pk_texture_create_surface(layout, surface) =
    @ccall gc_safe=true libpolykern.pk_texture_create_surface(layout::Ptr{pk_texture_layout}, surface::Ptr{pk_texture})::pk_status
@inline pk_texture_get_object(texture, object) =
    @ccall gc_safe=true libpolykern.pk_texture_get_object(texture::pk_texture, object::Ptr{UInt64})::pk_status
@inline pk_texture_release(texture) =
    @ccall gc_safe=true libpolykern.pk_texture_release(texture::pk_texture)::pk_status
@inline pk_arg_texture(texture) =
    @ccall libpolykern.pk_arg_texture(texture::pk_texture)::pk_arg
