// Correct programs run on a heap that protects pages as on any other.
#include "../lost_store.hpp"
#include "helpers.hpp"

#include <umem/copier.hpp>

#include <vector>

namespace suite::pages {
namespace {

TEST_CASE("No store to protected pages is lost", "[pages]") {
    const protected_rig r(either_order());
    // A block of many pieces is mapped in part, and a small one with its whole slab.
    const std::size_t count = GENERATE(std::size_t{1}, 4 * piece_ints);
    int* const value = new_ints(r.heap, count) + count - 1;
    check_no_store_is_lost(r, value, value);
}

TEST_CASE_METHOD(protected_rig, "A block allocated after a submit is the host's", "[pages]") {
    std::vector<std::span<int>> ramps;
    for (std::size_t round = 0; round < 40; ++round) {
        ramps.push_back(new_ramp(heap, std::size_t{64} << round % 12));
        add_unlisted(main, ramps.back().data(), 1, ramps.back().size()).value();
    }
    main.finish().value();
    for (const std::span<int> ramp : ramps) {
        CHECK(is_ramp(ramp, 1));
    }
}

TEST_CASE_METHOD(protected_rig, "Host tasks touch protected pages between kernels", "[pages]") {
    const std::span<int> ramp = stepped_ramp(*this, 256 * kib);
    const bool named = GENERATE(false, true);
    const auto task = [ramp] {
        for (int& value : ramp) {
            value += 100;
        }
    };
    for (int round = 0; round < 3; ++round) {
        (named ? main.host_task({umem::read_write(ramp.data())}, task) : main.host_task(task))
            .value();
        if (round != 2) {
            add_to_all(main, ramp, 1);
        }
    }
    main.finish().value();
    CHECK(is_ramp(ramp, 303));
}

TEST_CASE_METHOD(protected_rig, "Gated work uses protected pages, even freed ones", "[pages]") {
    const std::span<int> ramp = stepped_ramp(*this, 256 * kib);
    const std::span<int> freed = new_ramp(heap, 256 * kib);
    gate shut = make_gate();
    stall(main, shut);
    add_to_all(main, freed, 10);
    main.copy(ramp.data(), freed.data(), freed.size_bytes()).value();
    heap.deallocate(freed.data()).value();
    const std::span<int> late = new_ramp(heap, 256 * kib);
    add_to_all(main, late, 1);
    shut.open();

    main.finish().value();
    CHECK(is_ramp(ramp, 10));
    CHECK(is_ramp(late, 1));
}

TEST_CASE_METHOD(protected_rig, "A host task behind a gate finds its pages", "[pages]") {
    const std::span<int> ramp = stepped_ramp(*this, 256 * kib);
    const std::span<int> freed = new_ramp(heap, page_bytes);
    bool right = false;
    gate shut = make_gate();
    stall(main, shut);
    add_to_all(main, ramp, 1);
    main.host_task([&] { right = is_ramp(ramp, 2) && is_ramp(freed, 0); }).value();
    heap.deallocate(freed.data()).value();
    add_to_all(main, ramp, 1);
    shut.open();

    main.finish().value();
    CHECK(right);
    CHECK(is_ramp(ramp, 3));
}

TEST_CASE_METHOD(protected_rig, "A host task may use a block that is freed behind it", "[pages]") {
    const std::span<int> freed = new_ramp(heap, page_bytes);
    if (GENERATE(false, true)) {
        add(main, freed.data(), 0).value();
    }
    bool right = false;
    gate shut = make_gate();
    stall(main, shut);
    main.host_task([&] { right = is_ramp(freed, 0); }).value();
    heap.deallocate(freed.data()).value();
    shut.open();
    main.finish().value();
    CHECK(right);
}

TEST_CASE_METHOD(protected_rig, "A host task behind failed work leaves no stale page",
                 "[pages][strict]") {
    const std::span<int> ramp = stepped_ramp(*this, 256 * kib);
    gate shut = make_gate();
    stall(main, shut);
    main.host_task([] {}).value();
    shut.fail();
    CHECK_FALSE(main.finish());
    main.finish().value();

    CHECK(is_ramp(ramp, 1));
    store(ramp.data(), -5);
    CHECK(read_back(main, ramp.data()) == -5);
}

TEST_CASE_METHOD(protected_rig, "Queues share protected pages", "[pages]") {
    const queue second = make_queue(either_order());
    const std::span<int> shared = new_ramp(heap, 256 * kib);
    const std::span<int> own = new_ramp(heap, 256 * kib);
    for (int round = 1; round <= 4; ++round) {
        add_to_all(main, shared, 1);
        second.wait_for(main.record().value()).value();
        add_to_all(second, shared, 1);
        add_to_all(main, own, 1);
        (round % 2 == 0 ? main : second).finish().value();
        CHECK(is_ramp(shared, 2 * round));
        CHECK(is_ramp(own, round));
    }
}

TEST_CASE_METHOD(protected_rig, "Threads each use a protected heap of their own", "[pages]") {
    options.named_only = true;
    run_threads(4, [&](std::size_t) {
        const coarse_heap own = make_heap(options);
        const queue on = make_queue();
        const std::span<int> ramp = new_ramp(own, 256 * kib);
        for (int round = 1; round <= 30; ++round) {
            const std::span<int> scratch = new_ramp(own, 1000);
            add_to_all(on, scratch, 1);
            own.deallocate(scratch.data()).value();
            add_to_all(on, ramp, 1);
            on.finish().value();
            expect(is_ramp(round % 4 == 0 ? ramp : ramp.first(8), round), "no load is stale");
        }
    });
}

TEST_CASE_METHOD(protected_rig, "Threads submit at once on one protected heap", "[pages]") {
    std::vector<std::span<int>> ramps(4);
    for (std::span<int>& ramp : ramps) {
        ramp = new_ramp(heap, page_bytes);
    }
    run_threads(ramps.size(), [&](std::size_t thread) {
        const queue on = make_queue();
        for (int round = 1; round <= 40; ++round) {
            add_to_all(on, ramps[thread], 1);
            expect(round % 4 != 0 || read_back(on, ramps[thread].data()) == round,
                   "no kernel is lost");
        }
    });
    gpu.finish().value();
    for (const std::span<int> ramp : ramps) {
        CHECK(is_ramp(ramp, 40));
    }
}

TEST_CASE_METHOD(protected_rig, "The copier moves protected pages", "[pages]") {
    const auto copier =
        umem::make_copier(gpu, {.threads = 2, .piece_bytes = 64 * kib, .min_staged_bytes = 0})
            .value();
    const std::span<int> ramp = stepped_ramp(*this, 2 * mib);
    std::vector<int> outside(ramp.size());

    copier.copy(main, outside.data(), ramp.data(), ramp.size_bytes()).value();
    CHECK(is_ramp(outside, 1));
    std::iota(outside.begin(), outside.end(), 70);
    copier.copy(main, ramp.data(), outside.data(), ramp.size_bytes()).value();
    CHECK(is_ramp(ramp, 70));
}

TEST_CASE_METHOD(protected_rig, "A protected heap stays within its limit", "[pages]") {
    options.max_bytes = GENERATE(64 * kib, mib);
    const umem::result<coarse_heap> made = coarse_heap::make(gpu, options);
    if (!made && options.max_bytes != mib) { // Its slabs need a page of padding.
        return check_error(made, errc::invalid_argument, "needs at least");
    }
    heap = made.value();
    const std::size_t bytes = options.max_bytes / 4;
    const std::span<int> kept = new_ramp(heap, bytes);
    for (int round = 0; round < 20; ++round) {
        const std::span<int> scratch = new_ramp(heap, bytes);
        main.copy(kept.data(), scratch.data(), bytes).value();
        add_to_all(main, kept, round);
        heap.deallocate(scratch.data()).value();
        CHECK(heap.stats().reserved_bytes <= options.max_bytes);
    }
    check_error(heap.allocate(options.max_bytes), errc::out_of_memory);
    main.finish().value();
    CHECK(is_ramp(kept, 19));
}

TEST_CASE_METHOD(protected_rig, "A failed callable leaves protected pages sound", "[pages]") {
    const std::span<int> ramp = new_ramp(heap, 256 * kib);
    CHECK_FALSE(main.submit([&] {
        must_succeed(launch_add(main, ramp.data(), 1, ramp.size()));
        return CL_INVALID_VALUE;
    }));
    main.finish().value();
    CHECK(is_ramp(ramp, 1));
}

TEST_CASE_METHOD(protected_rig, "Any failed call leaves protected pages sound", "[pages][strict]") {
    const std::span<int> ramp = stepped_ramp(*this, 256 * kib);
    const std::size_t failing = GENERATE(range(std::size_t{1}, std::size_t{16}));
    CAPTURE(options.checked, failing);
    store(ramp.data(), 5);
    fail_call(failing);
    bool ran = false;
    std::ignore = main.submit([&] {
        ran = true;
        return success;
    });
    if (!ran) {
        CHECK(load(ramp.data()) == 5); // The submit has changed nothing.
    }
    std::ignore = main.finish();
    strict::clear_failure();
    main.finish().value();
    CHECK(load(ramp.data()) == 5);
    CHECK(is_ramp(ramp.subspan(1), 2));
}

} // namespace
} // namespace suite::pages
