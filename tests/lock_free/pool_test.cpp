// Allocations and frees, against each other and against what a submit and a wait do to the pool.
#include "bare_pool.hpp"

#include <algorithm>
#include <random>

namespace lock_free {
namespace {

/// A pool over real memory, so that two owners of one block would show.
struct backed_pool : bare_pool {
    explicit backed_pool(std::size_t slab_count)
        : memory((slab_count * min_slab_size) + slab_alignment) {
        const auto start = reinterpret_cast<std::uintptr_t>(memory.data());
        std::byte* base = memory.data() + (round_up(start, slab_alignment) - start);
        for (; records.size() < slab_count; base += min_slab_size) {
            records.push_back(&add_slab(base, min_slab_size, mixed_format(min_slab_size)));
        }
    }

    /// Releases the blocks that frees have handed in.
    void release_mail() {
        blocks.collect_mail([&](const handed_in& item) {
            if (!item.freed.bytes.empty()) {
                blocks.release(item.freed);
            }
        });
    }

    void check_nothing_is_lost() {
        release_mail();
        blocks.flush_caches();
        const pool::usage left = blocks.measure();
        CHECK(left.live_bytes == 0);
        CHECK(left.spare_bytes == records.size() * min_slab_size);
    }

    std::vector<std::byte> memory;
    std::vector<slab*> records;
};

TEST_CASE("No block is lost or has two owners, while caches drain and slabs change shards") {
    constexpr std::byte free_mark{0};
    constexpr std::byte taken_mark{1};
    backed_pool shared(4);
    shared.blocks.at_budget = true; // So that shards borrow.
    std::array<std::atomic<std::byte*>, 32> shelf{};
    const auto check_and_free = [&](std::byte* block) {
        if (block != nullptr) {
            expect(std::exchange(*block, free_mark) == taken_mark, "the block had one owner");
            expect(shared.deallocate(block), "the block is freed");
        }
    };
    const auto act_as_device = [&](std::size_t step) {
        const std::lock_guard lock(shared.device);
        shared.blocks.defers_frees = step % 5 == 0;
        shared.blocks.flush_caches();
        shared.release_mail();
        static_cast<void>(shared.blocks.measure());
    };
    run_threads(6, [&](std::size_t thread) {
        std::minstd_rand random(thread + 1);
        for (std::size_t step = 0; step < rounds(8'000); ++step) {
            if (std::byte* block = shared.allocate(std::size_t{64} << (random() % 7))) {
                expect(std::exchange(*block, taken_mark) == free_mark, "the block was free");
                check_and_free(shelf[random() % shelf.size()].exchange(block));
            }
            if (thread < 2 && step % 16 == 0) {
                act_as_device(step);
            }
        }
    });
    std::for_each(shelf.begin(), shelf.end(), check_and_free);
    shared.check_nothing_is_lost();
}

TEST_CASE("Of two frees of one block, one succeeds") {
    backed_pool shared(1);
    std::atomic<std::byte*> contested{nullptr};
    std::atomic<std::size_t> successes{0};
    const auto try_to_free = [&] { successes += shared.deallocate(contested) ? 1 : 0; };
    const std::size_t blocks = rounds(100'000);
    const auto offer = [&] {
        for (std::size_t round = 0; round < blocks; ++round) {
            contested = shared.allocate(64);
            try_to_free();
        }
    };
    race(offer, 1, [&](std::size_t) { try_to_free(); });
    CHECK(successes == blocks);
    shared.check_nothing_is_lost();
}

TEST_CASE("A block that is cached during a drain is not lost") {
    backed_pool shared(1);
    const auto allocate_and_free = [&] {
        std::array<std::byte*, 8> held{};
        for (std::size_t round = 0; round < rounds(60'000); ++round) {
            std::generate(held.begin(), held.end(), [&] { return shared.allocate(64); });
            for (std::byte* block : held) {
                expect(shared.deallocate(block), "the block is freed");
            }
        }
    };
    race(allocate_and_free, 1, [&](std::size_t) {
        const std::lock_guard lock(shared.device);
        shared.blocks.flush_caches();
    });
    shared.check_nothing_is_lost();
}

TEST_CASE("A pool that has mail is on its board") {
    backed_pool shared(1);
    shared.blocks.defers_frees = true;
    const auto free_and_look = [&] {
        for (std::size_t round = 0; round < rounds(60'000); ++round) {
            expect(shared.deallocate(shared.allocate(64)), "the block is freed");
            const std::lock_guard lock(shared.device);
            expect(!shared.blocks.has_mail() || shared.board.size() == 1, "the mail is announced");
            shared.release_mail();
        }
    };
    race(free_and_look, 1, [&](std::size_t) {
        const std::lock_guard lock(shared.device);
        shared.blocks.review_mail_notice();
    });
    shared.check_nothing_is_lost();
}

TEST_CASE("A free follows its slab from shard to shard") {
    constexpr std::size_t slab_bytes = 64 * mib;
    bare_pool shared;
    shared.add_slab(made_up_address(0), slab_bytes,
                    large_format(slab_bytes, block_table::max_cell_log2));
    // No cache takes a large block, and each allocation takes the one slab to its thread's shard.
    run_threads(3, [&](std::size_t) {
        for (std::size_t round = 0; round < rounds(60'000); ++round) {
            expect(shared.deallocate(shared.allocate(mib)), "the block is freed");
        }
    });
    CHECK(shared.blocks.measure().spare_bytes == slab_bytes);
}

TEST_CASE("A block that is cached just as its slab is withdrawn is not handed out") {
    backed_pool shared(1);
    std::byte* const block = shared.allocate(64);
    shared.blocks.withdraw_all_in_use([&](slab&) { REQUIRE(shared.deallocate(block)); });
    CHECK(shared.allocate(64) == nullptr);
}

TEST_CASE("A block that is freed after a wait is reused only after what that wait saw") {
    const bool changes_hands = GENERATE(false, true);
    backed_pool shared(1);
    unordered_turns turns;
    std::atomic<std::byte*> block{nullptr};
    const auto submit_and_wait = [&](std::byte* used) {
        if (changes_hands) {
            shared.blocks.withdraw(shared.records);
            *used = std::byte{1};
            shared.blocks.reopen(*shared.records[0]);
        } else {
            shared.blocks.defers_frees = true;
            *used = std::byte{1};
            shared.blocks.defers_frees = false;
        }
    };
    run_threads(2, [&](std::size_t thread) {
        if (thread == 0) {
            block = shared.allocate(64);
            turns.pass();
            turns.await(2);
            expect(shared.deallocate(block), "the block is freed");
            expect(*block == std::byte{1}, "its next owner sees the wait's last store");
        } else {
            turns.await(1);
            submit_and_wait(block);
            turns.pass();
        }
    });
}

} // namespace
} // namespace lock_free
