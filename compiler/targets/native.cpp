#include "compiler/targets/native.hpp"

#include <polykern/polykern.h>

namespace pk::compiler {

using namespace llvm;

void optimize_for_gpu(Program& program, const Machine& machine, AtomicLowering lower_atomics) {
  Module& module = *program.module;
  inline_users_of(module, [](const GlobalObject& object) {
    return object.getName() == "__pk_launch_field" || object.getName() == "__pk_fault_at";
  });
  machine.run(module, full_optimization);
  check_portable(program);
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
