#pragma once

#include <cstdint>

namespace umem {

namespace detail {
class block_pool;
} // namespace detail

/// What work does with memory. A raw block changes hands in the same way under each.
enum class access : std::uint8_t { read, write, read_write };

/// One entry of a submit's use list: a block or a whole heap. It owns nothing.
class use {
public:
    /// The block that holds `pointer`. A null pointer names nothing.
    use(const void* pointer, access mode) : pointer_(pointer), mode_(mode) {}

    /// Every block of `heap`.
    template <class Heap>
        requires requires(const Heap& heap) { heap.plan(); }
    use(const Heap& heap, access mode) : heap_(heap.pool()), mode_(mode), whole_heap_(true) {}

    /// For umem's own heaps, which have no handle.
    use(detail::block_pool& heap, access mode) : heap_(&heap), mode_(mode), whole_heap_(true) {}

    [[nodiscard]] access mode() const noexcept { return mode_; }
    [[nodiscard]] bool names_heap() const noexcept { return whole_heap_; }
    [[nodiscard]] const void* pointer() const noexcept { return pointer_; }
    [[nodiscard]] detail::block_pool* heap() const noexcept { return heap_; }

private:
    const void* pointer_ = nullptr;
    detail::block_pool* heap_ = nullptr;
    access mode_;
    bool whole_heap_ = false;
};

/// A pointer into a block, or a heap.
template <class T>
concept usable = requires(const T& memory) { use(memory, access::read); };

[[nodiscard]] use read(const usable auto& memory) {
    return {memory, access::read};
}

[[nodiscard]] use write(const usable auto& memory) {
    return {memory, access::write};
}

[[nodiscard]] use read_write(const usable auto& memory) {
    return {memory, access::read_write};
}

} // namespace umem
