#include "compiler/targets/native.hpp"

#include <polykern/polykern.h>

#include "compiler/passes/local_names.hpp"

namespace pk::compiler {
namespace {

using namespace llvm;

// No device of the vendor gives a thread more. NVIDIA's driver would only say that memory ran out, and
// AMD's code generator would overflow, and put the array into shared memory.
void refuse_huge_locals(Program& program) {
  const uint64_t limit = program.target.backend == Backend::cuda ? uint64_t{512} << 10 : uint64_t{2} << 20;
  for (Function& function : *program.module) {
    for (const AllocaInst* local : all<AllocaInst>(function)) {
      const auto size = local->getAllocationSize(function.getDataLayout());
      if (!size || *size <= limit) continue;
      fail_at(declaration_of(*local), describe(*local) + " takes " + Twine(size->getFixedValue()) +
                                          " bytes, and a thread's local variables on " + program.target.name +
                                          " can't take more than " + Twine(limit >> 10) +
                                          " KiB; pass a buffer instead");
    }
  }
}

}  // namespace

void optimize_for_gpu(Program& program, const Machine& machine, AtomicLowering lower_atomics) {
  Module& module = *program.module;
  inline_users_of(module, [](const GlobalObject& object) {
    return object.getName() == "__pk_launch_field" || object.getName() == "__pk_fault_at";
  });
  machine.run(module, full_optimization);
  check_portable(program);
  refuse_huge_locals(program);
  if (!calls_to(module, "__pk_fault_at").empty()) {
    lower_faults(program);
    inline_late_calls(program, machine);
    machine.run(module, "function(simplifycfg)");
  }
  for (Function& function : module) lower_atomics(function, program.target);
  pass_launch_fields_as_parameters(program);
}

bool write_text(Program& program, const Machine& machine) {
  const uint32_t format = program.request.format;
  if (format == PK_FORMAT_LLVM) program.text = as_text(*program.module);
  if (format == PK_FORMAT_ASSEMBLY) program.text = machine.assembly(*program.module);
  return format == PK_FORMAT_LLVM || format == PK_FORMAT_ASSEMBLY;
}

}  // namespace pk::compiler
