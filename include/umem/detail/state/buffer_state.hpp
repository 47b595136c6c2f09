#pragma once

#include <umem/backend/concept.hpp>
#include <umem/detail/handles.hpp>
#include <umem/detail/one_or_many.hpp>
#include <umem/detail/pool/slab.hpp>
#include <umem/detail/ref.hpp>
#include <umem/detail/run_map.hpp>
#include <umem/detail/state/device_mutex.hpp>
#include <umem/detail/state/fence.hpp>

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace umem::detail {

/// Which side has the newer bytes.
enum class newer : std::uint8_t { neither, host, device };

/// What a use list can check without knowing the backend.
struct buffer_base : counted {
    const void* device = nullptr;
};

/// What one queue has done with one buffer.
template <backend B>
struct buffer_use {
    explicit operator bool() const { return static_cast<bool>(queue); }

    ref<queue_state<B>> queue;
    tick last = 0;
    tick last_write = 0;
};

/// The caller's memory that a buffer writes back to.
struct buffer_origin {
    void widen(range part) { changed = changed.with(part); }

    std::byte* data;
    bool writing_back = false;
    range changed{}; ///< Around all that may differ from it.
};

/// A device block and, from its first view, a host block; or one block that is both. Guarded by the
/// device's lock, except for the atomics and what is set when it is made.
template <backend B>
struct buffer_state : buffer_base {
    [[nodiscard]] device_state<B>& owner() const {
        return *static_cast<device_state<B>*>(const_cast<void*>(device));
    }

    [[nodiscard]] heap_state<B>& blocks() const {
        return *heap->buffer_blocks.load(std::memory_order_relaxed);
    }

    void set_host_side(void* block) {
        on_host = static_cast<std::byte*>(block);
        host_slab = owner().slabs.slab_at(block).record;
    }

    UMEM_HOT void set_newer(range part, newer side) {
        if (part.size() == bytes) {
            sides.assign_all(side);
        } else {
            sides.assign(part, side);
        }
        may_need_upload = may_need_upload || side == newer::host;
    }

    /// `part` is about to be written on `side`.
    UMEM_HOT void note_write(range part, newer side) {
        if (has_two_sides) {
            set_newer(part, side);
        }
        if (origin) {
            origin->widen(part);
        }
    }

    // Set when it is made.
    heap_state<B>* heap = nullptr; ///< The caller's, which it has a handle to.
    std::byte* on_device = nullptr;
    slab* device_slab = nullptr;
    std::size_t bytes = 0;
    std::unique_ptr<buffer_origin> origin;
    bool has_two_sides = false;
    std::uint8_t alignment_log2 = 0;

    bool opening = false; ///< A thread is getting a view ready, partly unlocked.
    bool may_need_upload = false;
    std::atomic<std::uint32_t> views{0};
    std::atomic<std::size_t> handles{0}; ///< Views have one too.
    std::byte* on_host = nullptr;
    slab* host_slab = nullptr;
    run_map<newer> sides;
    one_or_many<buffer_use<B>> uses; ///< Of the caller's queues; those that may not have ended.
    tick moved = 0;                  ///< Its latest copy on the device's own queue.
    tick claimed_after = UINT64_MAX; ///< The clock when a use list last named it.
};

/// The copies of one buffer, in one direction.
template <backend B>
struct buffer_move {
    ref<buffer_state<B>> buffer;
    std::vector<range> runs;
};

/// Kept until it has ended, to undo if it fails.
template <backend B>
struct buffer_upload {
    fence<B> end;
    std::vector<buffer_move<B>> moves;
};

} // namespace umem::detail
