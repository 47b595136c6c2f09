// Lookups through the address index, slab layouts and block tables, while those are recycled.
#include "bare_pool.hpp"

namespace lock_free {
namespace {

/// Its table is quick to recycle.
constexpr slab_format few_cells = sized_format(request(4 * kib, min_alignment));

TEST_CASE("A layout is read whole, or not at all") {
    slab record;
    const auto rewrite = [&] {
        for (std::size_t next = 1; next <= rounds(300'000); ++next) {
            record.layout.write({.base = reinterpret_cast<std::byte*>(next),
                                 .size = next,
                                 .cell_log2 = static_cast<std::uint8_t>(next)});
        }
    };
    race(rewrite, 2, [&](std::size_t) {
        const sighting seen(record);
        const slab_layout& read = seen.layout;
        expect(!seen.still_true() || (reinterpret_cast<std::size_t>(read.base) == read.size &&
                                      read.cell_log2 == static_cast<std::uint8_t>(read.size)),
               "the fields belong together");
    });
}

TEST_CASE("A slab stays in the index while a leaf is added to its bucket") {
    constexpr std::uintptr_t leaf_span = 2 * mib;
    constexpr std::uintptr_t same_bucket = std::uintptr_t{1} << 37U;
    constexpr std::size_t buckets = 4'000;
    slab record;
    for (std::size_t round = 0; round < rounds(10); ++round) {
        const auto index = std::make_unique<address_index>();
        const auto add = [&](std::uintptr_t offset) {
            index->assign({.base = made_up_address(offset), .size = min_slab_size}, &record);
        };
        index->reserve(2 * buckets * leaf_span);
        for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
            add(bucket * leaf_span);
        }
        std::atomic<std::uintptr_t> busiest{0};
        const auto add_second_leaves = [&] {
            for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
                busiest.store(bucket * leaf_span, std::memory_order_relaxed);
                add((bucket * leaf_span) + same_bucket);
            }
        };
        race(add_second_leaves, 1, [&](std::size_t) {
            std::byte* const address = made_up_address(busiest.load(std::memory_order_relaxed));
            expect(index->at(reinterpret_cast<std::uintptr_t>(address)) == &record, "it is found");
        });
    }
}

TEST_CASE("A lookup finds a lasting block, and nothing untrue, while its neighbours come and go") {
    // The slabs start in mid-region, so each shares a slot of the index with the next.
    const auto base_of = [](std::size_t place) {
        return made_up_address((place * 96 * kib) + 4096);
    };
    constexpr std::size_t slab_bytes = 96 * kib;
    bare_pool shared;
    shared.add_slab(base_of(1), slab_bytes, few_cells);
    std::byte* const lasting = shared.allocate(12 * kib);
    std::byte* lasting_end = lasting;
    while (std::byte* next = shared.allocate(12 * kib)) {
        lasting_end = next;
    }
    REQUIRE(lasting_end + (12 * kib) == base_of(2));

    // Records and tables pass between the two places, whose blocks differ in size.
    const auto block_bytes = [](std::size_t place) { return place == 0 ? 8 * kib : 12 * kib; };
    const auto churn = [&] {
        for (std::size_t round = 0; round < rounds(25'000); ++round) {
            const std::size_t place = round % 2 * 2;
            shared.add_slab(base_of(place), slab_bytes, few_cells);
            expect(shared.deallocate(shared.allocate(block_bytes(place))), "the block is freed");
            shared.remove_spares();
        }
    };
    race(churn, 3, [&](std::size_t) {
        const auto head = shared.slabs->find(lasting + 1);
        const auto tail = shared.slabs->find(base_of(2) - 1);
        expect(head && head->info().base == lasting && tail && tail->info().base == lasting_end,
               "the lasting blocks are found");
        for (const std::size_t place : {0UL, 2UL}) {
            const auto found = shared.slabs->find(base_of(place) + 1);
            expect(!found || (found->info().base == base_of(place) &&
                              found->info().size == block_bytes(place)),
                   "what is found was there");
        }
    });
}

} // namespace
} // namespace lock_free
