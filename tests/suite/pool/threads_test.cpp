// Many threads on one heap.
#include "helpers.hpp"

#include <atomic>
#include <barrier>
#include <random>

namespace suite::pool {
namespace {

TEST_CASE("Threads free each other's blocks", "[pool]") {
    // The larger count is more threads than could each have a part of the pool to itself.
    const std::size_t threads = GENERATE(4UL, 80UL);
    const rig r;
    std::array<std::atomic<std::size_t*>, 64> shelf{};
    std::barrier start(static_cast<std::ptrdiff_t>(threads));
    const auto check_and_free = [&](std::size_t* block) {
        if (block != nullptr) {
            expect(block[block[0] - 1] == address_of(block), "no other block overlaps this one");
            r.heap.deallocate(block).value();
        }
    };
    run_threads(threads, [&](std::size_t thread) {
        std::minstd_rand random(thread + 1);
        start.arrive_and_wait();
        for (std::size_t step = 0; step < 40'000 / threads; ++step) {
            const std::size_t words = 2 + (random() % (step % 100 == 0 ? 50'000 : 200));
            auto* block = static_cast<std::size_t*>(r.heap.allocate(words * 8).value());
            block[0] = words;
            block[words - 1] = address_of(block);
            check_and_free(shelf[random() % shelf.size()].exchange(block));
        }
    });
    for (std::size_t* block : shelf) {
        check_and_free(block);
    }
    CHECK(r.heap.stats().live_bytes == 0);
    CHECK(trims_to_nothing(r.heap));
}

TEMPLATE_TEST_CASE("Under a limit, what an ended thread freed serves the next", "[pool]",
                   coarse_heap, device_heap) {
    const rig r;
    const auto heap = TestType::make(r.gpu, {.max_bytes = smallest_heap}).value();
    // Joined only at the end, or each thread would get the identity of the one before.
    std::vector<std::jthread> threads;
    for (const std::size_t bytes : {kib, 4 * kib, smallest_heap, kib}) {
        std::packaged_task fill_and_free(
            [&] { free_all(heap, new_blocks(heap, smallest_heap / bytes, bytes)); });
        std::future<void> done = fill_and_free.get_future();
        threads.emplace_back(std::move(fill_and_free));
        CHECK_NOTHROW(done.get());
    }
}

TEMPLATE_TEST_CASE("Threads that together need less than the limit never run out", "[pool]",
                   coarse_heap, device_heap) {
    constexpr std::size_t limit = 4 * mib;
    const rig r;
    const auto heap = TestType::make(r.gpu, {.max_bytes = limit}).value();
    run_threads(4, [&](std::size_t thread) {
        const queue on = r.make_queue();
        for (std::size_t round = 0; round < 100; ++round) {
            std::byte* block = new_block(heap, (round + thread) % 3 == 0 ? 10 * kib : 512 * kib);
            use_block(on, block);
            heap.deallocate(block).value();
            expect(heap.stats().reserved_bytes <= limit, "the heap keeps to its limit");
        }
    });
    CHECK(trims_to_nothing(heap));
}

} // namespace
} // namespace suite::pool
