#include "compiler/programs/build_object.hpp"

#include <llvm/Support/thread.h>
#include <unistd.h>

#include <list>

#include "compiler/compile.hpp"
#include "compiler/failure.hpp"
#include "compiler/programs/openmp.hpp"
#include "compiler/programs/registration.hpp"
#include "format/embedded.hpp"
#include "format/sealed.hpp"

namespace pk::compiler {
namespace {

SourceOptions read_options(llvm::ArrayRef<char*> arguments) {
  SourceOptions options;
  while (!arguments.empty()) {
    llvm::StringRef word = arguments.consume_front();
    if (word == "--") break;
    if (word.consume_front("--target=")) {
      options.targets.push_back(word.str());
    } else if (word.consume_front("--output=")) {
      options.output = word;
    } else if (uint32_t number = 0; word.consume_front("--cuda-arch=") && !word.getAsInteger(10, number)) {
      options.cuda_archs.push_back(number);
    } else if (word.consume_front("--specific-arch=") && !word.getAsInteger(10, number)) {
      options.specific_archs.insert(number);
    } else if (word == "--relocatable") {
      options.is_relocatable = true;
    } else if (word == "--fast-math") {
      options.flags |= PK_COMPILE_FAST_MATH;
    } else if (word == "--debug") {
      options.flags |= PK_COMPILE_DEBUG;
    } else if (word == "--no-fma") {
      options.fuses = false;
    } else if (word == "--stream-per-thread") {
      options.has_stream_per_thread = true;
    } else {
      fail("the compiler does not know `" + word + "`; it is of another version than polykern-nvcc");
    }
  }
  options.arguments.assign(arguments.begin(), arguments.end());
  llvm::sort(options.cuda_archs);
  return options;
}

llvm::thread start(ClangPass& pass) {
  constexpr unsigned stack_size = 64 << 20;
  return llvm::thread(std::optional(stack_size), [&pass] { pass.run(); });
}

// The first is the portable one. Further ones are needed only if the source tells architectures apart.
std::list<ClangPass> run_device_passes(const SourceOptions& options, format::Embedded& embedded) {
  std::list<ClangPass> passes;
  start(passes.emplace_back(options, format::portable_cuda_arch)).join();
  embedded.passes.push_back({format::portable_cuda_arch, 0});
  for (const uint32_t cuda_arch : options.cuda_archs) {
    const bool differs = (passes.front().depends_on_cuda_arch() || options.specific_archs.contains(cuda_arch)) &&
                         cuda_arch != format::portable_cuda_arch;
    if (passes.back().has_failed()) break;
    embedded.passes.push_back({cuda_arch, differs ? static_cast<uint32_t>(passes.size()) : 0});
    if (differs) start(passes.emplace_back(options, cuda_arch)).join();
  }
  return passes;
}

// Gives the symbols of the portable pass.
DeviceSymbols store(const std::list<ClangPass>& passes, const SourceOptions& options, format::Embedded& embedded) {
  DeviceSymbols all;
  for (const ClangPass& pass : passes) {
    DeviceSymbols symbols = prepare_for_storing(*pass.module(), pass.interface(), options.is_relocatable);
    if (&pass == &passes.front()) all = std::move(symbols);
    embedded.codes.push_back(store_code(*pass.module(), pass.interface()));
  }
  return all;
}

void finish_for_targets(const SourceOptions& options, format::Embedded& embedded) {
  for (const Target& target : parse_targets(options.targets, /*for_bundle=*/true)) {
    const format::DevicePass& pass = embedded.pass_for(target.name);
    const format::Request request{.sources = {{embedded.name, embedded.codes[pass.code]}},
                                  .targets = {target.name},
                                  .flags = embedded.flags,
                                  .is_embedded = true};
    for (format::Image& image : compile(request).images) {
      if (image.target == target.name) embedded.finished.push_back({pass.cuda_arch, std::move(image)});
    }
  }
}

}  // namespace

void build_object(llvm::ArrayRef<char*> arguments) {
  report_failures_as_text();
  const SourceOptions options = read_options(arguments);
  ClangPass host(options, 0);
  llvm::thread host_thread = start(host);
  format::Embedded embedded{.flags = options.flags};
  const std::list<ClangPass> passes = run_device_passes(options, embedded);
  host_thread.join();

  // The host's pass reads the device code too, so most messages would come twice.
  if (host.has_failed()) fail(host.messages());
  llvm::errs() << host.messages();
  if (passes.back().has_failed()) fail(passes.back().messages());
  for (const ClangPass& pass : passes) host.add_dependencies_of(pass);

  if (host.module() != nullptr) {
    embedded.name = host.module()->getSourceFileName();
    host.add_managed_locals_of(passes);
    const DeviceSymbols symbols = store(passes, options, embedded);
    const bool is_needed = options.is_relocatable || !host.handles().empty();
    if (!options.targets.empty()) finish_for_targets(options, embedded);
    register_device_code(host, options, is_needed ? format::embedded_seal.close(format::encode(embedded)) : "",
                         symbols);
    adapt_openmp(*host.module());
    host.write_object(llvm::is_contained(options.arguments, "-S"));
  }
  host.write_dependencies();
  llvm::outs().flush();
  // Tearing down LLVM's state would only make the caller wait.
  _exit(0);
}

}  // namespace pk::compiler
