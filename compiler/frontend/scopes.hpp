// Clang's names and scopes, in the terms of declarations.hpp.
#pragma once

#include <clang/AST/DeclBase.h>
#include <clang/AST/Type.h>

#include <string>

namespace pk::compiler {

std::string name_of(clang::DeclarationName name);
llvm::StringRef name_of(const clang::DeclContext* scope);

// The nearest class or namespace that a DeclaredName can have as its scope.
const clang::DeclContext* named_scope(const clang::DeclContext* scope);

// Looks through a reference, a pointer or an array. Null where there is no class.
const clang::CXXRecordDecl* class_of(clang::QualType type);

// Adds the scope and then its bases, short of those that `last` hides.
void add_with_bases(const clang::DeclContext* scope, const clang::DeclContext* last,
                    llvm::SmallVectorImpl<const clang::DeclContext*>& scopes);

bool is_or_inherits(const clang::CXXRecordDecl* record, llvm::StringRef name);

}  // namespace pk::compiler
