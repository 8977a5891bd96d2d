#include "targets/images.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/compile/bundle.hpp"
#include "support/harness.hpp"
#include "support/process.hpp"
#include "support/saved_module.hpp"

namespace pk::test {
namespace {

std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers;
  for (const std::string& string : strings) pointers.push_back(string.c_str());
  return pointers;
}

pk_status compile(const SavedModule& module, const char* target, pk_blob* bundle) {
  const pk_source source{.name = module.path.c_str()};
  const Options options{c_strings(module.instantiations), c_strings(module.defines), module.flags};
  const pk_compile_options converted = options.convert();
  return pk_compile(&source, 1, &converted, &target, 1, PK_FORMAT_BUNDLE, bundle);
}

}  // namespace

void for_each_image(const std::string& target, const std::function<void(const format::Image&)>& check, Share share) {
  const char* directory = std::getenv("POLYKERN_TEST_DUMP");
  REQUIRE_MESSAGE(directory != nullptr, "set POLYKERN_TEST_DUMP, here and for polykern-conformance before");
  const std::vector<SavedModule> modules = load_saved_modules(directory);
  REQUIRE(!modules.empty());
  if (std::getenv("POLYKERN_TEST_FULL") != nullptr) share = {};
  for (size_t index = share.index; index < modules.size(); index += share.count) {
    const SavedModule& module = modules[index];
    INFO(module.path, " for ", target);
    pk_blob created = nullptr;
    pk_status status = compile(module, target.c_str(), &created);
    if (status != PK_OK) {
      const bool may_be_refused = !module.portable && pk_status_code(status) == PK_ERROR_COMPILE;
      CHECK_MESSAGE(may_be_refused, std::string(pk_status_message(status)));
      continue;
    }
    for (const format::Image& image : core::read_bundle(take_blob(created))) check(image);
  }
}

void run_checker(std::vector<std::string> command, std::string_view code) {
  const ScratchDirectory folder;
  std::ranges::replace(command, std::string("{}"), folder.write("code", code));
  const ProcessResult result = run_process(command, folder.path());
  CHECK_MESSAGE(result.status == 0, command.front(), ": ", result.output, result.errors);
}

}  // namespace pk::test
