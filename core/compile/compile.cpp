#include "core/compile/compile.hpp"

#include <cstring>
#include <filesystem>
#include <list>

#include "core/compile/bundle.hpp"
#include "core/compile/compiler_process.hpp"
#include "core/compile/disk_cache.hpp"
#include "core/host/files.hpp"
#include "core/host/trace.hpp"
#include "format/limits.hpp"
#include "support/caller.hpp"
#include "support/handles.hpp"
#include "support/process.hpp"

namespace pk::core {
namespace {

using SharedReply = std::shared_ptr<const format::Reply>;

struct Blob {
  using Handle = pk_blob;
  static constexpr Kind handle_kind = Kind::blob;
  std::string bytes;
};

class MemoryCache {
 public:
  SharedReply find(const std::string& key) {
    const std::lock_guard lock(global_mutex(Lock::compiled));
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->reply;
  }

  void insert(const std::string& key, SharedReply reply, size_t size) {
    const std::lock_guard lock(global_mutex(Lock::compiled));
    std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; });
    entries_.push_front({key, std::move(reply), size});
    size_t total = 0;
    std::erase_if(entries_, [&](const Entry& entry) { return (total += std::max(entry.size, least_size)) > limit; });
  }

 private:
  static constexpr size_t limit = size_t{64} << 20;
  static constexpr size_t least_size = limit / 1024;  // which keeps the list short

  struct Entry {
    std::string key;
    SharedReply reply;
    size_t size;
  };
  std::list<Entry> entries_;  // the latest used first
};

SharedReply accept(format::Reply reply) {
  for (const format::Image& image : reply.images) {
    if (image.kernel_abi != format::kernel_abi_version) {
      throw std::runtime_error(text("is for kernel ABI {}, not {}", image.kernel_abi, format::kernel_abi_version));
    }
    check_image(image);
  }
  return std::make_shared<const format::Reply>(std::move(reply));
}

SharedReply find_cached(const std::string& key) {
  if (SharedReply known = immortal<MemoryCache>().find(key); known && changed_dependency(*known) == nullptr)
    return known;
  const std::optional<std::string> stored = disk_cache::load(key);
  if (!stored) return nullptr;
  try {
    SharedReply reply = accept(format::decode_reply(*stored));
    if (changed_dependency(*reply) != nullptr) return nullptr;
    immortal<MemoryCache>().insert(key, reply, stored->size());
    return reply;
  } catch (const std::runtime_error& error) {
    log("cache: an entry is ignored: {}", error.what());
    return nullptr;
  }
}

SharedReply run_compiler(const CompilerProgram& program, const format::Request& request) {
  const std::string& name = request.sources.at(0).name;
  const HostSpan span("compile", name);
  log("{}: compiling for {}", name, listed(request.targets));
  format::Reply reply = program.run(request);
  if (reply.code != PK_SUCCESS)
    throw Error(reply.code <= PK_ERROR_INTERNAL ? reply.code : pk_code{PK_ERROR_COMPILE}, reply.message);
  try {
    if (request.format == PK_FORMAT_BUNDLE && reply.images.empty()) throw std::runtime_error("holds no image");
    return accept(std::move(reply));
  } catch (const std::runtime_error& error) {
    fail(PK_ERROR_COMPILE, "{}: the compiler's reply {}; install the compiler of Polykern {}", name, error.what(),
         pk_version());
  }
}

std::vector<std::string> read_strings(const char* const* strings, uint64_t count, const char* name) {
  std::vector<std::string> result;
  for (const char* string : required_array(strings, count, name)) {
    if (string == nullptr) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "`{}[{}]` is null", name, result.size());
    result.emplace_back(string);
  }
  return result;
}

std::vector<format::Source> read_sources(std::span<const pk_source> sources, const char* what) {
  std::vector<format::Source> result;
  for (const pk_source& source : sources) {
    if (source.name == nullptr) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "{} {} has no name", what, result.size());
    constexpr uint64_t limit = format::max_source_size;
    if (source.text != nullptr && strnlen(source.text, limit + 1) > limit) {
      fail(PK_ERROR_OUT_OF_RANGE, "{} `{}` is past the limit of {} MiB", what, source.name, limit >> 20);
    }
    result.push_back({source.name, source.text != nullptr ? source.text : read_user_file(source.name, what, limit)});
  }
  return result;
}

pk_blob make_blob(std::string bytes) { return make_handle(std::make_shared<Blob>(Blob{std::move(bytes)})); }

std::string included_paths(const format::Reply& reply) {
  std::string paths;
  for (const format::Dependency& dependency : reply.dependencies) {
    if (!dependency.hash.empty()) paths += dependency.path + '\0';
  }
  return paths;
}

}  // namespace

format::Request make_request(std::span<const pk_source> sources, const pk_compile_options* options) {
  const pk_compile_options given = read_optional(options, "options");
  check_flags(given.flags, PK_COMPILE_FAST_MATH | PK_COMPILE_DEBUG);
  if (sources.empty()) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "there is no source");
  std::error_code gone;
  const std::string directory = std::filesystem::current_path(gone);
  return {.sources = read_sources(sources, "the source"),
          .headers = read_sources(required_array(given.headers, given.header_count, "headers"), "the header"),
          .include_dirs = read_strings(given.include_dirs, given.include_dir_count, "include_dirs"),
          .defines = read_strings(given.defines, given.define_count, "defines"),
          .instantiations = read_strings(given.instantiations, given.instantiation_count, "instantiations"),
          .directory = gone ? "/proc/self/cwd" : directory,
          .flags = given.flags};
}

// A source that looks for no file compiles alike in every working directory, so it has one entry.
std::shared_ptr<const format::Reply> compile(format::Request request, std::string_view driver) {
  const CompilerProgram program;
  std::string directory = std::exchange(request.directory, {});
  const std::string anywhere =
      text("compiled:{}:{}:{}:{}", format::hash(format::encode(request)), pk_version(), program.identity(), driver);
  const std::string here = anywhere + '\0' + directory;
  request.directory = std::move(directory);

  for (const std::string* key : {&anywhere, &here}) {
    if (SharedReply cached = find_cached(*key)) {
      log("{}: found in the cache", request.sources[0].name);
      return cached;
    }
  }
  SharedReply reply = run_compiler(program, request);
  const bool is_self_contained = reply->dependencies.empty() && request.include_dirs.empty();
  const std::string& key = is_self_contained ? anywhere : here;
  const std::string bytes = format::encode(*reply);
  immortal<MemoryCache>().insert(key, reply, bytes.size());
  disk_cache::store(key, bytes);
  return reply;
}

const format::Dependency* changed_dependency(const format::Reply& reply) {
  for (const format::Dependency& dependency : reply.dependencies) {
    const std::optional<std::string> contents = read_regular_file(dependency.path);
    if ((contents ? format::hash(*contents) : "") != dependency.hash) return &dependency;
  }
  return nullptr;
}

pk_blob make_output(const format::Reply& reply, pk_format format) {
  if (format == PK_FORMAT_INCLUDES) return make_blob(included_paths(reply));
  return make_blob(format == PK_FORMAT_BUNDLE ? write_bundle(reply.images) : reply.output);
}

pk_format format_to_request(pk_format format) {
  if (format > PK_FORMAT_INCLUDES) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "the format {} is unknown", format);
  return format == PK_FORMAT_INCLUDES ? pk_format{PK_FORMAT_BUNDLE} : format;
}

}  // namespace pk::core

using namespace pk::core;

pk_status pk_compile(const pk_source* sources, uint64_t source_count, const pk_compile_options* options,
                     const char* const* targets, uint64_t target_count, pk_format format, pk_blob* output) {
  return guard(__func__, [&] {
    pk_blob& result = cleared(output, "output");
    pk::format::Request request = make_request(required_array(sources, source_count, "sources"), options);
    request.targets = read_strings(targets, target_count, "targets");
    request.format = format_to_request(format);
    if (target_count == 0) fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "there is no target; pass one, or `all`");
    if (target_count > 1 && request.format != PK_FORMAT_BUNDLE) {
      fail<CallError>(PK_ERROR_INVALID_ARGUMENT, "only a bundle holds more than one target");
    }
    result = make_output(*compile(std::move(request)), format);
  });
}

pk_status pk_blob_get_data(pk_blob blob, const void** data, uint64_t* size) {
  return guard(__func__, [&] {
    clear(data, size);
    const Pin<Blob> pinned(blob);
    required(data, "data");
    *required(size, "size") = pinned->bytes.size();
    *data = pinned->bytes.c_str();
  });
}

pk_status pk_blob_release(pk_blob blob) { return release_handle<Blob>(__func__, blob); }
