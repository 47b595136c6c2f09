// Sizes, alignments and coalescing.
#include "helpers.hpp"

#include <bit>
#include <random>

namespace suite::pool {
namespace {

TEST_CASE("Blocks of any size and alignment lie apart", "[pool][field]") {
    const policy_rig r(reached_by::commands);
    const some_heap& heap = r.heap;
    std::vector<umem::block_info> blocks;
    for (std::size_t alignment = 1; alignment <= 2 * mib; alignment *= 2) {
        for (const std::size_t bytes : {1UL, 17UL, 129UL, 4097UL, 65535UL, 262145UL, mib + 1}) {
            CAPTURE(bytes, alignment);
            void* block = heap.allocate(bytes, alignment).value();
            const umem::block_info found = r.gpu.find(block).value();
            CHECK(address_of(block) % alignment == 0);
            CHECK(found.base == block);
            CHECK(found.size >= bytes);
            CHECK(found.size % alignment == 0);
            blocks.push_back(found);
        }
    }
    std::sort(blocks.begin(), blocks.end(),
              [](const auto& a, const auto& b) { return address_of(a.base) < address_of(b.base); });
    std::uintptr_t end = 0;
    for (const umem::block_info& block : blocks) {
        CHECK(address_of(block.base) >= end);
        end = address_of(block.base) + block.size;
        heap.deallocate(block.base).value();
    }
    CHECK(trims_to_nothing(heap));
}

TEST_CASE("A block is aligned for any type that fits it, and all of it is usable", "[pool]") {
    const rig r;
    std::vector<int*> last_ints;
    for (std::size_t bytes = 1; bytes < 3 * mib; bytes += 1 + (bytes / 5)) {
        CAPTURE(bytes);
        std::byte* block = new_block(r.heap, bytes);
        CHECK(address_of(block) % std::min<std::size_t>(128, std::bit_ceil(bytes)) == 0);
        int* last = reinterpret_cast<int*>(block + r.gpu.find(block).value().size) - 1;
        *last = static_cast<int>(last_ints.size());
        last_ints.push_back(last);
    }
    for (int* last : last_ints) {
        add(r.main, last, 1000).value();
    }
    r.main.finish().value();
    int expected = 1000;
    for (const int* last : last_ints) {
        CHECK(*last == expected++);
    }
}

TEMPLATE_TEST_CASE("Freed neighbours coalesce in any order", "[pool]", coarse_heap, device_heap) {
    const rig r;
    const auto heap = TestType::make(r.gpu, {.max_bytes = smallest_heap}).value();
    block_list blocks = exhaust(heap, kib);
    REQUIRE(blocks.size() == smallest_heap / kib);
    std::sort(blocks.begin(), blocks.end());

    // The blocks that stay at both ends keep the slab from being cut up anew.
    block_list middle(blocks.begin() + 8, blocks.begin() + 40);
    std::shuffle(middle.begin(), middle.end(), std::mt19937(GENERATE(1U, 2U, 3U)));
    free_all(heap, middle);
    CHECK(new_block(heap, 32 * kib) == blocks[8]);
}

TEMPLATE_TEST_CASE("Memory that served one size serves any other", "[pool]", coarse_heap,
                   device_heap) {
    constexpr std::size_t limit = 2 * mib;
    const rig r;
    const auto heap = TestType::make(r.gpu, {.max_bytes = limit}).value();
    for (const std::size_t bytes : {256UL, limit, 64 * kib, 512 * kib, kib, mib}) {
        CAPTURE(bytes);
        const block_list blocks = exhaust(heap, bytes);
        CHECK(blocks.size() * bytes >= limit * 7 / 8);
        CHECK(heap.stats().reserved_bytes <= limit);
        free_all(heap, blocks);
    }
}

TEST_CASE("Edge sizes give null or an error that names the limit", "[pool][field]") {
    const policy_rig r(reached_by::commands);
    const some_heap& heap = r.heap;
    CHECK(heap.allocate(0).value() == nullptr);
    CHECK(heap.allocate(0, 4096).value() == nullptr);
    CHECK(heap.allocate_on(r.main, 0).value() == nullptr);
    CHECK(heap.deallocate(nullptr));
    CHECK(heap.deallocate_on(r.main, nullptr));

    const std::size_t limit = r.gpu.capabilities().max_allocation_bytes;
    // The last few wrap round to nothing when they are rounded up.
    for (const std::size_t bytes : {limit + 1, SIZE_MAX / 2 + 1, SIZE_MAX - 100, SIZE_MAX}) {
        check_error(heap.allocate(bytes), errc::too_large, std::to_string(bytes));
        check_error(heap.allocate(bytes, 4096), errc::too_large, std::to_string(limit));
        check_error(heap.allocate_on(r.main, bytes), errc::too_large, std::to_string(bytes));
        check_error(heap.reserve(1, bytes), errc::too_large, std::to_string(bytes));
    }
    const std::size_t too_many = SIZE_MAX / sizeof(int) + 2; // Times its size, this wraps to 4.
    for (const std::size_t named : {too_many, limit}) {
        check_error(heap.make_buffer<int>(too_many), errc::too_large, std::to_string(named));
    }
    check_error(heap.allocate(1, SIZE_MAX / 2 + 1), errc::too_large, "aligned");
    check_error(heap.allocate(limit, 4096), errc::too_large, std::to_string(limit));
    CHECK(heap.stats().driver_calls == 0);
}

TEST_CASE("A block may be as large as the device allows", "[pool][strict]") {
    const strict_audit audit;
    const std::size_t limit = mib + GENERATE(0UL, 100UL);
    strict::set_max_alloc_size(limit);
    const rig r;
    CHECK(r.gpu.find(new_block(r.heap, mib) + mib - 1));
    if (!facts::reports_allocation_limit && r.gpu.capabilities().max_allocation_bytes > limit) {
        return skip("the device's only limit is its size");
    }
    check_error(r.heap.allocate(limit + 1), errc::too_large, std::to_string(limit + 1));
}

} // namespace
} // namespace suite::pool
