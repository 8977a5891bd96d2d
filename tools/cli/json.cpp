#include "json.hpp"

#include <nlohmann/json.hpp>

#include "library.hpp"

namespace pk::cli {
namespace {

constexpr size_t max_depth = 100;

class Builder final : public nlohmann::json::json_sax_t {
 public:
  Json take() { return std::move(open_.front().items.front()); }

  bool null() override { return add("null"); }
  bool boolean(bool value) override { return add(value ? "true" : "false"); }
  // The parser calls this one only after a minus sign.
  bool number_integer(int64_t value) override { return add(value == 0 ? "-0" : std::to_string(value)); }
  bool number_unsigned(uint64_t value) override { return add(std::to_string(value)); }
  bool number_float(double, const std::string& text) override { return add(text); }
  bool string(std::string& text) override { return add(text); }
  bool binary(binary_t&) override { return false; }
  bool start_object(size_t) override { return open(Json::Kind::object); }
  bool start_array(size_t) override { return open(Json::Kind::array); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(std::string& name) override {
    key_ = name;
    return true;
  }

  bool parse_error(size_t position, const std::string&, const nlohmann::json::exception& error) override {
    const std::string_view message = error.what();
    fail("not valid JSON at character {} ({:.200}); write it like [1, 2.5, \"NaN\"]", position,
         message.substr(message.find("] ") + 2));
  }

 private:
  bool add(std::string text) {
    open_.back().items.push_back({.text = std::move(text), .key = std::exchange(key_, {})});
    return true;
  }

  bool open(Json::Kind kind) {
    if (open_.size() > max_depth) fail("the JSON is nested more than {} deep", max_depth);
    open_.push_back({.kind = kind, .key = std::exchange(key_, {})});
    return true;
  }

  bool close() {
    open_[open_.size() - 2].items.push_back(std::move(open_.back()));
    open_.pop_back();
    return true;
  }

  std::vector<Json> open_{1};
  std::string key_;
};

}  // namespace

Json parse_json(std::string_view text) {
  // The parser would take it for the end.
  if (text.find('\0') != std::string::npos) fail("not valid JSON, since it holds a zero byte; save it as UTF-8 text");
  Builder builder;
  nlohmann::json::sax_parse(text, &builder);
  return builder.take();
}

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace pk::cli
