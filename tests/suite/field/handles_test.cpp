// Handles that are overwritten, kept for long, made in great numbers or given to the wrong owner.
#include "helpers.hpp"

namespace suite::field {
namespace {

TEST_CASE("Assigning over a handle lets go of what it held, and to itself of nothing", "[field]") {
    const policy_rig r(reached_by::kernels);
    const auto assign_to_itself = [](auto& handle) {
        auto& same = handle;
        handle = same;
        handle = std::move(same);
    };
    some_heap heap = r.make_heap();
    queue on = r.make_queue();
    ints values = new_buffer(heap, {1});
    add_to(on, values, 10).value();
    event end = on.record().value();
    const void* block = new_ints(heap);
    assign_to_itself(heap);
    assign_to_itself(on);
    assign_to_itself(values);
    assign_to_itself(end);
    end.wait().value();
    CHECK(r.gpu.find(block));
    CHECK(contents(values) == numbers{11});

    values = new_buffer(r.heap, {2});
    heap = r.heap;
    CHECK_FALSE(r.gpu.find(block));
    auto view = values.host(umem::access::write).value();
    view = {};
    CHECK(add_to(on, values, 10));
}

TEST_CASE("A block or queue of another device is refused, and stays usable", "[field]") {
    const policy_rig r(reached_by::kernels);
    const rig other;
    const device_heap its_heap = other.make_device_heap();
    int* block = new_ints(r.heap);
    r.main.fill(block, 1, 1).value();
    CHECK_FALSE(other.gpu.find(block));
    check_error(its_heap.deallocate(block), errc::unknown_pointer);
    check_error(its_heap.deallocate_on(other.main, block), errc::unknown_pointer);
    check_error(add(other.main, block, 10), errc::unknown_pointer);
    check_error(r.heap.deallocate_on(other.main, block), errc::invalid_argument);
    check_error(r.heap.allocate_on(other.main, 1), errc::invalid_argument);
    CHECK(read_back(r.main, block) == 1);
    CHECK(r.heap.deallocate(block));
}

TEST_CASE("An old event stays done while the driver's events are used again", "[field]") {
    const rig r(either_order());
    const queue follower = r.make_queue();
    const event old = r.main.record().value();
    old.wait().value();
    for (int round = 0; round < 100; ++round) {
        r.main.record().value().wait().value();
    }
    const watched_gate held(r);
    stall(r.main, held);
    std::vector<event> pending;
    while (pending.size() < 100) {
        pending.push_back(r.main.record().value());
        CHECK(pending.back().native() != old.native());
    }
    CHECK(old.status().value() == umem::event_status::done);
    follower.wait_for(old).value();
    CHECK(follower.finish());
}

TEST_CASE("A long chain of events keeps none of its earlier links", "[field]") {
    const rig r;
    const std::array queues{r.main, r.make_queue()};
    int* value = new_int(r.heap, 0);
    const std::size_t before = strict::counts().live_events;
    constexpr std::size_t links = 2000;
    event last = r.main.record().value();
    for (std::size_t link = 0; link < links; ++link) {
        const queue& on = queues[link % 2];
        on.wait_for(last).value();
        on.fill(value, static_cast<int>(link), 1).value();
        last = on.record().value();
        if (link % 50 == 0) {
            drain_unseen(on); // The work keeps up, and umem is never told.
        }
    }
    CHECK(strict::counts().live_events - before < links / 4);
    last.wait().value();
    CHECK(*value == links - 1);
}

TEST_CASE("Short-lived queues leave no memory or event behind", "[field]") {
    const policy_rig r(reached_by::commands);
    const std::size_t before = strict::counts().live_events;
    constexpr std::size_t rounds = 100;
    for (std::size_t round = 0; round < rounds; ++round) {
        const queue_handle native = r.natives.make();
        {
            const queue passing = r.gpu.adopt(native).value();
            void* block = r.heap.allocate_on(passing, mib).value();
            pool::use_block(passing, block);
            r.heap.deallocate_on(passing, block).value();
        }
        must_succeed(platform::drain(native));
    }
    CHECK(r.heap.stats().reserved_bytes <= 8 * mib);
    CHECK(strict::counts().live_events - before < rounds);
    CHECK(pool::trims_to_nothing(r.heap));
}

} // namespace
} // namespace suite::field
