// Runs other programs.
#pragma once

#include "compat/nvcc/words.hpp"

namespace pk::nvcc {

// A program that has failed, and has said why itself.
struct Failed {
  int status;
};

// These look for the program in PATH. They throw Failed, or std::runtime_error if it can't start or is killed.
void run(const Words& command);
// Gives what it wrote to standard error.
std::string run_for_messages(const Words& command);

}  // namespace pk::nvcc
