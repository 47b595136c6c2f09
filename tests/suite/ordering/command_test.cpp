// copy, fill and migrate.
#include "helpers.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

namespace suite::ordering {
namespace {

TEST_CASE("A copy passes through host, mapped and device-only memory") {
    const rig r(either_order());
    const coarse_heap aside = r.make_heap({.named_only = true});
    const device_heap on_device = r.make_device_heap();
    constexpr std::size_t count = 5000;
    constexpr std::size_t bytes = count * sizeof(int);
    std::vector<int> sent(count);
    std::iota(sent.begin(), sent.end(), 1);
    int* first = new_ints(r.heap, count + 1);
    int* middle = new_ints(on_device, count);
    int* last = new_ints(aside, count);
    first[0] = -1;

    std::vector<int> received(count);
    r.main.copy(first + 1, sent.data(), bytes).value();
    r.main.copy(middle, first + 1, bytes).value();
    r.main.copy(last, middle, bytes).value();
    r.main.copy_and_finish(received.data(), last, bytes).value();
    CHECK(received == sent);
    CHECK(first[0] == -1);
    CHECK(std::equal(sent.begin(), sent.end(), first + 1));
    CHECK(std::equal(sent.begin(), sent.end(), last));
}

TEMPLATE_TEST_CASE("A fill writes its range and no more", "", std::uint8_t, std::uint64_t,
                   (std::array<std::uint8_t, 128>)) {
    const rig r;
    constexpr std::size_t size = sizeof(TestType);
    auto* block = static_cast<std::uint8_t*>(r.heap.allocate(5 * size).value());
    std::fill_n(block, 5 * size, 0xff);
    std::vector<std::uint8_t> expected(block, block + 5 * size);
    std::array<std::uint8_t, size> pattern{};
    std::iota(pattern.begin(), pattern.end(), 1);
    for (std::size_t place = 1; place <= 3; ++place) {
        std::copy(pattern.begin(), pattern.end(), &expected[place * size]);
    }
    r.main.fill(block + size, std::bit_cast<TestType>(pattern), 3).value();
    r.main.finish().value();
    CHECK(std::vector(block, block + 5 * size) == expected);
}

TEST_CASE("A migration keeps the contents") {
    const auto to = GENERATE(umem::location::device, umem::location::host);
    const rig r;
    int* value = new_int(r.heap, 1);
    r.main.migrate(value, sizeof(int), to).value();
    add(r.main, value, 10).value();
    r.main.migrate(value, sizeof(int), to).value();
    r.main.finish().value();
    CHECK(*value == 11);
}

TEST_CASE("Empty commands succeed, bad ones are refused, and neither takes anything") {
    const rig r;
    const queue& on = r.main;
    auto* block = static_cast<char*>(r.heap.allocate(256).value());
    const std::size_t size = r.gpu.find(block).value().size;
    void* freed = r.heap.allocate(256).value();
    r.heap.deallocate(freed).value();
    std::vector<char> host(size + 1);
    constexpr auto there = umem::location::device;

    CHECK(on.copy(nullptr, nullptr, 0));
    CHECK(on.fill(block, 1, 0));
    CHECK(on.migrate(block, 0, there));

    check_error(on.copy(nullptr, block, 1), errc::invalid_argument, "destination is null");
    check_error(on.copy(block, nullptr, 1), errc::invalid_argument, "source is null");
    check_error(on.copy(block, host.data(), size + 1), errc::invalid_argument, "past its block");
    check_error(on.copy(host.data(), block + 1, size), errc::invalid_argument, "past its block");
    check_error(on.copy(host.data(), block, SIZE_MAX), errc::invalid_argument, "run past");
    check_error(on.copy(block + 7, block, 8), errc::invalid_argument, "overlap");
    check_error(on.copy(block, block, 1), errc::invalid_argument, "overlap");
    check_error(on.copy_and_finish(block, freed, 1), errc::unknown_pointer, "source");

    check_error(on.fill(host.data(), 'x', 1), errc::unknown_pointer, "queue::fill");
    check_error(on.fill(block, 'x', size + 1), errc::invalid_argument, "past its block");
    check_error(on.fill(block + 1, 1, 1), errc::invalid_argument, "not aligned");
    check_error(on.fill(block, 1, SIZE_MAX / 4 + 2), errc::invalid_argument, "overflow");

    check_error(on.migrate(host.data(), 1, there), errc::unknown_pointer, "queue::migrate");
    check_error(on.migrate(block, size + 1, there), errc::invalid_argument, "past its block");
    CHECK_FALSE(was_ever_taken(r.heap));
}

} // namespace
} // namespace suite::ordering
