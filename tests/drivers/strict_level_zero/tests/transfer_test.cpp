#include "rig.hpp"

#include <numeric>
#include <span>

namespace self_test {
namespace {

ze_result_t copy_bytes(const rig& r, void* to, const void* from, std::size_t bytes) {
    return zeCommandListAppendMemoryCopy(r.list, to, from, bytes, nullptr, 0, nullptr);
}

TEST_CASE("a copy reads ordinary memory when it runs") {
    rig r;
    int* block = r.shared_ints();
    int plain = 1;
    gate start(r.events);
    ok(start.hold(r.list));
    ok(copy_bytes(r, block, &plain, sizeof plain));
    plain = 2;
    start.open();
    r.drain();
    CHECK(*block == 2);
}

TEST_CASE("a copy stays within its allocations, and its sides do not overlap") {
    const bool broken = either_way();
    rig r;
    int* block = r.host_ints();
    copy_bytes(r, r.host_ints() + (broken ? 1 : 0), r.host_ints(), rig::block_bytes);
    expect_breach(breach_kind::out_of_range, broken);
    copy_bytes(r, block + (broken ? 1 : 2), block, 2 * sizeof(int));
    expect_breach(breach_kind::overlapping_copy, broken);
}

TEST_CASE("a region copy follows origins and pitches") {
    rig r;
    auto* target = reinterpret_cast<std::uint8_t*>(r.host_ints());
    const std::span source(reinterpret_cast<std::uint8_t*>(r.host_ints()), 64);
    std::iota(source.begin(), source.end(), 0);
    const ze_copy_region_t from{1, 2, 1, 2, 2, 1};
    ze_copy_region_t to{0, 1, 0, 2, 2, 1};
    const auto copy_region = [&](std::uint32_t target_pitch) {
        return zeCommandListAppendMemoryCopyRegion(r.list, target, &to, target_pitch, 16,
                                                   source.data(), &from, 8, 32, nullptr, 0,
                                                   nullptr);
    };
    ok(copy_region(3));
    r.drain();
    CHECK(std::vector<int>(target, target + 9) == std::vector{0, 0, 0, 49, 50, 0, 57, 58, 0});

    CHECK(copy_region(1) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::bad_pitch);
    to.width = 3;
    CHECK(copy_region(3) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::invalid_call);
}

TEST_CASE("a fill's pattern suits its group, its address and its size") {
    const std::uint32_t ordinal = GENERATE(0U, 1U, 2U);
    rig r;
    auto* block = reinterpret_cast<char*>(r.shared_ints());
    stream on(r.on, r.events, stream_sort::immediate, ordinal);
    const std::size_t longest = r.on.info().groups[ordinal].maxMemoryFillPatternSize;
    const std::string pattern(2 * longest, 'x');
    const auto fill = [&](std::size_t offset, std::size_t length) {
        return zeCommandListAppendMemoryFill(on.list(), block + offset, pattern.data(), length, 768,
                                             nullptr, 0, nullptr);
    };
    ok(fill(0, longest));
    ok(on.drain());
    CHECK(std::string(block) == std::string(768, 'x'));

    CHECK(fill(0, 2 * longest) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::bad_fill_pattern);
    if (longest > 1) {
        CHECK(fill(0, 3) != ZE_RESULT_SUCCESS);
        expect_breach(breach_kind::bad_fill_pattern);
        CHECK(fill(1, 2) != ZE_RESULT_SUCCESS);
        expect_breach(breach_kind::bad_fill_pattern);
    }
}

TEST_CASE("prefetches and advice stay within an allocation") {
    const bool broken = either_way();
    rig r;
    const int* start = r.shared_ints() + (broken ? 1 : 0);
    zeCommandListAppendMemoryPrefetch(r.list, start, rig::block_bytes);
    expect_breach(breach_kind::out_of_range, broken);
    zeCommandListAppendMemAdvise(r.list, r.on.device(), start, rig::block_bytes,
                                 ZE_MEMORY_ADVICE_SET_READ_MOSTLY);
    expect_breach(breach_kind::out_of_range, broken);
}

} // namespace
} // namespace self_test
