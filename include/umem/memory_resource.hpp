#pragma once

#include <umem/detail/host_objects.hpp>

#include <cstddef>
#include <memory_resource>

namespace umem {

/// A `std::pmr::memory_resource` over a heap, which it keeps alive. Thread-safe. It fails as
/// `umem::allocator` does. As with any resource, it must outlive its containers.
template <backend Backend>
class memory_resource final : public std::pmr::memory_resource {
public:
    /// Throws `umem::exception` if the host cannot touch the heap.
    explicit memory_resource(const basic_heap<Backend>& heap)
        : heap_(detail::within_host_reach("memory_resource", heap)) {}

    // Containers hold its address.
    memory_resource(const memory_resource&) = delete;
    memory_resource& operator=(const memory_resource&) = delete;
    ~memory_resource() override = default;

    [[nodiscard]] const basic_heap<Backend>& heap() const noexcept { return heap_; }

private:
    // A resource may not return null, even for 0 bytes.
    void* do_allocate(std::size_t bytes, std::size_t alignment) override {
        return detail::block_or_raise(heap_.allocate(bytes != 0 ? bytes : 1, alignment));
    }

    void do_deallocate(void* block, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
        detail::free_or_stop(heap_, block);
    }

    // Without RTTI, another resource over the same heap cannot be told from a stranger.
    [[nodiscard]] bool do_is_equal(const std::pmr::memory_resource& other) const noexcept override {
        return this == &other;
    }

    basic_heap<Backend> heap_;
};

} // namespace umem
