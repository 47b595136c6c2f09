#pragma once

#include <source_location>

namespace umem {

/// The last argument of calls that a checked heap's report names. A runtime may pass its caller's.
using call_site = std::source_location;

} // namespace umem
