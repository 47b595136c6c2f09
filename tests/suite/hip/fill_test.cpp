// HIP fills with at most 4 bytes, so umem builds longer patterns itself.
#include "helpers.hpp"

#include <algorithm>
#include <numeric>

namespace suite::hip_cases {
namespace {

template <std::size_t Bytes>
void check_fill(const rig& r, const some_heap& heap, std::size_t count) {
    CAPTURE(Bytes, count);
    using pattern = std::array<unsigned char, Bytes>;
    std::vector<pattern> expected(count + 2);
    auto* block = static_cast<pattern*>(heap.allocate(expected.size() * Bytes, Bytes).value());
    r.main.copy_and_finish(block, expected.data(), expected.size() * Bytes).value();

    pattern bytes{};
    std::iota(bytes.begin(), bytes.end(), static_cast<unsigned char>(0x7d));
    std::fill_n(expected.begin() + 1, count, bytes);
    {
        // The fill must not read the caller's pattern once it has returned. HIP's copies within
        // host memory wait for the stream, so only other fills can be held back.
        const watched_gate held(r);
        if (Bytes <= 4 || umem::is_device_only(heap.plan().kind)) {
            stall(r.main, held);
        }
        r.main.fill(block + 1, bytes, count).value();
        bytes = {};
    }
    std::vector<pattern> seen(expected.size());
    r.main.copy_and_finish(seen.data(), block, seen.size() * Bytes).value();
    const bool filled_exactly = seen == expected;
    CHECK(filled_exactly);
}

TEST_CASE("HIP fills: every pattern size fills exactly its range", "[hip]") {
    const rig r;
    const std::size_t count = GENERATE(1U, 2U, 3U, 1000U);
    for (const some_heap& heap :
         {some_heap(r.heap), some_heap(r.make_device_heap()), make_pinned_heap(r)}) {
        CAPTURE(heap.plan().kind);
        check_fill<1>(r, heap, count);
        check_fill<2>(r, heap, count);
        check_fill<4>(r, heap, count);
        check_fill<8>(r, heap, count);
        check_fill<32>(r, heap, count);
        check_fill<128>(r, heap, count);
    }
}

TEST_CASE("HIP fills: a long pattern costs a call for each doubling", "[hip][strict]") {
    const rig r;
    const device_heap heap = r.make_device_heap();
    void* block = heap.allocate(16 * mib).value();
    const auto copies_for = [&](std::size_t count) {
        return calls_during("hipMemcpyAsync",
                            [&] { r.main.fill(block, std::array{1, 2, 3, 4}, count).value(); });
    };
    CHECK(copies_for(mib) == copies_for(kib) + 10);
}

} // namespace
} // namespace suite::hip_cases
