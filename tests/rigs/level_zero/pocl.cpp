#include "pocl.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "driver.hpp"

// OpenCL is opened at run time, so that the tests build without it.
#define PK_CL(name) reinterpret_cast<decltype(&(name))>(dlsym(library(), #name))

namespace pk::rig::pocl {
namespace {

void* library() {
  static void* handle = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (handle == nullptr) throw std::runtime_error("libOpenCL.so.1 was not found");
  return handle;
}

void check(cl_int code, const std::string& call) {
  if (code != CL_SUCCESS) throw std::runtime_error("PoCL: " + call + " failed with " + std::to_string(code));
}

// PoCL's exit handlers take away what a running kernel, or its compiler, needs.
void finish_running_commands() {
  const std::scoped_lock lock(state().mutex);
  state().is_exiting = true;
  state().changed.wait_for(state().mutex, std::chrono::seconds(10), [] { return state().running_commands == 0; });
}

// PoCL has two ways to run a block on one thread. "loops" can take hours to build tangled control flow,
// and "cbs" lets threads share some private arrays. It reads the variable at each build.
void choose_method(bool is_simple) {
  static char loops[] = "POCL_WORK_GROUP_METHOD=loops";
  static char continuations[] = "POCL_WORK_GROUP_METHOD=cbs";
  putenv(is_simple ? loops : continuations);
}

struct Session {
  Session() {
    cl_platform_id platform = nullptr;
    check(PK_CL(clGetPlatformIDs)(1, &platform, nullptr), "clGetPlatformIDs");
    check(PK_CL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr), "clGetDeviceIDs");
    cl_int code = CL_SUCCESS;
    context = PK_CL(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &code);
    check(code, "clCreateContext");
    const std::array<cl_queue_properties, 3> unordered{CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    queue = PK_CL(clCreateCommandQueueWithProperties)(context, device, unordered.data(), &code);
    check(code, "clCreateCommandQueueWithProperties");
  }

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  std::mutex arguments_mutex;
};

Session& session() {
  static auto* instance = new Session;
  return *instance;
}

}  // namespace

Program build(std::string_view spirv, bool is_simple) {
  choose_method(is_simple);
  cl_int code = CL_SUCCESS;
  cl_program created = PK_CL(clCreateProgramWithIL)(session().context, spirv.data(), spirv.size(), &code);
  check(code, "clCreateProgramWithIL");
  Program program(created, PK_CL(clReleaseProgram));
  code = PK_CL(clBuildProgram)(created, 0, nullptr, "", nullptr, nullptr);
  std::vector<char> log(1 << 16);
  PK_CL(clGetProgramBuildInfo)(created, session().device, CL_PROGRAM_BUILD_LOG, log.size() - 1, log.data(), nullptr);
  check(code, std::string("clBuildProgram (") + log.data() + ")");
  // Asking for the binary finishes the build now, by the chosen method.
  size_t size = 0;
  check(PK_CL(clGetProgramInfo)(created, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr), "clGetProgramInfo");
  check(std::atexit(finish_running_commands), "atexit");
  return program;
}

Kernel create_kernel(const Program& program, const char* name) {
  cl_int code = CL_SUCCESS;
  cl_kernel created = PK_CL(clCreateKernel)(program.get(), name, &code);
  check(code, "clCreateKernel");
  return {created, PK_CL(clReleaseKernel)};
}

uint32_t local_size_of(const Kernel& kernel) {
  cl_ulong size = 0;
  check(PK_CL(clGetKernelWorkGroupInfo)(kernel.get(), session().device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof size, &size,
                                        nullptr),
        "clGetKernelWorkGroupInfo");
  return size;
}

uint32_t concurrent_groups() {
  cl_uint threads = 0;
  check(PK_CL(clGetDeviceInfo)(session().device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, nullptr),
        "clGetDeviceInfo");
  return std::min(threads, 2U);
}

void run(const Kernel& kernel, const std::vector<Argument>& arguments, std::array<size_t, 3> grid,
         std::array<size_t, 3> block) {
  std::unique_lock lock(session().arguments_mutex);
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const auto& [kind, bytes] = arguments[index];
    if (kind == Argument::Kind::pointer) {
      void* pointer = nullptr;
      std::memcpy(static_cast<void*>(&pointer), bytes.data(), sizeof pointer);
      check(PK_CL(clSetKernelArgSVMPointer)(kernel.get(), index, pointer), "clSetKernelArgSVMPointer");
    } else {
      const void* value = kind == Argument::Kind::value ? bytes.data() : nullptr;
      check(PK_CL(clSetKernelArg)(kernel.get(), index, bytes.size(), value), "clSetKernelArg");
    }
  }
  const std::array threads{grid[0] * block[0], grid[1] * block[1], grid[2] * block[2]};
  cl_event done = nullptr;
  check(PK_CL(clEnqueueNDRangeKernel)(session().queue, kernel.get(), 3, nullptr, threads.data(), block.data(), 0,
                                      nullptr, &done),
        "clEnqueueNDRangeKernel");
  lock.unlock();
  check(PK_CL(clWaitForEvents)(1, &done), "clWaitForEvents");
  PK_CL(clReleaseEvent)(done);
}

}  // namespace pk::rig::pocl
