// Allocating, freeing and ending a heap while first touch has its pages closed.
#include "helpers.hpp"

#include <vector>

namespace suite::pages {
namespace {

TEST_CASE_METHOD(touch_rig, "A new block is open at once, beside closed ones", "[on-touch]") {
    const std::size_t bytes = GENERATE(std::size_t{16}, 1000, 40 * kib, mib);
    CAPTURE(bytes);
    std::vector<std::span<int>> ramps;
    for (int round = 0; round < 8; ++round) {
        int* const block = new_ints(heap, bytes / sizeof(int));
        const std::span<int> ramp = ramps.emplace_back(block, bytes / sizeof(int));
        CHECK(is_readable(&ramp.front()));
        CHECK(is_readable(&ramp.back()));
        std::iota(ramp.begin(), ramp.end(), round);
        for (const std::span<int> next : ramps) {
            add_to_all(main, next, 1);
        }
        main.finish().value();
    }
    for (const std::span<int> ramp : ramps) {
        CHECK(is_ramp(ramp, 8));
    }
}

TEST_CASE_METHOD(touch_rig, "A closed block is freed unmapped, and reused open", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    if (GENERATE(false, true)) {
        load(&ramp[piece_ints]);
    }
    CHECK(mapped_by(heap, [&] {
              heap.deallocate(ramp.data()).value();
              main.finish().value();
          }) == 0);

    REQUIRE(new_ints(heap, ramp.size()) == ramp.data());
    CHECK(open_bytes(ramp) == mib);
    std::iota(ramp.begin(), ramp.end(), 50);
    step(*this, ramp);
    CHECK(is_ramp(ramp, 51));
}

TEST_CASE_METHOD(touch_rig, "Trim frees closed slabs and maps no other", "[on-touch]") {
    const std::span<int> kept = stepped_ramp(*this, mib);
    const std::size_t reserved = heap.stats().reserved_bytes;
    const std::span<int> freed = stepped_ramp(*this, 2 * mib);
    load(freed.data());
    heap.deallocate(freed.data()).value();

    CHECK(mapped_by(heap, [&] { heap.trim().value(); }) == 0);
    CHECK(heap.stats().reserved_bytes == reserved);
    CHECK(is_ramp(stepped_ramp(*this, 2 * mib), 1));
    CHECK(is_ramp(kept, 1));
}

TEST_CASE_METHOD(touch_rig, "Reserved memory is open and needs no driver call", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, page_bytes);
    heap.reserve(mib, page_bytes).value();
    const std::uint64_t calls = heap.stats().driver_calls;
    for (std::size_t bytes = 0; bytes < mib; bytes += page_bytes) {
        store(new_ints(heap, page_ints), 1);
    }
    CHECK(heap.stats().driver_calls == calls);
    CHECK(is_ramp(ramp, 1));
}

TEST_CASE_METHOD(touch_rig, "Copies and fills map nothing", "[on-touch]") {
    const std::span<int> from = stepped_ramp(*this, mib);
    const std::span<int> to = stepped_ramp(*this, mib);
    std::vector<int> outside(to.size());

    CHECK(mapped_by(heap, [&] {
              main.fill(from.data(), 0, 1).value();
              main.copy(&to[1], from.data(), mib - sizeof(int)).value();
              main.copy_and_finish(outside.data(), to.data(), mib).value();
          }) == 0);
    CHECK(outside[1] == 0);
    CHECK(is_ramp(std::span(outside).subspan(2), 2));
    CHECK(is_ramp(to.subspan(2), 2));
}

TEST_CASE_METHOD(touch_rig, "A host task finds its pages open", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    load(ramp.data());
    std::size_t open = 0;
    add_to_all(main, ramp, 1);
    main.host_task([&] { open = open_bytes(ramp); }).value();
    step(*this, ramp);
    CHECK(open == mib);
    CHECK(open_bytes(ramp) == 0);
    CHECK(is_ramp(ramp, 3));
}

TEST_CASE_METHOD(touch_rig, "finish_using lets the host touch its block", "[on-touch]") {
    const std::span<int> ramp = new_ramp(heap, mib);
    add_to_all(main, ramp, 1);
    gpu.finish_using(&ramp[7]).value();
    CHECK(is_ramp(ramp, 1));
}

TEST_CASE_METHOD(touch_rig, "Shutdown frees closed pages and maps none", "[on-touch]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    load(ramp.data());
    const std::size_t maps = strict::counts().maps;
    gpu.shutdown().value();
    CHECK(strict::counts().maps == maps);
    CHECK(heap.stats().reserved_bytes == 0);
    check_error(gpu.prefault(ramp.data(), 1), errc::closed);
}

TEST_CASE_METHOD(touch_rig, "Checks win over first touch", "[on-touch]") {
    const coarse_heap both = make_heap({.remap = umem::remap::on_touch, .checked = true});
    CHECK(both.remap().mode == umem::remap::eager);
    CHECK_THAT(both.remap().reason, contains_text("checked"));
    const std::span<int> ramp = new_ramp(both, mib);
    step(*this, ramp);
    CHECK(open_bytes(ramp) == mib);
}

} // namespace
} // namespace suite::pages
