// libc++ declares some classes of the empty headers, such as std::complex, and does not define them. A question such as
// std::is_convertible<float, std::complex<float>> would get the answer no in silence, so this makes it an error.
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Sema/Sema.h>

#include "compiler/frontend/hook.hpp"
#include "compiler/frontend/parse.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {

using namespace clang;

namespace {

bool belongs_to_empty_header(const NamedDecl& pattern, const SourceManager& sources) {
  llvm::StringRef header = pattern.getName();
  header.consume_front("basic_");
  return find_resource("host/" + header.str()) &&
         position(sources, pattern.getLocation()).first.starts_with((resource_root + "c++/").str());
}

// The source's own place that led to what Clang is doing.
SourceLocation origin(const Sema& sema, SourceLocation place) {
  for (const Sema::CodeSynthesisContext& step : llvm::reverse(sema.CodeSynthesisContexts)) {
    if (sema.getSourceManager().isInSystemHeader(place)) place = step.PointOfInstantiation;
  }
  return place;
}

}  // namespace

PK_HOOK(
    "_ZN5clang4Sema30DiagnoseUninstantiableTemplateENS_14SourceLocationEPNS_9NamedDeclEbPKS2_S5_NS_"
    "26TemplateSpecializationKindEbPb",
    bool, lacks_definition, Sema&, SourceLocation, NamedDecl*, bool, const NamedDecl*, const NamedDecl*,
    TemplateSpecializationKind, bool, bool*);

bool lacks_definition(Sema& sema, SourceLocation place, NamedDecl* instance, bool is_member, const NamedDecl* pattern,
                      const NamedDecl* definition, TemplateSpecializationKind kind, bool complains, bool* is_hidden) {
  const auto* record = dyn_cast<CXXRecordDecl>(instance);
  // A call that is evaluated also asks, for the sake of a pointer to one, and can do without the answer.
  const bool is_question = sema.isUnevaluatedContext() || !sema.CurContext->isFunctionOrMethod();
  const bool is_silent = !complains || sema.isSFINAEContext();
  if (definition == nullptr && record != nullptr && is_question && is_silent &&
      !sema.getSourceManager().isInSystemHeader(origin(sema, place)) &&
      belongs_to_empty_header(*pattern, sema.getSourceManager())) {
    sema.getDiagnostics().Report(origin(sema, place), diag::err_template_instantiate_undefined)
        << 0 << QualType(sema.Context.getCanonicalTagType(record));
  }
  return clang_lacks_definition(sema, place, instance, is_member, pattern, definition, kind, complains, is_hidden);
}

}  // namespace pk::compiler
