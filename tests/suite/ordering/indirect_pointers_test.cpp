// Kernels that follow stored pointers.
#include "helpers.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

namespace suite::ordering {
namespace {

struct list_node {
    list_node* next;
    std::int64_t value;
};

TEST_CASE("Indirect pointers: a kernel sees a list that spans slabs and heaps", "[field]") {
    const bool listed = GENERATE(false, true);
    const rig r;
    const coarse_heap second = r.make_heap({.named_only = listed});
    constexpr std::int64_t nodes = 300;
    list_node* head = nullptr;
    for (std::int64_t value = 1; value <= nodes; ++value) {
        const coarse_heap& home = value % 2 == 0 ? r.heap : second;
        const std::size_t bytes = value % 50 < 2 ? mib : 2 * kib;
        head = new (home.allocate(bytes).value()) list_node{head, value};
    }
    auto* sum = static_cast<std::int64_t*>(r.heap.allocate(sizeof(std::int64_t)).value());
    const std::size_t slabs = r.heap.stats().slabs + second.stats().slabs;
    REQUIRE(slabs > 2);

    const auto walk = [&](umem::indirect_pointers declared) {
        CHECK(declared.size() <= slabs);
        CHECK(std::set(declared.begin(), declared.end()).size() == declared.size());
        return launch_kernel(r.main, "walk", 1, declared, head, sum);
    };
    // The second submit moves nothing, and must still declare everything.
    for (int pass = 0; pass < 2; ++pass) {
        (listed ? r.main.submit({read_write(r.heap), read_write(second)}, walk)
                : r.main.submit(walk))
            .value();
    }
    r.main.finish().value();
    CHECK(*sum == nodes * (nodes + 1));
    std::int64_t right = 0;
    for (const list_node* at = head; at != nullptr && at->value == 4 * (nodes - right);
         at = at->next) {
        ++right;
    }
    CHECK(right == nodes);
}

TEST_CASE("A submit declares one pointer for each slab that it may use") {
    const rig r;
    const device_heap on_device = r.make_device_heap();
    const coarse_heap aside = r.make_heap({.named_only = true});
    const int* block = new_ints(r.heap, 2);
    new_ints(on_device);
    new_ints(aside);
    std::size_t declared = 0;
    const auto count = [&](umem::indirect_pointers pointers) {
        declared = pointers.size();
        return no_work();
    };
    r.main.submit({umem::read(block), umem::read(block + 1)}, count).value();
    CHECK(declared == 1);
    r.main.submit(count).value();
    CHECK(declared == 2);
    r.main.submit({}, count).value();
    CHECK(declared == 0);
}

} // namespace
} // namespace suite::ordering
