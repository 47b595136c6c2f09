// Checks for copy, fill and migrate.
#pragma once

#include <umem/detail/errors.hpp>
#include <umem/detail/pool/directory.hpp>
#include <umem/use.hpp>

#include <cstdint>

namespace umem::detail {

/// The use of `bytes` at `pointer`, which must lie in one live block. If `host_allowed`, memory
/// that is not umem's passes too, and names nothing.
inline result<use> checked_range(const directory& slabs, const char* role, const void* pointer,
                                 std::size_t bytes, access mode, bool host_allowed) {
    if (bytes == 0) {
        return use(nullptr, mode);
    }
    if (pointer == nullptr) {
        return fail(errc::invalid_argument, "the ", role, " is null");
    }
    const std::optional<found_block> found = slabs.find(pointer);
    if (!found) {
        if (!host_allowed || slabs.slab_at(pointer).record != nullptr) {
            return fail(errc::unknown_pointer, "the ", role, ", ", pointer,
                        ", is not in a live block of this device");
        }
        if (bytes > UINTPTR_MAX - reinterpret_cast<std::uintptr_t>(pointer)) {
            return fail(errc::invalid_argument, bytes, " bytes at the ", role, ", ", pointer,
                        ", run past the end of memory");
        }
        return use(nullptr, mode);
    }
    const std::size_t room = found->where.bytes.end - found->layout.offset_of(pointer);
    if (bytes > room) {
        return fail(errc::invalid_argument, bytes, " bytes at the ", role, ", ", pointer,
                    ", run past its block, which has ", room, " left");
    }
    return use(pointer, mode);
}

inline result<void> require_disjoint(const void* to, const void* from, std::size_t bytes) {
    const auto first = reinterpret_cast<std::uintptr_t>(to);
    const auto second = reinterpret_cast<std::uintptr_t>(from);
    if (std::max(first, second) - std::min(first, second) < bytes) {
        return fail(errc::invalid_argument, "the ", bytes, " bytes at ", from, " and at ", to,
                    " overlap");
    }
    return {};
}

/// The size of `count` patterns at `to`.
inline result<std::size_t> fill_size(const void* to, std::size_t pattern_bytes, std::size_t count) {
    if (count > SIZE_MAX / pattern_bytes) {
        return fail(errc::invalid_argument, count, " patterns of ", pattern_bytes,
                    " bytes overflow a size");
    }
    if (reinterpret_cast<std::uintptr_t>(to) % pattern_bytes != 0) {
        return fail(errc::invalid_argument, "the destination, ", to,
                    ", is not aligned to the pattern's ", pattern_bytes, " bytes");
    }
    return count * pattern_bytes;
}

} // namespace umem::detail
