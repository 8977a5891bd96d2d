// Compiles through the memory and disk caches.
#pragma once

#include <polykern/polykern.h>

#include <memory>
#include <span>

#include "format/protocol.hpp"

namespace pk::core {

// Reads the sources that are files. It leaves the targets and the format to the caller.
format::Request make_request(std::span<const pk_source> sources, const pk_compile_options* options);

// Throws the compiler's errors. The reply's images are checked. `driver` only adds to the cache key.
std::shared_ptr<const format::Reply> compile(format::Request request, std::string_view driver = {});

// The first file that is no longer as the compiler found it, or null.
const format::Dependency* changed_dependency(const format::Reply& reply);

// The reply to a request for `format`, as the caller gets it.
pk_blob make_output(const format::Reply& reply, pk_format format);

// What to ask the compiler for, when the caller wants `format`.
pk_format format_to_request(pk_format format);

}  // namespace pk::core
