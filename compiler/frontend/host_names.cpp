#include "compiler/frontend/host_names.hpp"

#include <clang/AST/Decl.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Regex.h>

#include <array>

#include "compiler/frontend/files.hpp"
#include "compiler/frontend/raw_tokens.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {
namespace {

struct HeaderMacros {
  llvm::StringLiteral header;  // how its name begins
  llvm::StringLiteral pattern;
};

// The macros that sources test. Wider patterns would take in the sources' own switches, such as MPI_ENABLED.
constexpr auto header_macros = std::to_array<HeaderMacros>({
    {"cublas", "CUBLAS_VER(SION|_MAJOR|_MINOR|_PATCH|_BUILD)"},
    {"cudnn", "CUDNN_(VERSION|MAJOR|MINOR|PATCHLEVEL|DIM_MAX)"},
    {"cufft", "CUFFT_(VER(SION|_MAJOR|_MINOR|_PATCH|_BUILD)|FORWARD|INVERSE)"},
    {"curand", "CURAND_VER(SION|_MAJOR|_MINOR|_PATCH|_BUILD)"},
    {"cusolver", "CUSOLVER_VER(SION|_MAJOR|_MINOR|_PATCH|_BUILD)"},
    {"cusparse", "CUSPARSE_VER(SION|_MAJOR|_MINOR|_PATCH|_BUILD)"},
    {"nccl", "NCCL_(VERSION|VERSION_CODE|MAJOR|MINOR|PATCH)"},
    {"rccl", "NCCL_(VERSION|VERSION_CODE|MAJOR|MINOR|PATCH)"},
    {"nvml", "NVML_API_VERSION"},
    {"nvToolsExt", "NVTX_VERSION"},
    {"nvtx3/", "NVTX_VERSION"},
    {"thrust/", "THRUST_((MAJOR_|MINOR_|SUBMINOR_)?VERSION|(DEVICE|HOST)_SYSTEM.*)"},
    {"hipblas/", "hipblasVersion(Major|Minor|Patch)"},
    {"rocblas/", "ROCBLAS_VERSION_(MAJOR|MINOR|PATCH)"},
    {"mpi.h", "MPI_((SUB)?VERSION|MAX_[A-Z_]+|SUCCESS|COMM_WORLD)"},
    {"GL", "GL_((ES_)?VERSION_[0-9_]+|(ARB|EXT|NV)_[a-z].*|TRUE|FALSE)"},
    {"vulkan/", "VK_((API_)?VERSION_[0-9_]+|HEADER_VERSION)"},
    {"stdio.h", "BUFSIZ|FILENAME_MAX|FOPEN_MAX|TMP_MAX|SEEK_(SET|CUR|END)"},
    {"errno.h", "E(DOM|RANGE|ILSEQ|INVAL|NOMEM|NOENT|AGAIN|INTR|IO|PERM|EXIST|BUSY|NOSYS|OVERFLOW)"},
    {"time.h", "CLOCKS_PER_SEC|CLOCK_(REALTIME|MONOTONIC.*)|TIME_UTC"},
    {"signal.h", "SIG(ABRT|FPE|ILL|INT|SEGV|TERM|KILL|BUS|USR[12])"},
    {"fenv.h", "FE_(TONEAREST|UPWARD|DOWNWARD|TOWARDZERO|ALL_EXCEPT)"},
    {"unistd.h", "_POSIX_(VERSION|TIMERS|THREADS)|_SC_[A-Z_]+|STD(IN|OUT|ERR)_FILENO"},
    {"dirent.h", "(PATH|NAME)_MAX"},
    {"sys/mman.h", "MAP_(ANON|ANONYMOUS|HUGETLB|SHARED|PRIVATE)"},
    {"sys/types.h", "(__)?(BYTE_ORDER|(LITTLE|BIG)_ENDIAN)|FD_SETSIZE"},
    {"stdlib.h", "(__)?(BYTE_ORDER|(LITTLE|BIG)_ENDIAN)"},
});

bool matches(llvm::StringRef pattern, llvm::StringRef name) {
  return llvm::Regex(("^(" + pattern + ")$").str()).match(name);
}

// nvcc includes CUDA's runtime and much of the C library unasked.
bool needs_no_include(llvm::StringRef name) {
  return matches(
      "cuda.*|CU.*|make_cuda.*|(texture|surface)(Reference)?|libraryPropertyType|.*_t|FILE|tm|time(spec|val)?|"
      "u_?(char|short|int|long)|s?rand(om)?|[ld]rand48|[cm]alloc|getenv|ato[fil]|str(len|n?cmp|dup)|std(in|out|err)|"
      "[A-Z]+_(MAX|MIN|SUCCESS|FAILURE)|CLOCKS_PER_SEC",
      name);
}

bool is_librarys_name(llvm::StringRef name) {
  return matches("(E?GL|gl|[Vv]k|MPI|cu|hip|roc|nv|[nr]ccl|__m).*|.*stream", name) ||
         find_resource("host/" + name.str()) || find_resource("host/" + name.str() + ".h");
}

bool is_unknown_name(unsigned id) {
  using namespace clang::diag;
  return llvm::is_contained<unsigned>({err_undeclared_var_use,
                                       err_undeclared_var_use_suggest,
                                       err_undeclared_use,
                                       err_unknown_typename,
                                       err_unknown_typename_suggest,
                                       err_no_member,
                                       err_no_member_suggest,
                                       err_no_template,
                                       err_no_template_suggest,
                                       err_no_member_template,
                                       err_no_member_template_suggest,
                                       err_typename_nested_not_found,
                                       err_unknown_nested_typename_suggest,
                                       err_expected_namespace_name,
                                       err_using_directive_suggest,
                                       err_expected_class_name,
                                       err_typecheck_decl_incomplete_type,
                                       err_field_incomplete_or_sizeless,
                                       err_template_instantiate_undefined,
                                       err_explicit_instantiation_not_known},
                                      id);
}

bool declares_nothing(llvm::StringRef text) {
  // Only comments and a guard against a second inclusion may be there, so a look at the start rules most out.
  constexpr size_t start_size = 2048;
  const auto is_empty = [&](size_t end) {
    const std::vector<RawToken> tokens = raw_tokens(text, 0, end);
    return llvm::all_of(tokens, [](const RawToken& token) { return token.in_directive && token.text != "include"; }) &&
           llvm::count_if(tokens, [](const RawToken& token) { return token.text == "define"; }) <= 1;
  };
  return is_empty(start_size) && is_empty(text.size());
}

}  // namespace

void AbsentHeaders::InclusionDirective(clang::SourceLocation place, const clang::Token& /*directive*/,
                                       llvm::StringRef name, bool /*angled*/, clang::CharSourceRange /*range*/,
                                       clang::OptionalFileEntryRef file, llvm::StringRef /*folder*/,
                                       llvm::StringRef /*relative*/, const clang::Module* /*module*/, bool /*imported*/,
                                       clang::SrcMgr::CharacteristicKind /*kind*/) {
  if (!file || preprocessor_.getSourceManager().isWrittenInBuiltinFile(place)) return;
  if (file->getName().starts_with(resource_root)) {
    has_any_ = true;
    // X11's names follow no rule, and OpenGL's headers bring them.
    may_have_any_name_ |= name.starts_with("X11/") || name.contains("GL") || name.contains("gl_interop");
    for (const auto& [header, pattern] : header_macros) {
      const bool is_cxx_form = name.starts_with("c") && header == (name.drop_front() + ".h").str();
      if ((name.starts_with(header) || is_cxx_form) && !llvm::is_contained(macro_patterns_, pattern)) {
        macro_patterns_.push_back(pattern);
      }
    }
  } else if (const auto text = preprocessor_.getFileManager().getBufferForFile(*file)) {
    check_encoding(file->getName(), (*text)->getBuffer());
    if (declares_nothing((*text)->getBuffer())) has_any_ = may_have_any_name_ = true;
  }
}

bool AbsentHeaders::would_define(llvm::StringRef macro) const {
  return llvm::any_of(macro_patterns_, [&](llvm::StringRef pattern) { return matches(pattern, macro); });
}

bool AbsentHeaders::may_explain(const clang::Diagnostic& error) const {
  using Engine = clang::DiagnosticsEngine;
  if (!is_unknown_name(error.getID())) return false;
  std::string name;
  llvm::StringRef suggestion;
  for (unsigned index = 0; index < error.getNumArgs(); ++index) {
    const Engine::ArgumentKind kind = error.getArgKind(index);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    const auto pointer = [&] { return reinterpret_cast<void*>(error.getRawArg(index)); };
    if (kind == Engine::ak_std_string) {
      suggestion = llvm::StringRef(error.getArgStdStr(index)).trim('\'');
    } else if (kind == Engine::ak_identifierinfo && index == 0) {
      name = error.getArgIdentifier(index)->getName();
    } else if (kind == Engine::ak_declarationname && index == 0) {
      name = clang::DeclarationName::getFromOpaquePtr(pointer()).getAsString();
    } else if (kind == Engine::ak_declcontext) {
      const auto* scope = static_cast<const clang::DeclContext*>(pointer());
      if (scope->isStdNamespace()) return true;
      if (const auto* record = llvm::dyn_cast<clang::RecordDecl>(scope)) return needs_no_include(record->getName());
    } else if (kind == Engine::ak_qualtype && name.empty()) {
      const auto type = clang::QualType::getFromOpaquePtr(pointer());
      if (const clang::TagDecl* tag = type->getAsTagDecl(); tag != nullptr && tag->isInStdNamespace()) return true;
      if (const clang::IdentifierInfo* identifier = type.getBaseTypeIdentifier()) name = identifier->getName();
    }
  }
  return may_declare(name, suggestion);
}

// `suggestion` is the visible name that Clang takes to be the nearest, if there is one.
bool AbsentHeaders::may_declare(llvm::StringRef name, llvm::StringRef suggestion) const {
  if (needs_no_include(name)) return true;
  if (!has_any_) return false;
  if (is_librarys_name(name)) return true;
  if (swaps_letters_of_known_name(name)) return false;
  if (may_have_any_name_) return true;
  // Shorter names differ by one letter too often by chance.
  constexpr size_t shortest_telling_name = 5;
  const bool is_near = !suggestion.empty() && name.edit_distance_insensitive(suggestion) == 1 &&
                       (name.size() >= shortest_telling_name ||
                        preprocessor_.getIdentifierInfo(suggestion)->isKeyword(preprocessor_.getLangOpts()));
  return !is_near && !matches("[A-Z][a-z][A-Za-z0-9]*", name);
}

// Clang counts that as two mistakes, and so suggests nothing.
bool AbsentHeaders::swaps_letters_of_known_name(llvm::StringRef name) const {
  for (size_t index = 1; index < name.size(); ++index) {
    std::string other = name.str();
    std::swap(other[index - 1], other[index]);
    const clang::IdentifierInfo* known = preprocessor_.getIdentifierInfo(other);
    if (other != name && (known->isKeyword(preprocessor_.getLangOpts()) || known->hasMacroDefinition() ||
                          known->getFETokenInfo() != nullptr))
      return true;
  }
  return false;
}

}  // namespace pk::compiler
