// Runs LLD in this process, on files that exist only in memory.
#include <lld/Common/Driver.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/failure.hpp"
#include "compiler/resources.hpp"
#include "compiler/targets/native.hpp"

LLD_HAS_DRIVER(elf)

namespace pk::compiler {
namespace {

using namespace llvm;

int memory_file(StringRef contents) {
  const int descriptor = memfd_create("polykern", 0);
  if (descriptor < 0)
    fail("the compiler could not make a file in memory: " + errnoAsErrorCode().message(), PK_ERROR_INTERNAL);
  raw_fd_ostream(descriptor, /*shouldClose=*/false) << contents;
  return descriptor;
}

std::string path_of(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

}  // namespace

std::string link_shared_object(StringRef object, ArrayRef<StringRef> libraries) {
  std::vector<std::string> inputs{path_of(memory_file(object))};
  for (const StringRef library : libraries) inputs.push_back(path_of(memory_file(resource(library))));
  std::vector<const char*> arguments{"ld.lld", "-shared", "-Bsymbolic", "--threads=1", "-z", "now", "-o", "-"};
  // An object among the libraries is left out unless it is needed.
  arguments.insert(arguments.end(), {inputs.front().c_str(), "--start-lib"});
  for (const std::string& input : drop_begin(inputs)) arguments.push_back(input.c_str());
  arguments.push_back("--end-lib");

  // LLD replaces an output file by renaming, which a file in memory does not allow.
  const int output = memory_file("");
  dup2(output, STDOUT_FILENO);
  std::string problem;
  raw_string_ostream stream(problem);
  if (lld::lldMain(arguments, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode != 0) fail(problem);
  outs().flush();
  dup2(STDERR_FILENO, STDOUT_FILENO);
  const auto linked = MemoryBuffer::getFile(path_of(output));
  if (!linked) fail("the linker's output could not be read: " + linked.getError().message(), PK_ERROR_INTERNAL);
  return (*linked)->getBuffer().str();
}

}  // namespace pk::compiler

// LLD starts every target that LLVM was built with. Empty definitions keep the unused ones out.
#define PK_OMIT_TARGET(name)                            \
  extern "C" void LLVMInitialize##name##TargetInfo() {} \
  extern "C" void LLVMInitialize##name##Target() {}     \
  extern "C" void LLVMInitialize##name##TargetMC() {}   \
  extern "C" void LLVMInitialize##name##AsmPrinter() {} \
  extern "C" void LLVMInitialize##name##AsmParser() {}
#include "omitted_targets.inc"
