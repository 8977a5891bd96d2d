// The statements and expressions that nvcc or g++ takes, with at most a warning, and Clang does not.
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

#include "compiler/frontend/hook.hpp"

namespace pk::compiler {

using namespace clang;

namespace {

bool is_zero(const Expr& value) {
  if (const auto* list = dyn_cast<InitListExpr>(&value))
    return llvm::all_of(list->inits(), [](const Expr* item) { return is_zero(*item); });
  if (const auto* integer = dyn_cast<IntegerLiteral>(&value)) return integer->getValue().isZero();
  if (const auto* real = dyn_cast<FloatingLiteral>(&value)) return real->getValue().isZero();
  if (const auto* truth = dyn_cast<CXXBoolLiteralExpr>(&value)) return !truth->getValue();
  return isa<CXXNullPtrLiteralExpr, GNUNullExpr>(value);
}

Expr* cast_to(Sema& sema, QualType type, Expr* value) {
  const SourceLocation place = value->getBeginLoc();
  return sema.BuildCStyleCastExpr(place, sema.Context.getTrivialTypeSourceInfo(type, place), place, value).get();
}

bool has_plain_type(const Expr* value) { return value != nullptr && !value->isInstantiationDependent(); }

// threadIdx and its like are empty objects that read an axis when asked. As a whole they must be a uint3 or a dim3, or
// a copy would have the index of whichever thread reads it.
ExprResult as_vector(Sema& sema, ExprResult result) {
  auto* use = result.isUsable() ? dyn_cast<DeclRefExpr>(result.get()) : nullptr;
  const CXXRecordDecl* record = use != nullptr ? use->getType()->getAsCXXRecordDecl() : nullptr;
  if (record == nullptr || record->getName() != "IndexVariable" ||
      !sema.getSourceManager().isInSystemHeader(use->getDecl()->getLocation()) ||
      sema.CUDA().CurrentTarget() == CUDAFunctionTarget::Host)
    return result;
  const StringRef spelling = use->getDecl()->getName();
  if (sema.getSourceManager().getCharacterData(use->getLocation())[spelling.size()] == '.') return result;
  // A template's instances would lose an implicit conversion, so this is a call.
  for (NamedDecl* found : record->getVisibleConversionFunctions()) {
    auto* conversion = cast<CXXConversionDecl>(found);
    if (conversion->getConversionType()->getAsCXXRecordDecl()->getName() ==
        (spelling.ends_with("Idx") ? "uint3" : "dim3"))
      return sema.BuildCXXMemberCallExpr(use, conversion, conversion, /*HadMultipleCandidates=*/false);
  }
  return result;
}

}  // namespace

PK_HOOK("_ZN5clang4Sema22ActOnUninitializedDeclEPNS_4DeclE", void, initialize_by_default, Sema&, Decl*);

// Nothing constructs or destroys a __shared__ variable.
void initialize_by_default(Sema& sema, Decl* declaration) {
  const auto* variable = dyn_cast_or_null<VarDecl>(declaration);
  if (variable != nullptr && variable->hasAttr<CUDASharedAttr>() && !variable->getType()->isDependentType() &&
      variable->getType()->getBaseElementTypeUnsafe()->isRecordType() &&
      sema.isCompleteType(variable->getLocation(), variable->getType()))
    return;
  clang_initialize_by_default(sema, declaration);
}

PK_HOOK("_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE", void, check_initializer, SemaCUDA&, VarDecl*);

void check_initializer(SemaCUDA& cuda, VarDecl* variable) {
  if (variable->hasInit() || !variable->hasAttr<CUDASharedAttr>()) clang_check_initializer(cuda, variable);
}

PK_HOOK("_ZN5clang4Sema20AddInitializerToDeclEPNS_4DeclEPNS_4ExprEb", void, initialize, Sema&, Decl*, Expr*, bool);

// int counts[n] = {0};
void initialize(Sema& sema, Decl* declaration, Expr* value, bool is_direct) {
  auto* variable = dyn_cast_or_null<VarDecl>(declaration);
  if (variable == nullptr || !variable->getType()->isVariableArrayType() || !variable->hasLocalStorage() ||
      !variable->getType()->getBaseElementTypeUnsafe()->isScalarType() || !isa_and_nonnull<InitListExpr>(value) ||
      !is_zero(*value) || variable->isTemplated())
    return clang_initialize(sema, declaration, value, is_direct);
  variable->setInit(new (sema.Context) ImplicitValueInitExpr(variable->getType()));
}

PK_HOOK("_ZN5clang4Sema20DiagnoseInvalidJumpsEPNS_4StmtE", void, check_jumps, Sema&, Stmt*);

// A jump may pass the initialisation of a variable that has no destructor. Clang lets it pass a static one's.
void check_jumps(Sema& sema, Stmt* body) {
  llvm::SmallVector<VarDecl*> passed;
  for (llvm::SmallVector<Stmt*> pending{body}; !pending.empty();) {
    Stmt* statement = pending.pop_back_val();
    if (statement == nullptr || isa<Expr>(statement)) continue;
    llvm::append_range(pending, statement->children());
    auto* declarations = dyn_cast<DeclStmt>(statement);
    if (declarations == nullptr) continue;
    for (Decl* declaration : declarations->decls()) {
      auto* variable = dyn_cast<VarDecl>(declaration);
      if (variable != nullptr && variable->getStorageClass() == SC_None && !variable->getType()->isReferenceType() &&
          variable->needsDestruction(sema.Context) == QualType::DK_none)
        passed.push_back(variable);
    }
  }
  for (VarDecl* variable : passed) variable->setStorageClass(SC_Static);
  clang_check_jumps(sema, body);
  for (VarDecl* variable : passed) variable->setStorageClass(SC_None);
}

PK_HOOK("_ZN5clang4Sema10ActOnBinOpEPNS_5ScopeENS_14SourceLocationENS_3tok9TokenKindEPNS_4ExprES7_", ExprResult,
        apply_operator, Sema&, Scope*, SourceLocation, tok::TokenKind, Expr*, Expr*);

// `pointer > 0` compares with the null pointer, and arithmetic on `void*` counts bytes.
ExprResult apply_operator(Sema& sema, Scope* scope, SourceLocation place, tok::TokenKind kind, Expr* left,
                          Expr* right) {
  const auto apply = [&](Expr* first, Expr* second) {
    return clang_apply_operator(sema, scope, place, kind, first, second);
  };
  if (!has_plain_type(left) || !has_plain_type(right) || !left->getType()->isPointerType()) return apply(left, right);
  const QualType type = left->getType().getUnqualifiedType();
  if (llvm::is_contained({tok::less, tok::lessequal, tok::greater, tok::greaterequal}, kind) &&
      right->getType()->isIntegerType() && is_zero(*right))
    return apply(left, cast_to(sema, type, right));
  if (!type->isVoidPointerType() || !right->getType()->isIntegralOrUnscopedEnumerationType()) return apply(left, right);
  ASTContext& context = sema.Context;
  const QualType bytes = context.getPointerType(context.CharTy);
  const bool assigns =
      (kind == tok::plusequal || kind == tok::minusequal) && left->isLValue() && !left->getType().hasQualifiers();
  if (!assigns && kind != tok::plus && kind != tok::minus) return apply(left, right);
  const ExprResult moved = apply(cast_to(sema, assigns ? context.getLValueReferenceType(bytes) : bytes, left), right);
  return moved.isUsable() ? cast_to(sema, assigns ? context.getLValueReferenceType(type) : type, moved.get()) : moved;
}

PK_HOOK("_ZN5clang4Sema19BuildCStyleCastExprENS_14SourceLocationEPNS_14TypeSourceInfoES1_PNS_4ExprE", ExprResult,
        build_cast, Sema&, SourceLocation, TypeSourceInfo*, SourceLocation, Expr*);

// (int)pointer gives the address's low bits.
ExprResult build_cast(Sema& sema, SourceLocation begin, TypeSourceInfo* written, SourceLocation end, Expr* value) {
  const QualType type = written->getType();
  ASTContext& context = sema.Context;
  if (has_plain_type(value) && (value->getType()->isPointerType() || value->getType()->isArrayType()) &&
      type->isIntegralType(context) && !type->isBooleanType() && !type->isDependentType() &&
      context.getTypeSize(type) < context.getTypeSize(context.VoidPtrTy) && !sema.isSFINAEContext())
    value = cast_to(sema, context.getUIntPtrType(), value);
  return clang_build_cast(sema, begin, written, end, value);
}

PK_HOOK(
    "_ZN5clang4Sema17ActOnIdExpressionEPNS_5ScopeERNS_12CXXScopeSpecENS_14SourceLocationERNS_13UnqualifiedIdEbbPNS_"
    "27CorrectionCandidateCallbackEbPNS_5TokenE",
    ExprResult, use_name, Sema&, Scope*, CXXScopeSpec&, SourceLocation, UnqualifiedId&, bool, bool,
    CorrectionCandidateCallback*, bool, Token*);

ExprResult use_name(Sema& sema, Scope* scope, CXXScopeSpec& qualifier, SourceLocation keyword, UnqualifiedId& name,
                    bool is_called, bool is_after_ampersand, CorrectionCandidateCallback* corrections, bool is_in_asm,
                    Token* replacement) {
  const ExprResult result = clang_use_name(sema, scope, qualifier, keyword, name, is_called, is_after_ampersand,
                                           corrections, is_in_asm, replacement);
  return as_vector(sema, result);
}

PK_HOOK(
    "_ZN5clang4Sema28ActOnNameClassifiedAsNonTypeEPNS_5ScopeERKNS_12CXXScopeSpecEPNS_9NamedDeclENS_"
    "14SourceLocationERKNS_5TokenE",
    ExprResult, use_classified_name, Sema&, Scope*, const CXXScopeSpec&, NamedDecl*, SourceLocation, const Token&);

// The parser takes this way where it had to ask whether the name is a type.
ExprResult use_classified_name(Sema& sema, Scope* scope, const CXXScopeSpec& qualifier, NamedDecl* found,
                               SourceLocation place, const Token& next) {
  return as_vector(sema, clang_use_classified_name(sema, scope, qualifier, found, place, next));
}

}  // namespace pk::compiler
