// Looking up the block that holds a pointer.
#include "helpers.hpp"

#include <atomic>

namespace suite::pool {
namespace {

bool finds_whole(const device& gpu, const std::byte* block, std::size_t bytes, umem::heap_id heap) {
    return std::ranges::all_of(std::array{0UL, bytes / 3, bytes - 1}, [&](std::size_t offset) {
        const std::optional<umem::block_info> found = gpu.find(block + offset);
        return found && found->base == block && found->size >= bytes && found->heap == heap;
    });
}

TEST_CASE("find knows every byte of a block, and none outside it", "[pool]") {
    const rig r;
    const device_heap other = r.make_device_heap();
    CHECK(other.id() != r.heap.id());
    for (std::size_t bytes = 1; bytes < 4 * mib; bytes += 1 + (bytes / 2)) {
        CAPTURE(bytes);
        const block_list shared = new_blocks(r.heap, 3, bytes);
        const std::byte* hidden = new_block(other, bytes);
        CHECK(finds_whole(r.gpu, hidden, bytes, other.id()));
        CHECK(r.gpu.find(hidden).value().kind == umem::memory_kind::device);
        CHECK(r.gpu.find(shared[1]).value().kind == r.heap.plan().kind);
        for (const std::byte* block : shared) {
            const std::size_t size = r.gpu.find(block).value().size;
            CHECK(finds_whole(r.gpu, block, size, r.heap.id()));
            for (const std::byte* outside : {block - 1, block + size}) {
                const std::optional<umem::block_info> found = r.gpu.find(outside);
                CHECK((!found || found->base != block));
            }
        }
        r.heap.deallocate(shared[1]).value();
        CHECK_FALSE(r.gpu.find(shared[1]));
        CHECK_FALSE(r.gpu.find(shared[1] + bytes - 1));
        CHECK(finds_whole(r.gpu, shared[0], bytes, r.heap.id()));
        CHECK(finds_whole(r.gpu, shared[2], bytes, r.heap.id()));
    }
}

TEST_CASE("find knows no foreign pointer", "[pool]") {
    const rig r;
    const std::byte* own = new_block(r.heap, 64);
    const rig stranger;
    const std::vector<int> on_host(100);
    CHECK_FALSE(stranger.gpu.find(own));
    CHECK_FALSE(r.gpu.find(on_host.data()));
    CHECK_FALSE(r.gpu.find(&own));
    for (const std::uintptr_t wild : {0UL, 1UL, 1UL << 47U, 1UL << 63U, UINTPTR_MAX}) {
        CHECK_FALSE(r.gpu.find(reinterpret_cast<const void*>(wild)));
    }
    // An index that dropped high bits would take this for the block.
    CHECK_FALSE(r.gpu.find(reinterpret_cast<const void*>(address_of(own) + (1UL << 48U))));
}

TEMPLATE_TEST_CASE("find follows a block's life, not its work", "[pool]", coarse_heap,
                   device_heap) {
    const std::size_t bytes = GENERATE(from_range(small_and_large));
    const rig r;
    std::optional heap = TestType::make(r.gpu, {}).value();
    const std::byte* kept = new_block(*heap, bytes);
    const gate closed = r.make_gate();
    std::byte* busy = new_busy_block(*heap, bytes, r.main, closed);
    CHECK(finds_whole(r.gpu, busy, bytes, heap->id()));
    heap->deallocate(busy).value();
    CHECK_FALSE(r.gpu.find(busy));
    CHECK(r.gpu.find(kept));
    heap.reset();
    CHECK_FALSE(r.gpu.find(kept));
}

TEST_CASE("find is right while other threads allocate, free and trim", "[pool]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    const block_list steady = new_blocks(heap, 50, 1000);
    std::atomic<const std::byte*> passing{};
    std::atomic<int> churning{2};
    run_threads(4, [&](std::size_t thread) {
        if (thread < 2) {
            const auto leave = [](std::atomic<int>* count) { --*count; };
            const std::unique_ptr<std::atomic<int>, decltype(leave)> counted(&churning);
            for (std::size_t round = 0; round < 100; ++round) {
                const block_list blocks = new_blocks(heap, 8, (16UL << (round % 16)) + 1000);
                passing = blocks.back() + 500;
                free_all(heap, blocks);
                heap.trim().value();
            }
            return;
        }
        for (std::size_t step = 0; churning != 0; ++step) {
            expect(finds_whole(r.gpu, steady[step % steady.size()], 1000, heap.id()),
                   "a live block is always found");
            // A stale pointer may be in no block, or in any block that really holds it.
            const std::byte* stale = passing;
            const std::optional<umem::block_info> found = r.gpu.find(stale);
            expect(!found || (address_of(stale) - address_of(found->base) < found->size &&
                              found->heap == heap.id()),
                   "a block that is found holds the pointer");
            if (step % 64 == 0) {
                std::this_thread::yield();
            }
        }
    });
}

} // namespace
} // namespace suite::pool
