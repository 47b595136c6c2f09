// max_bytes, and running out of the heap's memory or the driver's.
#include "helpers.hpp"

namespace suite::pool {
namespace {

void let_driver_give(std::size_t more_bytes) {
    strict::set_memory_limit(strict::counts().live_bytes + more_bytes);
}

TEST_CASE("Out of memory says what was asked, the limit and where the memory is", "[pool]") {
    const policy_rig r(reached_by::commands);
    const some_heap heap = r.make_heap({.max_bytes = 8 * mib});
    new_block(heap, 4 * mib);
    std::byte* idle = new_block(heap, mib);
    const gate closed = r.make_gate();
    std::byte* busy = new_block(heap, 2 * mib);
    heap.deallocate(idle).value();
    stall(r.main, closed);
    use_block(r.main, busy);
    heap.deallocate(busy).value();

    // The pending block would not be enough, so this must not wait for it.
    const umem::result<void*> refused = heap.allocate(5'000'000);
    for (const char* part : {"heap::allocate", "5000000 bytes", "limit is 8388608",
                             "4194304 are live", "2097152 pending", "1048576 cached"}) {
        check_error(refused, errc::out_of_memory, part);
    }
    check_error(heap.allocate(8 * mib + 1), errc::out_of_memory, "8388609");
    CHECK(heap.allocate(mib));
}

TEST_CASE("At its limit a heap waits for pending frees that would be enough", "[pool]") {
    const std::size_t freed_bytes = GENERATE(4 * kib, mib);
    const std::size_t wanted_bytes = GENERATE(4 * kib, mib);
    const policy_rig r(reached_by::commands);
    const some_heap heap = r.make_heap({.max_bytes = mib});
    const block_list blocks = exhaust(heap, freed_bytes);
    gate closed = r.make_gate();
    r.main.submit([&] { return closed.hold(r.main.native()); }).value();
    // One small block is enough for another, although its neighbours stay.
    free_all(heap, freed_bytes == wanted_bytes ? block_list{blocks[0]} : blocks);
    CHECK(check_waits_for(closed, [&] { return heap.allocate(wanted_bytes); }));
    CHECK(heap.stats().reserved_bytes <= mib);
}

TEST_CASE("Many queues take turns with most of the limit", "[pool][field]") {
    constexpr std::size_t limit = 4 * mib;
    const policy_rig r(reached_by::commands);
    const some_heap heap = r.make_heap({.max_bytes = limit});
    std::vector<queue> queues;
    std::generate_n(std::back_inserter(queues), 16, [&] { return r.make_queue(); });
    for (const std::size_t bytes : {3 * mib, 128 * kib, 3 * mib / 2}) {
        for (const queue& on : queues) {
            std::vector<void*> blocks(3 * mib / bytes);
            for (void*& block : blocks) {
                block = heap.allocate_on(on, bytes).value();
            }
            for (void* block : blocks) {
                use_block(on, block);
                heap.deallocate_on(on, block).value();
            }
            CHECK(heap.stats().reserved_bytes <= limit);
        }
    }
}

TEST_CASE("Allocate, write and submit with no wait can fill the limit", "[pool]") {
    constexpr std::size_t limit = 4 * smallest_heap;
    const rig r;
    const coarse_heap heap = r.make_heap({.max_bytes = limit});
    // Each submit takes the room beside its block too, so the heap has to get that back.
    std::vector<int*> blocks(limit / kib);
    int stored = 0;
    for (int*& block : blocks) {
        block = new_ints(heap, kib / sizeof(int));
        *block = stored++;
        add(r.main, block, 1).value();
    }
    r.main.finish().value();
    int expected = 1;
    CHECK(std::ranges::all_of(blocks, [&](const int* block) { return *block == expected++; }));
}

TEST_CASE("Inside a callable an allocation fails rather than wait for that submit", "[pool]") {
    const rig r;
    const device_heap heap = r.make_device_heap({.max_bytes = mib});
    std::byte* block = new_block(heap, mib);
    const auto free_and_allocate = [&] {
        heap.deallocate(block).value();
        check_error(heap.allocate(mib), errc::out_of_memory, "1048576 pending");
        check_error(heap.trim(), errc::inside_callable);
        check_error(heap.reserve(kib), errc::inside_callable);
        return success;
    };
    r.main.submit(free_and_allocate).value();
    CHECK(heap.allocate(mib));
}

TEST_CASE("When the driver runs out, other heaps give up their cache first", "[pool][strict]") {
    const rig r;
    const device_heap hoarder = r.make_device_heap();
    const device_heap needy = r.make_device_heap();
    let_driver_give(8 * mib);
    free_all(r.heap, new_blocks(r.heap, 3, mib));
    free_all(hoarder, new_blocks(hoarder, 700, 4 * kib));
    int* kept = new_ints(r.heap);
    *kept = 7;

    CHECK(needy.allocate(7 * mib));
    CHECK(hoarder.stats().reserved_bytes == 0);
    CHECK(*kept == 7);

    const umem::result<void*> refused = needy.allocate(2 * mib);
    for (const char* part : {"2097152 bytes", facts::allocate_call, "7340032 are live"}) {
        check_error(refused, errc::out_of_memory, part);
    }
    CHECK(refused.error().driver_code() == facts::device_full);
    check_error(needy.reserve(2 * mib), errc::out_of_memory, facts::allocate_call);
    CHECK(needy.allocate(4 * kib));
}

TEMPLATE_TEST_CASE("When the driver runs out, a heap waits for another's pending frees",
                   "[pool][strict]", coarse_heap, device_heap) {
    const bool drops_heap = GENERATE(false, true);
    const rig r;
    std::optional other = TestType::make(r.gpu, {}).value();
    let_driver_give(5 * mib);
    gate closed = r.make_gate();
    std::byte* busy = new_busy_block(*other, 4 * mib, r.main, closed);
    if (drops_heap) {
        other.reset();
    } else {
        other->deallocate(busy).value();
    }
    CHECK(check_waits_for(closed, [&] { return r.heap.allocate(3 * mib); }));
}

TEST_CASE("When the driver runs out, reserve waits for pending frees", "[pool][strict]") {
    const rig r;
    let_driver_give(5 * mib);
    gate closed = r.make_gate();
    r.heap.deallocate(new_busy_block(r.heap, 4 * mib, r.main, closed)).value();
    CHECK(check_waits_for(closed, [&] { return r.heap.reserve(3 * mib); }));
}

// NVIDIA's driver refuses an allocation now and then while another thread is making one.
TEST_CASE("One refusal by the driver costs no heap its cache", "[pool][strict]") {
    const rig r;
    free_all(r.heap, new_blocks(r.heap, 3, mib));
    fail_call(facts::allocate_call, 1);
    CHECK(r.make_device_heap().allocate(mib));
    CHECK_FALSE(strict::failure_pending());
    CHECK(r.heap.stats().cached_bytes == 3 * mib);
}

TEST_CASE("When the driver is nearly full, small blocks get what is left", "[pool][strict]") {
    const rig r;
    let_driver_give(smallest_heap);
    CHECK(exhaust(r.heap, kib).size() == smallest_heap / kib);
}

} // namespace
} // namespace suite::pool
