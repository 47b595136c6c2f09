#pragma once

#include <umem/detail/host_objects.hpp>

#include <cstddef>
#include <type_traits>

namespace umem {

/// A standard allocator over a heap, which it keeps alive. Thread-safe.
///
/// A container's memory is raw blocks, so the host may use the container, or destroy one that has
/// nodes or destructors, only while it has the heap. A container takes its heap with it when it is
/// moved, swapped or copy-constructed, and keeps its own when a copy is assigned to it.
template <class T, backend Backend>
class allocator {
public:
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    /// Implicit, so that a container can be made from a heap. Throws `umem::exception` if the host
    /// cannot touch the heap.
    allocator(const basic_heap<Backend>& heap)
        : heap_(detail::within_host_reach("allocator", heap)) {}

    template <class Other>
    allocator(const allocator<Other, Backend>& other) noexcept : heap_(other.heap()) {}

    // No moves: a container goes on using an allocator that it has moved from.
    allocator(const allocator&) noexcept = default;
    allocator& operator=(const allocator&) noexcept = default;
    ~allocator() = default;

    /// Null for a count of 0. Throws `umem::bad_alloc` if there is no room, and `umem::exception`
    /// for any other failure.
    [[nodiscard]] UMEM_HOT T* allocate(std::size_t count) const {
        return static_cast<T*>(detail::block_or_raise(detail::allocate_objects<T>(heap_, count)));
    }

    /// It never waits, and is safe while work still uses the block.
    UMEM_HOT void deallocate(T* block, std::size_t /*count*/) const noexcept {
        detail::free_or_stop(heap_, static_cast<void*>(block));
    }

    [[nodiscard]] const basic_heap<Backend>& heap() const noexcept { return heap_; }

    template <class Other>
    bool operator==(const allocator<Other, Backend>& other) const noexcept {
        return heap_ == other.heap();
    }

private:
    basic_heap<Backend> heap_;
};

} // namespace umem
