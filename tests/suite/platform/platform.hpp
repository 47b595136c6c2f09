// What the suite does with a driver other than through umem. Each platform has the names of
// opencl.hpp, which documents them.
#pragma once

#if defined(UMEM_SUITE_OPENCL)
#include "opencl.hpp"
#elif defined(UMEM_SUITE_LEVEL_ZERO)
#include "level_zero.hpp"
#else
#include "hip.hpp"
#endif

#ifndef UMEM_SUITE_OPENCL
#include <support/kernels/twins.hpp>
#endif

namespace suite {

/// One session for the whole process, since a GPU takes long to make one.
inline platform::session& the_session() {
    // Never destroyed: drivers may unload first.
    static auto* const only = [] {
#ifndef UMEM_SUITE_OPENCL
        support::register_twins();
#endif
        return new platform::session;
    }();
    return *only;
}

} // namespace suite
