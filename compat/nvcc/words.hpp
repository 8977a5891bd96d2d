// How nvcc takes text apart. Bad text throws std::runtime_error.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pk::nvcc {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

// At white space, with a shell's quotes and backslashes. Nothing is expanded.
Words split_words(std::string_view text);

// At commas, except in quotes or brackets, or after a backslash.
Words split_list(std::string_view text);

// As a shell would need them.
std::string join_words(const Words& words);

}  // namespace pk::nvcc
