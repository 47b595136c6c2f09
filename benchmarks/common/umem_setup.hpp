#pragma once

#include "opencl_sessions.hpp"

#include <umem/opencl.hpp>

namespace bench {

/// A device and a queue, shared with no other contender.
struct umem_queue {
    support::owned_queue native_queue = session().make_queue();
    umem::device<umem::opencl> device =
        umem::device<umem::opencl>::adopt(session().context(), session().device()).value();
    umem::queue<umem::opencl> queue = device.adopt(native_queue.get()).value();
};

/// The same, with a heap.
template <template <class> class Policy = umem::CoarseGrainMapped>
struct umem_setup : umem_queue {
    umem::heap_options options{};
    umem::heap<Policy<umem::opencl>> heap = umem::make_heap<Policy>(device, options).value();
};

} // namespace bench
