// nvcc only warns if device code reaches a host function through a __host__ __device__ one. Two kinds of such calls
// have a clear meaning: an empty constructor or destructor does nothing, and a function that never returns, such as
// exit, ends the thread with a fault.
#pragma once

namespace clang {
class CodeGenerator;
class FunctionDecl;
}  // namespace clang

namespace pk::compiler {

// Whether it is a constructor or a destructor with the body `{}`. It is for use before that body is parsed.
bool will_be_empty(const clang::FunctionDecl& function);

// For the finished module of device code.
void fault_at_host_exits(clang::CodeGenerator& generator);

}  // namespace pk::compiler
