#pragma once

#include <umem/block_info.hpp>
#include <umem/detail/pool/block_table.hpp>
#include <umem/detail/pool/free_space.hpp>
#include <umem/detail/pool/ring.hpp>
#include <umem/detail/pool/window_set.hpp>

#include <atomic>
#include <cstdint>

namespace umem::detail {

class block_pool;
struct shard;

/// What a lookup needs to know of a slab.
struct slab_layout {
    std::byte* base = nullptr;
    std::size_t size = 0;
    block_pool* owner = nullptr;
    cell* cells = nullptr;
    std::uint8_t cell_log2 = 0;
    memory_kind kind{};

    [[nodiscard]] block_table table() const { return {cells, size, cell_log2}; }

    [[nodiscard]] std::size_t offset_of(const void* pointer) const {
        return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(base);
    }
};

/// A layout behind a sequence lock. The version is odd during a write, and every access is
/// acquire or release, so a reader that sees one even version before and after has read fields
/// that belong together. A layout changes only while its slab holds no live block, so a reader
/// that loses the race was not after one of its blocks, and need not read it again. The
/// version wraps only after 2^31 writes, which no one lookup outlasts.
class published_layout {
public:
    [[nodiscard]] std::uint32_t version() const { return version_.load(std::memory_order_acquire); }

    [[nodiscard]] bool unchanged_since(std::uint32_t seen) const {
        return version() == (seen & ~1U);
    }

    [[nodiscard]] std::byte* base() const { return base_.load(std::memory_order_acquire); }
    [[nodiscard]] std::size_t size() const { return size_.load(std::memory_order_acquire); }

    [[nodiscard]] UMEM_HOT slab_layout read() const {
        constexpr auto order = std::memory_order_acquire;
        return {base_.load(order),  size_.load(order),      owner_.load(order),
                cells_.load(order), cell_log2_.load(order), kind_.load(order)};
    }

    /// One writer at a time.
    void write(const slab_layout& layout) {
        constexpr auto order = std::memory_order_release;
        const std::uint32_t before = version();
        version_.store(before + 1, order);
        base_.store(layout.base, order);
        size_.store(layout.size, order);
        owner_.store(layout.owner, order);
        cells_.store(layout.cells, order);
        cell_log2_.store(layout.cell_log2, order);
        kind_.store(layout.kind, order);
        version_.store(before + 2, order);
    }

    /// Hides the slab's blocks from lookups.
    void disown() { owner_.store(nullptr, std::memory_order_release); }

private:
    std::atomic<std::byte*> base_{};
    std::atomic<std::size_t> size_{};
    std::atomic<block_pool*> owner_{};
    std::atomic<cell*> cells_{};
    std::atomic<std::uint32_t> version_{};
    std::atomic<std::uint8_t> cell_log2_{};
    std::atomic<memory_kind> kind_{};
};

/// The submits that named a block of a slab.
struct named_uses {
    std::uint64_t last = 0;   ///< The latest one's place on the device's clock.
    std::uint64_t queues = 0; ///< Their queues' bits. Queues may share a bit.
};

/// One driver allocation. Records are recycled but not freed while their device lives, so a lookup
/// may follow a stale pointer to one.
struct slab {
    static constexpr std::uint32_t not_held = UINT32_MAX;
    static constexpr std::uint8_t no_bin = UINT8_MAX;

    [[nodiscard]] std::byte* base() const { return layout.base(); }
    [[nodiscard]] std::size_t size() const { return layout.size(); }

    /// The driver's allocation, which is larger if the slab must have whole pages.
    [[nodiscard]] std::byte* allocation_base() const { return base() - lead; }
    [[nodiscard]] std::size_t allocation_bytes() const { return size() + padding; }

    // Read with no lock.
    published_layout layout;
    std::atomic<bool> withdrawn{false}; ///< It serves no allocation until it is reopened.
    std::atomic<shard*> keeper{};       ///< Changes under the device's lock and its own.
    std::atomic<void*> token{};         ///< The backend's.
    std::uint32_t lead = 0;             ///< This and the next are set before it has any block.
    std::uint32_t padding = 0;

    // Guarded by its keeper's lock.
    std::uint8_t tier = 0;
    std::uint8_t bin = no_bin;
    std::uint8_t table_log2 = 0;
    free_space space;
    std::size_t smallest_block = 0;
    std::size_t pending_bytes = 0; ///< Freed since it was withdrawn.
    ring_hook<slab> bin_hook;
    ring_hook<slab> state_hook;

    // Guarded by the device's lock. `mapped` changes only while the slab is withdrawn, so its
    // shard may read it at other times.
    window_set mapped;
    named_uses named;
    std::uint32_t held_index = not_held;
};

/// A block that the pool has handed out and not yet taken back.
struct block {
    [[nodiscard]] std::byte* address() const { return home->base() + bytes.begin; }
    [[nodiscard]] cell& start() const { return home->layout.read().table().cell_at(bytes.begin); }

    slab* home = nullptr;
    range bytes;
};

} // namespace umem::detail
