// Loads PTX, cubins and fatbins.
#include <link.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "stream_driver/elf.hpp"
#include "stream_driver/vendor.hpp"

namespace pk::stream_driver {
namespace {

struct FatbinHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_size;
  uint64_t size;
};

struct FatbinEntry {
  uint16_t kind;
  uint16_t version;
  uint32_t header_size;
  uint64_t size;
  uint32_t compressed_size;  // or 0
};

// The start of the note that says which tool made a cubin.
struct ToolNote {
  uint32_t version;
  std::array<uint32_t, 5> text_offsets;
};

// Besides the ELF tables, this checks what the driver was found to follow blindly. Returns the architecture.
uint32_t check_cubin(std::string_view code) {
  constexpr uint32_t tool_note_type = 2000;
  for (const Note& note : notes_of(code, check_elf(code, EM_CUDA))) {
    if (note.type != tool_note_type) continue;
    const auto tool = read<ToolNote>(note.contents, 0);
    if (tool.version == 2 && std::ranges::max(tool.text_offsets) >= note.contents.size()) damaged("a note is wrong");
  }
  const auto header = read<Elf64_Ehdr>(code, 0);
  constexpr unsigned abi_of_cuda_13 = 8;
  constexpr uint32_t unused_flags = 0xF1;
  const unsigned abi = header.e_ident[EI_ABIVERSION];
  if (abi == abi_of_cuda_13 && (header.e_flags & unused_flags) != 0) damaged("its header has unknown flags");
  return header.e_flags >> (abi >= abi_of_cuda_13 ? 8 : 0) & 0xFF;
}

bool is_fatbin(std::string_view code) { return code.starts_with("\x50\xED\x55\xBA"); }

void check_fatbin(std::string_view code) {
  const auto header = read<FatbinHeader>(code, 0);
  std::string_view entries = slice(code, header.header_size, header.size);
  while (!entries.empty()) {
    const auto entry = read<FatbinEntry>(entries, 0);
    if (entry.header_size < sizeof entry || entry.compressed_size > entry.size) damaged("an entry has a wrong size");
    const std::string_view payload = slice(entries, entry.header_size, entry.size);
    if (entry.compressed_size == 0 && is_elf(payload)) check_cubin(payload);
    entries.remove_prefix(entry.header_size + entry.size);
  }
}

// A cubin runs within one major version, from its own minor on.
void require_architecture(uint32_t number, std::string_view target) {
  const std::string built_for = "cuda:sm_" + std::to_string(number);
  if (rank_target(built_for + "f", target) == 0) {
    throw Error(PK_ERROR_INVALID_IMAGE, "the cubin is for " + built_for + ", and the device is " + std::string(target),
                "build it for this GPU, or as PTX");
  }
}

// The file's name holds the driver's exact release, which no call reports.
std::string driver_release() {
  const link_map* library = nullptr;
  dlinfo(driver->library, RTLD_DI_LINKMAP, static_cast<void*>(&library));
  std::error_code ignored;
  return driver_description() + " " + std::filesystem::canonical(library->l_name, ignored).string();
}

std::string assemble(std::string_view ptx) {
  constexpr size_t log_capacity = 4096;
  std::array<char, log_capacity + 1> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_GENERATE_LINE_INFO};
  const size_t has_lines = ptx.find("\t.loc") != std::string_view::npos ? 1 : 0;
  std::array<void*, 3> values{log.data(), std::bit_cast<void*>(log_capacity), std::bit_cast<void*>(has_lines)};
  CUlinkState state = nullptr;
  driver->link_create(options.size(), options.data(), values.data(), &state);
  const auto destroy = [](CUlinkState ended) { driver->link_destroy.attempt(ended); };
  const std::unique_ptr<CUlinkState_st, decltype(destroy)> owner(state);
  try {
    driver->link_add(state, CU_JIT_INPUT_PTX, const_cast<char*>(ptx.data()), ptx.size() + 1, "module", 0, nullptr,
                     nullptr);
    void* cubin = nullptr;
    size_t size = 0;
    driver->link_complete(state, &cubin, &size);
    return {static_cast<const char*>(cubin), size};
  } catch (const Error& error) {
    // The linker has no code of its own for what is wrong with its input, such as a missing symbol.
    const bool blames_input = log[0] != '\0' && error.code != PK_ERROR_OUT_OF_MEMORY;
    if (!blames_input) throw;
    throw Error(PK_ERROR_INVALID_IMAGE, std::string(error.what()) + ": " + log.data(), error.remedy);
  }
}

std::string cubin_of(std::string_view ptx, std::string_view target) {
  if (ptx.find(".version") == std::string_view::npos) {
    throw Error(PK_ERROR_INVALID_IMAGE, "the image is not PTX, a cubin or a fatbin");
  }
  static const std::string release = driver_release();
  const std::string key = "cubin\n" + release + "\n" + std::string(target) + "\n" + std::string(ptx);
  if (auto cached = plugin::cache_load(key)) return *std::move(cached);
  std::string cubin = assemble(ptx);
  plugin::cache_store(key, cubin);
  return cubin;
}

}  // namespace

Program::Program(const Context& context, std::string_view code, std::string_view target) {
  const Current current(context);
  std::string cubin;
  if (is_elf(code)) {
    require_architecture(check_cubin(code), target);
  } else if (is_fatbin(code)) {
    check_fatbin(code);
  } else {
    cubin = cubin_of(code, target);
    code = cubin;
  }
  driver->module_load(&handle_, code.data());
}

std::vector<std::string> Program::kernel_symbols() const {
  unsigned count = 0;
  if (driver->module_functions.exists()) driver->module_function_count(&count, handle_);
  std::vector<CUfunction> functions(count);
  if (count != 0) driver->module_functions(functions.data(), count, handle_);
  std::vector<std::string> symbols;
  for (CUfunction function : functions) {
    const char* name = nullptr;
    driver->function_name(&name, function);
    symbols.emplace_back(name);
  }
  return symbols;
}

std::optional<std::vector<pk_plugin_parameter>> Program::parameters(Function function,
                                                                    const pk_plugin_kernel_desc& desc) {
  // The search ends in a failed call, which compute-sanitizer reports. The core knows a compiled kernel's layout.
  if (!driver->function_parameter.exists() || (desc.flags & PK_KERNEL_COMPILED) != 0) return std::nullopt;
  std::vector<pk_plugin_parameter> parameters;
  for (;;) {
    size_t offset = 0;
    size_t size = 0;
    const CUresult result = driver->function_parameter.attempt(function, parameters.size(), &offset, &size);
    // No call gives their number: the first index that is refused does.
    if (result == CUDA_ERROR_INVALID_VALUE) return parameters;
    driver->function_parameter.check(result);
    parameters.push_back({static_cast<uint32_t>(offset), static_cast<uint32_t>(size)});
  }
}

}  // namespace pk::stream_driver
