#pragma once

#include <umem/backend/hip/api.hpp>
#include <umem/detail/ref.hpp>
#include <umem/detail/threads.hpp>

#include <memory>
#include <mutex>
#include <utility>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

/// Holds a stream in a callback for as long as it exists, so that no callback outlasts an abandoned
/// device. Only `closed` allocates.
class hip_hold {
public:
    /// It keeps a reference to `census` until it lets go.
    static hip_hold closed(const ref<counted>& census) {
        hip_hold made;
        made.gate_.reset(new gate(census));
        return made;
    }

    /// `hipLaunchHostFunc` is missing from ROCm 5.2's library, and is skipped on a lost device.
    driver_status place_on(hipStream_t stream) {
        ++gate_->references;
        const hipError_t code = hipStreamAddCallback(stream, await_host, gate_.get(), 0);
        if (code != hipSuccess) {
            --gate_->references;
        }
        return {"hipStreamAddCallback", code};
    }

private:
    /// The hold and its callback each own a reference.
    struct gate : counted {
        explicit gate(ref<counted> counted_in) : census(std::move(counted_in)) { references = 1; }

        ref<counted> census;
        std::mutex mutex;
        std::condition_variable opened;
        bool is_open = false;
    };

    struct opener {
        void operator()(gate* closed) const {
            const auto held = ref<gate>::already_counted(closed);
            held->census = {};
            const std::lock_guard lock(held->mutex);
            held->is_open = true;
            held->opened.notify_one();
        }
    };

    static void await_host(hipStream_t /*stream*/, hipError_t /*status*/, void* closed) {
        const auto held = ref<gate>::already_counted(static_cast<gate*>(closed));
        std::unique_lock lock(held->mutex);
        held->opened.wait(lock, [&] { return held->is_open; });
    }

    std::unique_ptr<gate, opener> gate_;
};

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
