// What a slab's earlier life, or a failure to get one, must not leave behind.
#include "helpers.hpp"

namespace suite::pool {
namespace {

TEST_CASE("A new slab shows none of the blocks of a dropped heap") {
    constexpr std::size_t bytes = 256;
    constexpr std::size_t count = 16;
    const rig r;
    new_blocks(r.make_heap(), count, bytes);
    r.finish_and_free();
    std::byte* only = new_block(r.heap, bytes);
    for (std::size_t index = 1; index < count; ++index) {
        CHECK_FALSE(r.gpu.find(only + (index * bytes)).has_value());
    }
}

TEST_CASE("A block beyond the mapped part of its slab is mapped, to its last byte") {
    constexpr std::size_t count = 6 * kib; // Behind the first block, it ends inside a page.
    const rig r;
    int* first = new_ints(r.heap, 16);
    *first = 0;
    add(r.main, first, 1).value();
    r.main.finish().value();

    int* later = new_ints(r.heap, count);
    std::fill_n(later, count, 1);
    add(r.main, later, 10, count).value();
    r.main.finish().value();
    CHECK(std::cmp_equal(std::count(later, later + count, 11), count));
}

TEST_CASE("A slab that was given back is taken again by a submit with no list") {
    const rig r;
    int* value = new_ints(r.heap);
    for (int round = 0; round < 3; ++round) {
        *value = round;
        add_unlisted(r.main, value, 10).value();
        r.main.finish().value();
        CHECK(*value == round + 10);
    }
}

TEST_CASE("A slab that the driver refuses does not count as reserved", "[strict]") {
    const rig r;
    strict::set_memory_limit(strict::counts().live_bytes + kib);
    check_error(r.heap.allocate(mib), errc::out_of_memory);
    CHECK(r.heap.stats().reserved_bytes == 0);
}

} // namespace
} // namespace suite::pool
