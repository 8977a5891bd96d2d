// What Polykern adds to CUDA's language. docs/kernel-language.md describes it.
#pragma once

#include <polykern/detail/collectives.h>
#include <polykern/detail/complex_functions.h>
#include <polykern/detail/random.h>
#include <polykern/detail/slice.h>
