#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pk::cli {

// JSON whose numbers are still text, so that each is rounded once, to the type that receives it.
struct Json {
  enum class Kind { scalar, array, object };

  Kind kind = Kind::scalar;
  std::string text;  // of a number, string, boolean or null
  std::vector<Json> items;
  std::string key;  // within an object
};

// Throws std::runtime_error.
Json parse_json(std::string_view text);

std::string json_string(std::string_view text);

}  // namespace pk::cli
