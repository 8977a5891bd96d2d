// Parses some function templates only where they are used. See leniencies.hpp.
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>

#include "compiler/frontend/hook.hpp"
#include "compiler/frontend/leniencies.hpp"
#include "compiler/frontend/parse.hpp"

namespace pk::compiler {
namespace {

// The places of the functions' names.
thread_local std::set<Position> failed;
thread_local std::set<Position> late;

}  // namespace

PK_HOOK("_ZN5clang4Sema20canDelayFunctionBodyERKNS_10DeclaratorE", bool, can_delay_body, clang::Sema&,
        const clang::Declarator&);

bool can_delay_body(clang::Sema& sema, const clang::Declarator& declarator) {
  return late.contains(position(sema.getSourceManager(), declarator.getIdentifierLoc())) &&
         clang_can_delay_body(sema, declarator);
}

void note_incomplete_type(clang::CompilerInstance& clang, unsigned diagnostic) {
  using namespace clang::diag;
  constexpr std::array about_incomplete_type{err_incomplete_member_access,
                                             err_subscript_incomplete_or_sizeless_type,
                                             err_typecheck_arithmetic_incomplete_or_sizeless_type,
                                             err_typecheck_decl_incomplete_type,
                                             err_typecheck_incomplete_tag,
                                             err_incomplete_type,
                                             err_incomplete_nested_name_spec,
                                             err_incomplete_object_call,
                                             err_invalid_incomplete_type_use,
                                             err_call_function_incomplete_return,
                                             err_call_incomplete_argument,
                                             err_sizeof_alignof_incomplete_or_sizeless_type};
  if (!llvm::is_contained(about_incomplete_type, diagnostic) || !clang.hasSema()) return;
  const clang::FunctionDecl* function = clang.getSema().getCurFunctionDecl();
  if (function != nullptr && function->isTemplated())
    failed.insert(position(clang.getSourceManager(), function->getLocation()));
}

bool put_off_templates() {
  const size_t before = late.size();
  late.merge(failed);
  return late.size() > before;
}

void allow_late_templates(clang::CompilerInstance& clang) {
  if (!late.empty()) clang.getLangOpts().DelayedTemplateParsing = true;
}

}  // namespace pk::compiler
