// The caller's own memory, where it is read-only or its address comes back.
#include "helpers.hpp"

#include <numeric>

#include <unistd.h>

namespace suite::field {
namespace {

TEST_CASE("A source is never written, and never read past its end", "[field]") {
    const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    const fresh_pages pages(4 * page);
    const std::span<int> source(pages.at(sizeof(int)), pages.at(3 * page));
    std::iota(source.begin(), source.end(), 1);
    REQUIRE(mprotect(pages.at(0), 3 * page, PROT_READ) == 0);
    REQUIRE(mprotect(pages.at(3 * page), page, PROT_NONE) == 0);
    const std::size_t bytes = source.size_bytes();

    const policy_rig r(reached_by::commands);
    const auto check_holds_source = [&](void* copy) {
        CHECK(read_back(r.main, static_cast<int*>(copy) + source.size() - 1) == source.back());
    };
    void* direct = new_block(r.heap, bytes);
    r.main.copy(direct, source.data(), bytes).value();
    check_holds_source(direct);

    void* staged = new_block(r.heap, bytes);
    umem::make_copier(r.gpu, small_ring())
        .value()
        .copy(r.main, staged, source.data(), bytes)
        .value();
    check_holds_source(staged);

    const auto table = umem::make_map_table(r.heap).value();
    check_holds_source(table.enter(r.main, source.data(), bytes, map::to).value());
    table.exit(r.main, source.data(), bytes, map::to).value();

    const ints over = r.heap.make_buffer_over(source).value();
    r.main.submit({umem::read(over)}, no_work).value();
    CHECK(contents(over).back() == source.back());
}

TEST_CASE("New memory at a forgotten range's address shows none of the old", "[field]") {
    const bool registers = GENERATE(false, true);
    CAPTURE(registers);
    fresh_pages pages(mib);
    const policy_rig r(reached_by::commands);
    const auto table = umem::make_map_table(r.heap).value();
    int* const host = pages.at(0);
    for (const std::size_t count : {100U, 100U, 5000U, 3U}) {
        pages.replace();
        const std::size_t bytes = count * sizeof(int);
        host[count - 1] = 1;
        void* on_device = registers ? r.heap.register_range(host, bytes).value()
                                    : table.enter(r.main, host, bytes, map::to).value();
        add(r.main, static_cast<int*>(on_device), 10, count).value();
        (registers ? r.heap.unregister_range(host) : table.exit(r.main, host, bytes, map::from))
            .value();
        CHECK(numbers{host[0], host[count - 1], host[count]} == numbers{10, 11, 0});
        CHECK_FALSE(r.gpu.find_registered(host));
        CHECK_FALSE(table.find(host));
    }
}

} // namespace
} // namespace suite::field
