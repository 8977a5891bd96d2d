#include "compiler/frontend/scopes.hpp"

#include <clang/AST/DeclCXX.h>

#include "compiler/frontend/declarations.hpp"

namespace pk::compiler {

using namespace clang;

std::string name_of(DeclarationName name) {
  switch (name.getNameKind()) {
    case DeclarationName::CXXConstructorName:
      return constructor_name.str();
    case DeclarationName::CXXConversionFunctionName:
      return conversion_name.str();
    case DeclarationName::CXXOperatorName:
      return operator_name(getOperatorSpelling(name.getCXXOverloadedOperator()));
    case DeclarationName::CXXLiteralOperatorName:
      return operator_name("\"\"" + name.getCXXLiteralIdentifier()->getName().str());
    default:
      return name.getAsString();
  }
}

const DeclContext* named_scope(const DeclContext* scope) {
  for (;; scope = scope->getParent()) {
    const auto* space = dyn_cast<NamespaceDecl>(scope);
    if (scope->isRecord() || scope->isTranslationUnit() ||
        (space != nullptr && !space->isInline() && !space->isAnonymousNamespace()))
      return scope->getPrimaryContext();
  }
}

StringRef name_of(const DeclContext* scope) {
  const auto* named = dyn_cast<NamedDecl>(scope);
  return named == nullptr ? "" : named->getIdentifier() != nullptr ? named->getName() : StringRef(unnamed_class_name);
}

const CXXRecordDecl* class_of(QualType type) {
  if (type.isNull()) return nullptr;
  return type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
}

void add_with_bases(const DeclContext* scope, const DeclContext* last, SmallVectorImpl<const DeclContext*>& scopes) {
  if (scope == nullptr || llvm::is_contained(scopes, scope->getPrimaryContext())) return;
  scopes.push_back(scope->getPrimaryContext());
  const auto* record = dyn_cast<CXXRecordDecl>(scope);
  if (scopes.back() == last || record == nullptr || !record->hasDefinition()) return;
  for (const CXXBaseSpecifier& base : record->bases()) add_with_bases(class_of(base.getType()), last, scopes);
}

bool is_or_inherits(const CXXRecordDecl* record, StringRef name) {
  SmallVector<const DeclContext*> scopes;
  add_with_bases(record, nullptr, scopes);
  return llvm::any_of(scopes, [&](const DeclContext* scope) { return name_of(scope) == name; });
}

}  // namespace pk::compiler
