// The suite's own policies, whose memory changes hands on any device.
#pragma once

#include "platform/backend.hpp"

namespace suite {

/// `Kind` as if it had no concurrent access, which few drivers lack.
template <umem::memory_kind Kind>
struct taking_turns {
    using backend_type = backend;

    static umem::result<umem::memory_plan> plan(umem::capabilities offered,
                                                const umem::heap_options& options) {
        offered[Kind].concurrent = false;
        return umem::plan_first_kind("taking_turns", {Kind}, offered, options);
    }
};

/// `CoarseGrainMapped` or, on a device without it, pinned memory that changes hands with no maps.
struct coarse_or_nearest {
    using backend_type = backend;

    static umem::result<umem::memory_plan> plan(const umem::capabilities& offered,
                                                umem::heap_options options) {
        if (offered[umem::memory_kind::coarse_grain].available) {
            return umem::CoarseGrainMapped<backend>::plan(offered, options);
        }
        options.coherent = false;
        return umem::PinnedHost<backend>::plan(offered, options);
    }
};

using coarse_heap = umem::heap<coarse_or_nearest>;

} // namespace suite
