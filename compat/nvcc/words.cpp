#include "compat/nvcc/words.hpp"

#include <stdexcept>

namespace pk::nvcc {

Words split_words(std::string_view text) {
  Words words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote == 0 && std::string_view(" \t\r\n").find(letter) != std::string_view::npos) {
      is_in_word = false;
      continue;
    }
    if (!is_in_word) words.emplace_back();
    is_in_word = true;
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (letter == '\\' && next != 0 && (quote == 0 || (quote == '"' && (next == '"' || next == '\\')))) {
      words.back() += text[++at];
    } else if (quote != 0 ? letter == quote : letter == '"' || letter == '\'') {
      quote = quote != 0 ? '\0' : letter;
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw std::runtime_error("a quote is not closed in `" + std::string(text) + "`");
  return words;
}

Words split_list(std::string_view text) {
  Words items(1);
  bool is_quoted = false;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (text.substr(at).starts_with("\\,")) {
      items.back() += text[++at];
    } else if (letter == ',' && !is_quoted && depth <= 0) {
      items.emplace_back();
    } else {
      is_quoted ^= letter == '"';
      if (!is_quoted && (letter == '[' || letter == '(')) ++depth;
      if (!is_quoted && (letter == ']' || letter == ')')) --depth;
      items.back() += letter;
    }
  }
  std::erase(items, "");
  return items;
}

std::string join_words(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += ' ';
    // CMake looks for the toolkit's library folder in quotes.
    const bool is_plain = !word.empty() && !word.starts_with("-L") &&
                          word.find_first_of(" \t\r\n\"'\\$`*?[]()<>|&;#~") == std::string::npos;
    if (is_plain) {
      text += word;
      continue;
    }
    text += '"';
    for (const char letter : word) {
      if (std::string_view("\"\\$`").find(letter) != std::string_view::npos) text += '\\';
      text += letter;
    }
    text += '"';
  }
  return text;
}

}  // namespace pk::nvcc
