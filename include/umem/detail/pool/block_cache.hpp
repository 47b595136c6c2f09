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
/// Everything needs the shard's lock, except `push` and `disturb`. That is safe because only the
/// owning thread moves a stack's top. Another thread that drains the cache blanks the entries
/// below the top and leaves it disturbed, and a disturbed cache hands out nothing until its owner
/// has seen it empty. So a block that is pushed during a drain is never handed out either.
class block_cache {
public:
    struct entry {
        std::byte* address;
        cell* start;
    };

    /// A cache with no single owner holds nothing.
    explicit block_cache(bool has_owner) {
        for (unsigned size_class = 0; has_owner && size_class < small_classes; ++size_class) {
            stack& blocks = stacks_[size_class];
            blocks.top = blocks.begin = limits[size_class];
            blocks.end = limits[size_class + 1];
        }
    }

    /// For the owner. False if the class is full, or is the large one.
    [[gnu::always_inline]] bool push(unsigned size_class, entry freed) {
        stack& blocks = stacks_[size_class];
        const std::uint32_t top = blocks.top.load(std::memory_order_acquire);
        if (top == blocks.end) [[unlikely]] {
            return false;
        }
        entries_[top] = freed;
        blocks.top.store(top + 1, std::memory_order_release);
        filled_.store(true, std::memory_order_release);
        return true;
    }

    /// For the owner. Null if the class is empty or its newest block is not aligned.
    [[gnu::always_inline]] const entry* pop(const request& wanted) {
        stack& blocks = stacks_[wanted.size_class];
        const std::uint32_t top = blocks.top.load(std::memory_order_acquire);
        if (top == blocks.begin || is_disturbed()) [[unlikely]] {
            return nullptr;
        }
        const entry& newest = entries_[top - 1];
        if ((reinterpret_cast<std::uintptr_t>(newest.address) & (wanted.alignment - 1)) != 0)
            [[unlikely]] {
            return nullptr;
        }
        blocks.top.store(top - 1, std::memory_order_release);
        return &newest;
    }

    [[nodiscard]] bool may_hold_blocks() const { return filled_.load(std::memory_order_acquire); }
    [[nodiscard]] bool is_disturbed() const { return disturbed_.load(std::memory_order_relaxed); }

    /// The owner will see what the caller wrote before, once it has called `reopen`.
    void disturb() { disturbed_.store(true, std::memory_order_release); }

    /// Empties the cache into `take(address, size)`.
    template <class Take>
    void drain(Take take) {
        filled_.exchange(false, std::memory_order_acq_rel);
        disturb();
        blanked_ = true;
        for (unsigned size_class = 0; size_class < small_classes; ++size_class) {
            const stack& blocks = stacks_[size_class];
            for (std::uint32_t top = blocks.top.load(std::memory_order_acquire);
                 top != blocks.begin && entries_[top - 1].address != nullptr; --top) {
                take(std::exchange(entries_[top - 1].address, nullptr), class_sizes[size_class]);
            }
        }
    }

    /// For the owner. False if the cache must be drained first.
    bool reopen() {
        if (may_hold_blocks()) {
            return false;
        }
        disturbed_.exchange(false, std::memory_order_acquire);
        if (std::exchange(blanked_, false)) {
            for (stack& blocks : stacks_) {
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
    bool blanked_ = false;
    std::array<stack, small_classes + 1> stacks_{};
    std::array<entry, limits.back()> entries_{};
};

} // namespace umem::detail
