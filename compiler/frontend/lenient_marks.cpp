// nvcc's rules for __host__, __device__ and __shared__. To nvcc a function's marks add up over its declarations, where
// Clang takes functions with other marks for overloads.
#include <clang/AST/ASTLambda.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

#include "compiler/frontend/hook.hpp"

namespace pk::compiler {

using namespace clang;

namespace {

// The marks that the source gives a function.
struct Marks {
  bool host = false;
  bool device = false;

  bool operator==(const Marks&) const = default;
  bool is_empty() const { return !host && !device; }
  bool is_both() const { return host && device; }
  Marks sides() const { return {host || !device, device}; }
};

template <class Attribute>
bool is_written(const Decl& declaration) {
  return llvm::any_of(declaration.specific_attrs<Attribute>(), [](const Attr* mark) { return !mark->isImplicit(); });
}

Marks marks_of(const FunctionDecl& function) {
  return {is_written<CUDAHostAttr>(function), is_written<CUDADeviceAttr>(function)};
}

void set_marks(FunctionDecl& function, Marks marks) {
  if (marks_of(function) == marks) return;
  for (FunctionDecl* declaration : function.redecls()) {
    declaration->dropAttrs<CUDAHostAttr, CUDADeviceAttr>();
    ASTContext& context = function.getASTContext();
    if (marks.host) declaration->addAttr(CUDAHostAttr::Create(context, function.getLocation()));
    if (marks.device) declaration->addAttr(CUDADeviceAttr::Create(context, function.getLocation()));
  }
}

// The libraries are written for Clang's rules, and kernels have no leeway under nvcc either.
bool is_sources_function(const FunctionDecl* function) {
  return function != nullptr && !function->isImplicit() && !function->hasAttr<CUDAGlobalAttr>() &&
         !function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation());
}

// The one earlier declaration that differs from this one only in its marks.
FunctionDecl* find_with_other_marks(Sema& sema, FunctionDecl& function) {
  FunctionDecl* found = nullptr;
  for (NamedDecl* other : function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName())) {
    FunctionDecl* earlier = other->getAsFunction();
    if (!is_sources_function(earlier) || sema.IsOverload(&function, earlier, false, /*ConsiderCudaAttrs=*/false))
      continue;
    if (found != nullptr || marks_of(*earlier).sides() == marks_of(function).sides()) return nullptr;
    found = earlier->getMostRecentDecl();
  }
  return found;
}

void join_marks(Sema& sema, FunctionDecl& function, bool is_definition) {
  FunctionDecl* earlier = find_with_other_marks(sema, function);
  if (earlier == nullptr) return;
  const Marks old = marks_of(*earlier);
  const Marks own = marks_of(function);
  const bool names_both = old.is_both() || own.is_both();
  if (earlier->isDefined()) {
    if (names_both && !is_definition) set_marks(function, old);
    return;
  }
  // One version for each side, which HIP's sources have, stays two functions.
  if (!names_both && (!is_definition || (!old.is_empty() && !own.is_empty()))) return;
  set_marks(*earlier, {true, true});
  set_marks(function, {true, true});
  // Such a body may be fit only for the device, so the host gets it only if host code calls it.
  if (!names_both && !sema.getLangOpts().CUDAIsDevice) function.setImplicitlyInline();
}

void ignore_marks(const Declarator& declarator, llvm::ArrayRef<ParsedAttr::Kind> kinds) {
  for (const ParsedAttr& mark : declarator.getDeclSpec().getAttributes()) {
    if (llvm::is_contained(kinds, mark.getKind())) mark.setInvalid();
  }
  for (const ParsedAttr& mark : declarator.getDeclarationAttributes()) {
    if (llvm::is_contained(kinds, mark.getKind())) mark.setInvalid();
  }
}

}  // namespace

PK_HOOK("_ZN5clang4Sema21ProcessDeclAttributesEPNS_5ScopeEPNS_4DeclERKNS_10DeclaratorE", void, process_attributes,
        Sema&, Scope*, Decl*, const Declarator&);

void process_attributes(Sema& sema, Scope* scope, Decl* declaration, const Declarator& declarator) {
  const bool is_shared = declarator.getDeclSpec().getAttributes().hasAttribute(ParsedAttr::AT_CUDAShared) ||
                         declarator.getDeclarationAttributes().hasAttribute(ParsedAttr::AT_CUDAShared);
  if (isa<ParmVarDecl>(declaration)) {
    ignore_marks(declarator, {ParsedAttr::AT_CUDADevice, ParsedAttr::AT_CUDAConstant, ParsedAttr::AT_CUDAShared});
  } else if (is_shared) {
    ignore_marks(declarator, ParsedAttr::AT_CUDADevice);
  }
  // Otherwise Clang takes `extern __shared__` only for an array without a size.
  auto& language = const_cast<LangOptions&>(sema.getLangOpts());
  const bool is_relocatable = language.GPURelocatableDeviceCode;
  language.GPURelocatableDeviceCode = is_relocatable || is_shared;
  clang_process_attributes(sema, scope, declaration, declarator);
  language.GPURelocatableDeviceCode = is_relocatable;

  auto* function = dyn_cast<FunctionDecl>(declaration);
  if (!is_sources_function(function) || function->isInvalidDecl() || isLambdaCallOperator(function)) return;
  const bool is_defaulted = declarator.getFunctionDefinitionKind() == FunctionDefinitionKind::Defaulted;
  const auto lists = declarator.getTemplateParameterLists();
  const bool is_specialization = !lists.empty() && lists.back()->empty() && !isa<CXXMethodDecl>(function);
  if (is_defaulted && !declarator.getCXXScopeSpec().isSet() && !function->isVirtualAsWritten()) {
    if (!marks_of(*function).is_empty()) set_marks(*function, {true, true});
  } else if (!is_specialization) {
    join_marks(sema, *function, declarator.isFunctionDefinition());
  }
}

PK_HOOK(
    "_ZN5clang4Sema35CheckFunctionTemplateSpecializationEPNS_12FunctionDeclEPNS_24TemplateArgumentListInfoERNS_"
    "12LookupResultEb",
    bool, match_specialization, Sema&, FunctionDecl*, TemplateArgumentListInfo*, LookupResult&, bool);

// A specialization adds its own marks to its template's. Clang finds the template only if they are the same.
bool match_specialization(Sema& sema, FunctionDecl* function, TemplateArgumentListInfo* arguments, LookupResult& found,
                          bool is_qualified_friend) {
  const Marks own = marks_of(*function);
  llvm::SmallVector<Marks> offered;
  for (NamedDecl* candidate : found) {
    const auto* primary = dyn_cast<FunctionTemplateDecl>(candidate->getUnderlyingDecl());
    if (primary != nullptr && is_sources_function(function) && !primary->getTemplatedDecl()->hasAttr<CUDAGlobalAttr>())
      offered.push_back(marks_of(*primary->getTemplatedDecl()).sides());
  }
  if (offered.empty() || llvm::is_contained(offered, own.sides()))
    return clang_match_specialization(sema, function, arguments, found, is_qualified_friend);
  set_marks(*function, offered.front());
  if (clang_match_specialization(sema, function, arguments, found, is_qualified_friend)) return true;
  if (!own.is_empty() && function->getFriendObjectKind() == Decl::FOK_None) {
    set_marks(*function, {true, true});
    set_marks(*found.getFoundDecl()->getAsFunction(), {true, true});
  }
  return false;
}

PK_HOOK("_ZN5clang4Sema17getEmissionStatusEPKNS_12FunctionDeclEb", Sema::FunctionEmissionStatus, emission_status, Sema&,
        const FunctionDecl*, bool);

// A function for both sides may be fit only for the host, if no device code calls it.
Sema::FunctionEmissionStatus emission_status(Sema& sema, const FunctionDecl* function, bool is_final) {
  const Sema::FunctionEmissionStatus status = clang_emission_status(sema, function, is_final);
  const bool waits = status == Sema::FunctionEmissionStatus::Emitted && sema.getLangOpts().CUDAIsDevice &&
                     marks_of(*function).is_both();
  return waits ? Sema::FunctionEmissionStatus::Unknown : status;
}

PK_HOOK("_ZN5clang8SemaCUDA18IdentifyPreferenceEPKNS_12FunctionDeclES3_", SemaCUDA::CUDAFunctionPreference, preference,
        SemaCUDA&, const FunctionDecl*, const FunctionDecl*);

// decltype and sizeof may name a function of the other side.
SemaCUDA::CUDAFunctionPreference preference(SemaCUDA& cuda, const FunctionDecl* caller, const FunctionDecl* callee) {
  const SemaCUDA::CUDAFunctionPreference found = clang_preference(cuda, caller, callee);
  const bool is_harmless = found == SemaCUDA::CFP_Never && cuda.SemaRef.isUnevaluatedContext() &&
                           is_sources_function(callee) && !callee->hasAttr<CUDAInvalidTargetAttr>();
  return is_harmless ? SemaCUDA::CFP_WrongSide : found;
}

}  // namespace pk::compiler
