// The live SVM allocations, by address.
#pragma once

#include "allocation.hpp"

namespace strict {

/// The alignment of the largest OpenCL type. Most allocations get no more than this.
inline constexpr std::size_t svm_alignment = 128;

/// Returns null if there is no room.
allocation_ptr create_allocation(cl_context context, std::size_t size);
void remove_allocation(const allocation& target);

/// The live allocation that `pointer` lies in or just past, or null.
allocation_ptr find_allocation(const void* pointer);

/// Bytes of an allocation. Tests as false if there are none.
struct region {
    allocation_ptr owner;
    byte_range range;

    explicit operator bool() const { return owner != nullptr; }
    [[nodiscard]] std::byte* device_address() const {
        return owner->device_bytes().data() + range.offset;
    }
};

/// Reports a breach in `call` unless the bytes lie within one live allocation.
region require_region(const char* call, const void* pointer, std::size_t size);

} // namespace strict
