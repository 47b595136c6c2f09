// allocate_on and deallocate_on.
#include "helpers.hpp"

namespace suite::pool {
namespace {

TEST_CASE("Device-only memory freed on a queue is reused there at once, and nowhere else",
          "[pool]") {
    const std::size_t bytes = GENERATE(from_range(small_and_large));
    const auto order = either_order();
    const rig r(order);
    const device_heap heap = r.make_device_heap();
    gate closed = r.make_gate();
    std::byte* block = new_busy_block(heap, bytes, r.main, closed);
    heap.deallocate_on(r.main, block).value();

    CHECK(heap.allocate_on(r.make_queue(), bytes).value() != block);
    CHECK(new_block(heap, bytes) != block);
    CHECK(heap.allocate_on(r.main, 2 * bytes).value() != block);
    REQUIRE(heap.allocate_on(r.main, bytes).value() == block);
    CHECK(r.gpu.find(block));
    CHECK(heap.stats().live_bytes == 5 * bytes);
    CHECK(heap.stats().pending_bytes == 0);

    r.main.fill(block, 5, 1).value();
    closed.open();
    CHECK(read_back(r.main, block) == 5);
}

TEST_CASE("A reused block keeps to the alignment", "[pool]") {
    const bool busy = GENERATE(false, true);
    const rig r;
    const device_heap heap = r.make_device_heap();
    // The blocks in between put most of the others off the alignment.
    block_list blocks(4);
    for (std::byte*& block : blocks) {
        new_block(heap, 3 * kib);
        block = new_block(heap, 4 * kib);
    }
    const gate closed = r.make_gate();
    if (busy) {
        r.main.submit([&] { return closed.hold(r.main.native()); }).value();
    }
    free_all(heap, blocks);
    for (std::size_t count = 0; count < blocks.size(); ++count) {
        CHECK(address_of(heap.allocate_on(r.main, 4 * kib, 4 * kib).value()) % (4 * kib) == 0);
    }
}

TEST_CASE("A block that another queue may use is not reused on its own", "[pool]") {
    const bool named = GENERATE(false, true);
    const rig r;
    const queue other = r.make_queue();
    const device_heap heap = r.make_device_heap();
    const gate own_gate = r.make_gate();
    gate other_gate = r.make_gate();
    auto* block = reinterpret_cast<int*>(new_busy_block(heap, 4 * kib, r.main, own_gate));
    stall(other, other_gate);
    (named ? add(other, block + 1, 1) : add_unlisted(other, block + 1, 1)).value();
    heap.deallocate_on(r.main, block).value();
    CHECK(heap.allocate_on(r.main, 4 * kib).value() != block);

    other_gate.open();
    other.finish().value();
    CHECK(heap.allocate_on(r.main, 4 * kib).value() == block);
}

TEST_CASE("deallocate_on covers work that was enqueued without submit", "[pool]") {
    const auto order = either_order();
    const std::string fate = GENERATE("kept", "dropped", "detached");
    CAPTURE(order, fate);
    const rig r;
    const device_heap heap = r.make_device_heap();
    std::optional on = r.make_queue(order);
    gate closed = r.make_gate();
    auto* block = static_cast<int*>(heap.allocate_on(*on, 4 * kib).value());
    must_succeed(platform::store_after(closed, on->native(), block, 1));
    heap.deallocate_on(*on, block).value();
    if (fate == "dropped") {
        on.reset();
    } else if (fate == "detached") {
        on->detach().value();
    }
    heap.trim().value();
    CHECK(heap.stats().pending_bytes == 4 * kib);
    CHECK_FALSE(hands_out(heap, block, 4 * kib));
    closed.open();
    CHECK(trims_to_nothing(heap));
}

TEST_CASE("allocate_on orders work that is enqueued without submit", "[pool]") {
    const rig r(queue_order::out_of_order);
    const device_heap heap = r.make_device_heap();
    gate closed = r.make_gate();
    int* block = new_ints(heap);
    must_succeed(platform::store_after(closed, r.main.native(), block, -1));
    heap.deallocate_on(r.main, block).value();
    REQUIRE(heap.allocate_on(r.main, sizeof(int)).value() == block);

    const int value = 7;
    const platform::watched_store store(r.session, r.main.native(), block, value);
    CHECK(check_waits_for(closed, [&] { return store.wait(); }) == success);
    CHECK(read_back(r.main, block) == value);
}

TEST_CASE("shutdown waits for the work before a deallocate_on", "[pool]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    gate closed = r.make_gate();
    int* block = new_ints(heap);
    must_succeed(platform::store_after(closed, r.main.native(), block, 1));
    heap.deallocate_on(r.main, block).value();
    CHECK(check_waits_for(closed, [&] { return r.gpu.shutdown(); }));
}

TEST_CASE("A shared block from allocate_on is the host's at once", "[pool]") {
    const rig r;
    gate closed = r.make_gate();
    std::byte* busy = new_busy_block(r.heap, 4 * kib, r.main, closed);
    r.heap.deallocate_on(r.main, busy).value();
    auto* fresh = static_cast<int*>(r.heap.allocate_on(r.main, 4 * kib).value());
    REQUIRE_FALSE(overlap(fresh, busy, 4 * kib));
    *fresh = 40;
    add(r.main, fresh, 2).value();
    closed.open();
    r.main.finish().value();
    CHECK(*fresh == 42);
}

TEST_CASE("Allocating and freeing on a busy queue needs no more memory", "[pool]") {
    const rig r;
    const device_heap heap = r.make_device_heap({.max_bytes = mib});
    const gate closed = r.make_gate();
    stall(r.main, closed);
    for (int round = 0; round < 100; ++round) {
        void* block = heap.allocate_on(r.main, mib).value();
        use_block(r.main, block);
        heap.deallocate_on(r.main, block).value();
    }
    CHECK(heap.stats().driver_calls == 1);
}

TEST_CASE("A wait after deallocate_on leaves nothing pending", "[pool]") {
    const rig r;
    const device_heap heap = r.make_device_heap({.max_bytes = 2 * mib});
    void* block = new_block(heap, 2 * mib);
    use_block(r.main, block);
    heap.deallocate_on(r.main, block).value();
    r.main.finish().value();
    REQUIRE(heap.stats().pending_bytes == 0);
    const gate held = r.make_gate();
    stall(r.main, held);
    CHECK(heap.allocate(2 * mib));
}

} // namespace
} // namespace suite::pool
