// Queue-ordered allocation and free of device memory, beside hipMallocAsync and hipFreeAsync.
#include "benchmarks.hpp"

#include <common/queue_pool.hpp>
#include <support/hip/gate.hpp>

#include <cstdint>
#include <limits>

namespace bench::hip {
namespace {

/// Runs `timed` behind a gate, which `hold(gate)` enqueues. The previous gate's work has ended.
double behind_gate(support::hip::pinned_arena& flags, auto hold, auto timed) {
    flags.clear();
    const support::hip::gate gate(session(), flags);
    hold(gate);
    const double elapsed = timed();
    if (gate.gave_up()) {
        throw std::runtime_error("an allocation waited for the stream");
    }
    return elapsed;
}

class umem_queue_pool : public basic_queue_pool<umem_setup<umem::DeviceOnly>> {
public:
    double with_work_pending(auto timed) {
        return behind_gate(flags_, [&](const auto& gate) { submit_pending(gate); }, timed);
    }

private:
    support::hip::pinned_arena flags_;
};

class hip_stream_pool {
public:
    hip_stream_pool() {
#ifdef __HIP_PLATFORM_NVIDIA__
        constexpr hipMemPoolAttr threshold = cudaMemPoolAttrReleaseThreshold;
#else
        constexpr hipMemPoolAttr threshold = hipMemPoolAttrReleaseThreshold;
#endif
        // By default the pool gives its memory back at each wait, which no runtime would allow.
        hipMemPool_t pool = nullptr;
        std::uint64_t keep_everything = std::numeric_limits<std::uint64_t>::max();
        check(hipDeviceGetDefaultMemPool(&pool, session().ordinal()), "hipDeviceGetDefaultMemPool");
        check(hipMemPoolSetAttribute(pool, threshold, &keep_everything), "hipMemPoolSetAttribute");
    }

    void allocate_and_free(std::size_t bytes) {
        void* block = nullptr;
        check(hipMallocAsync(&block, bytes, stream_.get()), "hipMallocAsync");
        check(hipFreeAsync(block, stream_.get()), "hipFreeAsync");
    }

    double with_work_pending(auto timed) {
        const auto hold = [&](const support::hip::gate& gate) {
            check(gate.hold(stream_.get()), "a launch");
        };
        return behind_gate(flags_, hold, timed);
    }

    void finish() { check(hipStreamSynchronize(stream_.get()), "hipStreamSynchronize"); }

private:
    support::hip::pinned_arena flags_;
    support::hip::owned<hipStream_t> stream_ = session().make_stream();
};

readings measure_queue_ordered(std::size_t bytes) {
    std::vector<contender> contenders;
    enter_queue_pool<umem_queue_pool>(contenders, "umem", bytes);
    enter_queue_pool<hip_stream_pool>(contenders, "hip", bytes);
    readings times = interleave(contenders, 500ms);
    for (const std::string suffix : {"", "_busy"}) {
        add_comparison("queue-ordered allocate + free, " + format_bytes(bytes) +
                           (suffix.empty() ? ", idle stream" : ", work pending"),
                       "hipMallocAsync + hipFreeAsync", times,
                       faster_by(2, times.at("umem" + suffix), times.at("hip" + suffix), "HIP"),
                       suffix);
    }
    return times;
}

} // namespace

void add_queue_ordered_benchmarks() {
    for (const std::size_t bytes : {4 * kib, 4 * mib}) {
        add_benchmark("queue_ordered/" + std::to_string(bytes / kib) + "KiB",
                      [bytes] { return measure_queue_ordered(bytes); });
    }
}

} // namespace bench::hip
