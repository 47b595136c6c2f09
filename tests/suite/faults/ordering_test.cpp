// Submits, waits, events and host tasks, with a fault at each step in turn.
#include "trial.hpp"

#ifdef UMEM_SUITE_OPENCL
#include <drivers/strict_opencl/control.hpp>
#endif

namespace suite::faults {
namespace {

using naming = trial::naming;

void round_trips(trial& t) {
    const queue& on = t.r.main;
    int* small = t.new_block(1);
    int* large = t.new_block(2, 300 * kib);
    t.begin();
    t.add(on, small, 10, naming::block, true);
    t.finish(on);
    CHECK(*small == 11);
    t.add(on, large, 20, naming::indirect, true);
    trial::exposed([&] { const umem::sync_guard guard{on}; });
    t.must([&] { return on.submit({}, no_work); }); // Tells of the guard's failure.
    if (t.is_lasting()) {
        t.finish(on); // Its second try has failed too.
    }
    CHECK(*small == 11);
    CHECK(*large == 22);
    t.free(small);
    t.free(large);
}

TEST_CASE("Any step of two round trips may fail", "[strict][.sweep]") {
    sweep(round_trips, {.reports_every_call = true});
}

using policies::auto_zero_copy;
using policies::fine_grain;
using policies::fine_grain_in_turns;
using policies::noncoherent_host;
using policies::pinned_host;
using policies::usm_shared;

TEMPLATE_TEST_CASE("Any step of a round trip may fail, on each policy", "[strict][.sweep]",
                   fine_grain, usm_shared, pinned_host, auto_zero_copy, noncoherent_host,
                   fine_grain_in_turns) {
    sweep(round_trips, {.make_heap = TestType::make});
}

#ifdef UMEM_SUITE_OPENCL
template <bool Checked>
umem::result<some_heap> protected_heap(const device& gpu) {
    const umem::remap mode = Checked ? umem::remap::eager : umem::remap::on_touch;
    const coarse_heap heap = coarse_heap::make(gpu, {.remap = mode, .checked = Checked}).value();
    REQUIRE(heap.remap().mode == mode);
    return some_heap(heap);
}

TEST_CASE("Any step may fail on a heap that protects pages", "[strict][.sweep]") {
    // A touch has no caller to tell, so a fault that lasts ends the process, as it should.
    sweep(round_trips, {.make_heap = GENERATE(protected_heap<false>, protected_heap<true>),
                        .faults = {fault::driver_call, fault::host_allocation},
                        .prepare_driver = [] { strict::pose_as_nvidia(true); }});
}
#endif

TEST_CASE("Any step of events across two queues may fail", "[strict][.sweep]") {
    const auto scenario = [](trial& t) {
        int* small = t.new_block(1);
        int* elsewhere = new_ints(t.r.heap);
        *elsewhere = 2;
        t.begin();
        t.add(t.r.main, small, 5, naming::nothing, true);
        const event first = t.must([&] { return t.r.main.record(); });
        t.must([&] { return t.other.wait_for(first); });
        t.add(t.other, elsewhere, 20, naming::block, false);
        t.must([&] { return first.wait(); });
        t.add(t.other, small, 5, naming::heap, true);
        const event last = t.must([&] { return t.other.record(); });
        t.must([&] { return last.wait_without_remap(); });
        t.must([&] { return ordering::poll_to_end(last); });
        CHECK(*small == 11);
        CHECK(*elsewhere == 22);
        t.free(small);
    };
    sweep(scenario, {.reports_every_call = true});
}

TEST_CASE("Any step around a host task may fail", "[strict][.sweep][threads]") {
    sweep([](trial& t) {
        int* value = t.new_block(1);
        const auto runs = std::make_shared<std::atomic<int>>(0);
        const auto task = [value, runs] {
            *value += 5;
            ++*runs;
        };
        // Once any thread has seen work fail, the strict driver runs later commands again. The
        // task's thread must not see that first, or the second kernel runs with its unmap failed.
        std::optional<gate> before_task;
        if (t.kind == fault::failed_work && facts::survives_failed_work) {
            stall(t.r.main, before_task.emplace(t.r.session));
        }
        t.begin();
        t.add(t.other, value, 5, naming::block, true);
        t.must([&] { return t.r.main.host_task(task); });
        t.add(t.other, value, 100, naming::block, false); // Its unmap goes behind the task.
        before_task.reset();
        t.must([&] { return t.r.gpu.finish(); });
        // A task that cannot learn that its memory is there is skipped, with an error.
        CHECK((*runs == 1 || (t.kind == fault::driver_calls && t.errors != 0)));
        CHECK(*value == 106 + (5 * *runs));
        t.free(value);
    });
}

TEST_CASE("A callable's own bad_alloc passes through, and its submit counts") {
    const rig r;
    int* value = ordering::new_int(r.heap, 1);
    const auto throws = [&]() -> status {
        must_succeed(launch_add(r.main, value, 10));
        throw std::bad_alloc();
    };
    CHECK_THROWS_AS(r.main.submit(throws), std::bad_alloc);
    r.main.finish().value();
    CHECK(*value == 11);
}

TEST_CASE("An error keeps its codes when there is no memory for its message") {
    const umem::error named = [] {
        fail_allocations(1, 100);
        umem::error made = umem::error(errc::overlap, "short", -5).from("a call with a long name");
        fail_allocations(0);
        return made;
    }();
    CHECK(named.code() == errc::overlap);
    CHECK(named.driver_code() == -5);
    CHECK(named.message() == "no host memory");
    CHECK_FALSE(static_cast<bool>(umem::result<void>(named)));
}

} // namespace
} // namespace suite::faults
