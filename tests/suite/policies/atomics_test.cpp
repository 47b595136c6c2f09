#include "helpers.hpp"

#include <atomic>

namespace suite::policies {
namespace {

POLICY_CASE(live_exchange, "The host and a running kernel exchange values", fine_grain_atomics) {
    CHECK(heap.plan().atomics);
    int* block = new_ints(heap);
    const std::atomic_ref ball(*block);
    ball = 0;
    const auto launch = [&] { return launch_kernel(r.main, "answer", 1, {}, block); };
    r.main.submit({read_write(block)}, launch).value();
    const event end = r.main.record().value();
    for (int serve = 1; serve < 20 && ball == serve - 1; serve += 2) {
        ball = serve;
        pool::eventually([&] { return ball != serve; });
    }
    CHECK(end.status().value() != umem::event_status::done);
    CHECK(ball.exchange(-2) == 20);
    r.main.finish().value();
}

TEST_CASE("Atomics: they are granted by kind of memory", "[policies][field]") {
    umem::capabilities offered =
        device_with("Partial", {memory_kind::coarse_grain, memory_kind::fine_grain,
                                memory_kind::usm_host, memory_kind::usm_shared});
    offered[memory_kind::fine_grain].atomics = true;
    const umem::heap_options asked{.atomics = true};
    CHECK(umem::FineGrain<backend>::plan(offered, asked).value().atomics);
    check_error(umem::USM<backend>::plan(offered, asked), errc::unsupported,
                "shared unified shared memory (USM) with atomics, which Partial lacks");
    check_error(umem::AutoZeroCopy<backend>::plan(offered, asked), errc::unsupported, "atomics");

    using pinned = umem::PinnedHost<backend>;
    CHECK(pinned::plan(offered, {}).value().kind == memory_kind::usm_host);
    CHECK(pinned::plan(offered, asked).value().kind == memory_kind::fine_grain);
}

} // namespace
} // namespace suite::policies
