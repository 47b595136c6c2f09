// What the pool's tests share.
#pragma once

#include "../policy_rig.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <thread>
#include <vector>

namespace suite::pool {

using umem::errc;
using block_list = std::vector<std::byte*>;

/// The least that `max_bytes` may be.
inline constexpr std::size_t smallest_heap = 64 * kib;

/// One size that shares its slab and one that does not.
inline const std::vector<std::size_t> small_and_large{4 * kib, 2 * mib};

inline std::uintptr_t address_of(const void* pointer) {
    return reinterpret_cast<std::uintptr_t>(pointer);
}

inline bool overlap(const void* first, const void* second, std::size_t bytes) {
    return address_of(first) < address_of(second) + bytes &&
           address_of(second) < address_of(first) + bytes;
}

inline std::byte* new_block(const auto& heap, std::size_t bytes) {
    return static_cast<std::byte*>(heap.allocate(bytes).value());
}

inline block_list new_blocks(const auto& heap, std::size_t count, std::size_t bytes) {
    block_list blocks(count);
    std::generate(blocks.begin(), blocks.end(), [&] { return new_block(heap, bytes); });
    return blocks;
}

/// Allocates until the heap's limit is reached.
inline block_list exhaust(const auto& heap, std::size_t bytes) {
    block_list blocks;
    for (;;) {
        const umem::result<void*> next = heap.allocate(bytes);
        if (!next) {
            check_error(next, errc::out_of_memory);
            return blocks;
        }
        blocks.push_back(static_cast<std::byte*>(next.value()));
    }
}

inline void free_all(const auto& heap, const block_list& blocks) {
    for (std::byte* block : blocks) {
        heap.deallocate(block).value();
    }
}

/// Whether a run of allocations gets any of the `bytes` at `freed`.
inline bool hands_out(const auto& heap, const void* freed, std::size_t bytes) {
    const block_list blocks = new_blocks(heap, bytes < mib ? 100 : 4, bytes);
    free_all(heap, blocks);
    return std::any_of(blocks.begin(), blocks.end(),
                       [&](const std::byte* block) { return overlap(block, freed, bytes); });
}

/// Submits work that names the block.
inline void use_block(const queue& on, void* block) {
    on.fill(block, 1, 1).value();
}

/// A block that work behind `until` uses.
inline std::byte* new_busy_block(const auto& heap, std::size_t bytes, const queue& on,
                                 const gate& until) {
    std::byte* block = new_block(heap, bytes);
    stall(on, until);
    use_block(on, block);
    return block;
}

/// Repeats `attempt` until it succeeds. Only a failing test meets the deadline.
inline bool eventually(auto attempt) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    while (!attempt()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::yield();
    }
    return true;
}

/// Whether everything goes back to the driver, in a program that trims and never waits.
inline bool trims_to_nothing(const auto& heap) {
    return eventually([&] {
        heap.trim().value();
        return heap.stats().reserved_bytes == 0;
    });
}

} // namespace suite::pool
