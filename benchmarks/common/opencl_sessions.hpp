#pragma once

#include "table.hpp"

#include <support/opencl_session.hpp>

#include <string>

namespace bench {

/// The context that umem runs in.
inline const support::opencl_session& session() {
    // Leaked, since a driver may be gone by the time static destructors run.
    static const auto* const instance = new support::opencl_session;
    return *instance;
}

/// A second context on the device, for peers that make a driver allocation for each block.
/// Drivers slow down as those pile up, which would blur the other contenders' times.
inline const support::opencl_session& peer_session() {
    static const auto* const instance = new support::opencl_session;
    return *instance;
}

inline std::string open_opencl_device() {
    if (!session().coarse_only()) {
        add_note("This device has fine-grained SVM, so its maps move nothing. The targets are "
                 "meant for a coarse-only GPU.");
    }
    return session().name();
}

} // namespace bench
