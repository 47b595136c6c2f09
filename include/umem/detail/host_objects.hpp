// What the allocator, the memory resource and the owning pointer share.
#pragma once

#include <umem/bad_alloc.hpp>
#include <umem/basic_heap.hpp>

#include <cstddef>
#include <cstdint>

namespace umem::detail {

[[gnu::cold]] inline error out_of_host_reach(const char* call) {
    return fail(errc::unsupported, call,
                ": the host cannot touch this heap, whose memory is device-only");
}

/// `heap`, unless the host cannot touch it.
template <backend B>
basic_heap<B> within_host_reach(const char* call, const basic_heap<B>& heap) {
    if (is_device_only(heap.kind())) [[unlikely]] {
        raise(out_of_host_reach(call));
    }
    return heap;
}

/// One object is packed as tightly as its type allows. An array is aligned as any block is, so that
/// kernels can read it in wider pieces.
template <class T, backend B>
UMEM_HOT result<void*> allocate_objects(const basic_heap<B>& heap, std::size_t count,
                                        call_site where = call_site::current()) {
    constexpr std::size_t block_alignment = 128;
    if (count > SIZE_MAX / sizeof(T)) [[unlikely]] {
        return fail(errc::too_large, "heap::allocate: the size of ", count, " objects of ",
                    sizeof(T), " bytes overflows");
    }
    return count == 1 || alignof(T) > block_alignment
               ? heap.allocate(count * sizeof(T), alignof(T), where)
               : heap.allocate(count * sizeof(T), where);
}

[[noreturn, gnu::cold, gnu::noinline]] inline void raise_as_allocator(const error& failure) {
#if defined(__cpp_exceptions)
    if (failure.code() == errc::out_of_memory || failure.code() == errc::too_large) {
        throw bad_alloc(failure);
    }
#endif
    raise(failure);
}

UMEM_HOT void* block_or_raise(const result<void*>& block) {
    if (!block) [[unlikely]] {
        raise_as_allocator(block.error());
    }
    return block.value();
}

/// For a caller that cannot report a failure. A closed or lost device frees its blocks itself. A
/// wrong pointer stops the program, as it does in `free`.
template <backend B>
UMEM_HOT void free_or_stop(const basic_heap<B>& heap, void* block) noexcept {
    const result<void> freed = heap.deallocate(block);
    if (!freed && (freed.error().code() == errc::invalid_free ||
                   freed.error().code() == errc::unknown_pointer)) [[unlikely]] {
        stop(freed.error());
    }
}

} // namespace umem::detail
