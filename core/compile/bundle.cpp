#include "core/compile/bundle.hpp"

#include <polykern/detail/messages.h>
#include <polykern/polykern.h>

#include <algorithm>
#include <bit>

#include "format/sealed.hpp"

namespace pk::core {
namespace {

constexpr format::Seal seal{"\x89PKB\r\n\x1a\n", 1, "is not a Polykern bundle; make one with `polykern compile`"};
constexpr auto expect = format::Seal::expect;

bool is_inside(uint64_t offset, uint64_t size, uint64_t whole) { return offset <= whole && size <= whole - offset; }

const format::Type& type_at(const format::Image& image, uint32_t index) {
  expect(index < image.types.size(), "type index");
  return image.types[index];
}

void check_field(const format::Image& image, const format::Field& field, uint64_t whole) {
  const format::Type& type = type_at(image, field.type);
  uint64_t size = type.size;
  if (field.bit_width != 0) {
    const bool is_integer = type.kind == PK_TYPE_BOOL || type.kind == PK_TYPE_INT || type.kind == PK_TYPE_UINT;
    expect(is_integer && field.bit_offset < 8 && (field.bit_width - 1) / 8 < type.size, "bit-field");
    size = (uint64_t{field.bit_offset} + field.bit_width + 7) / 8;
  } else {
    expect(field.bit_offset == 0, "bit-field");
  }
  expect(is_inside(field.offset, size, whole), "field offset");
}

bool has_fitting_size(const format::Image& image, const format::Type& type) {
  switch (type.kind) {
    case PK_TYPE_BOOL:
    case PK_TYPE_INT:
    case PK_TYPE_UINT:
      return type.size != 0;
    case PK_TYPE_FLOAT:
      return type.size >= 2 && std::has_single_bit(type.size);
    case PK_TYPE_BFLOAT:
      return type.size == 2;
    case PK_TYPE_POINTER:
      return type.size == sizeof(uint64_t);
    case PK_TYPE_SLICE:
      return type.size == 2 * sizeof(uint64_t);
    case PK_TYPE_ARRAY:
      return __uint128_t{type.length} * type_at(image, type.element).size == type.size;
    default:
      return true;
  }
}

void check_type(const format::Image& image, const format::Type& type) {
  expect(type.kind <= PK_TYPE_UNION && std::has_single_bit(type.alignment), "type");
  expect(has_fitting_size(image, type), "size of a type");
  const bool has_element = type.kind == PK_TYPE_POINTER || type.kind == PK_TYPE_SLICE || type.kind == PK_TYPE_ARRAY;
  if (has_element || type.element != format::none) type_at(image, type.element);
  for (const format::Field& field : type.fields) check_field(image, field, type.size);
}

// Callers walk a value's parts by recursion, so no type may hold itself. `heights` has 0 for a type
// that is not yet measured.
uint32_t check_nesting(const format::Image& image, uint32_t index, uint32_t depth, std::vector<uint32_t>& heights) {
  constexpr uint32_t deepest = 1024;
  expect(depth + heights[index] <= deepest && depth < deepest, "nesting of types");
  if (heights[index] != 0) return heights[index];
  const format::Type& type = image.types[index];
  uint32_t height = type.kind == PK_TYPE_ARRAY ? check_nesting(image, type.element, depth + 1, heights) : 0;
  for (const format::Field& field : type.fields) {
    height = std::max(height, check_nesting(image, field.type, depth + 1, heights));
  }
  return heights[index] = height + 1;
}

void check_kernel(const format::Image& image, const format::Kernel& kernel) {
  constexpr uint32_t largest_arguments = 1 << 24;
  expect(!kernel.names.empty(), "kernel name");
  expect(kernel.code < image.codes.size(), "code index");
  expect(kernel.argument_size % sizeof(uint64_t) == 0 && kernel.argument_size <= largest_arguments, "argument size");
  for (const format::Field& parameter : kernel.parameters) {
    expect(parameter.bit_width == 0, "parameter");
    check_field(image, parameter, kernel.argument_size);
  }
  // Bundles of 0.1.0 end the list before `device_buffers`.
  expect(kernel.launch_fields.size() >= static_cast<size_t>(detail::LaunchField::device_buffers) &&
             kernel.launch_fields.size() <= static_cast<size_t>(detail::LaunchField::count),
         "launch record");
  for (const uint32_t offset : kernel.launch_fields) {
    expect(offset == format::none || is_inside(offset, sizeof(uint64_t), kernel.argument_size), "launch record");
  }
}

void check_variables(const format::Image& image) {
  const format::VariableBlock& block = image.variable_block;
  expect(block.contents.size() <= block.size, "variable block");
  for (const uint64_t offset : block.relocations) expect(is_inside(offset, sizeof(uint64_t), block.size), "relocation");
  for (const format::Variable& variable : image.variables) {
    const uint64_t size = type_at(image, variable.type).size;
    expect(variable.symbol.empty() ? is_inside(variable.offset, size, block.size) : !image.codes.empty(), "variable");
  }
}

}  // namespace

std::string write_bundle(const std::vector<format::Image>& images) { return seal.close(format::encode(images)); }

std::vector<format::Image> read_bundle(std::string_view bytes) { return seal.open(bytes, format::decode_images); }

void check_image(const format::Image& image) {
  for (const format::Type& type : image.types) check_type(image, type);
  std::vector<uint32_t> heights(image.types.size());
  for (uint32_t index = 0; index < heights.size(); ++index) check_nesting(image, index, 0, heights);
  for (const format::Kernel& kernel : image.kernels) check_kernel(image, kernel);
  check_variables(image);
}

}  // namespace pk::core
