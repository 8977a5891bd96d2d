// PoCL, through the OpenCL loader.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include "peers/library.hpp"
#include "peers/peers.hpp"

#define PK_OPENCL(function, ...) check(PK_LOADED(function)(__VA_ARGS__), #function)
#define PK_OPENCL_CREATE(function, ...) create(PK_LOADED(function), #function, __VA_ARGS__)

namespace pk::bench {
namespace {

const Library& library() {
  static const Library opened{"libOpenCL.so.1"};
  return opened;
}

void check(cl_int result, const char* call) {
  if (result != 0) throw std::runtime_error(std::string(call) + " failed with OpenCL error " + std::to_string(result));
}

template <class Function, class... Arguments>
auto create(Function function, const char* call, Arguments... arguments) {
  cl_int result = 0;
  const auto handle = function(arguments..., &result);
  check(result, call);
  return handle;
}

cl_mem buffer_of(const Memory& memory) { return static_cast<cl_mem>(memory.get()); }

class PoclLaunch final : public Launch {
 public:
  PoclLaunch(cl_command_queue queue, cl_program program, const Call& call)
      : queue_(queue),
        kernel_(PK_OPENCL_CREATE(clCreateKernel, program, call.kernel.c_str()), PK_LOADED(clReleaseKernel)) {
    for (size_t axis = 0; axis < 3; ++axis) {
      local_[axis] = call.shape.block[axis];
      global_[axis] = local_[axis] * call.shape.grid[axis];
    }
    for (cl_uint index = 0; index < call.arguments.size(); ++index) {
      const Argument& argument = call.arguments[index];
      cl_mem buffer = buffer_of(argument.memory);
      PK_OPENCL(clSetKernelArg, kernel_.get(), index, buffer != nullptr ? sizeof buffer : argument.value.size,
                buffer != nullptr ? &buffer : argument.bytes());
    }
  }

  void enqueue() override {
    PK_OPENCL(clEnqueueNDRangeKernel, queue_, kernel_.get(), 3, nullptr, global_.data(), local_.data(), 0, nullptr,
              nullptr);
  }

 private:
  cl_command_queue queue_;
  std::shared_ptr<_cl_kernel> kernel_;
  std::array<size_t, 3> global_{};
  std::array<size_t, 3> local_{};
};

// Its context and queue last as long as the process.
class Pocl final : public Runtime {
 public:
  Pocl(std::string name, cl_device_id device)
      : Runtime(std::move(name)),
        context_(PK_OPENCL_CREATE(clCreateContext, nullptr, 1, &device, nullptr, nullptr)),
        queue_(PK_OPENCL_CREATE(clCreateCommandQueueWithProperties, context_, device, nullptr)) {}

  std::unique_ptr<Launch> bind(const Call& call) override {
    const std::string source = kernel_source(call.file + ".cl");
    const char* text = source.c_str();
    const std::shared_ptr<_cl_program> program(PK_OPENCL_CREATE(clCreateProgramWithSource, context_, 1, &text, nullptr),
                                               PK_LOADED(clReleaseProgram));
    // Polykern's kernels may contract a * b + c too.
    PK_OPENCL(clBuildProgram, program.get(), 0, nullptr, "-cl-mad-enable", nullptr, nullptr);
    return std::make_unique<PoclLaunch>(queue_, program.get(), call);
  }

  void wait() override { PK_OPENCL(clFinish, queue_); }

  Memory allocate(uint64_t size) override {
    return {PK_OPENCL_CREATE(clCreateBuffer, context_, CL_MEM_READ_WRITE, size, nullptr),
            PK_LOADED(clReleaseMemObject)};
  }

  void write(const Memory& memory, const void* source, uint64_t size) override {
    PK_OPENCL(clEnqueueWriteBuffer, queue_, buffer_of(memory), CL_TRUE, 0, size, source, 0, nullptr, nullptr);
  }

  void read(const Memory& memory, uint64_t offset, void* destination, uint64_t size) override {
    PK_OPENCL(clEnqueueReadBuffer, queue_, buffer_of(memory), CL_TRUE, offset, size, destination, 0, nullptr, nullptr);
  }

  void copy(const Memory& destination, uint64_t offset, const Memory& source, uint64_t size) override {
    PK_OPENCL(clEnqueueCopyBuffer, queue_, buffer_of(source), buffer_of(destination), 0, offset, size, 0, nullptr,
              nullptr);
  }

 private:
  cl_context context_;
  cl_command_queue queue_;
};

}  // namespace

std::unique_ptr<Runtime> open_pocl() {
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  PK_OPENCL(clGetPlatformIDs, platforms.size(), platforms.data(), &count);
  for (cl_uint index = 0; index < count && index < platforms.size(); ++index) {
    std::array<char, 1024> text{};
    PK_OPENCL(clGetPlatformInfo, platforms[index], CL_PLATFORM_VERSION, text.size(), text.data(), nullptr);
    // Such as "OpenCL 3.0 PoCL 7.1  Linux, ...".
    const std::string version = text.data();
    const size_t start = version.find("PoCL ");
    if (start == std::string::npos) continue;
    cl_device_id device = nullptr;
    PK_OPENCL(clGetDeviceIDs, platforms[index], CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
    return std::make_unique<Pocl>(version.substr(start, version.find('.', start) - start), device);
  }
  throw std::runtime_error("no OpenCL platform is PoCL");
}

}  // namespace pk::bench
