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

#include <memory>

namespace suite {

inline std::unique_ptr<platform::session> open_session() {
#ifndef UMEM_SUITE_OPENCL
    support::register_twins();
#endif
    return std::make_unique<platform::session>();
}

/// One session for the whole process, since a GPU takes long to make one.
inline platform::session& the_session() {
#ifdef UMEM_SUITE_LEVEL_ZERO
    static const auto only = open_session(); // The loader's leak checker sees it go.
#else
    static auto* const only = open_session().release(); // These drivers may unload first.
#endif
    return *only;
}

} // namespace suite
