// umem on HIP, beside HIP's own calls.
#include "benchmarks.hpp"

const support::hip::session& bench::hip::session() {
    // Leaked, since the runtime may be gone by the time static destructors run.
    static const auto* const instance = new support::hip::session;
    return *instance;
}

int main(int argc, char** argv) {
    const auto open_device = [] {
        support::hip::check(hipSetDevice(bench::hip::session().ordinal()), "hipSetDevice");
        return bench::hip::session().name();
    };
    const auto add_benchmarks = [] {
        bench::hip::add_queue_ordered_benchmarks();
        bench::hip::add_round_trip_benchmarks();
        bench::hip::add_copy_benchmarks();
        bench::hip::add_null_stream_benchmarks();
    };
    return bench::run(argc, argv,
                      {.columns = {"Work", "umem", "Baseline", "Its time"},
                       .open_device = open_device,
                       .add_benchmarks = add_benchmarks});
}
