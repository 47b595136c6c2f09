// A free never waits, and its memory is reused only once all work that could use it has ended.
#include "helpers.hpp"

namespace suite::pool {
namespace {

void check_withheld(const auto& heap, const void* freed, std::size_t bytes) {
    CHECK_FALSE(hands_out(heap, freed, bytes));
    CHECK(heap.stats().pending_bytes >= bytes);
}

TEST_CASE("A block with two users is kept until both have ended", "[pool][field]") {
    const std::size_t bytes = GENERATE(from_range(small_and_large));
    const std::size_t first = GENERATE(0UL, 1UL);
    const std::string naming = GENERATE("the block", "the heap", "nothing");
    CAPTURE(bytes, first, naming);
    const policy_rig r(reached_by::kernels);
    const some_heap& heap = r.heap;
    const std::array queues{r.main, r.make_queue()};
    std::array<gate, 2> gates{r.make_gate(), r.make_gate()};
    int* block = new_ints(heap, bytes / sizeof(int));
    for (std::size_t user = 0; user < 2; ++user) {
        const queue& on = queues[user];
        const auto launch = [&] { return launch_add(on, block + user, 1); };
        stall(on, gates[user]);
        const umem::use named = naming == "the heap" ? umem::write(heap) : umem::write(block);
        (naming == "nothing" ? on.submit(launch) : on.submit({named}, launch)).value();
    }
    heap.deallocate(block).value();
    gates[first].open();
    queues[first].finish_without_remap().value();
    heap.trim().value();
    CHECK(heap.stats().reserved_bytes >= bytes);
    check_withheld(heap, block, bytes);

    gates[1 - first].open();
    CHECK(trims_to_nothing(heap));
}

TEMPLATE_TEST_CASE("A block is kept for its user among more queues than a word has bits",
                   "[pool][field]", coarse_heap, device_heap) {
    const rig r;
    if (is_hip_hardware()) {
        return skip("so many streams are not independent of a stalled one");
    }
    const auto heap = TestType::make(r.gpu, {}).value();
    const gate closed = r.make_gate();
    std::byte* block = new_busy_block(heap, mib, r.main, closed);
    for (int count = 0; count < 66; ++count) {
        const queue passing = r.make_queue();
        passing.submit({umem::read(block)}, no_work).value();
        passing.finish_without_remap().value();
    }
    heap.deallocate(block).value();
    check_withheld(heap, block, mib);
}

TEMPLATE_TEST_CASE("Late work never lands in a block allocated after the free", "[pool][field]",
                   coarse_heap, device_heap) {
    const auto order = either_order();
    const rig r(order);
    const queue other = r.make_queue(order);
    const auto heap = TestType::make(r.gpu, {}).value();
    int* old = new_ints(heap);
    new_ints(heap); // Keeps the slab in use.
    gate closed = r.make_gate();
    r.main
        .submit({umem::write(old)},
                [&] { return platform::store_after(closed, r.main.native(), old, -1); })
        .value();
    heap.deallocate(old).value();

    int* fresh = new_ints(heap);
    CHECK(fresh != old);
    other.fill(fresh, 7, 1).value();
    other.finish_without_remap().value();
    auto* ordered = static_cast<int*>(heap.allocate_on(r.main, sizeof(int)).value());
    r.main.fill(ordered, 8, 1).value();
    closed.open();
    r.gpu.finish().value();
    CHECK(read_back(other, fresh) == 7);
    CHECK(read_back(other, ordered) == 8);
}

TEST_CASE("A queue with a recycled handle inherits nothing", "[pool][field]") {
    const bool detaches = GENERATE(false, true);
    const policy_rig r(reached_by::commands);
    const some_heap& heap = r.heap;
    gate closed = r.make_gate();
    // Adopting the same driver queue again is the one sure way to get an equal handle.
    const queue_handle native = r.natives.make();
    std::optional old = r.gpu.adopt(native).value();
    std::byte* block = new_busy_block(heap, mib, *old, closed);
    heap.deallocate_on(*old, block).value();
    if (detaches) {
        old->detach().value();
    }
    old.reset();

    const queue recycled = r.gpu.adopt(native).value();
    void* next = heap.allocate_on(recycled, mib).value();
    CHECK(next != block);
    recycled.already_waited().value();
    check_withheld(heap, block, mib);
    heap.deallocate(next).value();
    closed.open();
    CHECK(trims_to_nothing(heap));
}

TEMPLATE_TEST_CASE("A program that never waits reuses its memory", "[pool]", coarse_heap,
                   device_heap) {
    const std::size_t bytes = GENERATE(64 * kib, mib);
    const bool named = GENERATE(false, true);
    CAPTURE(bytes, named);
    const rig r;
    const auto heap = TestType::make(r.gpu, {}).value();
    constexpr std::size_t rounds = 128;
    for (std::size_t round = 0; round < rounds; ++round) {
        int* block = new_ints(heap, bytes / sizeof(int));
        (named ? add(r.main, block, 1) : add_unlisted(r.main, block, 1)).value();
        heap.deallocate(block).value();
        drain_unseen(r.main);
    }
    CHECK(heap.stats().reserved_bytes <= rounds * bytes / 2);
}

TEST_CASE("Work that cannot use a freed block does not hold it", "[pool][field]") {
    const policy_rig r(reached_by::commands);
    const some_heap heap = r.make_heap({.max_bytes = mib, .named_only = true});
    const queue stranger = r.make_queue();
    std::byte* block = new_block(heap, mib);
    use_block(r.main, block);
    const gate closed = r.make_gate();
    stranger.submit([&] { return closed.hold(stranger.native()); }).value();
    heap.deallocate(block).value();
    // This came after the free, so waiting for it would hang.
    r.main.submit({umem::read(heap)}, [&] { return closed.hold(r.main.native()); }).value();
    CHECK(new_block(heap, mib) == block);
}

TEST_CASE("Memory that a pending kernel was told to declare stays with the heap", "[pool]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    const queue later = r.make_queue();
    gate first = r.make_gate();
    gate second = r.make_gate();
    heap.deallocate(new_busy_block(heap, mib, r.main, first)).value();
    std::size_t declared = 0;
    const auto declare = [&](umem::indirect_pointers pointers) {
        declared = pointers.size();
        return second.hold(later.native());
    };
    later.submit(declare).value();
    first.open();
    r.main.finish().value();
    heap.trim().value();
    CHECK(heap.stats().slabs == declared);
    second.open();
    CHECK(trims_to_nothing(heap));
}

TEST_CASE("A free makes no driver call", "[pool][strict]") {
    const std::size_t bytes = GENERATE(from_range(small_and_large));
    const policy_rig r(reached_by::commands);
    std::optional heap = r.make_heap({.max_cached_bytes = 0});
    const block_list idle = new_blocks(*heap, 4, bytes);
    const block_list busy = new_blocks(*heap, 2, bytes);
    const gate closed = r.make_gate();

    std::size_t calls = strict::counts().calls;
    free_all(*heap, idle);
    CHECK(strict::counts().calls == calls);

    r.main.submit([&] { return closed.hold(r.main.native()); }).value();
    calls = strict::counts().calls;
    heap->deallocate(busy[0]).value();
    heap->deallocate_on(r.main, busy[1]).value();
    heap.reset();
    CHECK(strict::counts().calls == calls);
}

TEST_CASE("A driver callback may free a block and drop its heap", "[pool][field]") {
    struct parcel {
        std::optional<some_heap> heap;
        void* block;
        std::promise<bool> freed;
    };
    const policy_rig r(reached_by::commands);
    gate closed = r.make_gate();
    const std::size_t before = strict::counts().live_allocations;
    const auto sent = std::make_shared<parcel>();
    sent->heap = r.make_heap();
    std::future<bool> freed = sent->freed.get_future();
    sent->block = new_busy_block(*sent->heap, mib, r.main, closed);
    const event used = r.main.record().value();
    must_succeed(platform::call_after(r.main.native(), used.native(), [sent] {
        const bool accepted = static_cast<bool>(sent->heap->deallocate(sent->block));
        sent->heap.reset();
        sent->freed.set_value(accepted);
    }));

    // The callback runs while this thread is inside umem, waiting for the same event.
    CHECK(check_waits_for(closed, [&] { return r.main.finish(); }));
    CHECK(freed.get());
    r.finish_and_free();
    CHECK(strict::counts().live_allocations == before);
}

TEST_CASE("A block freed inside a callable is kept for the work enqueued there", "[pool]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    int* block = new_ints(heap);
    const gate closed = r.make_gate();
    stall(r.main, closed);
    const auto free_then_launch = [&] {
        heap.deallocate(block).value();
        CHECK_FALSE(hands_out(heap, block, sizeof(int)));
        return launch_add(r.main, block, 1);
    };
    r.main.submit({umem::write(block)}, free_then_launch).value();
    check_withheld(heap, block, sizeof(int));
}

} // namespace
} // namespace suite::pool
