// Making a buffer, and what happens when its last handle goes.
#pragma once

#include <umem/detail/buffer/storage.hpp>
#include <umem/detail/buffer/write_back.hpp>
#include <umem/detail/release/deallocate.hpp>
#include <umem/detail/state/handle.hpp>

#include <algorithm>
#include <memory>

namespace umem::detail {

/// Counts a buffer's handles and views.
struct owns_buffer {
    template <backend B>
    static std::atomic<std::size_t>& count(buffer_state<B>& buffer) {
        return buffer.handles;
    }

    template <backend B>
    static void drop(buffer_state<B>* buffer) noexcept {
        // Only a shutdown makes a handle without having one, and only of a buffer with an origin.
        if (!buffer->origin && buffer->handles.load(std::memory_order_acquire) == 1) {
            buffer->handles.store(0, std::memory_order_relaxed);
            end(*buffer);
        } else if (buffer->handles.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            end(*buffer);
        }
    }

private:
    /// No other thread reads what this changes, so it takes no lock unless it writes back.
    template <backend B>
    static void end(buffer_state<B>& buffer) noexcept {
        device_state<B>& device = buffer.owner();
        heap_state<B>* heap = buffer.heap;
        if (buffer.origin) [[unlikely]] {
            write_back_unattended(buffer);
        }
        if (buffer.bytes != 0) {
            const free_order order{.never_used = buffer.uses.items().empty() && buffer.moved == 0};
            try_deallocate(device, buffer.blocks(), buffer.on_device, {}, order);
            if (buffer.on_host != nullptr) {
                try_deallocate(device, *heap->buffer_staging, buffer.on_host, {}, order);
            }
        }
        buffer.uses = {};
        owns_memory::drop(&buffer);
        owns_handle::drop(heap);
    }
};

/// The new buffer has one handle, which is the caller's.
template <backend B>
result<buffer_state<B>*> make_buffer(device_state<B>& device, heap_state<B>& heap,
                                     std::size_t count, std::size_t element_bytes,
                                     std::size_t element_alignment, call_site where) {
    if (count > heap.max_slab / element_bytes) [[unlikely]] {
        return fail(errc::too_large, count, " elements of ", element_bytes,
                    " bytes cannot fit the device's largest allocation, ", heap.max_slab, " bytes");
    }
    if (heap.buffer_blocks.load(std::memory_order_acquire) == nullptr) [[unlikely]] {
        UMEM_TRY(add_buffer_heaps(device, heap));
    }
    const std::size_t bytes = count * element_bytes;
    const std::size_t alignment = std::max(element_alignment, default_alignment(bytes));
    auto made = std::make_unique<buffer_state<B>>();
    made->heap = &heap;
    const result<void*> block = allocate(device, made->blocks(), bytes, alignment, where);
    UMEM_TRY(block);
    made->device = &device;
    made->on_device = static_cast<std::byte*>(block.value());
    made->device_slab = device.slabs.slab_at(block.value()).record;
    made->bytes = bytes;
    made->has_two_sides = heap.buffer_staging != nullptr;
    made->alignment_log2 = static_cast<std::uint8_t>(floor_log2(alignment));
    made->references.store(1, std::memory_order_relaxed); // Held by the handles together.
    heap.handles.fetch_add(1, std::memory_order_relaxed);

    made->handles.store(1, std::memory_order_relaxed);
    return made.release();
}

} // namespace umem::detail
