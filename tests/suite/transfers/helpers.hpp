// What the tests of the map table and of copies share.
#pragma once

#include "../ordering/helpers.hpp"
#include "../pool/helpers.hpp"

#include <umem/map_table.hpp>

#include <random>

namespace suite::transfers {

using pool::new_block;
using umem::errc;
using umem::map;
using umem::zero_copy_mode;
using bytes = std::vector<std::byte>;
using copier = umem::copier<backend>;
using map_table = umem::map_table<backend>;

inline constexpr std::size_t piece = 4 * kib;

/// Options that send every copy through the ring.
inline umem::copier_options small_ring(std::size_t threads = 3, umem::executor run_jobs = {}) {
    return {.threads = threads,
            .piece_bytes = piece,
            .min_staged_bytes = 1,
            .run_jobs = std::move(run_jobs)};
}

/// Seeded numbers that every standard library gives alike.
class dice {
public:
    explicit dice(std::size_t seed) : engine_(seed) {}

    std::size_t below(std::size_t limit) { return engine_() % limit; }
    bool one_in(std::size_t count) { return below(count) == 0; }

private:
    std::mt19937_64 engine_;
};

inline bytes noise(std::size_t size, std::size_t seed) {
    dice roll(seed);
    bytes made(size);
    std::generate(made.begin(), made.end(),
                  [&] { return static_cast<std::byte>(roll.below(256)); });
    return made;
}

inline void store(const queue& on, void* to, const bytes& contents) {
    on.copy_and_finish(to, contents.data(), contents.size()).value();
}

/// A bool, since Catch2 would print every byte.
inline bool holds(const queue& on, const void* memory, const bytes& expected) {
    bytes found(expected.size());
    on.copy_and_finish(found.data(), memory, found.size()).value();
    return found == expected;
}

/// Fails the first driver call of `step(rig)`, then its second, and so on, each on a new rig from
/// `make_rig`. Then `verify(rig, failed)` runs. umem may also get past a failure by itself.
inline void fail_each_call(auto make_rig, auto step, auto verify) {
    const std::size_t buffers = strict::counts().live_buffers;
    int errors = 0;
    bool struck = true;
    for (std::size_t nth = 1; struck; ++nth) {
        CAPTURE(nth);
        const auto r = make_rig();
        fail_call(nth);
        const auto outcome = step(*r);
        struck = !strict::failure_pending();
        strict::clear_failure();
        if (!outcome) {
            CAPTURE(outcome.error().message());
            CHECK(struck);
            CHECK(outcome.error().driver_code() != 0);
            ++errors;
            r->main.finish().value();
        }
        verify(*r, !outcome);
    }
    CHECK(errors > 0);
    CHECK(strict::counts().live_buffers == buffers);
}

struct table_rig : rig {
    explicit table_rig(const umem::heap_options& options = {.zero_copy = zero_copy_mode::forbid},
                       const umem::copier_options& copies = {},
                       queue_order order = queue_order::in_order)
        : rig(order), table(umem::make_map_table(heap_to_follow(options), copies).value()) {}

    /// These three work on `count` ints of `host`, from `first`.
    int* enter(map flags, std::size_t first = 0, std::size_t count = size) {
        return static_cast<int*>(
            table.enter(main, &host[first], count * sizeof(int), flags).value());
    }

    void exit(map flags, std::size_t first = 0, std::size_t count = size) {
        table.exit(main, &host[first], count * sizeof(int), flags).value();
    }

    void update(map flags, std::size_t first = 0, std::size_t count = size) {
        table.update(main, &host[first], count * sizeof(int), flags).value();
    }

    void add(int* values, int amount, std::size_t count = size) const {
        suite::add(main, values, amount, count).value();
    }

    [[nodiscard]] umem::basic_heap<backend>
    heap_to_follow(const umem::heap_options& options) const {
        if (!has_coarse_memory() && options.zero_copy == zero_copy_mode::forbid) {
            return make_heap(options);
        }
        return umem::make_heap<umem::AutoZeroCopy>(gpu, options).value();
    }

    static constexpr std::size_t size = 4;
    using ints = std::array<int, size>;

    map_table table;
    ints host{1, 2, 3, 4};
};

/// False, with the reason reported, if `mode` turns zero-copy on and the device cannot.
inline bool device_allows(zero_copy_mode mode) {
    const umem::zero_copy_decision best =
        umem::decide_zero_copy(std::array{rig{}.gpu.capabilities()}, zero_copy_mode::force).value();
    if (mode != zero_copy_mode::forbid && !best.on) {
        skip(best.reason);
        return false;
    }
    return true;
}

/// Runs `body(rig)` with zero-copy off, and then on.
inline void with_and_without_zero_copy(auto body) {
    const zero_copy_mode mode = GENERATE(zero_copy_mode::forbid, zero_copy_mode::force);
    CAPTURE(mode);
    if (device_allows(mode)) {
        table_rig r({.zero_copy = mode});
        REQUIRE(r.table.is_zero_copy() == (mode == zero_copy_mode::force));
        body(r);
    }
}

} // namespace suite::transfers
