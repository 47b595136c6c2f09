#pragma once

#include "pinned_arena.hpp"
#include "session.hpp"

#include <atomic>
#include <cstdlib>

namespace support::hip {

/// Streams share a few hardware queues, where one gate would hold them all. Call this before the
/// first HIP call, and before any thread starts.
inline void keep_streams_independent() {
    // NOLINTBEGIN(concurrency-mt-unsafe)
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
    setenv("CUDA_MODULE_LOADING", "EAGER", 0); // A lazy load waits for running kernels.
    setenv("GPU_MAX_HW_QUEUES", "16", 0);
    // NOLINTEND(concurrency-mt-unsafe)
}

/// Work on a real device that stays pending until it is released: a kernel that spins on a flag.
/// A host callback would not do, as a runtime may run those of all streams on one thread.
class gate {
public:
    gate(const session& owner, pinned_arena& flags)
        : owner_(owner), flag_(static_cast<int*>(flags.take(sizeof(int)))) {}
    gate(const gate&) = delete;
    gate& operator=(const gate&) = delete;
    ~gate() { open(); }

    /// Holds everything enqueued on `stream` from now on.
    [[nodiscard]] hipError_t hold(hipStream_t stream) const {
        return owner_.launch(stream, "gate", 1, flag_);
    }

    void open() const {
        int shut = 0;
        std::atomic_ref(*flag_).compare_exchange_strong(shut, 1);
    }

    /// Whether the kernel tired of waiting, and opened the gate itself.
    [[nodiscard]] bool gave_up() const { return std::atomic_ref(*flag_) < 0; }

private:
    const session& owner_;
    int* flag_;
};

} // namespace support::hip
