// Blocking copies between malloc's memory and device memory, beside hipMemcpy.
#include "benchmarks.hpp"

#include <umem/copier.hpp>

#include <numeric>

namespace bench::hip {
namespace {

readings race_copies(std::size_t bytes) {
    std::vector<unsigned> sent(bytes / sizeof(unsigned));
    std::vector<unsigned> received(sent.size());
    std::iota(sent.begin(), sent.end(), 1U);
    const umem_setup<umem::DeviceOnly> setup;
    const auto copier = umem::make_copier(setup.device).value();
    void* block = setup.heap.allocate(bytes).value();

    const auto ours = [&](void* to, const void* from) {
        return nanoseconds_for([&] { copier.copy(setup.queue, to, from, bytes).value(); });
    };
    const auto hips = [&](void* to, const void* from, hipMemcpyKind kind) {
        return nanoseconds_for([&] {
            check(hipMemcpy(to, from, bytes, kind), "hipMemcpy");
            // An upload may return once the bytes are staged. The copier's have arrived.
            if (kind == hipMemcpyHostToDevice) {
                check(hipStreamSynchronize(nullptr), "hipStreamSynchronize");
            }
        });
    };

    ours(block, sent.data());
    ours(received.data(), block);
    if (sent != received) {
        throw std::runtime_error("a copy to the device and back changed the data");
    }
    return interleave(
        {{"umem", [&] { return ours(block, sent.data()); }},
         {"hip", [&] { return hips(block, sent.data(), hipMemcpyHostToDevice); }},
         {"umem_back", [&] { return ours(received.data(), block); }},
         {"hip_back", [&] { return hips(received.data(), block, hipMemcpyDeviceToHost); }}},
        400ms);
}

readings measure_copies(std::size_t bytes) {
    constexpr double five_percent_slower = 1 / 1.05;
    readings times = race_copies(bytes);
    const double upload_target = bytes >= 64 * mib ? 3 : five_percent_slower;
    add_comparison("pageable upload, " + format_bytes(bytes), "hipMemcpy and a wait", times,
                   faster_by(upload_target, times.at("umem"), times.at("hip"), "HIP"));
    add_comparison(
        "pageable download, " + format_bytes(bytes), "hipMemcpy", times,
        faster_by(five_percent_slower, times.at("umem_back"), times.at("hip_back"), "HIP"),
        "_back");
    return times;
}

} // namespace

void add_copy_benchmarks() {
    for (const std::size_t bytes : {std::size_t{64}, 4 * kib, 100 * kib, mib, 3 * mib, 7 * mib,
                                    16 * mib, 64 * mib, 256 * mib}) {
        if (!quick() || bytes < 8 * mib) {
            add_benchmark("copy/" + std::to_string(bytes), [=] { return measure_copies(bytes); });
        }
    }
}

} // namespace bench::hip
