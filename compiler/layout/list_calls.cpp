// A step of the build: compiles the samples beside this file, and prints each function of the compiler at its first
// call. The linker puts them together in that order. A compile calls a tenth of the functions, from all over the
// executable, and would otherwise spend up to a third of its time on mapping and unmapping their pages.
#include <elf.h>
#include <fcntl.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <span>
#include <string_view>

#include "compiler/compile.hpp"
#include "compiler/failure.hpp"

namespace pk::compiler {
namespace {

// The first byte of each function is a breakpoint until it has been reached.
constexpr char breakpoint = '\xcc';

// Plain memory, since the handler can't call a function that may itself begin with a breakpoint.
struct {
  uintptr_t start;
  const char* original;  // the code, in the file
  const char** names;    // for each byte of the code
  const char** called;
  size_t call_count;
} code;

// NOLINTBEGIN(performance-no-int-to-ptr)
extern "C" void note_call(int /*signal*/, siginfo_t* /*cause*/, void* context) {
  const uintptr_t address = --static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  *reinterpret_cast<char*>(address) = code.original[address - code.start];
  code.called[code.call_count++] = code.names[address - code.start];
}

// This runs before LLVM's own constructors, whose calls count too.
__attribute__((constructor(101))) void set_breakpoints() {
  const int descriptor = open("/proc/self/exe", O_RDONLY);
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return;
  const auto* file = static_cast<const char*>(mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0));
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(file);
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(file + header.e_shoff), header.e_shnum);
  const auto text = std::ranges::max_element(
      sections, {}, [](const Elf64_Shdr& section) { return section.sh_flags & SHF_EXECINSTR ? section.sh_size : 0; });
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  const uintptr_t page = text->sh_addr & -getpagesize();
  const size_t size = text->sh_addr + text->sh_size - page;
  if (table == sections.end() || mprotect(reinterpret_cast<void*>(page), size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return;

  const std::span symbols(reinterpret_cast<const Elf64_Sym*>(file + table->sh_offset),
                          table->sh_size / sizeof(Elf64_Sym));
  code = {text->sh_addr, file + text->sh_offset, static_cast<const char**>(calloc(text->sh_size, sizeof(char*))),
          static_cast<const char**>(calloc(symbols.size(), sizeof(char*))), 0};
  struct sigaction action{};
  action.sa_sigaction = note_call;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  for (const Elf64_Sym& symbol : symbols) {
    const char* name = file + sections[table->sh_link].sh_offset + symbol.st_name;
    // The C library blocks signals in places, and is in one piece anyway.
    const bool is_cpp = std::string_view(name).starts_with("_Z") || std::string_view(name).starts_with("_GLOBAL__sub");
    if (!is_cpp || ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx != text - sections.begin()) continue;
    code.names[symbol.st_value - code.start] = name;
    *reinterpret_cast<char*>(symbol.st_value) = breakpoint;
  }
}
// NOLINTEND(performance-no-int-to-ptr)

void compile_sample(const char* path, const char* target) {
  const auto source = llvm::MemoryBuffer::getFile(path);
  if (!source) fail(path + (": " + source.getError().message()));
  const format::Request request{.sources = {{"sample.cu", (*source)->getBuffer().str()}}, .targets = {target}};
  format::encode(compile(format::decode_request(format::encode(request))));
}

}  // namespace
}  // namespace pk::compiler

// The arguments are the file to write, and the samples from the smallest up.
int main(int argc, char** argv) {
  using namespace pk::compiler;
  report_failures_as_text();
  if (code.called == nullptr) std::fputs("the compiler's calls can't be traced here, so it will be slower\n", stderr);
  for (const char* target : {"cuda:sm_90", "vulkan", "cpu:x86-64-v3", "hip:gfx1100"}) {
    for (const char* sample : std::span(argv + 2, argv + argc)) compile_sample(sample, target);
  }
  std::FILE* list = std::fopen(argv[1], "w");
  if (list == nullptr) fail(llvm::Twine(argv[1]) + " can't be written");
  for (const char* name : std::span(code.called, code.call_count)) std::fprintf(list, "%s\n", name);
  _exit(std::fclose(list));
}
