#include "commands.hpp"
#include "compile_options.hpp"
#include "files.hpp"
#include "library.hpp"

namespace pk::cli {

void compile(const CompileCommand& command) {
  std::vector<pk_source> sources;
  for (const std::string& file : command.files) {
    refuse_to_overwrite(file, command.output);
    sources.push_back({.name = file.c_str()});
  }
  const std::vector<const char*> targets = c_strings(command.targets);
  const Owned<pk_blob> blob = with_compile_options(command.source, [&](const pk_compile_options* options) {
    return make(pk_blob_release, pk_compile, sources.data(), sources.size(), options, targets.data(), targets.size(),
                command.format);
  });

  const void* data = nullptr;
  uint64_t size = 0;
  check(pk_blob_get_data(blob.get(), &data, &size));
  const std::string_view bytes(static_cast<const char*>(data), size);
  if (command.output == "-") {
    print(bytes);
  } else {
    write_file(command.output, bytes);
  }
}

}  // namespace pk::cli
