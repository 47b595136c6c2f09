// Making and dropping devices, queues and heaps, with a fault at each step in turn. The rig's
// audit finds what leaks.
#include "trial.hpp"

#include <umem/environment.hpp>

namespace suite::faults {
namespace {

template <bool ShutsDown>
void whole_life(trial& t) {
    const queue_handle native = t.r.natives.make();
    t.begin();
    std::optional<device> gpu = t.must([&] { return adopt_device(t.r.session.arguments()); });
    std::optional<queue> on = t.must([&] { return gpu->adopt(native); });
    std::optional<coarse_heap> heap = t.must([&] { return coarse_heap::make(*gpu, {}); });
    auto* value = static_cast<int*>(t.must([&] { return heap->allocate(sizeof(int)); }));
    *value = 1;
    t.add(*on, value, 10, trial::naming::block, true);
    if (ShutsDown) {
        t.must([&] { return gpu->shutdown(); });
        check_error(heap->allocate(1), errc::closed);
    }
    trial::exposed([&] {
        on.reset();
        gpu.reset();
        heap.reset();
    });
}

TEST_CASE("Any step from adopting a device to shutting it down may fail", "[strict][.sweep]") {
    sweep(whole_life<true>, {.faults = {fault::driver_call, fault::driver_calls,
                                        fault::host_allocation, fault::host_allocations}});
}

TEST_CASE("Any step of dropping the last handles may fail", "[strict][.sweep]") {
    sweep(whole_life<false>, {.faults = {fault::driver_call, fault::host_allocation}});
}

TEST_CASE("Any step of dropping a heap and a queue with work pending may fail",
          "[strict][.sweep]") {
    sweep([](trial& t) {
        const queue_handle native = t.r.natives.make();
        const std::size_t allocations = strict::counts().live_allocations;
        t.begin();
        std::optional<queue> on = t.must([&] { return t.r.gpu.adopt(native); });
        std::optional<some_heap> heap = t.must([&] {
            const auto wishes = umem::with_environment(
                {{umem::policy_id::fine_grain}, {umem::policy_id::coarse_grain_mapped}});
            return wishes ? umem::choose_heap(t.r.gpu, wishes.value()) : wishes.error();
        });
        auto* value = static_cast<int*>(t.must([&] { return heap->allocate(sizeof(int)); }));
        *value = 1;
        t.add(*on, value, 10, trial::naming::block, true);
        t.must([&] { return on->detach(); });
        trial::exposed([&] {
            heap.reset();
            on.reset();
        });
        t.must([&] { return t.r.gpu.finish(); });
        CHECK(strict::counts().live_allocations == allocations);
    });
}

} // namespace
} // namespace suite::faults
