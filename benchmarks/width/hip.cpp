#include "every_call.hpp"

#include <support/hip/device_choice.hpp>
#include <umem/backend/hip/calls.hpp>
#include <umem/hip.hpp>

namespace bench::width {
namespace {

/// The calls of `opencl_by_hand`.
class hip_by_hand {
    // UMEM_DEVICE is for OpenCL here.
    int ordinal_ = support::hip::choose_device("");

public:
    using backend = umem::hip;
    static constexpr const char* name = "HIP";
    static constexpr hipMemoryAdvise advice = hipMemAdviseUnsetReadMostly;

    hip_by_hand() {
        for (hipStream_t* stream : {&stream_, &other_stream_}) {
            check(hipStreamCreateWithFlags(stream, hipStreamNonBlocking),
                  "hipStreamCreateWithFlags");
        }
        check(hipEventCreateWithFlags(&event_, hipEventDisableTiming), "hipEventCreateWithFlags");
    }

    static umem::hip::context_type context() { return {}; }
    [[nodiscard]] int device() const { return ordinal_; }
    [[nodiscard]] hipStream_t queue() const { return stream_; }
    [[nodiscard]] hipStream_t other_queue() const { return other_stream_; }

    void use_kind(umem::memory_kind kind) { host_fills_ = kind == umem::memory_kind::system; }

    void map(void* block, std::size_t bytes) const { prefetch(block, bytes, hipCpuDeviceId); }
    void unmap(void* block, std::size_t bytes) const { prefetch(block, bytes, ordinal_); }

    void copy(void* to, const void* from, std::size_t bytes) const {
        check(hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream_), "hipMemcpyAsync");
    }

    void fill(void* to, std::uint8_t pattern, std::size_t bytes) {
        if (host_fills_) {
            finish();
            std::memset(to, pattern, bytes);
        } else {
            check(hipMemsetAsync(to, pattern, bytes, stream_), "hipMemsetAsync");
        }
    }

    void finish() { check(hipStreamSynchronize(stream_), "hipStreamSynchronize"); }

    void wait_for_event() { check(hipEventSynchronize(mark()), "hipEventSynchronize"); }

    void poll_event() {
        hipError_t status = hipEventQuery(mark());
        while (status == hipErrorNotReady) {
            status = hipEventQuery(event_);
        }
        check(status, "hipEventQuery");
    }

    void call_back_and_finish() {
        check(hipStreamAddCallback(
                  stream_, [](hipStream_t, hipError_t, void*) {}, nullptr, 0),
              "hipStreamAddCallback");
        finish();
    }

    void finish_through_other_queue() {
        check(hipStreamWaitEvent(other_stream_, mark(), 0), "hipStreamWaitEvent");
        check(hipStreamSynchronize(other_stream_), "hipStreamSynchronize");
    }

    umem::backend_calls<backend> driver = open_driver(*this);

private:
    static constexpr auto check = support::hip::check;

    void prefetch([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes,
                  [[maybe_unused]] int to) const {
#ifndef __HIP_PLATFORM_NVIDIA__ // No policy has managed memory there.
        check(hipMemPrefetchAsync(block, bytes, to, stream_), "hipMemPrefetchAsync");
#endif
    }

    [[nodiscard]] hipEvent_t mark() const {
        check(hipEventRecord(event_, stream_), "hipEventRecord");
        return event_;
    }

    hipStream_t stream_ = nullptr;
    hipStream_t other_stream_ = nullptr;
    hipEvent_t event_ = nullptr;
    bool host_fills_ = false;
};

} // namespace

std::string enter_hip() {
    return enter_backend<hip_by_hand>();
}

} // namespace bench::width
