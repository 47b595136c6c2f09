#pragma once

#include "harness.hpp"

#include <umem/opencl.hpp>

namespace bench {

/// A device, a queue and a heap, shared with no other contender.
template <template <class> class Policy = umem::CoarseGrainMapped>
struct umem_setup {
    umem::heap_options options{};
    support::owned_queue native_queue = session().make_queue();
    umem::device<umem::opencl> device =
        umem::device<umem::opencl>::adopt(session().context(), session().device()).value();
    umem::queue<umem::opencl> queue = device.adopt(native_queue.get()).value();
    umem::heap<Policy<umem::opencl>> heap = umem::make_heap<Policy>(device, options).value();
};

} // namespace bench
