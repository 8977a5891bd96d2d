// A kernel's arguments, made from the words after `--`.
#pragma once

#include <deque>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "json.hpp"
#include "library.hpp"
#include "npy.hpp"

namespace pk::cli {

struct ArgumentBuffer {
  std::string name;  // the parameter's, or a path inside it such as "view.data"
  const pk_type* element;
  bool writable;
  uint64_t size;
  Owned<pk_buffer> handle;
  std::optional<NpyLayout> layout;  // of the .npy file that it came from
};

class Arguments {
 public:
  // With `nudges`, each float is moved in its last place, at random.
  Arguments(pk_device device, pk_queue queue, const pk_kernel_info& kernel, const std::vector<std::string>& words,
            std::mt19937_64* nudges);

  const std::vector<pk_arg>& args() const { return args_; }
  const std::vector<ArgumentBuffer>& buffers() const { return buffers_; }

 private:
  struct Contents {
    std::string bytes;
    std::optional<NpyLayout> layout;
  };

  std::string encode_elements(const std::string& path, const pk_type& element, const Json& list);
  Contents load(const std::string& path, const pk_type& pointer, const std::string& file);
  pk_arg make_arg(const std::string& name, const pk_type& type, const Json& value);
  void encode_value(const std::string& path, const pk_type& type, const Json& value, char* bytes);
  const ArgumentBuffer& add_buffer(const std::string& path, const pk_type& pointer, const Json& value);

  pk_device device_;
  pk_queue queue_;
  uint64_t memory_size_;
  std::mt19937_64* nudges_;
  std::vector<std::string> open_files_;  // JSON files, each of which names the next
  std::vector<pk_arg> args_;
  std::vector<ArgumentBuffer> buffers_;
  std::deque<std::string> values_;  // that `args_` point to
};

}  // namespace pk::cli
