#include "core/host/words.hpp"

#include <algorithm>

namespace pk::core {

std::vector<std::string_view> split(std::string_view list, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t start = 0; start <= list.size();) {
    const size_t end = std::min(list.find(separator, start), list.size());
    pieces.push_back(list.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string lower_case(std::string_view word) {
  std::string result(word);
  for (char& letter : result) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  return result;
}

}  // namespace pk::core
