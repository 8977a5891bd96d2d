// A fixture: the `polykern` command in a folder of its own, which holds saxpy.cu.
#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>
#include <vector>

#include "support/process.hpp"

namespace pk::test {

using Words = std::vector<std::string>;

extern const std::string saxpy_source;

struct Command {
  Command() { folder.write("saxpy.cu", saxpy_source); }

  ProcessResult polykern(const Words& words) const;

  // Checks that it succeeds, and returns what it prints.
  std::string output_of(const Words& words) const;

  // Checks that it fails without a crash or a result, and that the message holds each of `parts`.
  void refuses(const Words& words, std::initializer_list<const char*> parts) const;

  ScratchDirectory folder;
  Words environment;  // NAME=VALUE
};

// The words of `polykern run` for one block of `threads`.
Words run_words(const std::string& file, const std::string& kernel, const Words& arguments, const Words& options = {},
                const std::string& threads = "4");

void check_holds(const std::string& text, std::initializer_list<const char*> parts);

}  // namespace pk::test
