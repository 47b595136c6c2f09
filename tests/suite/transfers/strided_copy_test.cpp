// 2D and 3D copies, against a plain loop.
#include "helpers.hpp"

#include <latch>

namespace suite::transfers {
namespace {

using umem::extent;

constexpr std::size_t arena_bytes = 64 * kib;

/// One side of a copy, within an arena.
struct layout {
    [[nodiscard]] umem::pitched<void> target(std::byte* arena) const {
        return {arena + offset, row_pitch, slice_pitch};
    }

    [[nodiscard]] umem::pitched<const void> source(const std::byte* arena) const {
        return {arena + offset, row_pitch, slice_pitch};
    }

    /// Where each byte is.
    [[nodiscard]] std::vector<std::size_t> places(const extent& size) const {
        const std::size_t row = row_pitch != 0 ? row_pitch : size.row_bytes;
        const std::size_t slice = slice_pitch != 0 ? slice_pitch : row * size.rows;
        std::vector<std::size_t> all(size.row_bytes * size.rows * size.slices);
        for (std::size_t at = 0; at < all.size(); ++at) {
            const std::size_t line = at / size.row_bytes;
            all[at] = offset + (at % size.row_bytes) + (line % size.rows * row) +
                      (line / size.rows * slice);
        }
        return all;
    }

    std::size_t offset = 0;
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;
};

/// Rows, slices and wholes that are both smaller and larger than a piece.
extent random_extent(dice& roll) {
    const std::array<extent, 4> limits{{{40, 6, 4}, {400, 6, 12}, {900, 12, 3}, {2 * piece, 3, 2}}};
    const extent& most = limits[roll.below(limits.size())];
    return {1 + roll.below(most.row_bytes), 1 + roll.below(most.rows), 1 + roll.below(most.slices)};
}

/// Pitches that are 0, tight or padded. Some copies end at the arena's last byte.
layout random_layout(dice& roll, const extent& size) {
    const std::size_t row = size.row_bytes + (roll.one_in(3) ? 0 : roll.below(50));
    const std::size_t slice = (row * size.rows) + (roll.one_in(2) ? 0 : roll.below(50));
    const std::size_t room =
        arena_bytes - ((size.slices - 1) * slice) - ((size.rows - 1) * row) - size.row_bytes;
    return {roll.one_in(4) ? room : roll.below(room),
            row == size.row_bytes && roll.one_in(2) ? 0 : row,
            slice == row * size.rows && roll.one_in(2) ? 0 : slice};
}

void copy_by_loop(bytes& to, const layout& target, const bytes& from, const layout& source,
                  const extent& size) {
    const std::vector<std::size_t> written = target.places(size);
    const std::vector<std::size_t> read = source.places(size);
    for (std::size_t at = 0; at < read.size(); ++at) {
        to[written[at]] = from[read[at]];
    }
}

struct arena {
    std::string kind;
    std::byte* memory;
    bytes expected;
};

/// Two arenas of every kind of memory that the device has.
struct arena_rig : rig {
    explicit arena_rig(queue_order order) : rig(order) {
        heaps.push_back(make_heap());
        for (std::size_t side = 0; side < 2; ++side) {
            keep("ordinary", host[side].data());
            heaps[0].register_range(host[side + 2].data(), arena_bytes).value();
            keep("registered", host[side + 2].data());
        }
        keep_blocks<umem::CoarseGrainMapped>("coarse");
        keep_blocks<umem::DeviceOnly>("device-only");
        keep_blocks<umem::FineGrain>("fine");
        keep_blocks<umem::PinnedHost>("copies-only", {.copies_only = true});
        keep_blocks<umem::USM>("shared USM");
        keep_blocks<umem::USM>("host USM", {.kind = umem::usm_kind::host});
        keep_blocks<umem::USM>("device USM", {.kind = umem::usm_kind::device});
        keep_blocks<umem::AutoZeroCopy>("system", {.zero_copy = zero_copy_mode::require});
    }

    template <template <class> class Policy>
    void keep_blocks(const char* kind, const umem::heap_options& options = {}) {
        const auto made = umem::make_heap<Policy>(gpu, options);
        if (!made) {
            missing += std::string(missing.empty() ? "" : ", ") + kind;
            return;
        }
        heaps.push_back(made.value());
        keep(kind, new_block(made.value(), arena_bytes));
        keep(kind, new_block(made.value(), arena_bytes));
    }

    void keep(const char* kind, std::byte* memory) {
        arenas.push_back({kind, memory, noise(arena_bytes, arenas.size())});
        store(main, memory, arenas.back().expected);
    }

    std::vector<bytes> host{4, bytes(arena_bytes)};
    std::vector<umem::basic_heap<backend>> heaps;
    std::vector<arena> arenas;
    std::string missing;
};

TEST_CASE("Strided copies match a plain loop, between all kinds of memory", "[strided]") {
    const queue_order order = either_order();
    const bool staged = GENERATE(false, true);
    arena_rig r(order);
    const copier copies = umem::make_copier(r.gpu, small_ring()).value();
    dice roll(static_cast<std::size_t>(order) + (staged ? 2 : 0));
    for (arena& to : r.arenas) {
        for (const arena& from : r.arenas) {
            // Only ordinary memory goes through the ring, so it gets more shapes.
            const int shapes = staged && (to.kind == "ordinary" || from.kind == "ordinary") ? 8 : 1;
            for (int shape = 0; shape < shapes && &to != &from; ++shape) {
                const extent size = random_extent(roll);
                const layout target = random_layout(roll, size);
                const layout source = random_layout(roll, size);
                CAPTURE(order, staged, to.kind, from.kind, size.row_bytes, size.rows, size.slices);
                (staged ? copies.copy(r.main, target.target(to.memory), source.source(from.memory),
                                      size)
                        : r.main.copy(target.target(to.memory), source.source(from.memory), size))
                    .value();
                copy_by_loop(to.expected, target, from.expected, source, size);
                REQUIRE(holds(r.main, to.memory, to.expected));
            }
        }
    }
    if (!r.missing.empty()) {
        skip("only the pairs with memory that the device lacks: " + r.missing);
    }
}

TEST_CASE("Rows may interleave in one block, but not overlap", "[strided]") {
    arena_rig r(queue_order::in_order);
    dice roll(1);
    std::array<int, 2> outcomes{};
    for (arena& own : r.arenas) {
        for (int round = 0; round < 24; ++round) {
            const extent size{1 + roll.below(4), 1 + roll.below(4), 1 + roll.below(3)};
            const layout target{roll.below(48), 12, 48 + roll.below(3)};
            const layout source{roll.below(48), roll.one_in(2) ? 12 : 4 + roll.below(8), 48};
            CAPTURE(own.kind, round, target.offset, source.offset, source.row_pitch, size.row_bytes,
                    size.rows);
            const std::vector<std::size_t> written = target.places(size);
            const bool overlaps =
                std::ranges::find_first_of(written, source.places(size)) != written.end();
            const umem::result<void> outcome =
                r.main.copy(target.target(own.memory), source.source(own.memory), size);
            if (overlaps) {
                check_error(outcome, errc::invalid_argument, "overlap");
            } else {
                outcome.value();
                copy_by_loop(own.expected, target, own.expected, source, size);
            }
            ++outcomes[overlaps ? 1 : 0];
            REQUIRE(holds(r.main, own.memory, own.expected));
        }
    }
    CHECK(std::ranges::min(outcomes) > 20);
}

TEST_CASE("A bad or empty shape copies nothing", "[strided]") {
    const rig r;
    std::byte* const block = new_block(r.heap, piece);
    const bytes before = noise(piece, 1);
    const bytes host(2 * piece);
    store(r.main, block, before);
    const auto copy = [&](const layout& to, const layout& from, const extent& size) {
        return r.main.copy(to.target(block), from.source(host.data()), size);
    };
    constexpr errc bad = errc::invalid_argument;
    check_error(copy({0, 7}, {}, {8, 2}), bad, "destination's row pitch");
    check_error(copy({}, {0, 8, 15}, {8, 2, 2}), bad, "source's slice pitch");
    check_error(copy({1, piece - 8}, {}, {8, 2}), bad, "past its block");
    check_error(copy({1, 8, piece - 16}, {}, {8, 2, 2}), bad, "past its block");
    check_error(copy({0, (SIZE_MAX / 2) + 1}, {}, {8, 3}), bad, "overflow");
    check_error(copy({}, {}, {8, 2, (SIZE_MAX / 16) + 2}), bad, "overflow");
    for (const extent empty : {extent{0, 2, 2}, extent{8, 0, 2}, extent{8, 2, 0}}) {
        CHECK(copy({0, 16}, {0, 16}, empty));
    }
    CHECK(holds(r.main, block, before));
}

TEST_CASE("Threads may make the first strided copies of a slab at once", "[strided]") {
    constexpr std::size_t threads = 4;
    const rig r;
    const bytes rows = noise(16, 1);
    const std::vector<queue> queues{r.main, r.make_queue(), r.make_queue(), r.make_queue()};
    for (int round = 0; round < 30; ++round) {
        const device_heap fresh = r.make_device_heap();
        std::byte* const block = new_block(fresh, threads * rows.size());
        std::latch start(threads);
        run_threads(threads, [&](std::size_t index) {
            const layout column{index * 8, threads * 8};
            bytes back(rows.size());
            start.arrive_and_wait();
            queues[index].copy(column.target(block), {rows.data()}, {8, 2}).value();
            queues[index].copy({back.data()}, column.source(block), {8, 2}).value();
            queues[index].finish().value();
            expect(back == rows, "each thread gets its own column back");
        });
    }
}

TEST_CASE("Any driver call of a strided copy may fail", "[strided][strict]") {
    const bytes rows = noise(32, 1);
    const layout padded{1, 9, 20};
    const extent size{8, 2, 2};
    bytes back(rows.size());
    std::byte* block = nullptr;
    const auto ready = [&] {
        auto r = std::make_unique<rig>();
        block = new_block(r->heap, 64);
        return r;
    };
    const auto copy = [&](rig& r) {
        return r.main.copy(padded.target(block), {rows.data()}, size);
    };
    fail_each_call(ready, copy, [&](rig& r, bool failed) {
        if (failed) {
            copy(r).value();
        }
        r.main.copy({back.data()}, padded.source(block), size).value();
        r.main.finish().value();
        CHECK(bool{back == rows});
    });
}

} // namespace
} // namespace suite::transfers
