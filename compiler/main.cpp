// polykern-compiler: one request on standard input, one reply on standard output (format/protocol.hpp).
// For polykern-nvcc, it takes a command line instead (programs/build_object.hpp).
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <stdexcept>
#include <string_view>

#include "compiler/caps.hpp"
#include "compiler/compile.hpp"
#include "compiler/failure.hpp"
#include "compiler/programs/build_object.hpp"
#include "compiler/resources.hpp"

namespace pk::compiler {
namespace {

void* volatile skipped = nullptr;

// A small compile spends a third of its time in page faults, most of them on the heap. This runs
// before LLVM's own constructors, which already fill much of it.
__attribute__((constructor(101))) void grow_heap_in_huge_pages() {
  constexpr int huge_page = 2 << 20;
  constexpr int step = 32 << 20;
  mallopt(M_TOP_PAD, step);
  mallopt(M_MMAP_THRESHOLD, step);
  mallopt(M_TRIM_THRESHOLD, 2 * step);
  // A block that ends just before a huge page's start extends the heap, and makes the next begin there.
  constexpr int margin = 4096;
  skipped = std::malloc(margin);
  const auto now = reinterpret_cast<uintptr_t>(skipped);
  const uintptr_t start = llvm::alignTo(now + huge_page, huge_page);
  skipped = std::malloc(start - now - margin - margin / 8);
  madvise(reinterpret_cast<void*>(start), step, MADV_HUGEPAGE);  // NOLINT(performance-no-int-to-ptr)
}

// `--headers DIR` and `--math FILE` try changes to those parts without a rebuild.
bool apply_arguments(llvm::ArrayRef<char*> arguments) {
  for (; arguments.size() >= 2; arguments = arguments.drop_front(2)) {
    const std::string_view option = arguments[0];
    if (option != "--headers" && option != "--math") return false;
    override_resource(option == "--math" ? "math.bc" : "include", arguments[1]);
  }
  return arguments.empty();
}

}  // namespace
}  // namespace pk::compiler

int main(int argc, char** argv) {
  using namespace pk::compiler;
  llvm::install_fatal_error_handler(
      [](void*, const char* reason, bool) { fail(llvm::Twine("LLVM gave up: ") + reason); });
  if (argc > 1 && std::string_view(argv[1]) == "--build-object") build_object({argv + 2, argv + argc});
  if (!apply_arguments({argv + 1, argv + argc}) || isatty(STDIN_FILENO) != 0) {
    llvm::errs() << "libpolykern starts this program. To compile a file, use `polykern compile`.\n";
    return 2;
  }
  reserve_reply_channel();
  cap_resources();
  const auto input = llvm::MemoryBuffer::getSTDIN();
  if (!input) fail("the compiler could not read its request: " + input.getError().message(), PK_ERROR_INTERNAL);
  pk::format::Request request;
  try {
    request = pk::format::decode_request((*input)->getBuffer());
  } catch (const std::runtime_error& error) {
    fail(llvm::Twine("the compiler is of another version than the library: ") + error.what(), PK_ERROR_UNAVAILABLE);
  }
  if (!request.sources.empty()) cap_stack(request.sources.front().name);
  finish(compile(request));
}
