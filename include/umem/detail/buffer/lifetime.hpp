// Making a buffer, writing it back, and what happens when its last handle goes.
#pragma once

#include <umem/detail/buffer/view.hpp>
#include <umem/detail/release/deallocate.hpp>
#include <umem/detail/state/add_heap.hpp>
#include <umem/detail/state/handle.hpp>

#include <cstring>
#include <optional>

namespace umem::detail {

/// The memory that both sides use in place for the buffers of a heap, or none if each side should
/// have its own.
template <backend B>
std::optional<memory_kind> shared_buffer_kind(const capabilities& offered,
                                              const heap_state<B>& heap) {
    const bool migrates =
        heap.kind == memory_kind::coarse_grain || heap.kind == memory_kind::usm_shared;
    if (!migrates) {
        return is_device_only(heap.kind) ? std::nullopt : std::optional(heap.kind);
    }
    const memory_kind on_host =
        B::traits.usm_pointers_differ && heap.kind == memory_kind::coarse_grain
            ? memory_kind::fine_grain
            : memory_kind::usm_host;
    if (heap.plan.atomics) {
        return heap.kind;
    }
    // A checked heap should behave as it would on a discrete device.
    return offered.integrated && offered[on_host].available && !heap.checks ? std::optional(on_host)
                                                                            : std::nullopt;
}

template <backend B>
[[gnu::noinline]] result<void> add_buffer_heaps(device_state<B>& device, heap_state<B>& heap) {
    const std::lock_guard lock(device.mutex);
    UMEM_TRY(device.calls.require_open());
    if (heap.buffer_blocks.load(std::memory_order_relaxed) != nullptr) {
        return {};
    }
    const capabilities& offered = device.calls.offers();
    const bool checked = heap.options.checked;
    heap_state<B>* blocks = nullptr;
    if (const std::optional<memory_kind> kind = shared_buffer_kind(offered, heap)) {
        blocks = &emplace_hidden_heap(
            device, heap,
            {.kind = *kind, .atomics = heap.plan.atomics, .solitary = !offered[*kind].concurrent},
            checked);
    } else {
        // A view of one small buffer must not clash with the copy of its neighbour.
        const memory_kind host =
            offered[memory_kind::staging].concurrent ? memory_kind::staging : memory_kind::system;
        const bool usm =
            heap.kind == memory_kind::usm_shared || heap.kind == memory_kind::usm_device;
        const memory_kind far = usm && offered[memory_kind::usm_device].available
                                    ? memory_kind::usm_device
                                    : memory_kind::device;
        heap.buffer_staging = &emplace_hidden_heap(device, heap, {.kind = host}, checked);
        blocks = &emplace_hidden_heap(device, heap, {.kind = far});
    }
    heap.buffer_blocks.store(blocks, std::memory_order_release);
    return {};
}

/// Copies what may have changed to the caller's memory.
template <backend B>
result<void> write_back(buffer_state<B>& buffer) {
    if (!buffer.origin) {
        return fail(errc::invalid_argument, "the buffer was not made over the caller's memory");
    }
    device_state<B>& device = buffer.owner();
    device_lock lock(device.mutex);
    // An open view may write more, and a later one widens it again.
    const range changed = buffer.origin->changed;
    if (++buffer.views == 1) {
        buffer.origin->changed = {};
    }
    lock.unlock();
    const result<std::byte*> source =
        changed.empty() ? nullptr : open_view(buffer, access::read, changed, {});
    if (!source) {
        lock.lock();
        buffer.origin->widen(changed);
    } else if (!changed.empty()) {
        std::memcpy(buffer.origin->data + changed.begin, source.value(), changed.size());
        close_view(buffer);
    }
    close_view(buffer);
    return source ? result<void>{} : source.error();
}

/// Counts a buffer's handles and views.
struct owns_buffer {
    template <backend B>
    static std::atomic<std::size_t>& count(buffer_state<B>& buffer) {
        return buffer.handles;
    }

    template <backend B>
    static void drop(buffer_state<B>* buffer) noexcept {
        if (buffer->handles.fetch_sub(1, std::memory_order_acq_rel) == 1) {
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
            const free_order order{.never_used = buffer.uses.empty()};
            try_deallocate(device, buffer.blocks(), buffer.on_device, {}, order);
            if (buffer.on_host != nullptr) {
                try_deallocate(device, *heap->buffer_staging, buffer.on_host, {}, order);
            }
        }
        buffer.uses.clear();
        owns_memory::drop(&buffer);
        owns_handle::drop(heap);
        owns_handle::drop(&device);
    }

    /// A first failure may be that of earlier work, which leaves the data there.
    template <backend B>
    [[gnu::noinline]] static void write_back_unattended(buffer_state<B>& buffer) noexcept {
        const result<void> first = write_back(buffer);
        if (!first) {
            static_cast<void>(persist([&] { return write_back(buffer); }));
            const std::lock_guard lock(buffer.owner().mutex);
            buffer.owner().unreported.note(first.error().from("~buffer"));
        }
    }
};

template <backend B>
result<buffer_handle<B>> make_buffer(device_state<B>& device, heap_state<B>& heap,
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
    made->alignment_log2 = static_cast<std::uint8_t>(floor_log2(alignment));
    made->references.store(1, std::memory_order_relaxed); // Held by the handles together.
    heap.handles.fetch_add(1, std::memory_order_relaxed);
    device.handles.fetch_add(1, std::memory_order_relaxed);
    return buffer_handle<B>(made.release());
}

} // namespace umem::detail
