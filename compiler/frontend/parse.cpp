#include "compiler/frontend/parse.hpp"

#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/caps.hpp"
#include "compiler/failure.hpp"
#include "compiler/frontend/reflect.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {
namespace {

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

// Sources for NVRTC, which has no <stdint.h>, define its names themselves.
bool repeats_integer_type(const clang::Diagnostic& diagnostic) {
  using clang::BuiltinType;
  const auto kind = [&](unsigned argument) {
    const auto type = clang::QualType::getFromOpaquePtr(
        reinterpret_cast<void*>(diagnostic.getRawArg(argument)));  // NOLINT(performance-no-int-to-ptr)
    const auto* builtin = type->getAs<BuiltinType>();
    return builtin != nullptr && !type.hasQualifiers() ? builtin->getKind() : BuiltinType::Void;
  };
  const std::pair given{kind(1), kind(2)};
  return llvm::is_contained(
      {std::pair{BuiltinType::LongLong, BuiltinType::Long}, std::pair{BuiltinType::ULongLong, BuiltinType::ULong},
       std::pair{BuiltinType::Char_S, BuiltinType::SChar}},
      given);
}

Problem classify(const clang::Diagnostic& diagnostic) {
  switch (diagnostic.getID()) {
    case clang::diag::err_asm_invalid_escape:
      return Problem::bare_percent;
    case clang::diag::err_pragma_loop_precedes_nonloop:
      return Problem::stray_pragma;
    case clang::diag::err_redefinition_different_typedef:
      return repeats_integer_type(diagnostic) ? Problem::repeated_typedef : Problem::other;
    default:
      return is_unknown_name(diagnostic.getID()) ? Problem::unknown_name : Problem::other;
  }
}

std::pair<std::string, unsigned> position(const clang::SourceManager& sources, clang::SourceLocation location) {
  const auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  const auto entry = sources.getFileEntryRefForID(file);
  return {entry ? entry->getName().str() : "", offset};
}

// Sorts Clang's messages into errors and warnings, each with its notes.
class Diagnostics : public clang::TextDiagnosticPrinter {
 public:
  Diagnostics(llvm::raw_string_ostream& stream, clang::DiagnosticOptions& options, ParseResult& result)
      : TextDiagnosticPrinter(stream, options), printed_(stream.str()), result_(result) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    if (level != clang::DiagnosticsEngine::Note) in_error_ = level >= clang::DiagnosticsEngine::Error;
    if (level >= clang::DiagnosticsEngine::Error) {
      ParseError& error = result_.errors.emplace_back();
      error.problem = classify(diagnostic);
      if (const clang::SourceLocation place = diagnostic.getLocation(); place.isValid()) {
        const clang::SourceManager& sources = diagnostic.getSourceManager();
        std::tie(error.file, error.offset) =
            position(sources, error.problem == Problem::bare_percent ? sources.getSpellingLoc(place) : place);
      }
    }
    (in_error_ ? result_.errors.back().text : result_.warnings) += std::exchange(printed_, {});
  }

 private:
  std::string& printed_;
  ParseResult& result_;
  bool in_error_ = false;
};

class DeviceMarks : public clang::PPCallbacks {
 public:
  DeviceMarks(const clang::SourceManager& sources, ParseResult& result) : sources_(sources), result_(result) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/, clang::SourceRange range,
                    const clang::MacroArgs* /*arguments*/) override {
    if (llvm::is_contained({"__global__", "__device__", "__constant__", "__shared__"},
                           name.getIdentifierInfo()->getName())) {
      const auto [file, offset] = position(sources_, range.getBegin());
      result_.device_marks[file].push_back(offset);
    }
  }

 private:
  const clang::SourceManager& sources_;
  ParseResult& result_;
};

class DeviceCodeConsumer : public clang::MultiplexConsumer {
 public:
  using MultiplexConsumer::MultiplexConsumer;

  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    const clang::FunctionDecl* function = declaration->getAsFunction();
    return function != nullptr && !function->hasAttr<clang::CUDADeviceAttr>() &&
           !function->hasAttr<clang::CUDAGlobalAttr>();
  }
};

// An explicit instantiation may name a private member, which is the only way to this list.
using DeclarationList = llvm::SmallSetVector<clang::GlobalDeclID, 4>;
DeclarationList& functions_to_check(clang::ASTReader& reader);

template <auto member>
struct Access {
  friend DeclarationList& functions_to_check(clang::ASTReader& reader) { return reader.*member; }
};
template struct Access<&clang::ASTReader::DeclsToCheckForDeferredDiags>;

class Action : public clang::ASTFrontendAction {
 public:
  Action(Program& program, size_t source, llvm::LLVMContext& context, ParseResult& result)
      : program_(program), source_(source), context_(context), result_(result) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, llvm::StringRef file) override {
    clang.getPreprocessor().addPPCallbacks(std::make_unique<DeviceMarks>(clang.getSourceManager(), result_));
    auto generator = clang::CreateLLVMCodeGen(clang, file, context_);
    generator_ = generator.get();
    return std::make_unique<DeviceCodeConsumer>(std::move(generator));
  }

  // Clang would load every function of the prelude to look for deferred errors, which takes longer
  // than all else. It reaches those that a kernel uses through the kernel anyway.
  void ExecuteAction() override {
    if (const auto reader = getCompilerInstance().getASTReader()) functions_to_check(*reader).clear();
    ASTFrontendAction::ExecuteAction();
  }

  void EndSourceFileAction() override {
    if (!result_.errors.empty() || generator_ == nullptr) return;
    reflect(getCompilerInstance().getASTContext(), *generator_, source_, program_);
    result_.module = generator_->ReleaseModule();
  }

 private:
  Program& program_;
  size_t source_;
  llvm::LLVMContext& context_;
  ParseResult& result_;
  clang::CodeGenerator* generator_ = nullptr;
};

// Faults and late errors always name their line. PTX with whole tables would not be optimised.
llvm::codegenoptions::DebugInfoKind debug_info_for(const Program& program) {
  using namespace llvm::codegenoptions;
  if (!program.is_debug() || program.target.is_spirv()) return LocTrackingOnly;
  return program.target.backend == Backend::cuda ? DebugDirectivesOnly : DebugLineTablesOnly;
}

std::shared_ptr<clang::CompilerInvocation> make_invocation(const Program& program, const std::string& source) {
  const format::Request& request = program.request;
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(resource("clang_options.txt"), words);
  const std::vector<std::string> owned(words.begin(), words.end());
  std::vector<const char*> arguments;
  arguments.reserve(owned.size());
  for (const std::string& word : owned) arguments.push_back(word.c_str());
  for (const char* folder : {"/polykern/include", "/polykern/host", "/polykern/c++", "/polykern/clang"}) {
    arguments.insert(arguments.end(), {"-isystem", folder});
  }
  if (is_overridden("include")) {
    arguments.insert(arguments.end(), {"-include", "polykern/detail/prelude.h"});
  } else {
    arguments.insert(arguments.end(), {"-include-pch", "/polykern/prelude.pch", "-fno-validate-pch"});
  }
  arguments.insert(arguments.end(), {"-include", "/polykern/target.h", "-disable-free", "-ferror-limit", "100",
                                     "-Wno-c++11-narrowing", "-Wno-register", "-Wno-pragma-once-outside-header",
                                     "-Wno-reserved-user-defined-literal", "-fno-strict-return"});

  auto invocation = std::make_shared<clang::CompilerInvocation>();
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine ignored(clang::DiagnosticIDs::create(), options, new clang::IgnoringDiagConsumer);
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, arguments, ignored)) {
    fail("Clang refused the compiler's own options", PK_ERROR_INTERNAL);
  }
  // What users supply goes in as data, where it can't be taken for an option.
  auto& frontend = invocation->getFrontendOpts();
  frontend.Inputs = {clang::FrontendInputFile(source, clang::InputKind(clang::Language::CUDA))};
  frontend.SkipFunctionBodies = true;
  frontend.UseGlobalModuleIndex = false;
  auto& search = invocation->getHeaderSearchOpts();
  if (!request.headers.empty()) search.AddPath(memory_header_folder, clang::frontend::Angled, false, true);
  for (const std::string& folder : request.include_dirs) search.AddPath(folder, clang::frontend::Angled, false, true);
  for (const std::string& define : request.defines) invocation->getPreprocessorOpts().addMacroDef(define);
  invocation->getCodeGenOpts().setDebugInfo(debug_info_for(program));
  invocation->getCodeGenOpts().DwarfVersion = program.is_debug() ? 4 : 0;
  invocation->getCodeGenOpts().DebugCompilationDir = ".";
  invocation->getCodeGenOpts().DiscardValueNames = request.format == PK_FORMAT_BUNDLE;
  return invocation;
}

}  // namespace

ParseResult parse(Program& program, size_t source, Files& files, llvm::LLVMContext& context) {
  const ParseCap cap;
  ParseResult result;
  std::string printed;
  llvm::raw_string_ostream stream(printed);
  clang::CompilerInstance clang(make_invocation(program, program.request.sources[source].name));
  clang.setVirtualFileSystem(&files);
  clang.createDiagnostics(new Diagnostics(stream, clang.getDiagnosticOpts(), result));
  clang.setVerboseOutputStream(llvm::nulls());
  Action action(program, source, context, result);
  clang.ExecuteAction(action);
  return result;
}

}  // namespace pk::compiler
