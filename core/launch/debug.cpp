#include "core/launch/debug.hpp"

#include "core/launch/launch.hpp"
#include "support/process.hpp"

namespace pk::core {
namespace {

using detail::Extent;

Extent whole(const Buffer& buffer) { return {buffer.memory.address, buffer.memory.address + buffer.size}; }

}  // namespace

bool debugging() {
  static const bool enabled = is_switched_on("POLYKERN_DEBUG");
  return enabled;
}

std::vector<Extent> extents_of(const PackedArguments& packed, std::span<const pk_arg> args) {
  std::vector<Extent> extents;
  for (const pk_arg& arg : args) {
    if (arg.kind != PK_ARG_BUFFER) continue;
    const Extent buffer = whole(*packed.buffers()[extents.size()]);
    const uint64_t start = buffer.start + arg.offset;
    extents.push_back(arg.size == PK_WHOLE_SIZE || arg.size == 0 ? buffer : Extent{start, start + arg.size});
  }
  return extents;
}

void launch_and_wait(Queue& queue, const Kernel& kernel, const pk_plugin_launch& launch, std::byte* arguments,
                     std::span<const Access> accesses, std::vector<Extent> extents) {
  // So that what goes wrong from here on is this kernel's doing.
  queue.finish();
  // Kernels may reach these without taking them as arguments.
  std::ranges::copy(queue.device().addresses().extents(), std::back_inserter(extents));
  const detail::ExtentTable table{extents.data(), extents.size(), launch.dynamic_shared_size};
  set_launch_field(kernel, arguments, detail::LaunchField::extents, reinterpret_cast<uintptr_t>(&table));
  try {
    {
      Submission submission(queue, accesses, kernel.messages);
      set_queue_fields(kernel, arguments, submission);
      submission.launch(launch, kernel.name);
    }
    queue.finish();
  } catch (const Error& error) {
    if (error.code == PK_ERROR_KERNEL_FAULT) throw;
    fail(error.code, "{}: {}", kernel.name, error.what());
  }
}

}  // namespace pk::core
