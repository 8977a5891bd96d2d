#include "compiler/frontend/host_calls.hpp"

#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Lex/Lexer.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>
#include <polykern/detail/messages.h>

#include "compiler/frontend/hook.hpp"
#include "compiler/passes/utilities.hpp"

namespace pk::compiler {

using namespace clang;

namespace {

bool is_for_host(const FunctionDecl& function) {
  return !function.hasAttr<CUDADeviceAttr>() && !function.hasAttr<CUDAGlobalAttr>();
}

bool does_nothing(SemaCUDA& cuda, SourceLocation place, FunctionDecl& function) {
  // Only such a body reaches the device's module.
  if (!function.getLexicalDeclContext()->isRecord()) return false;
  if (auto* constructor = dyn_cast<CXXConstructorDecl>(&function)) return cuda.isEmptyConstructor(place, constructor);
  auto* destructor = dyn_cast<CXXDestructorDecl>(&function);
  return destructor != nullptr && cuda.isEmptyDestructor(place, destructor);
}

}  // namespace

PK_HOOK("_ZN5clang8SemaCUDA9CheckCallENS_14SourceLocationEPNS_12FunctionDeclE", bool, check_call, SemaCUDA&,
        SourceLocation, FunctionDecl*);

bool check_call(SemaCUDA& cuda, SourceLocation place, FunctionDecl* callee) {
  const bool is_allowed = cuda.getLangOpts().CUDAIsDevice && is_for_host(*callee) &&
                          cuda.CurrentTarget() == CUDAFunctionTarget::HostDevice &&
                          (callee->isNoReturn() || does_nothing(cuda, place, *callee));
  return is_allowed || clang_check_call(cuda, place, callee);
}

bool will_be_empty(const FunctionDecl& function) {
  if (!isa<CXXConstructorDecl, CXXDestructorDecl>(function)) return false;
  const ASTContext& context = function.getASTContext();
  const auto after = [&](SourceLocation place) {
    return Lexer::findNextToken(place, context.getSourceManager(), context.getLangOpts());
  };
  const std::optional<Token> first = after(function.getEndLoc());
  const std::optional<Token> second = first && first->is(tok::l_brace) ? after(first->getLocation()) : std::nullopt;
  return second && second->is(tok::r_brace);
}

void fault_at_host_exits(CodeGenerator& generator) {
  llvm::Module& module = *generator.GetModule();
  for (const llvm::Function& function : module) {
    const Decl* declaration = function.isDeclaration() ? generator.GetDeclForMangledName(function.getName()) : nullptr;
    const auto* callee = dyn_cast_or_null<FunctionDecl>(declaration);
    if (callee == nullptr || !callee->isNoReturn() || !is_for_host(*callee)) continue;
    for (llvm::CallInst* site : calls_to(module, function.getName())) {
      Builder builder(site);
      llvm::Value* zero = builder.getInt64(0);
      llvm::Value* text =
          builder.CreateGlobalString("the host function " + callee->getQualifiedNameAsString() + " was called");
      call(builder, "__pk_fault", builder.getVoidTy(),
           {builder.getInt32(static_cast<unsigned>(detail::FaultKind::trap)), text, zero, zero, zero});
      site->eraseFromParent();
    }
  }
}

}  // namespace pk::compiler
