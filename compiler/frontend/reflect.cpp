#include "compiler/frontend/reflect.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/StringExtras.h>
#include <polykern/polykern.h>

namespace pk::compiler {
namespace {

class Reflector {
 public:
  Reflector(clang::ASTContext& context, format::Image& image)
      : context_(context), policy_(context.getPrintingPolicy()), image_(image) {
    policy_.SuppressUnwrittenScope = true;
    policy_.AnonymousTagLocations = false;
  }

  format::Kernel kernel(const clang::FunctionDecl& function) {
    format::Kernel result;
    std::vector<std::string> types;
    uint64_t end = 0;
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      const uint32_t type = type_index(parameter->getType());
      const uint64_t offset = llvm::alignTo(end, image_.types[type].alignment);
      end = offset + image_.types[type].size;
      result.parameters.push_back({parameter_name(*parameter, function), type, offset});
      types.push_back(image_.types[type].name);
    }
    result.argument_size = static_cast<uint32_t>(std::min<uint64_t>(llvm::alignTo(end, 8), UINT32_MAX - 7));
    result.names = {name(function), name(function) + "(" + llvm::join(types, ", ") + ")"};
    if (const auto* bounds = function.getAttr<clang::CUDALaunchBoundsAttr>()) {
      result.max_block_threads = bounds->getMaxThreads()->EvaluateKnownConstInt(context_).getLimitedValue(UINT32_MAX);
    }
    return result;
  }

  format::Variable variable(const clang::VarDecl& declaration) {
    return {name(declaration), type_index(declaration.getType())};
  }

  format::Variable registered_variable(const Registered& entry) {
    const clang::QualType type = llvm::cast<clang::VarDecl>(entry.declaration)->getType();
    return {entry.symbol, type_index(entry.is_managed ? context_.getPointerType(type) : type), entry.symbol};
  }

 private:
  std::string name(const clang::NamedDecl& declaration) const {
    std::string result;
    llvm::raw_string_ostream stream(result);
    declaration.getNameForDiagnostic(stream, policy_, /*Qualified=*/true);
    return result;
  }

  // The members of a pack share one name, and some parameters have none.
  static std::string parameter_name(const clang::ParmVarDecl& parameter, const clang::FunctionDecl& function) {
    if (parameter.getName().empty()) return "arg" + std::to_string(parameter.getFunctionScopeIndex());
    const auto same = [&](const clang::ParmVarDecl* other) { return other->getName() == parameter.getName(); };
    if (llvm::count_if(function.parameters(), same) == 1) return parameter.getName().str();
    const auto earlier = llvm::count_if(function.parameters().take_front(parameter.getFunctionScopeIndex()), same);
    return parameter.getName().str() + std::to_string(earlier);
  }

  uint32_t type_index(clang::QualType written) {
    const clang::QualType type = written.getCanonicalType().getUnqualifiedType();
    const auto [known, is_new] = indices_.try_emplace(type, image_.types.size());
    const uint32_t index = known->second;
    if (is_new) {
      image_.types.emplace_back();
      format::Type described = describe(type);
      image_.types[index] = std::move(described);
    }
    return index;
  }

  void set_element(format::Type& type, uint32_t kind, clang::QualType element) {
    type.kind = kind;
    type.element = type_index(element);
    type.element_is_const = element.isConstant(context_);
  }

  format::Type describe(clang::QualType type) {
    format::Type result{.name = type.getAsString(policy_)};
    if (type->isIncompleteType() || type->isFunctionType()) return result;
    result.size = context_.getTypeSizeInChars(type).getQuantity();
    result.alignment = context_.getTypeAlignInChars(type).getQuantity();
    if (type->isBooleanType()) {
      result.kind = PK_TYPE_BOOL;
    } else if (type->isIntegralOrEnumerationType()) {
      result.kind = type->isSignedIntegerOrEnumerationType() ? PK_TYPE_INT : PK_TYPE_UINT;
    } else if (type->isRealFloatingType()) {
      result.kind = type->isBFloat16Type() ? PK_TYPE_BFLOAT : PK_TYPE_FLOAT;
    } else if (type->isPointerType() || type->isReferenceType()) {
      set_element(result, PK_TYPE_POINTER, type->getPointeeType());
    } else if (const auto* array = context_.getAsConstantArrayType(type)) {
      set_element(result, PK_TYPE_ARRAY, array->getElementType());
      result.length = array->getZExtSize();
    } else if (const auto* record = type->getAsCXXRecordDecl()) {
      describe_record(*record, result);
    }
    return result;
  }

  void describe_record(const clang::CXXRecordDecl& record, format::Type& result) {
    const std::string plain_name = record.getQualifiedNameAsString();
    const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&record);
    if (plain_name == "__half" || plain_name == "__nv_bfloat16") {
      result.kind = plain_name == "__half" ? PK_TYPE_FLOAT : PK_TYPE_BFLOAT;
    } else if (instance != nullptr && instance->getSpecializedTemplate()->getQualifiedNameAsString() == "pk::slice") {
      set_element(result, PK_TYPE_SLICE, instance->getTemplateArgs()[0].getAsType());
    } else {
      result.kind = record.isUnion() ? PK_TYPE_UNION : PK_TYPE_STRUCT;
      add_fields(record, 0, result.fields);
    }
  }

  void add_fields(const clang::CXXRecordDecl& record, uint64_t start, std::vector<format::Field>& fields) {
    const clang::ASTRecordLayout& layout = context_.getASTRecordLayout(&record);
    for (const clang::CXXBaseSpecifier& base : record.bases()) {
      const clang::CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl();
      const auto offset = base.isVirtual() ? layout.getVBaseClassOffset(parent) : layout.getBaseClassOffset(parent);
      add_fields(*parent, start + offset.getQuantity(), fields);
    }
    for (const clang::FieldDecl* field : record.fields()) {
      if (field->isUnnamedBitField() || field->isZeroSize(context_)) continue;
      const uint64_t bits = layout.getFieldOffset(field->getFieldIndex());
      // What a bit-field has beyond its type's width is padding.
      const uint64_t width = field->isBitField()
                                 ? std::min<uint64_t>(field->getBitWidthValue(), context_.getTypeSize(field->getType()))
                                 : 0;
      fields.push_back({field->getNameAsString(), type_index(field->getType()), start + bits / 8,
                        static_cast<uint32_t>(bits % 8), static_cast<uint32_t>(width)});
    }
  }

  clang::ASTContext& context_;
  clang::PrintingPolicy policy_;
  format::Image& image_;
  llvm::DenseMap<clang::QualType, uint32_t> indices_;
};

// A static kernel or variable may have a namesake in another source.
std::string publish(llvm::GlobalObject& object, size_t source) {
  if (object.hasLocalLinkage()) {
    object.setName(object.getName() + "_" + llvm::Twine(source));
    object.setLinkage(llvm::GlobalValue::ExternalLinkage);
  } else if (object.hasLinkOnceLinkage()) {
    object.setLinkage(llvm::GlobalValue::WeakODRLinkage);
  }
  return object.getName().str();
}

template <class Entry>
Entry& add_once(std::vector<Entry>& entries, Entry entry) {
  const auto known = llvm::find_if(entries, [&](const Entry& other) { return other.symbol == entry.symbol; });
  return known != entries.end() ? *known : entries.emplace_back(std::move(entry));
}

const clang::Decl* instantiated_function(clang::ASTContext& context, size_t number) {
  const auto& name = context.Idents.get((instantiation_prefix + llvm::Twine(number)).str());
  const auto* variable = context.getTranslationUnitDecl()->lookup(&name).find_first<clang::VarDecl>();
  if (variable == nullptr) return nullptr;
  const auto* address = llvm::dyn_cast<clang::UnaryOperator>(variable->getInit()->IgnoreParenImpCasts());
  const auto* named = address ? llvm::dyn_cast<clang::DeclRefExpr>(address->getSubExpr()->IgnoreParens()) : nullptr;
  return named != nullptr ? named->getDecl()->getCanonicalDecl() : nullptr;
}

bool is_host_visible(const clang::VarDecl& variable) {
  return is_device_variable(variable) && !variable.getType().isConstant(variable.getASTContext());
}

}  // namespace

bool is_device_variable(const clang::VarDecl& variable) {
  const auto is_written = [](const clang::Attr* attribute) { return attribute != nullptr && !attribute->isImplicit(); };
  return !variable.isStaticLocal() && !variable.hasAttr<clang::CUDASharedAttr>() &&
         (is_written(variable.getAttr<clang::CUDADeviceAttr>()) ||
          is_written(variable.getAttr<clang::CUDAConstantAttr>()));
}

format::Image reflect_registered(clang::ASTContext& context, llvm::ArrayRef<Registered> entries) {
  format::Image image;
  Reflector reflector(context, image);
  for (const Registered& entry : entries) {
    if (const clang::FunctionDecl* function = entry.declaration->getAsFunction()) {
      format::Kernel& kernel = image.kernels.emplace_back(reflector.kernel(*function));
      kernel.symbol = entry.symbol;
      if (!llvm::is_contained(kernel.names, entry.symbol)) kernel.names.push_back(entry.symbol);
    } else {
      image.variables.push_back(reflector.registered_variable(entry));
    }
  }
  return image;
}

void reflect(clang::ASTContext& context, clang::CodeGenerator& generator, size_t source, Program& program) {
  Reflector reflector(context, program.image);
  const auto& instantiations = program.request.instantiations;
  for (llvm::GlobalObject& object : generator.GetModule()->global_objects()) {
    const clang::Decl* declaration =
        object.isDeclaration() ? nullptr : generator.GetDeclForMangledName(object.getName());
    if (declaration == nullptr) continue;
    if (declaration->hasAttr<clang::CUDAGlobalAttr>()) {
      format::Kernel described = reflector.kernel(*declaration->getAsFunction());
      described.symbol = publish(object, source);
      format::Kernel& kernel = add_once(program.image.kernels, std::move(described));
      for (const auto& [number, name] : llvm::enumerate(instantiations)) {
        if (instantiated_function(context, number) == declaration->getCanonicalDecl() &&
            !llvm::is_contained(kernel.names, name)) {
          kernel.names.push_back(name);
        }
      }
    } else if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
               variable && is_host_visible(*variable)) {
      format::Variable described = reflector.variable(*variable);
      described.symbol = publish(object, source);
      llvm::cast<llvm::GlobalVariable>(object).setExternallyInitialized(true);
      add_once(program.image.variables, std::move(described));
    }
  }
}

}  // namespace pk::compiler
