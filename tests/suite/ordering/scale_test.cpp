// More queues, views and address bits than a word or a table holds.
#include "../pool/helpers.hpp"

namespace suite::scale {
namespace {

using umem::detail::internals;

/// A slab's record has a bit for each of 64 queues.
constexpr std::size_t many_queues = 130;

TEST_CASE("Each of many busy queues keeps its own block", "[scale][strict]") {
    const rig r;
    gate held = r.make_gate();
    std::vector<int*> blocks;
    for (std::size_t number = 0; number < many_queues; ++number) {
        const queue on = r.make_queue();
        blocks.push_back(new_ints(r.heap));
        *blocks.back() = static_cast<int>(number);
        stall(on, held);
        add(on, blocks.back(), 1000).value();
    }
    held.open();
    r.gpu.finish().value();
    for (std::size_t number = 0; number < many_queues; ++number) {
        CHECK(*blocks[number] == static_cast<int>(number) + 1000);
    }
}

TEST_CASE("A free waits for one stalled queue among many that have finished", "[scale][strict]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    gate held = r.make_gate();
    std::byte* block = pool::new_busy_block(heap, kib, r.main, held);
    std::byte* neighbour = pool::new_block(heap, kib);
    heap.deallocate(block).value();
    for (std::size_t number = 0; number < many_queues; ++number) {
        const queue on = r.make_queue();
        pool::use_block(on, neighbour);
        on.finish().value();
    }
    CHECK(heap.stats().pending_bytes == kib);
    held.open();
    r.main.finish().value();
    CHECK(heap.stats().pending_bytes == 0);
}

TEST_CASE("Adopting a queue costs the same however many dropped ones are busy", "[scale][strict]") {
    const rig r;
    gate held = r.make_gate();
    std::vector<std::size_t> calls;
    for (std::size_t number = 0; number < 40; ++number) {
        const std::size_t before = strict::counts().calls;
        stall(r.make_queue(), held);
        calls.push_back(strict::counts().calls - before);
    }
    CHECK(calls.back() <= calls[10]);
}

TEST_CASE("The device's finish reports a guard's failure on a queue that never had work",
          "[scale][strict]") {
    const rig r;
    {
        const umem::sync_guard guard{r.main};
        fail_call(facts::mark_call, 1);
    }
    check_error(r.gpu.finish(), umem::errc::driver_failure, facts::mark_call);
    CHECK(r.gpu.finish());
}

// Two threads can list the same heap to tidy. This plays the one that comes to it late.
TEST_CASE("Tidying a heap that another thread has forgotten leaves other heaps alone", "[scale]") {
    std::array<int, 16> own{};
    const rig r;
    std::optional<coarse_heap> dropped = r.make_heap();
    dropped->register_range(own.data(), sizeof own).value();
    const auto ranges = internals::handle_of(*dropped).get()->companion;
    dropped.reset();
    r.finish_and_free();
    r.finish_and_free();
    const int* block = new_ints(r.heap); // Its slab gets the record that the mirror's had.

    auto& state = *internals::handle_of(r.gpu);
    {
        umem::detail::device_lock lock(state.mutex);
        CHECK(umem::detail::tidy_heap(state, lock, *ranges, true));
    }
    CHECK(r.gpu.find(block));
}

TEST_CASE("A buffer refuses more open views than it can count", "[scale]") {
    const rig r;
    const auto values = r.heap.make_buffer_from(std::array{7}).value();
    std::atomic<std::uint32_t>& views = internals::handle_of(values)->views;
    constexpr std::uint32_t others = (1U << 31U) - 1; // Real ones would fill 48 GiB.
    views += others;
    {
        const auto last = values.host(umem::access::read).value();
        check_error(values.host(umem::access::read), umem::errc::too_large, "2147483648");
    }
    views -= others;
    CHECK(r.main.submit({umem::read(values)}, no_work));
    CHECK(values.host(umem::access::read).value()[0] == 7);
}

TEST_CASE("The address index tells apart addresses that differ in any one bit", "[scale]") {
    using umem::detail::min_slab_size;
    const auto index = std::make_unique<umem::detail::address_index>();
    std::deque<umem::detail::slab> slabs(64);
    for (unsigned bit = 16; bit < 64; ++bit) {
        index->reserve(min_slab_size);
        index->assign(
            {.base = reinterpret_cast<std::byte*>(std::uintptr_t{1} << bit), .size = min_slab_size},
            &slabs[bit]);
    }
    for (unsigned bit = 16; bit < 64; ++bit) {
        CHECK(index->at(std::uintptr_t{1} << bit) == &slabs[bit]);
    }
    CHECK(index->at(0) == nullptr);
}

TEST_CASE("The address index reuses the room of addresses that have gone", "[scale]") {
    using umem::detail::min_slab_size;
    const auto index = std::make_unique<umem::detail::address_index>();
    const auto assign = [&](std::uintptr_t address, umem::detail::slab* target) {
        index->reserve(min_slab_size);
        index->assign({.base = reinterpret_cast<std::byte*>(address), .size = min_slab_size},
                      target);
    };
    constexpr std::uintptr_t apart = std::uintptr_t{1} << 40U; // These all share a bucket.
    std::array<umem::detail::slab, 3> slabs;
    assign(apart, &slabs[0]);
    assign(2 * apart, &slabs[1]);
    assign(apart, nullptr);
    assign(3 * apart, &slabs[2]);
    CHECK(index->at(apart) == nullptr);
    CHECK(index->at(2 * apart) == &slabs[1]);
    CHECK(index->at(3 * apart) == &slabs[2]);
    CHECK(index->guess(2 * apart) == &slabs[1]); // A new leaf would have come first.
}

} // namespace
} // namespace suite::scale
