// What the test's shared library exports.
#pragma once

#include "../../taking_turns.hpp"

namespace suite::pages::child {

/// Each copy of the library has its own copy of umem's code, and so its own signal handler.
struct library_calls {
    coarse_heap (*make_heap)(const device&);
    /// A closed block whose first int is `value`.
    int* (*produce)(const coarse_heap&, const queue&, int value);
};

} // namespace suite::pages::child
