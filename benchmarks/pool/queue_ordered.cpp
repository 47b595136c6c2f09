// Queue-ordered allocation and free of device-only memory, beside cudaMallocAsync.
#include "benchmarks.hpp"
#include "pool_table.hpp"
#ifdef UMEM_HAS_CUDART
#include "cuda_stream_pool.hpp"
#endif

#include <common/queue_pool.hpp>
#include <common/umem_setup.hpp>

namespace bench {
namespace {

using namespace std::chrono_literals;

class umem_queue_pool : public basic_queue_pool<umem_setup<umem::DeviceOnly>> {
public:
    double with_work_pending(auto timed) {
        const support::gate gate{session().context()};
        submit_pending(gate);
        return timed();
    }
};

readings measure(std::size_t bytes) {
    std::vector<contender> contenders;
    enter_queue_pool<umem_queue_pool>(contenders, "umem", bytes);
#ifdef UMEM_HAS_CUDART
    if (session().is_gpu() && cuda_stream_pool::has_gpu()) {
        enter_queue_pool<cuda_stream_pool>(contenders, "cuda", bytes);
    } else {
        add_note("umem and CUDA do not both have a GPU, so the queue-ordered rows are not judged.");
    }
#else
    add_note("The CUDA runtime is missing, so the queue-ordered rows are not judged.");
#endif

    readings times = interleave(contenders, 500ms);
    const auto report = [&](const std::string& state, const std::string& suffix) {
        std::vector<verdict> verdicts;
        if (times.contains("cuda")) {
            verdicts.push_back(
                faster_by(2, times.at("umem" + suffix), times.at("cuda" + suffix), "CUDA"));
        }
        add_pool_row("queue-ordered " + format_bytes(bytes) + ", " + state, times, verdicts,
                     suffix);
    };
    report("idle queue", "");
    report("work pending", "_busy");
    return times;
}

} // namespace

void add_queue_ordered_benchmarks() {
    for (const std::size_t bytes : {4 * kib, 4 * mib}) {
        add_benchmark("queue_ordered/" + std::to_string(bytes / kib) + "KiB",
                      [bytes] { return measure(bytes); });
    }
}

} // namespace bench
