#include "compiler/ptx/versions.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/passes/utilities.hpp"

namespace pk::compiler::ptx {

using namespace llvm;

bool may_need_sm80(const Statement& statement) {
  // An instruction is newer if it has all the words of one row.
  static const std::vector<std::vector<StringRef>> newer{{"cp"},
                                                         {"mbarrier"},
                                                         {"redux"},
                                                         {"elect"},
                                                         {"createpolicy"},
                                                         {"applypriority"},
                                                         {"discard"},
                                                         {"proxy"},
                                                         {"tanh"},
                                                         {"griddepcontrol"},
                                                         {"bf16"},
                                                         {"bf16x2"},
                                                         {"tf32"},
                                                         {"s16x2"},
                                                         {"u16x2"},
                                                         {"NaN"},
                                                         {"xorsign"},
                                                         {"relu"},
                                                         {"satfinite"},
                                                         {"pack"},
                                                         {"cvt", "f16x2"},
                                                         {"ex2", "f16"},
                                                         {"ex2", "f16x2"},
                                                         {"min", "f16"},
                                                         {"max", "f16"},
                                                         {"min", "f16x2"},
                                                         {"max", "f16x2"},
                                                         {"atom", "v2"},
                                                         {"atom", "v4"},
                                                         {"red", "v2"},
                                                         {"red", "v4"},
                                                         {"stmatrix"},
                                                         {"mma", "m16n8k16"},
                                                         {"mma", "m16n8k32"},
                                                         {"mma", "m16n8k64"},
                                                         {"mma", "f64"}};
  const Spelling& spelling = statement.spelling;
  const auto is_in = [&](const auto& row) { return all_of(row, [&](StringRef word) { return spelling.has(word); }); };
  const StringRef text = spelling.text;
  return text.contains("L2::") || text.contains("cluster") || any_of(newer, is_in) ||
         any_of(statement.body, may_need_sm80);
}

OwnInstructions find_own_instructions(Module& module) {
  OwnInstructions found;
  for (Function& function : module) {
    for (const CallInst* call : all<CallInst>(function)) {
      const StringRef name = callee_name(call);
      // Each architecture's special registers are as old as it is.
      const bool is_intrinsic = name.starts_with("llvm.nvvm.") && !name.starts_with("llvm.nvvm.read.ptx.sreg.");
      if (!call->isInlineAsm() && !is_intrinsic) continue;
      const DILocation* place = call->getDebugLoc();
      if (place != nullptr && place->getFilename().contains("/polykern/detail/")) continue;
      (is_intrinsic ? found.has_intrinsics : found.has_assembly) = true;
    }
  }
  return found;
}

void raise_version(std::string& text, unsigned version) {
  if (version >= open_version) return;
  const auto directive = [](unsigned tenths) { return formatv("\n.version {0}.{1}", tenths / 10, tenths % 10).str(); };
  text.replace(text.find(directive(version)), directive(version).size(), directive(open_version));
}

}  // namespace pk::compiler::ptx
