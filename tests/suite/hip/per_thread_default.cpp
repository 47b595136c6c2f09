// Compiled on its own, with the flag that makes the null handle mean the thread's stream.
#include "per_thread_default.hpp"

#include <umem/hip.hpp>

namespace suite::hip_cases {

default_stream_report use_per_thread_default(int ordinal,
                                             const std::function<hipError_t(int*)>& launch,
                                             const std::function<void()>& finished) {
    const auto gpu = umem::device<umem::hip>::adopt(ordinal).value();
    const auto own = gpu.adopt(hipStream_t{}).value();
    const auto heap = umem::make_heap<umem::PinnedHost>(gpu).value();
    auto* value = static_cast<int*>(heap.allocate(sizeof(int)).value());
    // HIP has no per-thread form of the call behind a 4-byte fill.
    own.fill(value, 1, 1).value();
    own.submit([&] { return launch(value); }).value();
    own.finish().value();
    finished();
    return {own.native() == hipStreamPerThread, *value};
}

} // namespace suite::hip_cases
