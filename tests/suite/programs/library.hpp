// What the test's shared library exports.
#pragma once

#include "runtime.hpp"

#include <system_error>

namespace suite::programs {

/// Each copy of the library does these with its own copy of umem's code.
struct library_calls {
    runtime* (*open)(const device_arguments&, queue_handle);
    int* (*produce)(const runtime&, int value);
    int (*consume)(const runtime&, int* block);
    void (*close)(runtime*);
    void (*use_whole_interface)(const device_arguments&, queue_handle);
    void (*take_missing_value)();
    std::error_code (*make_code)(umem::errc);
    bool (*has_code)(std::error_code, umem::errc, std::errc);
};

} // namespace suite::programs
