#include "compiler/frontend/frontend.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/Path.h>

#include "compiler/failure.hpp"
#include "compiler/frontend/reflect.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {
namespace {

constexpr size_t max_errors_shown = 20;
constexpr uint32_t max_argument_size = 32768;

// Naming a template's instance makes Clang build it.
std::string instantiation_text(const std::vector<std::string>& names) {
  std::string text = "\n\n";
  for (const auto& [number, name] : llvm::enumerate(names)) {
    const llvm::StringRef view = name;
    if (view.trim().empty() || view.find_first_of(";#\\\"\r\n") != llvm::StringRef::npos || view.contains("//") ||
        view.contains("/*") || view.count('(') != view.count(')') || view.count('{') != view.count('}')) {
      fail("the instantiation `" + view + "` is not a kernel's name, such as `tile<float, 16>`",
           PK_ERROR_INVALID_ARGUMENT);
    }
    text += ("#line 1 \"<instantiation>\"\nauto* " + instantiation_prefix + llvm::Twine(number) + " = &" + view + ";\n")
                .str();
  }
  return text;
}

void check_define(llvm::StringRef define) {
  const llvm::StringRef name = define.take_until([](char letter) { return letter == '=' || letter == '('; });
  const auto is_name_letter = [](char letter) {
    return llvm::isAlnum(letter) || letter == '_' || !llvm::isASCII(letter);
  };
  if (name.empty() || llvm::isDigit(name.front()) || !llvm::all_of(name, is_name_letter) ||
      define.find_first_of("\r\n") != llvm::StringRef::npos) {
    fail("the define `" + define + "` is not NAME or NAME=VALUE on one line", PK_ERROR_INVALID_ARGUMENT);
  }
}

std::string target_header(const Program& program) {
  std::string text = "#undef __CUDA_ARCH__\n#define __CUDA_ARCH__ " + std::to_string(program.target.cuda_arch()) + "\n";
  for (const char* name : {"__CUDACC__", "__POLYKERN__"}) {
    text += (llvm::Twine("#ifndef ") + name + "\n#define " + name + " 1\n#endif\n").str();
  }
  return text;
}

}  // namespace

Frontend::Frontend(const format::Request& request) : files_(new Files(request.directory)) {
  if (request.sources.empty()) fail("no source was given", PK_ERROR_INVALID_ARGUMENT);
  llvm::for_each(request.defines, check_define);
  for (const format::Source& header : request.headers) {
    files_->set(
        llvm::sys::path::is_absolute(header.name) ? header.name : memory_header_folder.str() + "/" + header.name,
        header.text);
  }
  const std::string instantiations = instantiation_text(request.instantiations);
  for (const format::Source& source : request.sources) {
    if (llvm::count_if(request.sources, [&](const format::Source& other) { return other.name == source.name; }) > 1) {
      fail("two sources are named `" + source.name + "`; give each its own name", PK_ERROR_INVALID_ARGUMENT);
    }
    check_encoding(source.name, source.text);
    files_->set(source.name, request.instantiations.empty() ? source.text : source.text + instantiations);
  }
}

std::unique_ptr<llvm::Module> Frontend::translate_source(Program& program, size_t source, llvm::LLVMContext& context) {
  for (;;) {
    ParseResult result = parse(program, source, *files_, repairs_, context);
    has_device_code_ |= has_device_mark(result.tokens);
    if (result.module) {
      program.image.warnings += result.warnings;
      return std::move(result.module);
    }
    if (escape_register_names(result, *files_) || drop_stray_pragmas(result, *files_) ||
        accept_own_typedefs(result, repairs_) || drop_host_declarations(result, *files_, repairs_))
      continue;
    std::string message;
    for (const ParseError& error : llvm::ArrayRef(result.errors).take_front(max_errors_shown)) message += error.text;
    fail(message + dropped_note());
  }
}

std::string Frontend::dropped_note() const {
  return repairs_.errors.empty()
             ? ""
             : "note: declarations with these errors were taken for host code and left out:\n" + repairs_.errors;
}

void Frontend::translate(Program& program, llvm::LLVMContext& context) {
  files_->set(resource_root + "target.h", target_header(program));
  for (size_t source = 0; source < program.request.sources.size(); ++source) {
    std::unique_ptr<llvm::Module> module = translate_source(program, source, context);
    if (program.module) {
      llvm::Linker::linkModules(*program.module, std::move(module));
    } else {
      program.module = std::move(module);
    }
  }
  const auto& kernels = program.image.kernels;
  if (!has_device_code_ && kernels.empty() && !repairs_.errors.empty()) fail(repairs_.errors);
  for (const format::Kernel& kernel : kernels) {
    if (kernel.argument_size > max_argument_size) {
      fail("error: the parameters of " + kernel.names.front() + " take " + llvm::Twine(kernel.argument_size) +
           " bytes, more than any device allows; pass large data in a buffer");
    }
  }
  for (const std::string& name : program.request.instantiations) {
    if (llvm::none_of(kernels, [&](const format::Kernel& kernel) { return llvm::is_contained(kernel.names, name); })) {
      fail("the instantiation `" + name + "` names no kernel that the source defines\n" + dropped_note());
    }
  }
}

}  // namespace pk::compiler
