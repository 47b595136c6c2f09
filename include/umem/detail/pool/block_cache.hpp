#pragma once

#include <umem/detail/pool/block_table.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

namespace umem::detail {

/// One thread's freed small blocks, by class, ready to be handed out again without a search.
///
/// Only the owning thread writes entries and moves a stack's top, so it needs the shard's lock only
/// to take a block out. Any thread may drain the cache under that lock. That leaves it disturbed,
/// and a disturbed cache hands out nothing until its owner has seen it empty. So a block that is
/// pushed during a drain is never handed out either.
///
/// A push sets `filled_` after the top, and a drain clears it before it reads the tops, so a block
/// that a drain misses leaves it set.
///
/// An atomic exchange holds up the loads after it, so the owner looks before it locks.
class block_cache {
public:
    struct entry {
        std::byte* address;
        cell* start;
    };

    /// One class's stack, as its owner saw it.
    class view {
    public:
        [[nodiscard]] bool is_empty() const { return top_ == begin_; }

        /// The large class is always full.
        [[nodiscard]] bool is_full() const { return top_ == end_; }

    private:
        friend class block_cache;
        unsigned size_class_ = 0;
        std::uint32_t top_ = 0;
        std::uint32_t begin_ = 0;
        std::uint32_t end_ = 0;
    };

    /// A cache with no single owner holds nothing.
    explicit block_cache(bool has_owner) {
        for (unsigned size_class = 0; has_owner && size_class < small_classes; ++size_class) {
            stack& blocks = stacks_[size_class];
            blocks.top = blocks.begin = drained_[size_class] = limits[size_class];
            blocks.end = limits[size_class + 1];
        }
    }

    [[nodiscard]] UMEM_HOT view look(unsigned size_class) const {
        const stack& blocks = stacks_[size_class];
        view seen;
        seen.size_class_ = size_class;
        seen.top_ = blocks.top.load(std::memory_order_acquire);
        seen.begin_ = blocks.begin;
        seen.end_ = blocks.end;
        return seen;
    }

    UMEM_HOT void push(const view& blocks, entry freed) {
        entries_[blocks.top_] = freed;
        stacks_[blocks.size_class_].top.store(blocks.top_ + 1, std::memory_order_release);
        filled_.store(true, std::memory_order_release);
    }

    [[nodiscard]] UMEM_HOT entry newest(const view& blocks) const {
        return entries_[blocks.top_ - 1];
    }

    /// Needs the lock, and a cache that is not disturbed.
    UMEM_HOT void pop(const view& blocks) {
        stacks_[blocks.size_class_].top.store(blocks.top_ - 1, std::memory_order_release);
    }

    [[nodiscard]] bool may_hold_blocks() const { return filled_.load(std::memory_order_acquire); }
    [[nodiscard]] bool is_disturbed() const { return disturbed_.load(std::memory_order_relaxed); }

    /// The owner will see what the caller wrote before, once it has called `reopen`. An exchange,
    /// since a store would hide what an earlier caller wrote.
    void disturb() { disturbed_.exchange(true, std::memory_order_release); }

    /// Empties the cache into `take(address, size)`. Needs the lock.
    template <class Take>
    void drain(Take take) {
        filled_.exchange(false, std::memory_order_acq_rel);
        disturb();
        was_drained_ = true;
        for (unsigned size_class = 0; size_class < small_classes; ++size_class) {
            const std::uint32_t top = stacks_[size_class].top.load(std::memory_order_acquire);
            for (std::uint16_t& next = drained_[size_class]; next != top; ++next) {
                take(entries_[next].address, class_sizes[size_class]);
            }
        }
    }

    /// For the owner, under the lock. False if the cache must be drained first.
    bool reopen() {
        if (may_hold_blocks()) {
            return false;
        }
        disturbed_.exchange(false, std::memory_order_acquire);
        if (std::exchange(was_drained_, false)) {
            for (unsigned size_class = 0; size_class < small_classes; ++size_class) {
                stack& blocks = stacks_[size_class];
                drained_[size_class] = blocks.begin;
                blocks.top.store(blocks.begin, std::memory_order_release);
            }
        }
        return true;
    }

private:
    struct stack {
        std::atomic<std::uint32_t> top{0};
        std::uint16_t begin = 0;
        std::uint16_t end = 0;
    };

    /// Where each class's entries begin. Larger classes get fewer, to bound the idle bytes.
    static constexpr auto limits = [] {
        std::array<std::uint16_t, small_classes + 1> first{};
        for (unsigned size_class = 0; size_class < small_classes; ++size_class) {
            const auto depth = std::clamp<std::size_t>(128 * kib / class_sizes[size_class], 2, 32);
            first[size_class + 1] = static_cast<std::uint16_t>(first[size_class] + depth);
        }
        return first;
    }();

    std::atomic<bool> filled_{false};
    std::atomic<bool> disturbed_{false};
    bool was_drained_ = false;
    std::array<stack, small_classes + 1> stacks_{};
    std::array<entry, limits.back()> entries_{};
    std::array<std::uint16_t, small_classes> drained_{}; // Entries below these are gone.
};

} // namespace umem::detail
