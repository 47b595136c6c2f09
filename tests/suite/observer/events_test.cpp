// What an observer is told, and when it may be attached.
#include "helpers.hpp"

#include <umem/detail/state/device_state.hpp>

#include <set>

namespace suite::observing {
namespace {

/// Counts blocks that were reported as allocated twice over, or freed when they were not.
class order_checker final : public umem::observer {
public:
    void notice(const umem::observation& seen) noexcept override {
        if (seen.what == activity::allocate) {
            mistakes += live_.insert(seen.address).second ? 0U : 1U;
        } else if (seen.what == activity::free) {
            mistakes += 1 - live_.erase(seen.address);
        }
    }

    std::size_t mistakes = 0;

private:
    std::set<const void*> live_;
};

void use_blocks_and_buffers(const coarse_heap& heap, const queue& on, std::size_t round) {
    int* value = new_ints(heap, 1 + (round * 7919 % 100'000));
    on.fill(value, 1, 1).value();
    const auto values = heap.make_buffer_from(std::array{1, 2, 3}).value();
    on.submit({umem::read_write(values)}, no_work).value();
    expect(values.host(umem::access::read).value()[2] == 3, "the buffer keeps its values");
    on.finish().value();
    (round % 2 == 0 ? heap.deallocate(value) : heap.deallocate_on(on, value)).value();
}

TEST_CASE("Observations from several threads add up to the heap's and the driver's counts") {
    constexpr std::size_t threads = 4;
    constexpr std::size_t rounds = 12;
    const rig r;
    const fresh_device d(r);
    const auto seen = tally::attach(d.gpu);
    const auto order = std::make_shared<order_checker>();
    d.gpu.observe(order).value();
    const coarse_heap heap = d.make_heap();
    std::vector<queue> queues{d.main};
    while (queues.size() < threads) {
        queues.push_back(r.natives.adopt_new(d.gpu, queue_order::in_order));
    }

    const strict::counters before = strict::counts();
    run_threads(threads, [&](std::size_t index) {
        for (std::size_t round = 0; round < rounds; ++round) {
            use_blocks_and_buffers(heap, queues[index], round + index);
        }
        new_ints(heap);
    });
    d.gpu.finish().value();
    heap.trim().value();
    seen->check_adds_up_to(heap.stats());
    CHECK(heap.stats().live_bytes != 0);
    CHECK(order->mistakes == 0);
    CHECK(seen->count(activity::submit) >= 2 * threads * rounds);
    CHECK(seen->count(activity::begin_wait) > threads * rounds);

    d.gpu.shutdown().value();
    CHECK(seen->bytes(activity::driver_free) == seen->bytes(activity::driver_allocate));
    CHECK(seen->heap.live_bytes == 0);
    if (strict::active()) {
        const strict::counters after = strict::counts();
        // The drivers count neither OpenCL's buffer objects nor ordinary host memory.
        const bool counts_host_side = facts::under_test != facts::driver::opencl &&
                                      d.gpu.capabilities()[umem::memory_kind::staging].concurrent;
        const std::size_t uncounted = counts_host_side ? 0 : seen->host_side_slabs;
        CHECK(after.allocations - before.allocations + uncounted ==
              seen->count(activity::driver_allocate));
        CHECK(after.frees - before.frees + uncounted == seen->count(activity::driver_free));
        if (facts::under_test == facts::driver::opencl) {
            CHECK(after.maps - before.maps == seen->count(activity::map));
            CHECK(after.unmaps - before.unmaps == seen->count(activity::unmap));
        }
    }
}

TEST_CASE("An observer sees each map and unmap that the driver does, and adds none", "[strict]") {
    const rig r;
    const auto driver_calls = [&](bool observed) {
        const fresh_device d(r);
        const auto seen = observed ? tally::attach(d.gpu) : nullptr;
        const coarse_heap heap = d.make_heap();
        const strict::counters before = strict::counts();
        for (const std::size_t count : {std::size_t{1}, mib, std::size_t{2}}) {
            int* value = new_ints(heap, count);
            *value = 1;
            add(d.main, value, 2).value();
            d.main.finish().value();
            CHECK(*value == 3);
        }
        const strict::counters after = strict::counts();
        const std::array made{after.maps - before.maps, after.unmaps - before.unmaps,
                              after.allocations - before.allocations};
        if (observed && facts::under_test == facts::driver::opencl) {
            CHECK(made == std::array{seen->count(activity::map), seen->count(activity::unmap),
                                     seen->count(activity::driver_allocate)});
            CHECK(after.bytes_to_host - before.bytes_to_host == seen->bytes(activity::map));
        }
        return made;
    };
    CHECK(driver_calls(true) == driver_calls(false));
}

TEST_CASE("A block that one thread frees and another gets is reported in that order") {
    const rig r;
    const fresh_device d(r);
    const auto order = std::make_shared<order_checker>();
    d.gpu.observe(order).value();
    const auto heap = umem::make_heap<umem::DeviceOnly>(d.gpu).value();
    run_threads(4, [&](std::size_t) {
        for (int round = 0; round < 500; ++round) {
            heap.deallocate(heap.allocate(mib).value()).value(); // Too large for a thread's cache.
        }
    });
    CHECK(order->mistakes == 0);
}

TEST_CASE("An observation names its heap, block, queue and call") {
    const rig r;
    const fresh_device d(r);
    const auto seen = tally::attach(d.gpu);
    const queue second = r.natives.adopt_new(d.gpu, queue_order::in_order);
    const auto heap =
        umem::make_heap<umem::DeviceOnly>(d.gpu, {.label = std::string(40, 'w')}).value();
    CHECK(heap.options().label == std::string(40, 'w'));
    CHECK(seen->heap.label == heap.options().label);
    CHECK(seen->heap.id == heap.id());
    CHECK(seen->heap.number == 1);

    const auto here = umem::call_site::current();
    void* block = heap.allocate(1000, here).value();
    const umem::observation& made = seen->latest(activity::allocate);
    CHECK(made.address == block);
    CHECK(made.requested_bytes == 1000);
    CHECK(made.bytes == d.gpu.find(block)->size);
    CHECK(made.where.line() == here.line());

    second.submit({}, no_work).value();
    second.submit({}, no_work, here).value(); // It would take the fast path.
    CHECK(seen->count(activity::submit) == 2);
    CHECK(seen->latest(activity::submit).queue == 2);
    CHECK(seen->latest(activity::submit).where.line() == here.line());

    d.main.submit({}, no_work).value(); // It was adopted before the observer came.
    CHECK(seen->latest(activity::submit).queue == 1);

    heap.deallocate_on(second, block).value();
    CHECK(heap.allocate_on(second, 1000).value() == block);
    seen->check_adds_up_to(heap.stats());

    d.main.host_task({}, [] {}).value();
    CHECK(seen->latest(activity::host_task).queue == 1);
    d.gpu.finish().value();
}

TEST_CASE("Calls that fail or do nothing are not reported") {
    const rig r;
    const fresh_device d(r);
    const auto seen = tally::attach(d.gpu);
    const bool checked = GENERATE(false, true);
    const auto made = coarse_heap::make(d.gpu, {.max_bytes = mib, .checked = checked});
    if (!made) {
        return skip(made.error().message());
    }
    const coarse_heap& heap = made.value();
    int* block = new_ints(heap, 8);
    CHECK(heap.allocate(0).value() == nullptr);
    heap.deallocate(nullptr).value();
    heap.set_label(nullptr, "nothing").value();
    check_error(heap.allocate(2 * mib), errc::out_of_memory);
    check_error(heap.allocate(8, 3), errc::invalid_argument);
    check_error(heap.deallocate(block + 1), errc::invalid_free);
    check_error(heap.set_label(block + 1, "inside"), errc::unknown_pointer, "heap::set_label");
    heap.deallocate(block).value();
    check_error(heap.deallocate(block), errc::invalid_free);
    check_error(heap.set_label(block, "freed"), errc::unknown_pointer);
    check_error(d.main.submit({umem::read(block)}, no_work), errc::unknown_pointer);
    CHECK(seen->count(activity::allocate) == 1);
    CHECK(seen->count(activity::free) == 1);
    CHECK(seen->count(activity::label) == 0);
    CHECK(seen->count(activity::submit) == 0);
    seen->check_adds_up_to(heap.stats());
}

TEST_CASE("Labels are checked even when nothing observes them") {
    const rig r;
    int* block = new_ints(r.heap, 8);
    CHECK(r.heap.set_label(block, "kept by nobody"));
    CHECK(r.heap.make_buffer<int>(0).value().set_label("empty"));
    check_error(r.make_heap().set_label(block, "another heap's"), errc::unknown_pointer);
}

TEST_CASE("A registered range counts towards its heap's observations") {
    const rig r;
    std::vector<int> own(1000, 1);
    const fresh_device d(r);
    const auto seen = tally::attach(d.gpu);
    const coarse_heap heap = d.make_heap();
    heap.register_range(own.data(), own.size() * sizeof(int)).value();
    d.main.submit({umem::read_write(own.data())}, no_work).value();
    d.main.finish().value();
    seen->check_adds_up_to(heap.stats());
    heap.unregister_range(own.data()).value();
    seen->check_adds_up_to(heap.stats());
}

TEST_CASE("An observer is attached once, and before the first heap") {
    const rig r;
    const auto late = std::make_shared<tally>();
    check_error(r.gpu.observe(late), errc::invalid_argument, "before the device's first heap");
    check_error(r.gpu.stop_observing(*late), errc::invalid_argument, "not attached");

    const fresh_device d(r);
    check_error(d.gpu.observe(nullptr), errc::invalid_argument, "null");
    check_error(d.gpu.observe(tally::attach(d.gpu)), errc::invalid_argument, "already");
    d.gpu.shutdown().value();
    check_error(d.gpu.observe(late), errc::closed);
}

TEST_CASE("An observer can be taken off while other threads work") {
    const rig r;
    const fresh_device d(r);
    const auto leaving = tally::attach(d.gpu);
    const auto staying = tally::attach(d.gpu);
    const auto heap = umem::make_heap<umem::DeviceOnly>(d.gpu).value();
    std::size_t told = 0;
    run_threads(3, [&](std::size_t index) {
        for (int round = 0; round < 300; ++round) {
            heap.deallocate(new_ints(heap)).value();
            if (index == 0 && round == 100) {
                d.gpu.stop_observing(*leaving).value();
                told = leaving->count(activity::free);
            }
        }
    });
    CHECK(leaving.use_count() == 1);
    CHECK(leaving->count(activity::free) == told);
    CHECK(staying->count(activity::free) == 900);
}

TEST_CASE("Nothing is reported after a shutdown, or once the device is abandoned", "[leaks]") {
    rig r;
    const bool abandons = GENERATE(false, true);
    r.audit.leaks_expected = abandons;
    std::shared_ptr<tally> seen;
    {
        const fresh_device d(r);
        seen = tally::attach(d.gpu);
        const coarse_heap heap = d.make_heap();
        abandons ? d.gpu.abandon() : d.gpu.shutdown().value();
    }
    CHECK(seen->last == (abandons ? activity::make_heap : activity::shutdown));
    CHECK(seen->count(activity::shutdown) == (abandons ? 0 : 1));
    CHECK(seen.use_count() == 1);
}

TEST_CASE("An observed free and a heap's drop need no device lock, so a callback may make them") {
    const rig r;
    const fresh_device d(r);
    const auto seen = tally::attach(d.gpu);
    std::optional heap = d.make_heap();
    int* block = new_ints(*heap);
    new_ints(*heap);
    {
        const std::lock_guard held(umem::detail::internals::handle_of(d.gpu)->mutex);
        heap->deallocate(block).value();
        heap.reset();
    }
    CHECK(seen->count(activity::free) == 1);
    CHECK(seen->bytes(activity::drop_heap) == seen->bytes(activity::free));
}

} // namespace
} // namespace suite::observing
