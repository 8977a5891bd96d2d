// A kernel's arguments, made from the words after `--`.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "json.hpp"
#include "library.hpp"

namespace pk::cli {

struct ArgumentBuffer {
  std::string name;  // the parameter's, or a path inside it such as "view.data"
  const pk_type* element;
  bool writable;
  uint64_t size;
  Owned<pk_buffer> handle;
};

class Arguments {
 public:
  Arguments(pk_device device, pk_queue queue, const pk_kernel_info& kernel, const std::vector<std::string>& words);

  const std::vector<pk_arg>& args() const { return args_; }
  const std::vector<ArgumentBuffer>& buffers() const { return buffers_; }

 private:
  pk_arg make_arg(const std::string& name, const pk_type& type, const Json& value);
  void encode_value(const std::string& path, const pk_type& type, const Json& value, char* bytes);
  const ArgumentBuffer& add_buffer(const std::string& path, const pk_type& pointer, const Json& value);

  pk_device device_;
  pk_queue queue_;
  uint64_t memory_size_;
  std::vector<pk_arg> args_;
  std::vector<ArgumentBuffer> buffers_;
  std::deque<std::string> values_;  // that `args_` point to
};

}  // namespace pk::cli
