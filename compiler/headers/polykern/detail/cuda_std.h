// libcu++'s copies of the standard headers are the standard headers.
#pragma once

namespace cuda::std {
using namespace ::std;
}
