// Flat copies through the ring.
#include "../platform/outside_memory.hpp"
#include "helpers.hpp"

namespace suite::transfers {
namespace {

struct copier_rig : rig {
    explicit copier_rig(const umem::copier_options& options = small_ring(),
                        queue_order order = queue_order::in_order)
        : rig(order), copies(umem::make_copier(gpu, options).value()) {}

    /// Whether `contents` survive a copy to `through` and back.
    [[nodiscard]] bool round_trip(const queue& on, void* through, const bytes& contents) const {
        bytes back(contents.size());
        copies.copy(on, through, contents.data(), contents.size()).value();
        copies.copy(on, back.data(), through, back.size()).value();
        return back == contents;
    }

    static constexpr std::size_t size = 16 * piece;

    copier copies;
    device_heap device_only = make_device_heap();
    std::byte* block = new_block(device_only, size);
    bytes data = noise(size, 1);
};

void in_turn(std::size_t count, const std::function<void(std::size_t)>& job) {
    for (std::size_t index = 0; index < count; ++index) {
        job(index);
    }
}

TEST_CASE("Staged copies move exactly their bytes, around piece boundaries", "[copier]") {
    const std::size_t threads = GENERATE(1U, 3U);
    const bool coarse = GENERATE(false, true);
    copier_rig r(small_ring(threads), either_order());
    std::byte* const block = coarse ? new_block(r.heap, r.size) : r.block;
    store(r.main, block, r.data);
    const bytes blank = noise(r.size, 2);
    for (const std::size_t size :
         {0UL, 1UL, piece - 1, piece, piece + 1, 2 * piece, (6 * piece) + 1, (13 * piece) - 1}) {
        const std::size_t offset = size % 2 == 0 ? 3 : piece - 1;
        CAPTURE(threads, coarse, size);
        const bytes sent = noise(size + 1, size);
        r.copies.copy(r.main, block + offset, sent.data() + 1, size).value();
        std::copy_n(sent.data() + 1, size, &r.data[offset]);
        CHECK((coarse ? std::equal(r.data.begin(), r.data.end(), block)
                      : holds(r.main, block, r.data)));

        bytes back = blank;
        bytes expected = blank;
        r.copies.copy(r.main, &back[5], block + offset + 1, size).value();
        std::copy_n(&r.data[offset + 1], size, &expected[5]);
        CHECK(bool{back == expected});
    }
    const bool is_pinned_already = coarse && !r.has_coarse_memory();
    CHECK((r.copies.pinned_bytes() >= 2 * threads * piece) == !is_pinned_already);
}

TEST_CASE("A staged copy comes after its queue's earlier work", "[copier]") {
    copier_rig r(small_ring(), either_order());
    outside_memory<std::array<std::byte, copier_rig::size>> outside;
    auto& host = outside.value;
    store(r.main, r.block, r.data);
    gate shut = r.make_gate();
    stall(r.main, shut);
    SECTION("work that writes an upload's source") {
        r.main.copy(host.data(), r.block, r.size).value();
        r.main.fill(r.block, 0, r.size / sizeof(int)).value();
        check_waits_for(shut, [&] { r.copies.copy(r.main, r.block, host.data(), r.size).value(); });
        CHECK(holds(r.main, r.block, r.data));
    }
    SECTION("work that writes a download's source") {
        r.main.fill(r.block, std::byte{7}, r.size).value();
        check_waits_for(shut, [&] { r.copies.copy(r.main, host.data(), r.block, r.size).value(); });
        CHECK(std::ranges::equal(host, bytes(r.size, std::byte{7})));
    }
}

TEST_CASE("An executor may run the jobs in turn or at once", "[copier]") {
    const bool serial = GENERATE(false, true);
    std::vector<std::size_t> counts;
    const copier_rig r(
        small_ring(4, [&](std::size_t count, const std::function<void(std::size_t)>& job) {
            counts.push_back(count);
            serial ? in_turn(count, job) : run_threads(count, job);
        }));
    CHECK(r.round_trip(r.main, r.block, r.data));
    CHECK(counts == std::vector<std::size_t>{4, 4});
}

TEST_CASE("An executor that runs no job loses no data", "[copier]") {
    const copier_rig r(small_ring(4, [](std::size_t, const std::function<void(std::size_t)>&) {}));
    CHECK(r.round_trip(r.main, r.block, r.data));
}

TEST_CASE("The ring is made when first needed, reused, bounded and released", "[copier]") {
    const std::size_t buffers = strict::counts().live_buffers;
    {
        const copier_rig r({.threads = 2, .piece_bytes = 64 * kib, .min_staged_bytes = piece});
        CHECK(r.round_trip(r.main, r.block, noise(piece - 1, 1)));
        CHECK(r.copies.pinned_bytes() == 0);
        CHECK(r.round_trip(r.main, r.block, noise(piece, 2)));
        CHECK(r.copies.pinned_bytes() >= 128 * kib);
        std::byte* const large = new_block(r.device_only, 2 * mib);
        CHECK(r.round_trip(r.main, large, noise(mib, 3))); // Enough for both threads.
        const std::size_t ring = r.copies.pinned_bytes();
        const std::size_t made = strict::calls(facts::allocate_staging_call);
        CHECK(ring >= 256 * kib);
        CHECK(ring <= 512 * kib);
        CHECK(r.round_trip(r.main, large, noise(2 * mib, 4)));
        CHECK(r.copies.pinned_bytes() == ring);
        CHECK(strict::calls(facts::allocate_staging_call) == made);
    }
    CHECK(strict::counts().live_buffers == buffers);
}

TEST_CASE("Parallel copies each get their own pattern", "[copier][field]") {
    const bool one_queue = GENERATE(false, true);
    const copier_rig r;
    run_threads(8, [&](std::size_t index) {
        const queue on = one_queue ? r.main : r.make_queue();
        void* const own = new_block(r.device_only, r.size);
        const bytes pattern = noise(r.size, index);
        for (std::ptrdiff_t round = 0; round < 8; ++round) {
            expect(r.round_trip(on, own, {pattern.begin() + round, pattern.end()}), "it is intact");
        }
    });
    CHECK(r.copies.pinned_bytes() > 0);
}

TEST_CASE("A copy does not wait for the ring behind another queue's gate", "[copier][strict]") {
    const copier_rig r;
    const queue other = r.make_queue();
    ordering::watched_gate shut(r);
    stall(other, shut);
    auto held = ordering::pending_wait(
        [&] { return r.copies.copy(other, r.block, r.data.data(), r.size); });
    CHECK(r.round_trip(r.main, new_block(r.device_only, r.size), r.data));
    shut.open();
    CHECK(held.get());
}

TEST_CASE("Bad input to a copier changes nothing", "[copier]") {
    const copier_rig r;
    store(r.main, r.block, r.data);
    bytes host(r.size + 1);
    const auto copy = [&](void* to, const void* from, std::size_t size) {
        return r.copies.copy(r.main, to, from, size);
    };
    check_error(copy(r.block, host.data(), r.size + 1), errc::invalid_argument, "past its block");
    check_error(copy(host.data(), r.block + 1, r.size), errc::invalid_argument, "past its block");
    check_error(copy(r.block, nullptr, 1), errc::invalid_argument, "source is null");
    check_error(copy(r.block + 1, r.block, 2), errc::invalid_argument, "overlap");
    check_error(r.copies.copy(rig{}.main, r.block, host.data(), 1), errc::invalid_argument,
                "queue");
    const auto copy_inside = [&] {
        check_error(copy(r.block, host.data(), r.size), errc::inside_callable);
        return success;
    };
    r.main.submit({}, copy_inside).value();
    CHECK(holds(r.main, r.block, r.data));
    CHECK(bool{host == bytes(r.size + 1)});

    check_error(umem::make_copier(r.gpu, {.threads = 65}), errc::invalid_argument, "threads");
    for (const std::size_t size : {piece - 1, SIZE_MAX}) {
        check_error(umem::make_copier(r.gpu, {.piece_bytes = size}), errc::invalid_argument,
                    "piece_bytes");
    }
}

TEST_CASE("A ring that a failed copy left on the bus is not reused", "[copier][strict]") {
    std::function<void()> before_jobs = [] {};
    std::function<void()> after_jobs = before_jobs;
    const copier_rig r(small_ring(2, [&](std::size_t count, const auto& job) {
        before_jobs();
        in_turn(count, job);
        after_jobs();
    }));
    ordering::watched_gate shut(r);
    after_jobs = [] { fail_call(facts::wait_call, 1); };
    before_jobs = [&] {
        stall(r.main, shut);
        after_jobs();
    };
    const bytes sent = noise(4 * piece, 2);
    check_error(r.copies.copy(r.main, r.block, sent.data(), sent.size()), errc::driver_failure);
    before_jobs = after_jobs = [] {};
    CHECK(r.round_trip(r.make_queue(), new_block(r.device_only, r.size), r.data));
    shut.open();
    CHECK(holds(r.main, r.block, {sent.begin(), sent.begin() + piece}));
}

TEST_CASE("Any driver call of a staged copy may fail", "[copier][strict]") {
    const bool uploads = GENERATE(false, true);
    const bool coarse = GENERATE(false, true);
    const queue_order order = either_order();
    CAPTURE(uploads, coarse, order);
    const bytes pattern = noise(3 * piece, 2);
    bytes host;
    const auto ready = [&] {
        auto r = std::make_unique<copier_rig>(small_ring(2), order);
        r->block = coarse ? new_block(r->heap, pattern.size()) : r->block;
        host = uploads ? pattern : bytes(pattern.size());
        store(r->main, r->block, uploads ? bytes(pattern.size()) : pattern);
        return r;
    };
    const auto copy = [&](copier_rig& r) {
        return uploads ? r.copies.copy(r.main, r.block, host.data(), host.size())
                       : r.copies.copy(r.main, host.data(), r.block, host.size());
    };
    fail_each_call(ready, copy, [&](copier_rig& r, bool failed) {
        if (failed) {
            copy(r).value();
        }
        CHECK(holds(r.main, r.block, pattern));
        CHECK(bool{host == pattern});
    });
}

} // namespace
} // namespace suite::transfers
