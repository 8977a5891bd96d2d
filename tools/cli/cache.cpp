#include "commands.hpp"
#include "json.hpp"
#include "library.hpp"
#include "outputs.hpp"

namespace pk::cli {

void show_cache(bool as_json) {
  pk_cache_info cache{.struct_size = sizeof cache};
  check(pk_cache_get_info(&cache));
  const bool has_folder = cache.path[0] != '\0';
  if (as_json) {
    print(fmt::format("{{\"path\": {}, \"entry_count\": {}, \"size\": {}, \"size_limit\": {}}}\n",
                      has_folder ? json_string(cache.path) : "null", cache.entry_count, cache.size, cache.size_limit));
  } else {
    print(fmt::format("folder   {}\nentries  {}\nsize     {:.2f} MiB, of at most {} MiB\n",
                      has_folder ? cache.path : "none; set POLYKERN_CACHE_DIR or HOME", cache.entry_count,
                      static_cast<double>(cache.size) / 0x1p20, cache.size_limit >> 20));
  }
}

void clear_cache() { check(pk_cache_clear()); }

}  // namespace pk::cli
