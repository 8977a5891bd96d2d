// Lets Polykern's headers be C++20 in a source that is compiled as an earlier C++.
#pragma once

namespace clang {
class CompilerInstance;
}

namespace pk::compiler {

// The source's own standard can't just be raised: C++20 has more keywords, and other rules for aggregates,
// comparisons and u8 literals. So this switches the parser over while it is inside those headers.
void switch_dialect_in_our_headers(clang::CompilerInstance& clang);

}  // namespace pk::compiler
