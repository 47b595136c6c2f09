// What a submit's callable may do, and what happens when it fails.
#include "helpers.hpp"

#include <stdexcept>

namespace suite::ordering {
namespace {

TEST_CASE("Waiting, or allocating memory that changes hands, is refused inside a callable") {
    const bool in_task = GENERATE(false, true);
    const rig r;
    const queue other = r.make_queue();
    const event earlier = r.main.record().value();
    int* value = new_int(r.heap, 1);
    const int replacement = 99;
    std::vector<umem::result<void>> outcomes;
    const auto misbehave = [&] {
        const umem::result<void*> block = r.heap.allocate(4);
        outcomes = {block ? umem::result<void>{} : block.error(),
                    r.main.finish(),
                    other.finish(),
                    r.main.finish_without_remap(),
                    r.main.already_waited(),
                    r.gpu.finish(),
                    earlier.wait(),
                    earlier.wait_without_remap(),
                    umem::sync_guard{r.main}.finish(),
                    r.main.copy_and_finish(value, &replacement, sizeof(int)),
                    r.main.host_task([] {}),
                    r.main.detach(),
                    r.heap.trim(),
                    r.gpu.shutdown()};
        return no_work();
    };
    (in_task ? r.main.host_task([&] { must_succeed(misbehave()); }) : r.main.submit(misbehave))
        .value();
    r.main.finish().value();
    REQUIRE_FALSE(outcomes.empty());
    for (const umem::result<void>& outcome : outcomes) {
        check_error(outcome, errc::inside_callable, "inside");
    }
    CHECK(read_back(r.main, value) == 1);
}

TEST_CASE("A callable may free, look up, poll, submit and allocate device-only memory") {
    const rig r(either_order());
    const device_heap on_device = r.make_device_heap();
    int* value = new_int(r.heap, 1);
    int* spare = new_ints(r.heap);
    r.main.submit(no_work).value();
    const event earlier = r.main.record().value();
    earlier.wait_without_remap().value();
    const auto busy = [&] {
        CHECK(r.heap.deallocate(spare));
        CHECK(r.gpu.find(value).has_value());
        CHECK(on_device.allocate(4));
        CHECK(earlier.status().value() == event_status::pending);
        CHECK(add(r.main, value, 10));
        return launch_add(r.main, value, 100);
    };
    r.main.submit(busy).value();
    r.main.finish().value();
    CHECK(*value == 111);
}

TEST_CASE("Other threads allocate, submit and wait while one is inside a callable") {
    const rig r;
    const coarse_heap aside = r.make_heap({.named_only = true});
    const auto round_trip = [&] { return read_back(r.make_queue(), new_int(aside, 3)); };
    const auto stand_by = [&] {
        CHECK(elsewhere(round_trip).get() == 3);
        return no_work();
    };
    r.main.submit(stand_by).value();
}

TEST_CASE("A callable that fails or throws still counts as submitted") {
    const policy_rig r(reached_by::host_and_kernels, either_order());
    int* value = new_int(r.heap, 1);
    watched_gate held(r);
    const auto launch_stalled = [&] {
        must_succeed(held.hold(r.main.native()));
        must_succeed(launch_add(r.main, value, 10));
    };
    SECTION("fails") {
        const umem::result<void> outcome = r.main.submit([&] {
            launch_stalled();
            return facts::bad_kernel;
        });
        check_error(outcome, errc::driver_failure, "queue::submit: the callable");
        CHECK(outcome.error().driver_code() == facts::bad_kernel);
    }
    SECTION("throws") {
        const auto throwing = [&]() -> status {
            launch_stalled();
            throw std::runtime_error("halfway");
        };
        CHECK_THROWS_WITH(r.main.submit(throwing), "halfway");
    }
    check_waits_for(held, [&] { r.gpu.finish().value(); });
    CHECK(*value == 11);
    CHECK(r.main.finish());
}

} // namespace
} // namespace suite::ordering
