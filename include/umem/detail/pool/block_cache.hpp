#pragma once

#include <umem/detail/pool/block_table.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace umem::detail {

/// Freed small blocks, by class, ready to be handed out again without a search. Not thread-safe.
class block_cache {
public:
    struct entry {
        std::byte* address;
        cell* start;
    };

    block_cache() {
        for (unsigned size_class = 0; size_class < small_classes; ++size_class) {
            const std::uint16_t first = limits[size_class];
            stacks_[size_class] = {first, first, limits[size_class + 1]};
        }
    }

    /// False if the class is full, or is the large one.
    bool push(unsigned size_class, entry freed) {
        stack& blocks = stacks_[size_class];
        if (blocks.top == blocks.end) {
            return false;
        }
        entries_[blocks.top++] = freed;
        maybe_filled_ = true;
        return true;
    }

    /// Null if the class is empty or its newest block is not aligned.
    const entry* pop(const request& wanted) {
        stack& blocks = stacks_[wanted.size_class];
        if (blocks.top == blocks.begin) {
            return nullptr;
        }
        const entry& newest = entries_[blocks.top - 1U];
        if ((reinterpret_cast<std::uintptr_t>(newest.address) & (wanted.alignment - 1)) != 0) {
            return nullptr;
        }
        --blocks.top;
        return &newest;
    }

    /// Empties the cache into `take(address, size)`.
    template <class Take>
    void drain(Take take) {
        if (!std::exchange(maybe_filled_, false)) {
            return;
        }
        for (unsigned size_class = 0; size_class < small_classes; ++size_class) {
            for (stack& blocks = stacks_[size_class]; blocks.top != blocks.begin; --blocks.top) {
                take(entries_[blocks.top - 1U].address, class_sizes[size_class]);
            }
        }
    }

private:
    struct stack {
        std::uint16_t begin = 0;
        std::uint16_t top = 0;
        std::uint16_t end = 0;
    };

    /// Where each class's entries begin. Larger classes get fewer, to bound the idle bytes.
    static constexpr auto limits = [] {
        std::array<std::uint16_t, small_classes + 1> first{};
        for (unsigned size_class = 0; size_class < small_classes; ++size_class) {
            const auto depth = std::clamp<std::size_t>(256 * kib / class_sizes[size_class], 2, 32);
            first[size_class + 1] = static_cast<std::uint16_t>(first[size_class] + depth);
        }
        return first;
    }();

    bool maybe_filled_ = false;
    std::array<stack, small_classes + 1> stacks_{};
    std::array<entry, limits.back()> entries_{};
};

} // namespace umem::detail
