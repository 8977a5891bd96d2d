// declare ptr @malloc(i64)   ->   define internal ptr @malloc(i64 %size) { __pk_allocate(%size, 16) }
#include "compiler/passes/define_allocators.hpp"

#include <polykern/detail/heap_layout.h>

#include "compiler/passes/passes.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

enum class Role { none, allocates, allocates_aligned, frees };

// An operator with other parameters than the standard's is the source's own.
Role role_of(StringRef symbol) {
  if (symbol == "malloc") return Role::allocates;
  if (symbol == "__nv_aligned_device_malloc") return Role::allocates_aligned;
  if (symbol == "free") return Role::frees;
  const bool allocates = symbol.consume_front("_Znwm") || symbol.consume_front("_Znam");
  if (!allocates && !symbol.consume_front("_ZdlPv") && !symbol.consume_front("_ZdaPv")) return Role::none;
  if (!allocates) symbol.consume_front("m");
  const bool is_aligned = symbol.consume_front("St11align_val_t");
  if (!symbol.empty() && symbol != "RKSt9nothrow_t") return Role::none;
  return !allocates ? Role::frees : is_aligned ? Role::allocates_aligned : Role::allocates;
}

void define(Function& function, Role role) {
  function.setAttributes({});
  function.setLinkage(GlobalValue::InternalLinkage);
  function.addFnAttr(Attribute::AlwaysInline);
  Builder builder(BasicBlock::Create(function.getContext(), "", &function));
  if (role == Role::frees) {
    call(builder, "__pk_deallocate", builder.getVoidTy(), {function.getArg(0)});
    builder.CreateRetVoid();
    return;
  }
  Value* alignment = builder.getInt64(detail::heap_unit_size);
  if (role == Role::allocates_aligned) alignment = function.getArg(1);
  builder.CreateRet(call(builder, "__pk_allocate", builder.getPtrTy(), {function.getArg(0), alignment}));
}

}  // namespace

bool is_allocator(StringRef symbol) { return role_of(symbol) != Role::none; }

void define_allocators(Program& program) {
  bool is_used = false;
  for (Function& function : *program.module) {
    if (!function.isDeclaration() || function.use_empty() || !is_allocator(function.getName())) continue;
    define(function, role_of(function.getName()));
    is_used = true;
  }
  if (is_used) link_library(program, "heap");
}

}  // namespace pk::compiler
