// Written by bindings/generator/generate.py from include/polykern/*.h. Run that instead of editing this.

use std::ffi::{c_char, c_void};

opaque!(pk_device_t);
opaque!(pk_queue_t);
opaque!(pk_event_t);
opaque!(pk_buffer_t);
opaque!(pk_module_t);
opaque!(pk_kernel_t);
opaque!(pk_graph_t);
opaque!(pk_blob_t);
opaque!(pk_status_t);
opaque!(pk_array_t);
opaque!(pk_layout_t);
opaque!(pk_texture_t);

pub type pk_device = *mut pk_device_t;

pub type pk_queue = *mut pk_queue_t;

pub type pk_event = *mut pk_event_t;

pub type pk_buffer = *mut pk_buffer_t;

pub type pk_module = *mut pk_module_t;

pub type pk_kernel = *mut pk_kernel_t;

pub type pk_graph = *mut pk_graph_t;

pub type pk_blob = *mut pk_blob_t;

pub type pk_status = *mut pk_status_t;

pub type pk_code = u32;

pub type pk_wait_callback = Option<unsafe extern "C" fn(*mut c_void) -> u32>;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_backend_info {
    pub struct_size: u64,
    pub name: *const c_char,
    pub problem: *const c_char,
    pub remedy: *const c_char,
    pub device_count: u32,
    pub reserved: u32,
}
zeroed_by_default!(pk_backend_info, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_device_info {
    pub struct_size: u64,
    pub backend: *const c_char,
    pub name: *const c_char,
    pub driver: *const c_char,
    pub index: u32,
    pub kind: u32,
    pub features: u64,
    pub memory_size: u64,
    pub compute_units: u32,
    pub subgroup_size: u32,
    pub max_block_threads: u32,
    pub max_block: [u32; 3],
    pub max_grid: [u32; 3],
    pub max_shared_size: u32,
    pub max_argument_size: u32,
    pub reserved: u32,
}
zeroed_by_default!(pk_device_info, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_pool_info {
    pub struct_size: u64,
    pub used_size: u64,
    pub idle_size: u64,
    pub idle_limit: u64,
}
zeroed_by_default!(pk_pool_info, struct_size);

pub type pk_output_callback = Option<unsafe extern "C" fn(*mut c_void, *const c_char, u64)>;

pub type pk_host_callback = Option<unsafe extern "C" fn(*mut c_void, pk_status)>;

pub type pk_release_callback = Option<unsafe extern "C" fn(*mut c_void)>;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_queue_options {
    pub struct_size: u64,
    pub flags: u64,
    pub output: pk_output_callback,
    pub output_user_data: *mut c_void,
}
zeroed_by_default!(pk_queue_options, struct_size);

pub type pk_memory_kind = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_buffer_info {
    pub struct_size: u64,
    pub size: u64,
    pub host: *mut c_void,
    pub kind: pk_memory_kind,
    pub reserved: u32,
}
zeroed_by_default!(pk_buffer_info, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_source {
    pub name: *const c_char,
    pub text: *const c_char,
}
zeroed_by_default!(pk_source);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_compile_options {
    pub struct_size: u64,
    pub flags: u64,
    pub include_dirs: *const *const c_char,
    pub include_dir_count: u64,
    pub defines: *const *const c_char,
    pub define_count: u64,
    pub instantiations: *const *const c_char,
    pub instantiation_count: u64,
    pub headers: *const pk_source,
    pub header_count: u64,
}
zeroed_by_default!(pk_compile_options, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_embedded_code {
    pub data: *const c_void,
    pub size: u64,
    pub link_group: *const c_void,
}
zeroed_by_default!(pk_embedded_code);

pub type pk_format = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_cache_info {
    pub struct_size: u64,
    pub path: *const c_char,
    pub entry_count: u64,
    pub size: u64,
    pub size_limit: u64,
}
zeroed_by_default!(pk_cache_info, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_field {
    pub name: *const c_char,
    pub r#type: *const pk_type,
    pub offset: u64,
    pub bit_offset: u32,
    pub bit_width: u32,
}
zeroed_by_default!(pk_field);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_type {
    pub struct_size: u64,
    pub name: *const c_char,
    pub kind: u32,
    pub alignment: u32,
    pub size: u64,
    pub element: *const pk_type,
    pub element_is_const: u32,
    pub field_count: u32,
    pub fields: *const pk_field,
    pub length: u64,
}
zeroed_by_default!(pk_type, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_module_info {
    pub struct_size: u64,
    pub kernel_names: *const *const c_char,
    pub variables: *const pk_field,
    pub kernel_count: u32,
    pub variable_count: u32,
    pub warnings: *const c_char,
    pub cuda_arch: u64,
}
zeroed_by_default!(pk_module_info, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_kernel_info {
    pub struct_size: u64,
    pub name: *const c_char,
    pub parameters: *const pk_field,
    pub parameter_count: u32,
    pub static_shared_size: u32,
    pub max_dynamic_shared_size: u32,
    pub max_block_threads: u32,
}
zeroed_by_default!(pk_kernel_info, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_arg {
    pub kind: u32,
    pub reserved: u32,
    pub value: u64,
    pub offset: u64,
    pub size: u64,
}
zeroed_by_default!(pk_arg);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_launch_config {
    pub struct_size: u64,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_size: u32,
    pub flags: u32,
}
zeroed_by_default!(pk_launch_config, struct_size);

pub type pk_array = *mut pk_array_t;

pub type pk_dtype = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_dtype_info {
    pub struct_size: u64,
    pub name: *const c_char,
    pub kind: u32,
    pub size: u32,
    pub real: pk_dtype,
    pub reserved: u32,
    pub integer_min: i64,
    pub integer_max: u64,
    pub float_max: f64,
    pub epsilon: f64,
    pub smallest_normal: f64,
}
zeroed_by_default!(pk_dtype_info, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_value {
    pub kind: u32,
    pub dtype: pk_dtype,
    pub array: pk_array,
    pub integer: i64,
    pub real: f64,
    pub imag: f64,
}
zeroed_by_default!(pk_value);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_array_info {
    pub struct_size: u64,
    pub dtype: pk_dtype,
    pub rank: u32,
    pub size: i64,
    pub shape: *const i64,
    pub strides: *const i64,
    pub contiguous: u32,
    pub read_only: u32,
}
zeroed_by_default!(pk_array_info, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_index {
    pub kind: u32,
    pub reserved: u32,
    pub start: i64,
    pub stop: i64,
    pub step: i64,
    pub array: pk_array,
}
zeroed_by_default!(pk_index);

pub type pk_function = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_expression {
    pub struct_size: u64,
    pub code: *const c_char,
    pub names: *const c_char,
    pub preamble: *const c_char,
    pub operands: *const pk_value,
    pub operand_count: u32,
    pub dtype: pk_dtype,
}
zeroed_by_default!(pk_expression, struct_size);

pub type pk_reduction = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_reduce_options {
    pub struct_size: u64,
    pub flags: u64,
    pub axes: *const i32,
    pub axis_count: u32,
    pub dtype: pk_dtype,
    pub map: *const pk_expression,
    pub initial: pk_value,
    pub correction: f64,
    pub combine: *const c_char,
    pub identity: pk_value,
    pub preamble: *const c_char,
}
zeroed_by_default!(pk_reduce_options, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_sort_options {
    pub struct_size: u64,
    pub flags: u64,
    pub key: *const pk_expression,
}
zeroed_by_default!(pk_sort_options, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_generator {
    pub seed: u64,
    pub position: u64,
}
zeroed_by_default!(pk_generator);

pub type pk_padding = u32;

pub type pk_quantile_method = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_quantile_options {
    pub struct_size: u64,
    pub flags: u64,
    pub axes: *const i32,
    pub axis_count: u32,
    pub method: pk_quantile_method,
    pub dtype: pk_dtype,
    pub reserved: u32,
}
zeroed_by_default!(pk_quantile_options, struct_size);

pub type pk_overlap = u32;

pub type pk_flush_callback = Option<unsafe extern "C" fn(*mut c_void) -> pk_status>;

pub type pk_fft_transform = u32;

pub type pk_fft_norm = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_fft_options {
    pub struct_size: u64,
    pub axes: *const i32,
    pub lengths: *const i64,
    pub axis_count: u32,
    pub norm: pk_fft_norm,
}
zeroed_by_default!(pk_fft_options, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_term {
    pub kind: u32,
    pub dtype: pk_dtype,
    pub function: pk_function,
    pub input_count: u32,
    pub inputs: [u32; 4],
    pub code: *const c_char,
    pub value: pk_value,
}
zeroed_by_default!(pk_term);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_native_device {
    pub struct_size: u64,
    pub driver: u64,
    pub device: u64,
    pub context: u64,
}
zeroed_by_default!(pk_native_device, struct_size);

pub type pk_stream = i64;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_borrowed_memory {
    pub struct_size: u64,
    pub flags: u64,
    pub address: u64,
    pub size: u64,
    pub release: pk_release_callback,
    pub release_user_data: *mut c_void,
}
zeroed_by_default!(pk_borrowed_memory, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_dlpack_device {
    pub r#type: i32,
    pub id: i32,
}
zeroed_by_default!(pk_dlpack_device);

pub type pk_matrix_norm = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_matrix_shape {
    pub m: u32,
    pub n: u32,
    pub k: u32,
    pub input_type: u32,
    pub accumulator_type: u32,
}
zeroed_by_default!(pk_matrix_shape);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_product_options {
    pub struct_size: u64,
    pub flags: u64,
    pub alpha: pk_value,
    pub beta: pk_value,
    pub addend: pk_array,
    pub dtype: pk_dtype,
    pub reserved: u32,
}
zeroed_by_default!(pk_product_options, struct_size);

pub type pk_fault = u32;

pub type pk_host_function = Option<unsafe extern "C" fn(*mut c_void)>;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_box {
    pub width: u64,
    pub rows: u64,
    pub layers: u64,
}
zeroed_by_default!(pk_box);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_box_layout {
    pub offset: u64,
    pub row_pitch: u64,
    pub layer_pitch: u64,
}
zeroed_by_default!(pk_box_layout);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_ipc_memory {
    pub descriptor: i32,
    pub reserved: u32,
    pub size: u64,
    pub offset: u64,
    pub allocation_size: u64,
    pub backend: [c_char; 16],
    pub key: [u8; 64],
}
zeroed_by_default!(pk_ipc_memory);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_device_properties {
    pub struct_size: u64,
    pub uuid: [u8; 16],
    pub cache_size: u64,
    pub architecture_major: u32,
    pub architecture_minor: u32,
    pub clock_khz: u32,
    pub memory_clock_khz: u32,
    pub memory_bus_bits: u32,
    pub copy_engines: u32,
    pub max_unit_threads: u32,
    pub max_unit_blocks: u32,
    pub unit_shared_size: u32,
    pub unit_registers: u32,
    pub max_block_registers: u32,
    pub constant_size: u32,
    pub pci_domain: u32,
    pub pci_bus: u32,
    pub pci_device: u32,
    pub has_error_correction: u32,
    pub has_watchdog: u32,
    pub reserved: u32,
}
zeroed_by_default!(pk_device_properties, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_kernel_resources {
    pub struct_size: u64,
    pub registers: u32,
    pub local_size: u32,
    pub constant_size: u32,
    pub races_with_host: u32,
}
zeroed_by_default!(pk_kernel_resources, struct_size);

pub type pk_layout = *mut pk_layout_t;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_tolerance {
    pub given: u64,
    pub relative: f64,
    pub absolute: f64,
}
zeroed_by_default!(pk_tolerance);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_difference {
    pub position: i64,
    pub expected: pk_value,
    pub actual: pk_value,
}
zeroed_by_default!(pk_difference);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_comparison {
    pub struct_size: u64,
    pub difference_count: i64,
    pub first: pk_difference,
    pub worst: pk_difference,
    pub tolerance: pk_tolerance,
}
zeroed_by_default!(pk_comparison, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_test_arg {
    pub value: pk_value,
    pub name: *const c_char,
    pub flags: u64,
}
zeroed_by_default!(pk_test_arg);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_test_call {
    pub struct_size: u64,
    pub queue: pk_queue,
    pub args: *const pk_value,
    pub tangents: *const pk_value,
    pub cotangents: *const pk_value,
    pub gradients: *const pk_value,
    pub written: *const u32,
    pub arg_count: u32,
    pub output_count: u32,
    pub written_count: u32,
    pub reserved: u32,
}
zeroed_by_default!(pk_test_call, struct_size);

pub type pk_test_callback = Option<unsafe extern "C" fn(*mut c_void, *const pk_test_call) -> pk_status>;

pub type pk_compare_callback = Option<unsafe extern "C" fn(*mut c_void, *const c_char, pk_status)>;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_compare_options {
    pub struct_size: u64,
    pub tolerance: pk_tolerance,
    pub devices: *const *const c_char,
    pub device_count: u64,
    pub report: pk_compare_callback,
    pub report_user_data: *mut c_void,
}
zeroed_by_default!(pk_compare_options, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_check_options {
    pub struct_size: u64,
    pub flags: u64,
    pub seed: u64,
    pub tolerance: pk_tolerance,
}
zeroed_by_default!(pk_check_options, struct_size);

pub type pk_texture = *mut pk_texture_t;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_texture_level {
    pub buffer: pk_buffer,
    pub offset: u64,
    pub row_pitch: u64,
    pub layer_pitch: u64,
}
zeroed_by_default!(pk_texture_level);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_texture_layout {
    pub struct_size: u64,
    pub flags: u64,
    pub channel_kind: u32,
    pub channel_size: u32,
    pub channel_count: u32,
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub levels: *const pk_texture_level,
    pub level_count: u64,
}
zeroed_by_default!(pk_texture_layout, struct_size);

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct pk_sampler {
    pub struct_size: u64,
    pub flags: u64,
    pub address_modes: [u32; 3],
    pub max_anisotropy: u32,
    pub border: [f64; 4],
    pub level_bias: f32,
    pub min_level: f32,
    pub max_level: f32,
    pub reserved: u32,
}
zeroed_by_default!(pk_sampler, struct_size);

pub const PK_OK: pk_status = std::ptr::null_mut();
pub const PK_WHOLE_SIZE: u64 = 18446744073709551615;
pub const PK_SUCCESS: pk_code = 0;
pub const PK_ERROR_INVALID_ARGUMENT: pk_code = 1;
pub const PK_ERROR_INVALID_HANDLE: pk_code = 2;
pub const PK_ERROR_OUT_OF_RANGE: pk_code = 3;
pub const PK_ERROR_OUT_OF_MEMORY: pk_code = 4;
pub const PK_ERROR_NOT_FOUND: pk_code = 5;
pub const PK_ERROR_UNAVAILABLE: pk_code = 6;
pub const PK_ERROR_UNSUPPORTED: pk_code = 7;
pub const PK_ERROR_COMPILE: pk_code = 8;
pub const PK_ERROR_INVALID_IMAGE: pk_code = 9;
pub const PK_ERROR_KERNEL_FAULT: pk_code = 10;
pub const PK_ERROR_DEVICE_LOST: pk_code = 11;
pub const PK_ERROR_TIMEOUT: pk_code = 12;
pub const PK_ERROR_DRIVER: pk_code = 13;
pub const PK_ERROR_INTERNAL: pk_code = 14;
pub const PK_ERROR_INVALID_TYPE: pk_code = 15;
pub const PK_ERROR_MISMATCH: pk_code = 16;
pub const PK_ERROR_INCONCLUSIVE: pk_code = 17;
pub const PK_DEVICE_CPU: u32 = 1;
pub const PK_DEVICE_DISCRETE_GPU: u32 = 2;
pub const PK_DEVICE_INTEGRATED_GPU: u32 = 3;
pub const PK_DEVICE_SOFTWARE: u32 = 4;
pub const PK_FEATURE_FLOAT64: u32 = 1;
pub const PK_FEATURE_ATOMIC64: u32 = 2;
pub const PK_FEATURE_FLOAT32_DENORMALS: u32 = 4;
pub const PK_FEATURE_FLOAT64_DENORMALS: u32 = 8;
pub const PK_FEATURE_WRAP_HOST_MEMORY: u32 = 16;
pub const PK_FEATURE_RECURSION: u32 = 32;
pub const PK_FEATURE_BLOCK_PROGRESS: u32 = 64;
pub const PK_FEATURE_NO_PINNED_ATOMICS: u32 = 128;
pub const PK_FEATURE_SHARED_MOVES_WHOLE: u32 = 256;
pub const PK_QUEUE_UNORDERED: u32 = 1;
pub const PK_QUEUE_LASTING_OUTPUT: u32 = 2;
pub const PK_QUEUE_BLOCKING_STREAM: u32 = 4;
pub const PK_QUEUE_HIGH_PRIORITY: u32 = 8;
pub const PK_MEMORY_DEVICE: pk_memory_kind = 0;
pub const PK_MEMORY_PINNED: pk_memory_kind = 1;
pub const PK_MEMORY_SHARED: pk_memory_kind = 2;
pub const PK_MEMORY_WRAPPED: pk_memory_kind = 3;
pub const PK_COMPILE_FAST_MATH: u32 = 1;
pub const PK_COMPILE_DEBUG: u32 = 2;
pub const PK_FORMAT_BUNDLE: pk_format = 0;
pub const PK_FORMAT_LLVM_UNOPTIMIZED: pk_format = 1;
pub const PK_FORMAT_LLVM: pk_format = 2;
pub const PK_FORMAT_ASSEMBLY: pk_format = 3;
pub const PK_FORMAT_NATIVE: pk_format = 4;
pub const PK_FORMAT_INCLUDES: pk_format = 5;
pub const PK_TYPE_OPAQUE: u32 = 0;
pub const PK_TYPE_BOOL: u32 = 1;
pub const PK_TYPE_INT: u32 = 2;
pub const PK_TYPE_UINT: u32 = 3;
pub const PK_TYPE_FLOAT: u32 = 4;
pub const PK_TYPE_BFLOAT: u32 = 5;
pub const PK_TYPE_POINTER: u32 = 6;
pub const PK_TYPE_SLICE: u32 = 7;
pub const PK_TYPE_ARRAY: u32 = 8;
pub const PK_TYPE_STRUCT: u32 = 9;
pub const PK_TYPE_UNION: u32 = 10;
pub const PK_ARG_BOOL: u32 = 1;
pub const PK_ARG_INT: u32 = 2;
pub const PK_ARG_UINT: u32 = 3;
pub const PK_ARG_FLOAT: u32 = 4;
pub const PK_ARG_BUFFER: u32 = 5;
pub const PK_ARG_ADDRESS: u32 = 6;
pub const PK_ARG_BYTES: u32 = 7;
pub const PK_MAX_RANK: u32 = 32;
pub const PK_AXIS_FLAT: i32 = -2147483648;
pub const PK_DTYPE_AUTO: pk_dtype = 0;
pub const PK_DTYPE_BOOL: pk_dtype = 1;
pub const PK_DTYPE_INT8: pk_dtype = 2;
pub const PK_DTYPE_INT16: pk_dtype = 3;
pub const PK_DTYPE_INT32: pk_dtype = 4;
pub const PK_DTYPE_INT64: pk_dtype = 5;
pub const PK_DTYPE_UINT8: pk_dtype = 6;
pub const PK_DTYPE_UINT16: pk_dtype = 7;
pub const PK_DTYPE_UINT32: pk_dtype = 8;
pub const PK_DTYPE_UINT64: pk_dtype = 9;
pub const PK_DTYPE_FLOAT16: pk_dtype = 10;
pub const PK_DTYPE_BFLOAT16: pk_dtype = 11;
pub const PK_DTYPE_FLOAT32: pk_dtype = 12;
pub const PK_DTYPE_FLOAT64: pk_dtype = 13;
pub const PK_DTYPE_COMPLEX64: pk_dtype = 14;
pub const PK_DTYPE_COMPLEX128: pk_dtype = 15;
pub const PK_DTYPE_DEDUCED: pk_dtype = 256;
pub const PK_VALUE_NONE: u32 = 0;
pub const PK_VALUE_BOOL: u32 = 1;
pub const PK_VALUE_UINT: u32 = 2;
pub const PK_VALUE_INT: u32 = 3;
pub const PK_VALUE_FLOAT: u32 = 4;
pub const PK_VALUE_COMPLEX: u32 = 5;
pub const PK_VALUE_ARRAY: u32 = 6;
pub const PK_VALUE_BIG_INT: u32 = 7;
pub const PK_INDEX_INTEGER: u32 = 1;
pub const PK_INDEX_SLICE: u32 = 2;
pub const PK_INDEX_NEW_AXIS: u32 = 3;
pub const PK_INDEX_ELLIPSIS: u32 = 4;
pub const PK_INDEX_ARRAY: u32 = 5;
pub const PK_COPY_IF_NEEDED: u32 = 0;
pub const PK_COPY_NEVER: u32 = 1;
pub const PK_COPY_ALWAYS: u32 = 2;
pub const PK_FUNCTION_ABS: pk_function = 0;
pub const PK_FUNCTION_ACOS: pk_function = 1;
pub const PK_FUNCTION_ACOSH: pk_function = 2;
pub const PK_FUNCTION_ASIN: pk_function = 3;
pub const PK_FUNCTION_ASINH: pk_function = 4;
pub const PK_FUNCTION_ATAN: pk_function = 5;
pub const PK_FUNCTION_ATANH: pk_function = 6;
pub const PK_FUNCTION_BITWISE_INVERT: pk_function = 7;
pub const PK_FUNCTION_CEIL: pk_function = 8;
pub const PK_FUNCTION_CONJ: pk_function = 9;
pub const PK_FUNCTION_COS: pk_function = 10;
pub const PK_FUNCTION_COSH: pk_function = 11;
pub const PK_FUNCTION_EXP: pk_function = 12;
pub const PK_FUNCTION_EXPM1: pk_function = 13;
pub const PK_FUNCTION_FLOOR: pk_function = 14;
pub const PK_FUNCTION_IMAG: pk_function = 15;
pub const PK_FUNCTION_ISFINITE: pk_function = 16;
pub const PK_FUNCTION_ISINF: pk_function = 17;
pub const PK_FUNCTION_ISNAN: pk_function = 18;
pub const PK_FUNCTION_LOG: pk_function = 19;
pub const PK_FUNCTION_LOG10: pk_function = 20;
pub const PK_FUNCTION_LOG1P: pk_function = 21;
pub const PK_FUNCTION_LOG2: pk_function = 22;
pub const PK_FUNCTION_LOGICAL_NOT: pk_function = 23;
pub const PK_FUNCTION_NEGATIVE: pk_function = 24;
pub const PK_FUNCTION_POSITIVE: pk_function = 25;
pub const PK_FUNCTION_REAL: pk_function = 26;
pub const PK_FUNCTION_RECIPROCAL: pk_function = 27;
pub const PK_FUNCTION_ROUND: pk_function = 28;
pub const PK_FUNCTION_SIGN: pk_function = 29;
pub const PK_FUNCTION_SIGNBIT: pk_function = 30;
pub const PK_FUNCTION_SIN: pk_function = 31;
pub const PK_FUNCTION_SINH: pk_function = 32;
pub const PK_FUNCTION_SQRT: pk_function = 33;
pub const PK_FUNCTION_SQUARE: pk_function = 34;
pub const PK_FUNCTION_TAN: pk_function = 35;
pub const PK_FUNCTION_TANH: pk_function = 36;
pub const PK_FUNCTION_TRUNC: pk_function = 37;
pub const PK_FUNCTION_ADD: pk_function = 38;
pub const PK_FUNCTION_ATAN2: pk_function = 39;
pub const PK_FUNCTION_BITWISE_AND: pk_function = 40;
pub const PK_FUNCTION_BITWISE_LEFT_SHIFT: pk_function = 41;
pub const PK_FUNCTION_BITWISE_OR: pk_function = 42;
pub const PK_FUNCTION_BITWISE_RIGHT_SHIFT: pk_function = 43;
pub const PK_FUNCTION_BITWISE_XOR: pk_function = 44;
pub const PK_FUNCTION_COPYSIGN: pk_function = 45;
pub const PK_FUNCTION_DIVIDE: pk_function = 46;
pub const PK_FUNCTION_EQUAL: pk_function = 47;
pub const PK_FUNCTION_FLOOR_DIVIDE: pk_function = 48;
pub const PK_FUNCTION_GREATER: pk_function = 49;
pub const PK_FUNCTION_GREATER_EQUAL: pk_function = 50;
pub const PK_FUNCTION_HYPOT: pk_function = 51;
pub const PK_FUNCTION_LESS: pk_function = 52;
pub const PK_FUNCTION_LESS_EQUAL: pk_function = 53;
pub const PK_FUNCTION_LOGADDEXP: pk_function = 54;
pub const PK_FUNCTION_LOGICAL_AND: pk_function = 55;
pub const PK_FUNCTION_LOGICAL_OR: pk_function = 56;
pub const PK_FUNCTION_LOGICAL_XOR: pk_function = 57;
pub const PK_FUNCTION_MAXIMUM: pk_function = 58;
pub const PK_FUNCTION_MINIMUM: pk_function = 59;
pub const PK_FUNCTION_MULTIPLY: pk_function = 60;
pub const PK_FUNCTION_NEXTAFTER: pk_function = 61;
pub const PK_FUNCTION_NOT_EQUAL: pk_function = 62;
pub const PK_FUNCTION_POW: pk_function = 63;
pub const PK_FUNCTION_REMAINDER: pk_function = 64;
pub const PK_FUNCTION_SUBTRACT: pk_function = 65;
pub const PK_FUNCTION_CLIP: pk_function = 66;
pub const PK_FUNCTION_WHERE: pk_function = 67;
pub const PK_REDUCE_SUM: pk_reduction = 0;
pub const PK_REDUCE_PRODUCT: pk_reduction = 1;
pub const PK_REDUCE_MIN: pk_reduction = 2;
pub const PK_REDUCE_MAX: pk_reduction = 3;
pub const PK_REDUCE_AND: pk_reduction = 4;
pub const PK_REDUCE_OR: pk_reduction = 5;
pub const PK_REDUCE_XOR: pk_reduction = 6;
pub const PK_REDUCE_ANY: pk_reduction = 7;
pub const PK_REDUCE_ALL: pk_reduction = 8;
pub const PK_REDUCE_COUNT: pk_reduction = 9;
pub const PK_REDUCE_CUSTOM: pk_reduction = 10;
pub const PK_REDUCE_MEAN: pk_reduction = 11;
pub const PK_REDUCE_VARIANCE: pk_reduction = 12;
pub const PK_REDUCE_DEVIATION: pk_reduction = 13;
pub const PK_REDUCE_ARGMIN: pk_reduction = 14;
pub const PK_REDUCE_ARGMAX: pk_reduction = 15;
pub const PK_REDUCE_KEEP_AXES: u32 = 1;
pub const PK_SCAN_EXCLUSIVE: u32 = 2;
pub const PK_SCAN_BOTH_ENDS: u32 = 4;
pub const PK_SORT_DESCENDING: u32 = 1;
pub const PK_SORT_SIGNED_ZEROS: u32 = 2;
pub const PK_PAD_CONSTANT: pk_padding = 0;
pub const PK_PAD_EDGE: pk_padding = 1;
pub const PK_PAD_REFLECT: pk_padding = 2;
pub const PK_PAD_SYMMETRIC: pk_padding = 3;
pub const PK_PAD_WRAP: pk_padding = 4;
pub const PK_QUANTILE_LINEAR: pk_quantile_method = 0;
pub const PK_QUANTILE_MIDPOINT: pk_quantile_method = 1;
pub const PK_QUANTILE_HAZEN: pk_quantile_method = 2;
pub const PK_QUANTILE_WEIBULL: pk_quantile_method = 3;
pub const PK_QUANTILE_MEDIAN_UNBIASED: pk_quantile_method = 4;
pub const PK_QUANTILE_NORMAL_UNBIASED: pk_quantile_method = 5;
pub const PK_QUANTILE_INTERPOLATED_INVERTED_CDF: pk_quantile_method = 6;
pub const PK_QUANTILE_AVERAGED_INVERTED_CDF: pk_quantile_method = 7;
pub const PK_QUANTILE_LOWER: pk_quantile_method = 8;
pub const PK_QUANTILE_HIGHER: pk_quantile_method = 9;
pub const PK_QUANTILE_NEAREST: pk_quantile_method = 10;
pub const PK_QUANTILE_INVERTED_CDF: pk_quantile_method = 11;
pub const PK_QUANTILE_CLOSEST_OBSERVATION: pk_quantile_method = 12;
pub const PK_QUANTILE_KEEP_AXES: u32 = 1;
pub const PK_QUANTILE_SKIP_NAN: u32 = 2;
pub const PK_OVERLAP_FULL: pk_overlap = 0;
pub const PK_OVERLAP_SAME: pk_overlap = 1;
pub const PK_OVERLAP_VALID: pk_overlap = 2;
pub const PK_FFT_FORWARD: pk_fft_transform = 0;
pub const PK_FFT_INVERSE: pk_fft_transform = 1;
pub const PK_FFT_FORWARD_FROM_REAL: pk_fft_transform = 2;
pub const PK_FFT_INVERSE_TO_REAL: pk_fft_transform = 3;
pub const PK_FFT_FORWARD_TO_REAL: pk_fft_transform = 4;
pub const PK_FFT_INVERSE_FROM_REAL: pk_fft_transform = 5;
pub const PK_FFT_NORM_BACKWARD: pk_fft_norm = 0;
pub const PK_FFT_NORM_ORTHO: pk_fft_norm = 1;
pub const PK_FFT_NORM_FORWARD: pk_fft_norm = 2;
pub const PK_TERM_VALUE: u32 = 1;
pub const PK_TERM_FUNCTION: u32 = 2;
pub const PK_TERM_CONVERT: u32 = 3;
pub const PK_TERM_CODE: u32 = 4;
pub const PK_TERM_PURE_CODE: u32 = 5;
pub const PK_MAX_TERM_INPUTS: u32 = 4;
pub const PK_STREAM_NONE: i32 = -1;
pub const PK_STREAM_DEFAULT: i32 = 0;
pub const PK_SHARE_READ_ONLY: u32 = 1;
pub const PK_SHARE_HOST: u32 = 2;
pub const PK_SHARE_LEGACY: u32 = 4;
pub const PK_SHARE_COPY: u32 = 8;
pub const PK_ERROR_LINALG: u32 = 18;
pub const PK_LINALG_UPPER: u32 = 1;
pub const PK_LINALG_UNIT_DIAGONAL: u32 = 2;
pub const PK_LINALG_TRANSPOSE: u32 = 4;
pub const PK_LINALG_CONJUGATE: u32 = 8;
pub const PK_LINALG_RIGHT: u32 = 16;
pub const PK_LINALG_UNCHECKED: u32 = 32;
pub const PK_LINALG_FULL: u32 = 64;
pub const PK_LINALG_KEEP_AXES: u32 = 128;
pub const PK_NORM_FROBENIUS: pk_matrix_norm = 0;
pub const PK_NORM_LARGEST_COLUMN_SUM: pk_matrix_norm = 1;
pub const PK_NORM_SMALLEST_COLUMN_SUM: pk_matrix_norm = 2;
pub const PK_NORM_LARGEST_ROW_SUM: pk_matrix_norm = 3;
pub const PK_NORM_SMALLEST_ROW_SUM: pk_matrix_norm = 4;
pub const PK_NORM_LARGEST_SINGULAR_VALUE: pk_matrix_norm = 5;
pub const PK_NORM_SMALLEST_SINGULAR_VALUE: pk_matrix_norm = 6;
pub const PK_NORM_NUCLEAR: pk_matrix_norm = 7;
pub const PK_MATRIX_FLOAT16: u32 = 0;
pub const PK_MATRIX_BFLOAT16: u32 = 1;
pub const PK_MATRIX_TF32: u32 = 2;
pub const PK_MATRIX_FLOAT32: u32 = 3;
pub const PK_MATRIX_FLOAT64: u32 = 4;
pub const PK_MATRIX_INT8: u32 = 5;
pub const PK_MATRIX_UINT8: u32 = 6;
pub const PK_MATRIX_INT32: u32 = 7;
pub const PK_PRODUCT_CONJUGATE_LEFT: u32 = 1;
pub const PK_PRODUCT_CONJUGATE_RIGHT: u32 = 2;
pub const PK_PRODUCT_TF32: u32 = 4;
pub const PK_PRODUCT_LOWER: u32 = 8;
pub const PK_PRODUCT_UPPER: u32 = 16;
pub const PK_PRODUCT_DISTINCT: u32 = 32;
pub const PK_LAUNCH_COOPERATIVE: u32 = 1;
pub const PK_FAULT_NONE: pk_fault = 0;
pub const PK_FAULT_ASSERTION: pk_fault = 1;
pub const PK_FAULT_TRAP: pk_fault = 2;
pub const PK_FAULT_ACCESS: pk_fault = 3;
pub const PK_TOLERANCE_RELATIVE: u32 = 1;
pub const PK_TOLERANCE_ABSOLUTE: u32 = 2;
pub const PK_TEST_CONSTANT: u32 = 1;
pub const PK_TEST_WRITTEN: u32 = 2;
pub const PK_CHECK_ACCUMULATE: u32 = 1;
pub const PK_TEXTURE_LAYERED: u32 = 1;
pub const PK_TEXTURE_CUBEMAP: u32 = 2;
pub const PK_TEXTURE_RAW: u32 = 4;
pub const PK_ADDRESS_CLAMP: u32 = 0;
pub const PK_ADDRESS_WRAP: u32 = 1;
pub const PK_ADDRESS_MIRROR: u32 = 2;
pub const PK_ADDRESS_BORDER: u32 = 3;
pub const PK_SAMPLER_LINEAR: u32 = 1;
pub const PK_SAMPLER_NORMALIZED_COORDINATES: u32 = 2;
pub const PK_SAMPLER_NORMALIZED_VALUES: u32 = 4;
pub const PK_SAMPLER_SRGB: u32 = 8;
pub const PK_SAMPLER_LINEAR_LEVELS: u32 = 16;
pub const PK_SAMPLER_CLAMP_LEVELS: u32 = 32;
pub const PK_SAMPLER_SEAMLESS: u32 = 64;
pub const PK_ARG_TEXTURE: u32 = 8;

functions! {
    fn pk_version() -> *const c_char;
    fn pk_status_create(code: pk_code, message: *const c_char) -> pk_status;
    fn pk_status_code(status: pk_status) -> pk_code;
    fn pk_status_message(status: pk_status) -> *const c_char;
    fn pk_status_copy_message(status: pk_status, text: *mut c_char, capacity: u64) -> u64;
    fn pk_blob_get_data(blob: pk_blob, data: *mut *const c_void, size: *mut u64) -> pk_status;
    fn pk_blob_release(blob: pk_blob) -> pk_status;
    fn pk_thread_set_wait_callback(callback: pk_wait_callback, user_data: *mut c_void) -> pk_status;
    fn pk_thread_get_wait_callback(callback: *mut pk_wait_callback, user_data: *mut *mut c_void) -> pk_status;
    fn pk_prepare_exit(nanoseconds: u64) -> pk_status;
    fn pk_backend_get_count(count: *mut u32) -> pk_status;
    fn pk_backend_get_info(backend: u32, info: *mut pk_backend_info) -> pk_status;
    fn pk_device_open(selector: *const c_char, device: *mut pk_device) -> pk_status;
    fn pk_device_get_info(device: pk_device, info: *mut pk_device_info) -> pk_status;
    fn pk_device_get_target(device: pk_device, target: *mut *const c_char) -> pk_status;
    fn pk_device_wait(device: pk_device) -> pk_status;
    fn pk_device_release(device: pk_device) -> pk_status;
    fn pk_device_get_pool_info(device: pk_device, info: *mut pk_pool_info) -> pk_status;
    fn pk_device_set_pool_limit(device: pk_device, idle_limit: u64) -> pk_status;
    fn pk_device_trim_pool(device: pk_device) -> pk_status;
    fn pk_queue_create(device: pk_device, queue: *mut pk_queue) -> pk_status;
    fn pk_queue_create_with(device: pk_device, options: *const pk_queue_options, queue: *mut pk_queue) -> pk_status;
    fn pk_queue_wait(queue: pk_queue) -> pk_status;
    fn pk_queue_wait_for(queue: pk_queue, nanoseconds: u64) -> pk_status;
    fn pk_queue_query(queue: pk_queue, done: *mut u32) -> pk_status;
    fn pk_queue_notify(queue: pk_queue, callback: pk_host_callback, user_data: *mut c_void) -> pk_status;
    fn pk_queue_wait_event(queue: pk_queue, event: pk_event) -> pk_status;
    fn pk_queue_get_device(queue: pk_queue, device: *mut pk_device) -> pk_status;
    fn pk_queue_on_release(queue: pk_queue, callback: pk_release_callback, user_data: *mut c_void) -> pk_status;
    fn pk_queue_release(queue: pk_queue) -> pk_status;
    fn pk_event_record(queue: pk_queue, event: *mut pk_event) -> pk_status;
    fn pk_event_wait(event: pk_event) -> pk_status;
    fn pk_event_query(event: pk_event, done: *mut u32) -> pk_status;
    fn pk_event_elapsed(start: pk_event, end: pk_event, seconds: *mut f64) -> pk_status;
    fn pk_event_release(event: pk_event) -> pk_status;
    fn pk_buffer_create(device: pk_device, kind: pk_memory_kind, size: u64, buffer: *mut pk_buffer) -> pk_status;
    fn pk_buffer_wrap(device: pk_device, host: *mut c_void, size: u64, buffer: *mut pk_buffer) -> pk_status;
    fn pk_buffer_subrange(buffer: pk_buffer, offset: u64, size: u64, part: *mut pk_buffer) -> pk_status;
    fn pk_buffer_get_info(buffer: pk_buffer, info: *mut pk_buffer_info) -> pk_status;
    fn pk_buffer_get_device(buffer: pk_buffer, device: *mut pk_device) -> pk_status;
    fn pk_buffer_get_address(buffer: pk_buffer, address: *mut u64) -> pk_status;
    fn pk_buffer_write(queue: pk_queue, buffer: pk_buffer, offset: u64, source: *const c_void, size: u64) -> pk_status;
    fn pk_buffer_read(queue: pk_queue, buffer: pk_buffer, offset: u64, destination: *mut c_void, size: u64) -> pk_status;
    fn pk_buffer_discard(buffer: pk_buffer) -> pk_status;
    fn pk_buffer_copy(queue: pk_queue, destination: pk_buffer, destination_offset: u64, source: pk_buffer, source_offset: u64, size: u64) -> pk_status;
    fn pk_buffer_fill(queue: pk_queue, buffer: pk_buffer, offset: u64, size: u64, pattern: *const c_void, pattern_size: u32) -> pk_status;
    fn pk_buffer_release(buffer: pk_buffer) -> pk_status;
    fn pk_module_from_source(device: pk_device, source: *const c_char, options: *const pk_compile_options, module: *mut pk_module) -> pk_status;
    fn pk_module_from_file(device: pk_device, path: *const c_char, options: *const pk_compile_options, module: *mut pk_module) -> pk_status;
    fn pk_module_link(device: pk_device, sources: *const pk_source, source_count: u64, options: *const pk_compile_options, module: *mut pk_module) -> pk_status;
    fn pk_module_from_bundle(device: pk_device, data: *const c_void, size: u64, module: *mut pk_module) -> pk_status;
    fn pk_module_from_bundle_file(device: pk_device, path: *const c_char, module: *mut pk_module) -> pk_status;
    fn pk_module_from_embedded(device: pk_device, parts: *const pk_embedded_code, count: u64, module: *mut pk_module) -> pk_status;
    fn pk_module_from_native(device: pk_device, data: *const c_void, size: u64, module: *mut pk_module) -> pk_status;
    fn pk_module_get_kernel(module: pk_module, name: *const c_char, kernel: *mut pk_kernel) -> pk_status;
    fn pk_module_get_variable(module: pk_module, name: *const c_char, buffer: *mut pk_buffer) -> pk_status;
    fn pk_module_release(module: pk_module) -> pk_status;
    fn pk_kernel_release(kernel: pk_kernel) -> pk_status;
    fn pk_compile(sources: *const pk_source, source_count: u64, options: *const pk_compile_options, targets: *const *const c_char, target_count: u64, format: pk_format, output: *mut pk_blob) -> pk_status;
    fn pk_module_get_code(module: pk_module, format: pk_format, output: *mut pk_blob) -> pk_status;
    fn pk_cache_get_info(info: *mut pk_cache_info) -> pk_status;
    fn pk_cache_clear() -> pk_status;
    fn pk_module_get_info(module: pk_module, info: *mut pk_module_info) -> pk_status;
    fn pk_kernel_get_info(kernel: pk_kernel, info: *mut pk_kernel_info) -> pk_status;
    fn pk_kernel_suggest_size(kernel: pk_kernel, dynamic_shared_size: u32, block_threads: *mut u32, blocks: *mut u32) -> pk_status;
    fn pk_arg_bool(value: u32) -> pk_arg;
    fn pk_arg_i8(value: i8) -> pk_arg;
    fn pk_arg_i16(value: i16) -> pk_arg;
    fn pk_arg_i32(value: i32) -> pk_arg;
    fn pk_arg_i64(value: i64) -> pk_arg;
    fn pk_arg_u8(value: u8) -> pk_arg;
    fn pk_arg_u16(value: u16) -> pk_arg;
    fn pk_arg_u32(value: u32) -> pk_arg;
    fn pk_arg_u64(value: u64) -> pk_arg;
    fn pk_arg_f32(value: f32) -> pk_arg;
    fn pk_arg_f64(value: f64) -> pk_arg;
    fn pk_arg_buffer(buffer: pk_buffer) -> pk_arg;
    fn pk_arg_buffer_range(buffer: pk_buffer, offset: u64, size: u64) -> pk_arg;
    fn pk_arg_address(address: u64) -> pk_arg;
    fn pk_arg_bytes(data: *const c_void, size: u64) -> pk_arg;
    fn pk_launch_config_1d(blocks: u32, block_threads: u32) -> pk_launch_config;
    fn pk_launch(queue: pk_queue, kernel: pk_kernel, config: *const pk_launch_config, args: *const pk_arg, arg_count: u32) -> pk_status;
    fn pk_graph_create(device: pk_device, graph: *mut pk_graph) -> pk_status;
    fn pk_graph_add_launch(graph: pk_graph, kernel: pk_kernel, config: *const pk_launch_config, args: *const pk_arg, arg_count: u32, step: *mut u32) -> pk_status;
    fn pk_graph_add_copy(graph: pk_graph, destination: pk_buffer, destination_offset: u64, source: pk_buffer, source_offset: u64, size: u64) -> pk_status;
    fn pk_graph_add_fill(graph: pk_graph, buffer: pk_buffer, offset: u64, size: u64, pattern: *const c_void, pattern_size: u32) -> pk_status;
    fn pk_graph_set_args(graph: pk_graph, step: u32, args: *const pk_arg, arg_count: u32) -> pk_status;
    fn pk_graph_launch(queue: pk_queue, graph: pk_graph) -> pk_status;
    fn pk_graph_release(graph: pk_graph) -> pk_status;
    fn pk_dtype_get_info(dtype: pk_dtype, info: *mut pk_dtype_info) -> pk_status;
    fn pk_dtype_from_name(name: *const c_char, dtype: *mut pk_dtype) -> pk_status;
    fn pk_value_array(array: pk_array) -> pk_value;
    fn pk_value_bool(value: u32) -> pk_value;
    fn pk_value_int(value: i64) -> pk_value;
    fn pk_value_uint(value: u64) -> pk_value;
    fn pk_value_float(value: f64) -> pk_value;
    fn pk_value_complex(real: f64, imag: f64) -> pk_value;
    fn pk_value_big_int(nearest: f64, side: i32) -> pk_value;
    fn pk_result_type(queue: pk_queue, values: *const pk_value, count: u32, dtype: *mut pk_dtype) -> pk_status;
    fn pk_args_from_values(kernel: pk_kernel, values: *mut pk_value, count: u32, args: *mut pk_arg) -> pk_status;
    fn pk_launch_values(queue: pk_queue, kernel: pk_kernel, config: *const pk_launch_config, values: *const pk_value, args: *const pk_arg, count: u32) -> pk_status;
    fn pk_value_to_bytes(value: *const pk_value, r#type: *const pk_type, bytes: *mut c_void) -> pk_status;
    fn pk_module_get_array(module: pk_module, name: *const c_char, array: *mut pk_array) -> pk_status;
    fn pk_array_set_wait_callback(queue: pk_queue, callback: pk_wait_callback, user_data: *mut c_void) -> pk_status;
    fn pk_array_get_info(array: pk_array, info: *mut pk_array_info) -> pk_status;
    fn pk_array_release(array: pk_array) -> pk_status;
    fn pk_array_get_buffer(array: pk_array, buffer: *mut pk_buffer, offset: *mut u64) -> pk_status;
    fn pk_array_wrap(buffer: pk_buffer, offset: u64, dtype: pk_dtype, shape: *const i64, strides: *const i64, rank: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_create(queue: pk_queue, dtype: pk_dtype, shape: *const i64, rank: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_full(queue: pk_queue, dtype: pk_dtype, shape: *const i64, rank: u32, value: *const pk_value, result: *mut pk_array) -> pk_status;
    fn pk_array_arange(queue: pk_queue, dtype: pk_dtype, start: *const pk_value, stop: *const pk_value, step: *const pk_value, result: *mut pk_array) -> pk_status;
    fn pk_array_linspace(queue: pk_queue, dtype: pk_dtype, start: *const pk_value, stop: *const pk_value, count: i64, with_stop: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_eye(queue: pk_queue, dtype: pk_dtype, rows: i64, columns: i64, diagonal: i64, result: *mut pk_array) -> pk_status;
    fn pk_array_from_host(queue: pk_queue, dtype: pk_dtype, shape: *const i64, rank: u32, host: *const c_void, host_strides: *const i64, result: *mut pk_array) -> pk_status;
    fn pk_array_write(queue: pk_queue, array: pk_array, host: *const c_void, host_strides: *const i64) -> pk_status;
    fn pk_array_read(queue: pk_queue, array: pk_array, host: *mut c_void, host_strides: *const i64) -> pk_status;
    fn pk_array_read_element(queue: pk_queue, array: pk_array, position: i64, value: *mut pk_value) -> pk_status;
    fn pk_array_index(array: pk_array, indices: *const pk_index, count: u32, view: *mut pk_array) -> pk_status;
    fn pk_array_slice(array: pk_array, axis: i32, start: i64, stop: i64, step: i64, view: *mut pk_array) -> pk_status;
    fn pk_array_transpose(array: pk_array, axes: *const i32, count: u32, view: *mut pk_array) -> pk_status;
    fn pk_array_move_axes(array: pk_array, from: *const i32, to: *const i32, count: u32, view: *mut pk_array) -> pk_status;
    fn pk_array_flip(array: pk_array, axes: *const i32, count: u32, view: *mut pk_array) -> pk_status;
    fn pk_array_expand(array: pk_array, axes: *const i32, count: u32, view: *mut pk_array) -> pk_status;
    fn pk_array_squeeze(array: pk_array, axes: *const i32, count: u32, view: *mut pk_array) -> pk_status;
    fn pk_array_broadcast(array: pk_array, shape: *const i64, rank: u32, view: *mut pk_array) -> pk_status;
    fn pk_array_broadcast_together(arrays: *const pk_array, count: u32, views: *mut pk_array) -> pk_status;
    fn pk_array_meshgrid(vectors: *const pk_array, count: u32, cartesian: u32, views: *mut pk_array) -> pk_status;
    fn pk_array_read_only(array: pk_array, view: *mut pk_array) -> pk_status;
    fn pk_array_reinterpret(array: pk_array, dtype: pk_dtype, view: *mut pk_array) -> pk_status;
    fn pk_array_reshape(queue: pk_queue, array: pk_array, shape: *const i64, rank: u32, copy: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_may_overlap(first: pk_array, second: pk_array, overlap: *mut u32) -> pk_status;
    fn pk_array_copy(queue: pk_queue, array: pk_array, dtype: pk_dtype, result: *mut pk_array) -> pk_status;
    fn pk_array_assign(queue: pk_queue, array: pk_array, value: *const pk_value) -> pk_status;
    fn pk_array_concatenate(queue: pk_queue, arrays: *const pk_array, count: u32, axis: i32, result: *mut pk_array) -> pk_status;
    fn pk_array_stack(queue: pk_queue, arrays: *const pk_array, count: u32, axis: i32, result: *mut pk_array) -> pk_status;
    fn pk_array_roll(queue: pk_queue, array: pk_array, shifts: *const i64, axes: *const i32, count: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_tile(queue: pk_queue, array: pk_array, repeats: *const i64, count: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_repeat(queue: pk_queue, array: pk_array, repeats: *const pk_value, axis: i32, result: *mut pk_array) -> pk_status;
    fn pk_array_triangle(queue: pk_queue, array: pk_array, upper: u32, diagonal: i64, result: *mut pk_array) -> pk_status;
    fn pk_function_get_info(function: pk_function, name: *mut *const c_char, operand_count: *mut u32) -> pk_status;
    fn pk_array_apply(queue: pk_queue, function: pk_function, operands: *const pk_value, count: u32, into: pk_array, result: *mut pk_array) -> pk_status;
    fn pk_array_try_apply(queue: pk_queue, function: pk_function, operands: *const pk_value, count: u32, into: pk_array, result: *mut pk_array) -> pk_status;
    fn pk_array_diff(queue: pk_queue, array: pk_array, axis: i32, order: i64, before: *const pk_value, after: *const pk_value, result: *mut pk_array) -> pk_status;
    fn pk_array_map(queue: pk_queue, expression: *const pk_expression, into: pk_array, result: *mut pk_array) -> pk_status;
    fn pk_array_reduce(queue: pk_queue, reduction: pk_reduction, array: pk_array, options: *const pk_reduce_options, into: pk_array, result: *mut pk_array) -> pk_status;
    fn pk_array_find_extreme(queue: pk_queue, reduction: pk_reduction, array: pk_array, options: *const pk_reduce_options, values: *mut pk_array, positions: *mut pk_array) -> pk_status;
    fn pk_array_reduce_to_host(queue: pk_queue, reduction: pk_reduction, array: pk_array, options: *const pk_reduce_options, value: *mut pk_value, position: *mut i64) -> pk_status;
    fn pk_array_scan(queue: pk_queue, reduction: pk_reduction, array: pk_array, axis: i32, options: *const pk_reduce_options, into: pk_array, result: *mut pk_array) -> pk_status;
    fn pk_array_sort(queue: pk_queue, array: pk_array, axis: i32, options: *const pk_sort_options, into: pk_array, result: *mut pk_array) -> pk_status;
    fn pk_array_argsort(queue: pk_queue, array: pk_array, axis: i32, options: *const pk_sort_options, positions: *mut pk_array) -> pk_status;
    fn pk_array_sort_by_key(queue: pk_queue, keys: pk_array, values: pk_array, axis: i32, options: *const pk_sort_options, sorted_keys: *mut pk_array, sorted_values: *mut pk_array) -> pk_status;
    fn pk_array_search_sorted(queue: pk_queue, sorted: pk_array, values: *const pk_value, right: u32, sorter: pk_array, positions: *mut pk_array) -> pk_status;
    fn pk_array_unique(queue: pk_queue, array: pk_array, values: *mut pk_array, positions: *mut pk_array, inverse: *mut pk_array, counts: *mut pk_array) -> pk_status;
    fn pk_array_isin(queue: pk_queue, values: *const pk_value, set: *const pk_value, invert: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_find_all(queue: pk_queue, array: pk_array, predicate: *const pk_expression, positions: *mut pk_array) -> pk_status;
    fn pk_array_find_first(queue: pk_queue, array: pk_array, predicate: *const pk_expression, position: *mut i64) -> pk_status;
    fn pk_array_nonzero(queue: pk_queue, array: pk_array, indices: *mut pk_array, count: u32) -> pk_status;
    fn pk_array_select(queue: pk_queue, array: pk_array, predicate: *const pk_expression, result: *mut pk_array) -> pk_status;
    fn pk_array_assign_where(queue: pk_queue, array: pk_array, predicate: *const pk_expression, value: *const pk_value) -> pk_status;
    fn pk_array_get(queue: pk_queue, array: pk_array, indices: *const pk_index, count: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_set(queue: pk_queue, array: pk_array, indices: *const pk_index, count: u32, value: *const pk_value) -> pk_status;
    fn pk_array_set_distinct(queue: pk_queue, array: pk_array, indices: *const pk_index, count: u32, value: *const pk_value) -> pk_status;
    fn pk_array_take(queue: pk_queue, array: pk_array, indices: pk_array, axis: i32, result: *mut pk_array) -> pk_status;
    fn pk_array_take_along(queue: pk_queue, array: pk_array, indices: pk_array, axis: i32, result: *mut pk_array) -> pk_status;
    fn pk_array_random_uniform(queue: pk_queue, generator: *mut pk_generator, array: pk_array) -> pk_status;
    fn pk_array_random_normal(queue: pk_queue, generator: *mut pk_generator, array: pk_array) -> pk_status;
    fn pk_array_random_integers(queue: pk_queue, generator: *mut pk_generator, low: *const pk_value, high: *const pk_value, array: pk_array) -> pk_status;
    fn pk_array_matmul(queue: pk_queue, left: pk_array, right: pk_array, into: pk_array, result: *mut pk_array) -> pk_status;
    fn pk_array_tensordot(queue: pk_queue, left: pk_array, right: pk_array, left_axes: *const i32, right_axes: *const i32, count: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_vecdot(queue: pk_queue, left: pk_array, right: pk_array, axis: i32, result: *mut pk_array) -> pk_status;
    fn pk_array_diagonal(array: pk_array, offset: i64, row_axis: i32, column_axis: i32, view: *mut pk_array) -> pk_status;
    fn pk_array_windows(array: pk_array, axis: i32, length: i64, view: *mut pk_array) -> pk_status;
    fn pk_array_pad(queue: pk_queue, array: pk_array, padding: pk_padding, widths: *const i64, constants: *const pk_value, count: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_bincount(queue: pk_queue, array: pk_array, weights: pk_array, least_length: i64, result: *mut pk_array) -> pk_status;
    fn pk_array_histogram(queue: pk_queue, array: pk_array, weights: pk_array, bins: i64, range: *const f64, totals: *mut pk_array, edges: *mut pk_array) -> pk_status;
    fn pk_array_histogram_between(queue: pk_queue, array: pk_array, weights: pk_array, edges: pk_array, totals: *mut pk_array) -> pk_status;
    fn pk_array_update(queue: pk_queue, function: pk_function, array: pk_array, indices: *const pk_index, count: u32, value: *const pk_value) -> pk_status;
    fn pk_array_quantile(queue: pk_queue, array: pk_array, fractions: *const f64, count: u32, options: *const pk_quantile_options, result: *mut pk_array) -> pk_status;
    fn pk_array_partition(queue: pk_queue, array: pk_array, rank: i64, axis: i32, values: *mut pk_array, positions: *mut pk_array) -> pk_status;
    fn pk_array_interpolate(queue: pk_queue, points: pk_array, known: pk_array, heights: pk_array, left: *const pk_value, right: *const pk_value, result: *mut pk_array) -> pk_status;
    fn pk_array_convolve(queue: pk_queue, first: pk_array, second: pk_array, overlap: pk_overlap, result: *mut pk_array) -> pk_status;
    fn pk_array_correlate(queue: pk_queue, first: pk_array, second: pk_array, overlap: pk_overlap, result: *mut pk_array) -> pk_status;
    fn pk_array_einsum(queue: pk_queue, subscripts: *const c_char, operands: *const pk_array, count: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_random_choice(queue: pk_queue, generator: *mut pk_generator, population: i64, count: i64, weights: pk_array, repeats: u32, result: *mut pk_array) -> pk_status;
    fn pk_queue_flush(queue: pk_queue) -> pk_status;
    fn pk_queue_on_flush(queue: pk_queue, callback: pk_flush_callback, user_data: *mut c_void) -> pk_status;
    fn pk_array_fft(queue: pk_queue, transform: pk_fft_transform, array: pk_array, options: *const pk_fft_options, into: pk_array, result: *mut pk_array) -> pk_status;
    fn pk_array_fft_frequencies(queue: pk_queue, dtype: pk_dtype, length: i64, spacing: f64, from_real: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_fft_shift(queue: pk_queue, array: pk_array, axes: *const i32, count: u32, inverse: u32, result: *mut pk_array) -> pk_status;
    fn pk_array_evaluate(queue: pk_queue, terms: *const pk_term, count: u32, into: pk_array, result: *mut pk_array) -> pk_status;
    fn pk_device_get_heap_size(device: pk_device, size: *mut u64) -> pk_status;
    fn pk_device_set_heap_size(device: pk_device, size: u64) -> pk_status;
    fn pk_device_reset_heap(device: pk_device) -> pk_status;
    fn pk_device_get_native(device: pk_device, native: *mut pk_native_device) -> pk_status;
    fn pk_device_import(backend: *const c_char, native: *const pk_native_device, device: *mut pk_device) -> pk_status;
    fn pk_queue_get_stream(queue: pk_queue, stream: *mut pk_stream) -> pk_status;
    fn pk_queue_import(device: pk_device, stream: pk_stream, options: *const pk_queue_options, queue: *mut pk_queue) -> pk_status;
    fn pk_queue_wait_stream(queue: pk_queue, stream: pk_stream) -> pk_status;
    fn pk_buffer_import(queue: pk_queue, memory: *const pk_borrowed_memory, buffer: *mut pk_buffer) -> pk_status;
    fn pk_buffer_export(queue: pk_queue, buffer: pk_buffer, stream: pk_stream, flags: u64, address: *mut u64, loan: *mut pk_buffer) -> pk_status;
    fn pk_device_to_dlpack(device: pk_device, place: *mut pk_dlpack_device) -> pk_status;
    fn pk_device_from_dlpack(place: *const pk_dlpack_device, device: *mut pk_device) -> pk_status;
    fn pk_array_to_dlpack(queue: pk_queue, array: pk_array, stream: pk_stream, flags: u64, tensor: *mut *mut c_void) -> pk_status;
    fn pk_array_from_dlpack(queue: pk_queue, tensor: *mut c_void, stream: pk_stream, flags: u64, result: *mut pk_array) -> pk_status;
    fn pk_dlpack_get_device(tensor: *const c_void, flags: u64, place: *mut pk_dlpack_device) -> pk_status;
    fn pk_dlpack_release(tensor: *mut c_void, flags: u64) -> pk_status;
    fn pk_linalg_solve(queue: pk_queue, a: pk_array, b: pk_array, x: *mut pk_array, info: *mut pk_array) -> pk_status;
    fn pk_linalg_inverse(queue: pk_queue, a: pk_array, inverse: *mut pk_array, info: *mut pk_array) -> pk_status;
    fn pk_linalg_solve_triangular(queue: pk_queue, a: pk_array, b: pk_array, flags: u64, into: pk_array, x: *mut pk_array) -> pk_status;
    fn pk_linalg_lu(queue: pk_queue, a: pk_array, factors: *mut pk_array, pivots: *mut pk_array, info: *mut pk_array) -> pk_status;
    fn pk_linalg_lu_solve(queue: pk_queue, factors: pk_array, pivots: pk_array, b: pk_array, flags: u64, x: *mut pk_array) -> pk_status;
    fn pk_linalg_determinant(queue: pk_queue, a: pk_array, determinant: *mut pk_array, sign: *mut pk_array, logarithm: *mut pk_array) -> pk_status;
    fn pk_linalg_cholesky(queue: pk_queue, a: pk_array, flags: u64, factor: *mut pk_array, info: *mut pk_array) -> pk_status;
    fn pk_linalg_qr(queue: pk_queue, a: pk_array, flags: u64, q: *mut pk_array, r: *mut pk_array) -> pk_status;
    fn pk_linalg_householder(queue: pk_queue, a: pk_array, packed: *mut pk_array, taus: *mut pk_array) -> pk_status;
    fn pk_linalg_apply_householder(queue: pk_queue, packed: pk_array, taus: pk_array, b: pk_array, flags: u64, product: *mut pk_array) -> pk_status;
    fn pk_linalg_eigh(queue: pk_queue, a: pk_array, flags: u64, values: *mut pk_array, vectors: *mut pk_array, info: *mut pk_array) -> pk_status;
    fn pk_linalg_svd(queue: pk_queue, a: pk_array, flags: u64, u: *mut pk_array, values: *mut pk_array, vh: *mut pk_array, info: *mut pk_array) -> pk_status;
    fn pk_linalg_eig(queue: pk_queue, a: pk_array, values: *mut pk_array, vectors: *mut pk_array) -> pk_status;
    fn pk_linalg_rank(queue: pk_queue, a: pk_array, tolerance: *const pk_value, rank: *mut pk_array) -> pk_status;
    fn pk_linalg_pseudoinverse(queue: pk_queue, a: pk_array, tolerance: *const pk_value, inverse: *mut pk_array) -> pk_status;
    fn pk_linalg_least_squares(queue: pk_queue, a: pk_array, b: pk_array, tolerance: *const pk_value, x: *mut pk_array, residuals: *mut pk_array, rank: *mut pk_array, values: *mut pk_array) -> pk_status;
    fn pk_linalg_matrix_power(queue: pk_queue, a: pk_array, exponent: i64, power: *mut pk_array) -> pk_status;
    fn pk_linalg_vector_norm(queue: pk_queue, x: pk_array, order: f64, axes: *const i32, count: u32, flags: u64, norm: *mut pk_array) -> pk_status;
    fn pk_linalg_matrix_norm(queue: pk_queue, a: pk_array, kind: pk_matrix_norm, flags: u64, norm: *mut pk_array) -> pk_status;
    fn pk_device_get_matrix_shape_count(device: pk_device, count: *mut u32) -> pk_status;
    fn pk_device_get_matrix_shape(device: pk_device, index: u32, shape: *mut pk_matrix_shape) -> pk_status;
    fn pk_matrix_type_get_name(r#type: u32, name: *mut *const c_char) -> pk_status;
    fn pk_array_multiply_add(queue: pk_queue, left: pk_array, right: pk_array, options: *const pk_product_options, into: pk_array, result: *mut pk_array) -> pk_status;
    fn pk_launch_raw(queue: pk_queue, kernel: pk_kernel, config: *const pk_launch_config, arguments: *const *const c_void) -> pk_status;
    fn pk_kernel_get_cooperative_blocks(kernel: pk_kernel, block_threads: u32, dynamic_shared_size: u32, blocks: *mut u32) -> pk_status;
    fn pk_status_fault(status: pk_status) -> pk_fault;
    fn pk_device_has_fault(device: pk_device, has_fault: *mut u32) -> pk_status;
    fn pk_queue_call(queue: pk_queue, function: pk_host_function, user_data: *mut c_void) -> pk_status;
    fn pk_graph_add_call(graph: pk_graph, function: pk_host_function, user_data: *mut c_void) -> pk_status;
    fn pk_event_record_untimed(queue: pk_queue, event: *mut pk_event) -> pk_status;
    fn pk_event_wait_quietly(event: pk_event, nanoseconds: u64, done: *mut u32) -> pk_status;
    fn pk_buffer_copy_box(queue: pk_queue, destination: pk_buffer, destination_layout: *const pk_box_layout, source: pk_buffer, source_layout: *const pk_box_layout, r#box: *const pk_box) -> pk_status;
    fn pk_buffer_fill_box(queue: pk_queue, buffer: pk_buffer, layout: *const pk_box_layout, r#box: *const pk_box, pattern: *const c_void, pattern_size: u32) -> pk_status;
    fn pk_buffer_write_box(queue: pk_queue, buffer: pk_buffer, layout: *const pk_box_layout, source: *const c_void, source_layout: *const pk_box_layout, r#box: *const pk_box) -> pk_status;
    fn pk_buffer_read_box(queue: pk_queue, buffer: pk_buffer, layout: *const pk_box_layout, destination: *mut c_void, destination_layout: *const pk_box_layout, r#box: *const pk_box) -> pk_status;
    fn pk_graph_add_copy_box(graph: pk_graph, destination: pk_buffer, destination_layout: *const pk_box_layout, source: pk_buffer, source_layout: *const pk_box_layout, r#box: *const pk_box) -> pk_status;
    fn pk_graph_add_fill_box(graph: pk_graph, buffer: pk_buffer, layout: *const pk_box_layout, r#box: *const pk_box, pattern: *const c_void, pattern_size: u32) -> pk_status;
    fn pk_buffer_create_unified(device: pk_device, kind: pk_memory_kind, size: u64, buffer: *mut pk_buffer) -> pk_status;
    fn pk_device_find_buffer(device: pk_device, address: u64, buffer: *mut pk_buffer, offset: *mut u64) -> pk_status;
    fn pk_buffer_create_ipc(device: pk_device, size: u64, buffer: *mut pk_buffer) -> pk_status;
    fn pk_buffer_get_ipc(buffer: pk_buffer, memory: *mut pk_ipc_memory) -> pk_status;
    fn pk_buffer_open_ipc(device: pk_device, memory: *const pk_ipc_memory, buffer: *mut pk_buffer) -> pk_status;
    fn pk_device_get_memory(device: pk_device, free_size: *mut u64, total_size: *mut u64) -> pk_status;
    fn pk_device_get_properties(device: pk_device, properties: *mut pk_device_properties) -> pk_status;
    fn pk_kernel_get_resources(kernel: pk_kernel, resources: *mut pk_kernel_resources) -> pk_status;
    fn pk_kernel_get_occupancy(kernel: pk_kernel, block_threads: u32, dynamic_shared_size: u32, blocks: *mut u32) -> pk_status;
    fn pk_compare_values(name: *const c_char, expected: *const pk_value, actual: *const pk_value, tolerance: *const pk_tolerance, comparison: *mut pk_comparison) -> pk_status;
    fn pk_layout_create(queue: pk_queue, values: *const pk_value, count: u32, layout: *mut pk_layout) -> pk_status;
    fn pk_layout_get_length(layout: pk_layout, length: *mut u64) -> pk_status;
    fn pk_layout_flatten(layout: pk_layout, vector: *mut f64, length: u64) -> pk_status;
    fn pk_layout_rebuild(queue: pk_queue, layout: pk_layout, vector: *const f64, length: u64, values: *mut pk_value, count: u32) -> pk_status;
    fn pk_layout_release(layout: pk_layout) -> pk_status;
    fn pk_test_return(call: *const pk_test_call, name: *const c_char, value: *const pk_value) -> pk_status;
    fn pk_compare_devices(function: pk_test_callback, user_data: *mut c_void, args: *const pk_test_arg, count: u32, options: *const pk_compare_options) -> pk_status;
    fn pk_check_forward(queue: pk_queue, function: pk_test_callback, jvp: pk_test_callback, user_data: *mut c_void, args: *const pk_test_arg, count: u32, options: *const pk_check_options) -> pk_status;
    fn pk_check_reverse(queue: pk_queue, function: pk_test_callback, vjp: pk_test_callback, user_data: *mut c_void, args: *const pk_test_arg, count: u32, options: *const pk_check_options) -> pk_status;
    fn pk_texture_create(layout: *const pk_texture_layout, sampler: *const pk_sampler, texture: *mut pk_texture) -> pk_status;
    fn pk_texture_create_surface(layout: *const pk_texture_layout, surface: *mut pk_texture) -> pk_status;
    fn pk_texture_get_object(texture: pk_texture, object: *mut u64) -> pk_status;
    fn pk_texture_release(texture: pk_texture) -> pk_status;
    fn pk_arg_texture(texture: pk_texture) -> pk_arg;
}
