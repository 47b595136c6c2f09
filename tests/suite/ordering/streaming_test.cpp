// Allocate, write, submit and free in a loop that never gives the heap back.
#include "helpers.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace suite::ordering {
namespace {

TEST_CASE("A loop with no drain stays correct and bounded") {
    const rig r(either_order());
    const bool named = GENERATE(false, true);
    // If not, the program waits with its own driver calls and umem must find out by itself.
    const bool tells_umem = GENERATE(false, true);
    CAPTURE(named, tells_umem);
    constexpr int rounds = 400;
    constexpr int most_ahead = 32;
    constexpr std::size_t block_bytes = 4 * kib;
    const platform::buffer notes(r.session, rounds * sizeof(int));

    std::size_t most_reserved = 0;
    for (int round = 0; round < rounds; ++round) {
        int* block = new_ints(r.heap, block_bytes / sizeof(int));
        *block = round;
        const auto launch = [&] {
            return launch_kernel(r.main, "note_and_add", 1, {}, block, notes.argument(), round,
                                 rounds);
        };
        (named ? r.main.submit({read_write(block)}, launch) : r.main.submit(launch)).value();
        r.heap.deallocate(block).value();
        if (round % most_ahead == most_ahead - 1) {
            most_reserved = std::max(most_reserved, r.heap.stats().reserved_bytes);
            REQUIRE((tells_umem ? static_cast<bool>(r.main.finish_without_remap())
                                : platform::drain(r.main.native()) == success));
        }
    }
    r.main.finish().value();
    std::array<int, rounds> stored{};
    std::iota(stored.begin(), stored.end(), 0);
    CHECK(read_notes<rounds>(r.main, notes) == stored);
    CHECK(most_reserved <= 2 * most_ahead * block_bytes + 4 * mib);
    CHECK(r.heap.stats().pending_bytes == 0);
}

} // namespace
} // namespace suite::ordering
