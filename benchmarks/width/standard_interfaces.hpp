// The allocator, the memory resource and make_unique, beside the calls that they make.
#pragma once

#include "scene.hpp"

#include <umem/allocator.hpp>
#include <umem/memory_resource.hpp>
#include <umem/unique_ptr.hpp>

namespace bench::width {

template <class Hand>
void time_standard_interfaces(sheet& rows, const scene<Hand>& at) {
    using backend = Hand::backend;
    if (!at.host_can_touch()) {
        return;
    }
    const baseline direct = at.direct_allocation();

    const umem::allocator<std::byte, backend> allocator{at.heap};
    rows.compare(
        "allocator allocate + deallocate",
        [&] { allocator.deallocate(allocator.allocate(at.bytes), at.bytes); }, direct);
    rows.compare(
        "vector reserve + drop",
        [&] {
            std::vector<std::byte, umem::allocator<std::byte, backend>>(allocator).reserve(
                at.bytes);
        },
        direct);

    umem::memory_resource<backend> resource{at.heap};
    // Volatile, so that the calls stay virtual, as a container's are.
    std::pmr::memory_resource* const volatile erased = &resource;
    rows.compare(
        "pmr allocate + deallocate",
        [&] { erased->deallocate(erased->allocate(at.bytes), at.bytes); }, direct);

    rows.compare(
        "make_unique_for_overwrite + drop",
        [&] { keep(umem::make_unique_for_overwrite<std::byte[]>(at.heap, at.bytes).value()); },
        direct);
}

} // namespace bench::width
