// A class that is absent has no objects, and is no other spelling of a type that remains. So what
// needs one would never have been chosen, and leaving it out changes nothing.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "compiler/frontend/declarations.hpp"

namespace pk::compiler {

struct AbsentClasses {
  // Whether the name is a template's specialization for one.
  bool rule_out_match(const DeclaredName& name) const;

  // Whether it is a function that takes one, to which no argument that remains would convert.
  bool rule_out_call(const DeclaredName& name) const;

  llvm::StringSet<> left_out;
  llvm::StringSet<> remaining;  // the names of the types and templates that the source still declares
};

}  // namespace pk::compiler
