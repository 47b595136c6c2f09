#pragma once

#include "worker.hpp"

#include <deque>

namespace soak {

/// A device with its workers. Failures throw.
template <class Backend>
class crew {
public:
    /// No block is larger than `max_bytes`.
    crew(std::size_t size, std::uint64_t seed, std::size_t max_bytes) : kernels_(size) {
        for (const adder& kernel : kernels_) {
            workers.emplace_back(shared_, kernel, seed++, max_bytes);
        }
    }

    /// Once the workers have stopped: checks all that is left and frees it, after which the shared
    /// heaps must be able to give everything back.
    void wind_up() {
        for (worker<Backend>& next : workers) {
            next.wind_up();
        }
        shared_.gpu.finish().value();
        require_empty(shared_.shared_heap, "the shared heap");
        require_empty(shared_.device_heap, "the device heap");
        require_empty(shared_.table.mirrors(), "the map table");
    }

private:
    static void require_empty(const umem::basic_heap<Backend>& heap, const std::string& name) {
        heap.trim().value();
        if (const umem::heap_stats left = heap.stats(); left.reserved_bytes != 0) {
            throw std::runtime_error(name + " still holds " + std::to_string(left.reserved_bytes) +
                                     " bytes, with " + std::to_string(left.live_bytes) +
                                     " live and " + std::to_string(left.pending_bytes) +
                                     " pending");
        }
    }

    std::deque<adder> kernels_;
    commons<Backend> shared_;

public:
    std::deque<worker<Backend>> workers; ///< Last, since they use the rest.
};

} // namespace soak
