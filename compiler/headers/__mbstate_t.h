// libc++ expects this type from the C library, and only names it.
#pragma once

struct mbstate_t {};
