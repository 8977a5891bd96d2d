#include "compiler/programs/stored_code.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/failure.hpp"
#include "compiler/passes/define_allocators.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/programs/managed.hpp"
#include "compiler/resources.hpp"
#include "format/embedded.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

bool is_missing(const GlobalObject& object) {
  return object.isDeclaration() && !is_shared(&object) && !object.getName().starts_with("llvm.") &&
         !object.getName().starts_with("__pk_") && !is_allocator(object.getName());
}

// Null for a symbol that another object may define.
const char* why_unsupported(StringRef symbol) {
  if (symbol != "cudaLaunchDevice" && symbol != "cudaGetParameterBuffer") return nullptr;
  return "launches from a kernel are not supported; launch from the host";
}

// Where our headers use it, this is the place where the source calls them.
const Instruction* use_in_source(const GlobalObject& object) {
  SetVector<const Value*> used;
  used.insert(&object);
  for (size_t index = 0; index < used.size(); ++index) {
    for (const User* user : used[index]->users()) {
      const auto* instruction = dyn_cast<Instruction>(user);
      if (instruction == nullptr) continue;
      if (!source_line(*instruction).file.starts_with(resource_root)) return instruction;
      used.insert(instruction->getFunction());
    }
  }
  return nullptr;
}

void refuse_missing(Function& kernel, bool is_relocatable) {
  for (const GlobalObject* object : reachable(kernel)) {
    if (!is_missing(*object)) continue;
    const char* reason = why_unsupported(object->getName());
    if (reason == nullptr && is_relocatable) continue;
    if (reason == nullptr) reason = "device code uses it, and this file does not define it; compile with -rdc=true";
    const std::string message = "`" + demangle(object->getName()) + "`: " + reason;
    if (const Instruction* use = use_in_source(*object)) fail_at(*use, message);
    fail(kernel.getParent()->getSourceFileName() + ": error: " + message);
  }
}

// Stored code only tracks its lines, for faults and errors.
void emit_line_tables(Module& module, DICompileUnit::DebugEmissionKind kind) {
  DebugInfoFinder finder;
  finder.processModule(module);
  if (finder.compile_unit_count() == 0) return;
  const DICompileUnit& old = **finder.compile_units().begin();
  module.getOrInsertNamedMetadata("llvm.dbg.cu")->clearOperands();
  DIBuilder builder(module);
  DICompileUnit* unit =
      builder.createCompileUnit(old.getSourceLanguage(), old.getFile(), old.getProducer(), true, "", 0, "", kind, 0,
                                false, false, DICompileUnit::DebugNameTableKind::None);
  for (DISubprogram* function : finder.subprograms()) {
    if (function->isDefinition()) function->replaceUnit(unit);
  }
  builder.finalize();
  module.setModuleFlag(Module::Max, "Dwarf Version", uint32_t{4});
}

// Templates and inline variables are in every part that uses them.
template <class Entry>
void append_new(std::vector<Entry>& all, std::vector<Entry>& added) {
  StringSet<> known;
  for (const Entry& entry : all) known.insert(entry.symbol);
  for (Entry& entry : added) {
    if (!known.contains(entry.symbol)) all.push_back(std::move(entry));
  }
}

void add_reflection(format::Image& image, format::DeviceCode& code) {
  const auto first_type = static_cast<uint32_t>(image.types.size());
  for (format::Type& type : code.types) {
    if (type.element != format::none) type.element += first_type;
    for (format::Field& field : type.fields) field.type += first_type;
    image.types.push_back(std::move(type));
  }
  for (format::Kernel& kernel : code.kernels) {
    for (format::Field& parameter : kernel.parameters) parameter.type += first_type;
  }
  for (format::Variable& variable : code.variables) variable.type += first_type;
  append_new(image.kernels, code.kernels);
  append_new(image.variables, code.variables);
}

[[noreturn]] void refuse_damaged(const format::Source& source, const Twine& cause) {
  fail("the embedded code of " + source.name + " can't be read: " + cause +
           "; run the program with the version of Polykern that built it, or a later one",
       PK_ERROR_INVALID_IMAGE);
}

}  // namespace

DeviceSymbols prepare_for_storing(Module& module, const format::Image& interface, bool is_relocatable) {
  removeFromUsedLists(module, [](Constant*) { return true; });
  // Clang's list of what host code uses and other objects define.
  if (GlobalVariable* list = module.getNamedGlobal("__clang_gpu_used_external")) list->eraseFromParent();
  for (GlobalVariable* variable : managed_variables(module)) {
    reach_through_pointer(*variable);
    variable->eraseFromParent();
  }
  StringSet<> registered;
  for (const format::Kernel& kernel : interface.kernels) registered.insert(kernel.symbol);
  for (const format::Variable& variable : interface.variables) registered.insert(variable.symbol);
  for (GlobalObject& object : module.global_objects()) {
    object.setVisibility(GlobalValue::DefaultVisibility);
    if (!is_relocatable && !object.isDeclaration() && !registered.contains(object.getName()) &&
        !object.getName().starts_with("llvm."))
      object.setLinkage(GlobalValue::InternalLinkage);
  }
  Machine("nvptx64-nvidia-cuda", "sm_80", "").run(module, "globaldce");
  for (const format::Kernel& kernel : interface.kernels)
    refuse_missing(*module.getFunction(kernel.symbol), is_relocatable);

  DeviceSymbols symbols;
  if (!is_relocatable) return symbols;
  for (const GlobalObject& object : module.global_objects()) {
    if (is_missing(object) && why_unsupported(object.getName()) == nullptr)
      symbols.needed.push_back(object.getName().str());
    if (!object.isDeclarationForLinker() && (object.hasExternalLinkage() || object.hasWeakLinkage()))
      symbols.defined.push_back({object.getName().str(), object.hasWeakLinkage()});
  }
  return symbols;
}

std::string store_code(const Module& module, const format::Image& interface) {
  format::DeviceCode code{.types = interface.types, .kernels = interface.kernels, .variables = interface.variables};
  raw_string_ostream stream(code.bitcode);
  WriteBitcodeToFile(module, stream);
  return format::encode(code);
}

void link_stored_code(Program& program, LLVMContext& context) {
  for (const format::Source& source : program.request.sources) {
    format::DeviceCode code;
    try {
      code = format::decode_device_code(source.text);
    } catch (const std::runtime_error& error) {
      refuse_damaged(source, error.what());
    }
    auto module = parseBitcodeFile({code.bitcode, source.name}, context);
    if (!module) refuse_damaged(source, toString(module.takeError()));
    add_reflection(program.image, code);
    if (program.module) {
      Linker::linkModules(*program.module, std::move(*module));
    } else {
      program.module = std::move(*module);
    }
  }
  if (!program.module) fail("no source was given", PK_ERROR_INVALID_ARGUMENT);
  if (!program.is_debug() || program.request.splits || program.target.is_spirv()) return;
  // PTX with whole tables would not be optimised.
  const bool is_cuda = program.target.backend == Backend::cuda;
  emit_line_tables(*program.module, is_cuda ? DICompileUnit::DebugDirectivesOnly : DICompileUnit::LineTablesOnly);
}

}  // namespace pk::compiler
