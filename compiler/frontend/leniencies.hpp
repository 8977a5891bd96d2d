// What nvcc and g++ let through and Clang does not, for source modules and for whole programs. The hooks in
// lenient_marks.cpp, lenient_statements.cpp and host_calls.cpp do most of it, and need no call.
#pragma once

#include <array>

namespace clang {
class CompilerInstance;
}

namespace pk::compiler {

inline constexpr std::array lenient_options{"-fno-strict-return",
                                            "-Wno-c++11-narrowing",
                                            "-Wno-register",
                                            "-Wno-reserved-user-defined-literal",
                                            "-Wno-vla-cxx-extension",
                                            "-Wno-error=address-of-temporary",
                                            "-Wno-error=increment-bool",
                                            "-Wno-error=invalid-constexpr",
                                            "-Wno-error=missing-template-arg-list-after-template-kw",
                                            "-Wno-error=non-pod-varargs",
                                            "-Wno-error=parentheses",
                                            "-Wno-error=return-mismatch"};

// A function template may use a class that is completed only later. Clang can parse its body at the first use instead,
// but then sees later overloads too. So that is done only for the bodies in which a parse on this thread had an error
// about an incomplete type. These are for each error, after a parse, and before the next.
void note_incomplete_type(clang::CompilerInstance& clang, unsigned diagnostic);
bool put_off_templates();
void allow_late_templates(clang::CompilerInstance& clang);

}  // namespace pk::compiler
