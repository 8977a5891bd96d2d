// Polykern for C++17 and later: handles that release themselves, exceptions, and typed buffers and launches.
//
// It is a header alone, over the C headers, whose rules hold here too. A copy of an object refers
// to the same thing, and the last copy releases it. A failure throws pk::Error. For any other C function, pass get()
// and wrap the call in pk::check.
#ifndef POLYKERN_POLYKERN_HPP
#define POLYKERN_POLYKERN_HPP

#include <polykern/cpp/array.hpp>
#include <polykern/cpp/buffer.hpp>
#include <polykern/cpp/fft.hpp>
#include <polykern/cpp/handle.hpp>
#include <polykern/cpp/launch.hpp>
#include <polykern/cpp/linalg.hpp>
#include <polykern/cpp/module.hpp>
#include <polykern/cpp/product.hpp>
#include <polykern/cpp/queue.hpp>
#include <polykern/cpp/texture.hpp>

#endif
