// Finds and checks the memory that a copy, fill or hint works on.
#pragma once

#include <umem/detail/state/device_state.hpp>
#include <umem/use.hpp>

#include <cstdint>
#include <mutex>

namespace umem::detail {

struct located {
    /// True for the caller's own memory that umem knows nothing of.
    [[nodiscard]] bool is_ordinary() const {
        return named.pointer() == nullptr && !named.names_heap();
    }

    /// The same for both addresses of a mirrored range.
    [[nodiscard]] std::uintptr_t identity() const {
        return address_of(where.pointer) + static_cast<std::uintptr_t>(to_host);
    }

    /// The same memory, `bytes` further on.
    [[nodiscard]] operand after(std::size_t bytes, std::size_t pitch = 0) const {
        operand moved = where;
        moved.pointer = static_cast<std::byte*>(where.pointer) + bytes;
        moved.pitch = pitch;
        return moved;
    }

    operand where;
    use named;
    std::ptrdiff_t to_host = 0; ///< From a mirror to the range that it stands for.
};

/// `offset` bytes into a block that umem has just allocated, which only a shutdown can take away.
template <backend B>
result<operand> operand_in_new(const device_state<B>& device, void* block, std::size_t offset) {
    slab* const home = device.slabs.slab_at(block).record;
    if (home == nullptr) {
        return device.calls.refusal();
    }
    return operand_in(*home, static_cast<std::byte*>(block) + offset);
}

/// What a command asks of one side.
struct side {
    const char* role;
    const void* pointer;
    std::size_t bytes;
    access mode;
    bool host_allowed; ///< Memory that is not umem's passes too, and names nothing.
};

inline result<void> require_room(const side& asked, std::size_t room, const char* in) {
    if (asked.bytes > room) {
        return fail(errc::invalid_argument, asked.bytes, " bytes at the ", asked.role, ", ",
                    asked.pointer, ", run past its ", in, ", which has ", room, " left");
    }
    return {};
}

/// A mirrored range is reached through its mirror, unless the host has it and it is only read.
template <backend B>
result<located> locate_in_range(registered_range& found, const side& asked) {
    const registered_info info = found.info();
    const bool by_mirror = address_of(asked.pointer) - address_of(info.device_base) < info.size;
    const std::size_t offset =
        address_of(asked.pointer) - address_of(by_mirror ? info.device_base : info.base);
    if (offset >= info.size) {
        return fail(errc::invalid_argument, asked.bytes, " bytes at the ", asked.role, ", ",
                    asked.pointer, ", run into the range registered at ", info.base);
    }
    UMEM_TRY(require_room(asked, info.size - offset, "registered range"));
    const operand host{found.base() + offset};
    if (!found.is_mirrored()) {
        return located{host, {asked.pointer, asked.mode}};
    }
    heap_state<B>& ranges = heap_of<B>(found);
    if (asked.mode == access::read && ranges.held_as(found) == nullptr) {
        // This takes nothing, but work on the mirrors' heap counts as work on the ranges' too.
        return located{host, {*ranges.companion, asked.mode}};
    }
    const located mirror{found.mirror, {asked.pointer, asked.mode}};
    return located{
        mirror.after(offset), mirror.named,
        static_cast<std::ptrdiff_t>(address_of(info.base) - address_of(info.device_base))};
}

template <backend B>
result<located> locate(device_state<B>& device, const side& asked) {
    auto* pointer = const_cast<void*>(asked.pointer); // Nothing writes through a source.
    const located ordinary{{pointer}, {nullptr, asked.mode}};
    if (asked.bytes == 0) {
        return ordinary;
    }
    if (pointer == nullptr) {
        return fail(errc::invalid_argument, "the ", asked.role, " is null");
    }
    const std::optional<found_block> found = device.slabs.find(pointer);
    if (found) {
        UMEM_TRY(require_room(asked, found->where.bytes.end - found->layout.offset_of(pointer),
                              "block"));
    } else if (asked.bytes > UINTPTR_MAX - address_of(pointer)) {
        return fail(errc::invalid_argument, asked.bytes, " bytes at the ", asked.role, ", ",
                    asked.pointer, ", run past the end of memory");
    }
    if (device.has_ranges.load(std::memory_order_relaxed)) {
        const std::lock_guard lock(device.mutex);
        if (registered_range* range = find_range(device, pointer, asked.bytes)) {
            return locate_in_range<B>(*range, asked);
        }
    }
    if (found && !static_cast<heap_state<B>*>(found->layout.owner)->nameable) {
        // It is a buffer's. An open view is the caller's to keep valid, as ordinary memory is.
        if (is_device_only(found->layout.kind) || !asked.host_allowed) {
            return fail(errc::invalid_argument, "the ", asked.role, ", ", asked.pointer,
                        ", is in a buffer: use a view, or a submit that names the buffer");
        }
        return ordinary;
    }
    if (found) {
        return located{operand_in(*found->where.home, pointer), {pointer, asked.mode}};
    }
    const bool allowed = asked.host_allowed || device.zero_copy.load(std::memory_order_relaxed);
    if (!allowed || device.slabs.slab_at(pointer).record != nullptr) {
        UMEM_TRY(device.calls.require_open()); // A shutdown forgets every block.
        return fail(errc::unknown_pointer, "the ", asked.role, ", ", asked.pointer,
                    ", is not in a live block of this device");
    }
    return ordinary;
}

} // namespace umem::detail
