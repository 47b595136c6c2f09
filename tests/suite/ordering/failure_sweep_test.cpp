// Fails each driver call of a scenario in turn.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

/// Two heaps and two queues, on which every step that fails is made again.
struct faulty_run {
    explicit faulty_run(queue_order order) : r(order), other(r.make_queue(order)) { *large = 2; }

    /// Runs `step`, which must work the second time if it fails the first.
    template <class Step>
    auto retry(Step step) {
        auto outcome = step();
        if (outcome) {
            return std::move(outcome).value();
        }
        note(outcome.error());
        return step().value();
    }

    /// Adds to `value` exactly once, and checks that a refused submit left the host its memory.
    void add_once(const queue& on, int* value, int amount, bool hosts_before) {
        const int before = hosts_before ? *value : 0;
        bool ran = false;
        bool launched = false;
        const umem::result<void> outcome = on.submit([&] {
            const status launch = launch_add(on, value, amount);
            ran = true;
            launched = launch == success;
            return launch;
        });
        if (!outcome) {
            note(outcome.error());
        }
        if (!ran && hosts_before) {
            CHECK(*value == before);
            *value = before - 1;
            ++amount;
        }
        if (!launched) {
            add_unlisted(on, value, amount).value();
        }
    }

    void note(const umem::error& failure) {
        INFO(failure.message());
        CHECK(failure.code() == errc::driver_failure);
        CHECK(failure.driver_code() == facts::passing_failure);
        ++errors;
    }

    rig r;
    queue other;
    coarse_heap second = r.make_heap();
    int* small = new_int(r.heap, 1);
    int* large = new_ints(second, 64 * kib);
    int errors = 0;
};

/// Runs a scenario that adds 10 to `small` and 20 to `large`, failing its first call, then its
/// second, and so on. With `absorbs`, umem may get past the failure by trying again itself.
void sweep_failures(bool absorbs, void (*scenario)(faulty_run&)) {
    const queue_order order = either_order();
    int errors = 0;
    for (std::size_t nth = 1;; ++nth) {
        CAPTURE(order, nth);
        faulty_run run(order);
        fail_call(nth);
        scenario(run);
        const bool struck = !strict::failure_pending();
        strict::clear_failure();
        CHECK(run.errors <= int{struck});
        CHECK((absorbs || facts::pools_events || run.errors == int{struck}));
        CHECK(*run.small == 11);
        CHECK(*run.large == 22);
        *run.small = 3;
        CHECK(read_back(run.r.main, run.small) == 3);
        errors += run.errors;
        if (!struck) {
            CHECK(errors > 0);
            CHECK(nth > 10);
            return;
        }
    }
}

TEST_CASE("Any driver call of two round trips may fail", "[strict]") {
    sweep_failures(false, [](faulty_run& run) {
        const queue& on = run.r.main;
        run.add_once(on, run.small, 10, true);
        run.retry([&] { return on.finish(); });
        run.add_once(on, run.large, 20, true);
        {
            const umem::sync_guard guard{on};
        }
        run.retry([&] { return on.submit({}, no_work); });
    });
}

TEST_CASE("Any driver call of events across two queues may fail", "[strict]") {
    sweep_failures(false, [](faulty_run& run) {
        run.add_once(run.r.main, run.small, 5, true);
        const event first = run.retry([&] { return run.r.main.record(); });
        run.retry([&] { return run.other.wait_for(first); });
        run.add_once(run.other, run.large, 20, false);
        run.retry([&] { return first.wait(); });
        run.add_once(run.other, run.small, 5, true);
        const event last = run.retry([&] { return run.other.record(); });
        run.retry([&] { return last.wait_without_remap(); });
        run.retry([&] { return poll_to_end(last); });
    });
}

TEST_CASE("Any driver call around a host task may fail", "[strict]") {
    sweep_failures(true, [](faulty_run& run) {
        run.add_once(run.other, run.small, 5, true);
        run.retry([&] { return run.r.main.host_task([&] { *run.small += 5; }); });
        run.add_once(run.other, run.large, 20, false);
        run.retry([&] { return run.r.gpu.finish(); });
    });
}

TEST_CASE("Any driver call of allocating, copying and filling may fail", "[strict]") {
    sweep_failures(true, [](faulty_run& run) {
        const queue& on = run.r.main;
        run.retry([&] { return on.fill(run.small, 11, 1); });
        auto* staging = static_cast<int*>(run.retry([&] { return run.r.heap.allocate(4); }));
        *staging = 22;
        run.retry([&] { return on.copy(run.large, staging, sizeof(int)); });
        run.r.heap.deallocate(staging).value();
        run.retry([&] { return on.finish(); });
        run.retry([&] { return run.r.heap.trim(); });
    });
}

} // namespace
} // namespace suite::ordering
