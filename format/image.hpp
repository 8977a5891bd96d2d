// A compiled module for one target, as the compiler makes it and as caches and bundles store it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pk::format {

// Covers docs/kernel-abi.md: how arguments, the launch record and messages are laid out.
inline constexpr uint32_t kernel_abi_version = 1;

// In place of an index or offset.
inline constexpr uint32_t none = UINT32_MAX;

struct Field {
  std::string name;
  uint32_t type = 0;  // in Image::types
  uint64_t offset = 0;
  uint32_t bit_offset = 0;
  uint32_t bit_width = 0;
};

struct Type {
  std::string name;
  uint32_t kind = 0;  // PK_TYPE_*
  uint64_t size = 0;
  uint32_t alignment = 1;
  uint32_t element = none;
  bool element_is_const = false;
  uint64_t length = 0;
  std::vector<Field> fields;
};

struct Kernel {
  // The qualified name first, then the other ways it was asked for. Overloads share a name, and
  // each also has its signature, such as "scale(float*, int)". Spaces in them don't matter.
  std::vector<std::string> names;
  std::string symbol;
  uint32_t code = 0;  // in Image::codes
  std::vector<Field> parameters;
  // The offset in the arguments of each pk::detail::LaunchField, or `none`.
  std::vector<uint32_t> launch_fields;
  uint32_t argument_size = 0;  // with the launch fields; a multiple of 8
  uint32_t static_shared_size = 0;
  uint32_t max_block_threads = 0;  // from __launch_bounds__, or 0
  uint32_t flags = 0;              // PK_KERNEL_*
  uint64_t features = 0;           // the PK_FEATURE_* that it needs
  bool reads_variables = false;
  bool writes_variables = false;
};

struct Variable {
  std::string name;
  uint32_t type = 0;
  std::string symbol;   // in the first code; empty if it is in the variable block
  uint64_t offset = 0;  // in the variable block
};

// Variables and constant tables, for targets whose code holds none. The core allocates it for each
// module, and passes its address as LaunchField::variables.
struct VariableBlock {
  uint64_t size = 0;
  std::string contents;               // zeros follow, up to `size`
  std::vector<uint64_t> relocations;  // offsets of 64-bit words to which the address is added
};

struct FaultSite {
  uint32_t kind = 0;  // pk::detail::FaultKind
  std::string text;
  std::string file;
  uint32_t line = 0;
};

struct Image {
  uint32_t kernel_abi = kernel_abi_version;
  std::string target;
  std::vector<std::string> codes;  // each is one module to a plugin: one in all, or one a kernel
  std::vector<Type> types;
  std::vector<Kernel> kernels;
  std::vector<Variable> variables;
  VariableBlock variable_block;
  std::vector<FaultSite> fault_sites;
  std::string warnings;
};

}  // namespace pk::format
