// The memory that buffers take, and max_bytes.
#include "helpers.hpp"

namespace suite::buffers {
namespace {

constexpr std::size_t ints_in_mib = mib / sizeof(int);

POLICY_CASE(counted, "A heap's counters include both sides of its buffers", BUFFER_VARIANTS) {
    ints values = heap.make_buffer<int>(ints_in_mib).value();
    CHECK(heap.stats().live_bytes == mib);
    const std::size_t sides = has_two_sides(values) ? 2 : 1;
    add_to(r.main, values, 1, {0, 1}).value();
    const umem::heap_stats stats = heap.stats();
    CHECK(stats.live_bytes == sides * mib);
    CHECK(stats.reserved_bytes == stats.live_bytes + stats.pending_bytes + stats.cached_bytes);
    drop(values);
    CHECK(heap.stats().live_bytes == 0);
    CHECK(pool::trims_to_nothing(heap));
}

TEST_CASE("Small buffers share slabs, and unused ones are reused under pending work", "[buffers]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    std::vector<ints> kept;
    while (kept.size() < 2000) {
        kept.push_back(new_buffer(heap, numbers(64)));
    }
    const umem::heap_stats before = heap.stats();
    CHECK(before.slabs < 40);
    CHECK(before.reserved_bytes < 4 * before.live_bytes);

    watched_gate held(r);
    stall(r.main, held);
    add_to(r.main, kept.front(), 1).value();
    for (int round = 0; round < 10'000; ++round) {
        static_cast<void>(new_buffer(heap, numbers(64)));
    }
    CHECK(heap.stats().reserved_bytes == before.reserved_bytes);
}

TEST_CASE("Blocks and buffers share max_bytes, and each other's unused memory", "[buffers]") {
    const rig r;
    const coarse_heap heap = r.make_heap({.max_bytes = 8 * mib});
    for (int round = 0; round < 2; ++round) {
        void* block = heap.allocate(6 * mib).value();
        check_error(heap.make_buffer<int>(3 * ints_in_mib), errc::out_of_memory);
        heap.deallocate(block).value();
        const ints values = new_buffer(heap, numbers(3 * ints_in_mib));
        check_error(heap.allocate(6 * mib), errc::out_of_memory);
        CHECK(heap.stats().reserved_bytes <= 8 * mib);
    }
}

TEST_CASE("A view with no room for the host's side fails and loses nothing", "[buffers]") {
    const rig r;
    const device_heap heap = r.make_device_heap({.max_bytes = 8 * mib});
    const ints values = heap.make_buffer<int>(3 * ints_in_mib).value();
    void* block = heap.allocate(3 * mib).value();
    pick(r.main, values, new_buffer(r.heap, {7})).value();
    check_error(values.host(access::read, {0, 1}), errc::out_of_memory, "buffer::host");
    add_to(r.main, values, 10, {0, 1}).value();
    heap.deallocate(block).value();
    CHECK(contents(values, {0, 1}) == numbers{17});
}

TEST_CASE("At its limit a heap waits for dropped buffers and freed blocks alike", "[buffers]") {
    const bool frees_buffer = GENERATE(false, true);
    const bool wants_buffer = GENERATE(false, true);
    CAPTURE(frees_buffer, wants_buffer);
    const rig r;
    const coarse_heap heap = r.make_heap({.max_bytes = 8 * mib});
    gate held = r.make_gate();
    if (frees_buffer) {
        stall(r.main, held);
        add_to(r.main, heap.make_buffer<int>(6 * ints_in_mib).value(), 1, {0, 1}).value();
    } else {
        heap.deallocate(pool::new_busy_block(heap, 6 * mib, r.main, held)).value();
    }
    check_waits_for(held, [&] {
        wants_buffer ? static_cast<void>(heap.make_buffer<int>(6 * ints_in_mib).value())
                     : static_cast<void>(heap.allocate(6 * mib).value());
    });
    CHECK(heap.stats().reserved_bytes <= 8 * mib);
}

POLICY_CASE(streaming, "A stream of buffers that never drains reuses their memory",
            BUFFER_LAYOUTS) {
    const numbers ones(64 * kib, 1);
    const ints seen = new_buffer(heap, {0});
    for (int round = 0; round < 200; ++round) {
        pick(r.main, seen, new_buffer(heap, ones)).value();
        drain_unseen(r.main);
    }
    CHECK(heap.stats().reserved_bytes <= 24 * mib); // Of 50 MiB a side.
    CHECK(contents(seen) == numbers{1});
}

TEST_CASE("Small buffers work in the smallest heap that has room for both sides", "[buffers]") {
    const rig r;
    const coarse_heap heap = r.make_heap({.max_bytes = 2 * pool::smallest_heap});
    for (int round = 0; round < 100; ++round) {
        const ints values = new_buffer(heap, numbers(kib, round));
        add_to(r.main, values, 1).value();
        if (round % 33 == 0) {
            CHECK(contents(values) == numbers(kib, round + 1));
        }
    }
}

TEST_CASE_METHOD(rig, "A view under a limit waits for an empty slab that a kernel declared",
                 "[buffers]") {
    const device_heap limited = make_device_heap({.max_bytes = 128 * kib});
    limited.deallocate(new_ints(limited)).value();
    const auto values = limited.make_buffer<int>(1).value();
    gate held = make_gate();
    main.submit([&](umem::indirect_pointers) { return held.hold(main.native()); }).value();
    CHECK(check_waits_for(held, [&] { return static_cast<bool>(values.host(access::discard)); }));
}

TEST_CASE_METHOD(rig, "A view that passes the limit counts the whole heap's live bytes",
                 "[buffers]") {
    const device_heap limited = make_device_heap({.max_bytes = 64 * kib});
    const auto values = limited.make_buffer<int>(256).value();
    check_error(values.host(access::discard), umem::errc::out_of_memory, "1024 are live");
}

} // namespace
} // namespace suite::buffers
