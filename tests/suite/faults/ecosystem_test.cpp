// Containers, owning pointers and the default device, with a fault at each step in turn.
#include "../ecosystem/helpers.hpp"
#include "trial.hpp"

namespace suite::faults {
namespace {

/// What `grow` throws, as a result.
umem::result<void> outcome_of(const auto& grow) {
    umem::result<void> other;
    const umem::result<void> full = ecosystem::error_thrown<umem::bad_alloc>(
        [&] { other = ecosystem::error_thrown<umem::exception>(grow); });
    return full ? other : full;
}

TEST_CASE("Any step of growing containers may fail", "[strict][.sweep]") {
    sweep(
        [](trial& t) {
            ecosystem::memory_resource resource(t.heap);
            ecosystem::vector<int> first(1, 1, t.heap);
            std::pmr::vector<int> second(1, 2, &resource);
            t.begin();
            t.must([&] { return outcome_of([&] { first.reserve(100 * kib); }); });
            t.must([&] { return outcome_of([&] { second.reserve(100 * kib); }); });
            CHECK(first[0] + second[0] == 3);
        },
        {.faults = {fault::driver_call, fault::host_allocation, fault::lost_device}});
}

TEST_CASE("Any step of making an object, or of waiting to destroy it, may fail",
          "[strict][.sweep]") {
    struct reporter {
        ~reporter() { *last = value; }

        int* last;
        int value;
    };
    sweep(
        [](trial& t) {
            int last = 0;
            t.begin();
            auto one = t.must([&] { return umem::make_unique<reporter>(t.heap, &last, 1); });
            t.add(t.r.main, &one->value, 10, trial::naming::block, true);
            trial::exposed([&] { one.reset(); });
            t.finish(t.r.main);
            CHECK(last == 11);
        },
        {.faults = {fault::driver_call, fault::host_allocation}});
}

TEST_CASE("Any step of opening and dropping a default device may fail", "[strict][.sweep]") {
    sweep(
        [](trial& t) {
            const std::string name = t.r.gpu.capabilities().name;
            t.begin();
            std::optional gpu = t.must([&] { return umem::open_default<backend>(name); });
            t.finish(gpu->queue);
            trial::exposed([&] { gpu.reset(); });
        },
        {.faults = {fault::driver_call, fault::driver_calls, fault::host_allocation,
                    fault::host_allocations}});
}

} // namespace
} // namespace suite::faults
