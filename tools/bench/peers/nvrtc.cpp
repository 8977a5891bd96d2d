// NVRTC with its default options, straight to a cubin.
#include "peers/library.hpp"
#include "peers/peers.hpp"

// Its header comes only with the whole toolkit.
extern "C" {
int nvrtcCreateProgram(void** program, const char* source, const char* name, int header_count,
                       const char* const* headers, const char* const* header_names);
int nvrtcCompileProgram(void* program, int option_count, const char* const* options);
int nvrtcGetProgramLogSize(void* program, size_t* size);
int nvrtcGetProgramLog(void* program, char* log);
int nvrtcGetCUBINSize(void* program, size_t* size);
int nvrtcGetCUBIN(void* program, char* cubin);
int nvrtcDestroyProgram(void** program);
}

namespace pk::bench {
namespace {

const Library& library() {
  static const Library opened{"libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so"};
  return opened;
}

std::string fetch(void* program, decltype(nvrtcGetCUBINSize)* get_size, decltype(nvrtcGetCUBIN)* get) {
  size_t size = 0;
  get_size(program, &size);
  std::string bytes(size, '\0');
  get(program, bytes.data());
  return bytes;
}

std::string compile(const std::string& source, const std::string& architecture) {
  const std::string option = "--gpu-architecture=" + architecture;
  const char* const option_text = option.c_str();
  void* program = nullptr;
  PK_LOADED(nvrtcCreateProgram)(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  const bool compiled = PK_LOADED(nvrtcCompileProgram)(program, 1, &option_text) == 0;
  std::string output = compiled ? fetch(program, PK_LOADED(nvrtcGetCUBINSize), PK_LOADED(nvrtcGetCUBIN))
                                : fetch(program, PK_LOADED(nvrtcGetProgramLogSize), PK_LOADED(nvrtcGetProgramLog));
  PK_LOADED(nvrtcDestroyProgram)(&program);
  if (!compiled) throw std::runtime_error("NVRTC: " + output);
  return output;
}

}  // namespace

CudaCompiler open_nvrtc() {
  library();
  return compile;
}

}  // namespace pk::bench
