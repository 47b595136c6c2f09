#pragma once

#include <umem/buffer.hpp>
#include <umem/device.hpp>
#include <umem/heap_options.hpp>
#include <umem/heap_stats.hpp>
#include <umem/zero_copy.hpp>

#include <cstddef>
#include <iterator>
#include <string_view>

namespace umem {

namespace detail {
struct placement;
} // namespace detail

/// Blocks of one kind of memory: what `heap` and `any_heap` share. A cheap shared handle;
/// thread-safe.
///
/// Its blocks end with its last handle. Dropping that never waits: the memory goes back to the
/// driver in a later call, once its work has ended. A call that fails leaves the heap intact.
template <backend Backend>
class basic_heap {
public:
    using backend_type = Backend;

    /// A block that is the host's at once, or null for 0 bytes. It is aligned to 128 bytes or, if
    /// it is smaller, to its size rounded up to a power of two. It waits for no queue, unless that
    /// is the only way to stay within a limit.
    UMEM_HOT_MEMBER result<void*> allocate(std::size_t bytes,
                                           call_site where = call_site::current()) const;

    /// `alignment` is any power of two. The size is rounded up to a multiple of it.
    UMEM_HOT_MEMBER result<void*> allocate(std::size_t bytes, std::size_t alignment,
                                           call_site where = call_site::current()) const;

    /// Frees a block, even one that work still uses: it is reused only once that has ended. It
    /// never waits and makes no driver call, so a driver callback may call it. Null is ignored.
    UMEM_HOT_MEMBER result<void> deallocate(void* pointer,
                                            call_site where = call_site::current()) const;

    /// A block for work that is enqueued on `on` from now on. Device-only memory may be a freed
    /// block that earlier work there is still using, so another queue must first wait for an event.
    result<void*> allocate_on(const queue<Backend>& on, std::size_t bytes,
                              call_site where = call_site::current()) const;

    result<void*> allocate_on(const queue<Backend>& on, std::size_t bytes, std::size_t alignment,
                              call_site where = call_site::current()) const;

    /// `deallocate`, after everything now on `on` too, even work enqueued without `submit`.
    result<void> deallocate_on(const queue<Backend>& on, void* pointer,
                               call_site where = call_site::current()) const;

    /// Names the live block that starts at `pointer` in traces and leak reports. Only observers
    /// keep the label. A null `pointer` is ignored.
    result<void> set_label(const void* pointer, std::string_view label) const;

    /// A buffer of `count` elements, whose values are not set. It moves nothing and waits for no
    /// queue, unless that is the only way to stay within a limit.
    template <buffer_element T>
    result<buffer<T, Backend>> make_buffer(std::size_t count,
                                           call_site where = call_site::current()) const {
        const auto made = make_untyped_buffer(count, sizeof(T), alignof(T), where);
        UMEM_TRY(made);
        return detail::internals::make<buffer<T, Backend>>(
            detail::buffer_handle<Backend>::already_counted(made.value()));
    }

    /// A buffer that starts as a copy of `values`.
    template <std::ranges::contiguous_range Values, std::same_as<std::ranges::range_value_t<Values>>
                                                        T = std::ranges::range_value_t<Values>>
    result<buffer<T, Backend>> make_buffer_from(const Values& values,
                                                call_site where = call_site::current()) const {
        result<buffer<T, Backend>> made = make_buffer<T>(std::ranges::size(values), where);
        UMEM_TRY(made);
        UMEM_TRY(detail::buffer_calls<Backend>::initialise(
            *detail::internals::handle_of(made.value()), std::ranges::data(values), where));
        return made;
    }

    /// `make_buffer_from`, and the buffer writes back to `values` when its last handle or view
    /// goes, which waits. Until then they must stay valid, and are neither read nor kept up to
    /// date.
    template <std::ranges::contiguous_range Values, std::same_as<std::ranges::range_value_t<Values>>
                                                        T = std::ranges::range_value_t<Values>>
        requires std::ranges::borrowed_range<Values> && std::ranges::output_range<Values, T>
    result<buffer<T, Backend>> make_buffer_over(Values&& values,
                                                call_site where = call_site::current()) const {
        result<buffer<T, Backend>> made = make_buffer_from(values, where);
        UMEM_TRY(made);
        UMEM_TRY(detail::buffer_calls<Backend>::write_back_to(
            *detail::internals::handle_of(made.value()), std::ranges::data(values)));
        return made;
    }

    /// Lets work use `bytes` of the caller's own memory, and returns the address for kernels. That
    /// is `pointer` if the device can reach it. Otherwise it is a mirror, and the range changes
    /// hands as a coarse block does, by copies. Use lists take either address. The memory must
    /// stay valid until it is unregistered, or the heap and its work have ended.
    result<void*> register_range(void* pointer, std::size_t bytes) const;

    /// Waits for the work that could use the range, so that the caller has its contents.
    result<void> unregister_range(void* pointer) const;

    /// Gets ready for `bytes` more in blocks of about `block_bytes`, so that allocating them makes
    /// no driver call. The heap keeps this memory until `trim`.
    result<void> reserve(std::size_t bytes, std::size_t block_bytes = 4096) const;

    /// Returns to the driver every slab that is empty and whose work has ended. umem waits for no
    /// work, but the driver's free may wait for running kernels.
    result<void> trim() const;

    /// They include both sides of its buffers, and the mirrors of registered ranges.
    [[nodiscard]] heap_stats stats() const;

    /// What `device::find` reports for this heap's blocks.
    [[nodiscard]] heap_id id() const noexcept {
        return heap_id{reinterpret_cast<std::uintptr_t>(pool())};
    }

    /// `plan().kind`, at no cost.
    [[nodiscard]] UMEM_HOT_MEMBER memory_kind kind() const noexcept;

    /// What its policy chose.
    [[nodiscard]] memory_plan plan() const;

    /// Only `AutoZeroCopy` can turn it on.
    [[nodiscard]] zero_copy_decision zero_copy() const {
        const memory_plan chosen = plan();
        return {chosen.kind == memory_kind::system, chosen.reason};
    }

    /// Whether `remap::on_touch` is in force, and if not, why.
    [[nodiscard]] remap_decision remap() const;

    [[nodiscard]] heap_options options() const;

    [[nodiscard]] device<Backend> owner() const {
        return device<Backend>(detail::device_handle<Backend>(handle_.device()));
    }

    bool operator==(const basic_heap&) const = default;

    /// @cond
    template <class T>
        requires(!buffer_element<T>)
    misuse::wrong_buffer_element make_buffer(std::size_t, call_site = {}) const;
    template <std::ranges::contiguous_range Values>
        requires(!buffer_element<std::ranges::range_value_t<Values>>)
    misuse::wrong_buffer_element make_buffer_from(const Values&, call_site = {}) const;
    /// @endcond

protected:
    /// `plan(capabilities)` is the policy.
    static result<basic_heap>
    make(const char* call, const device<Backend>& owner, const heap_options& options,
         detail::function_ref<result<memory_plan>(const capabilities&)> plan);

private:
    friend class use;
    friend detail::internals;
    using state_type = detail::heap_state<backend_type>;

    basic_heap() = default;
    explicit basic_heap(detail::handle<backend_type, state_type> held) : handle_(std::move(held)) {}

    [[nodiscard]] UMEM_HOT_MEMBER detail::block_pool* pool() const noexcept;

    // The fast paths return plain values, which travel in registers.
    UMEM_HOT_MEMBER detail::placement try_allocate(std::size_t bytes, std::size_t alignment) const;

    UMEM_HOT_MEMBER bool try_deallocate(void* pointer, call_site where) const;

    [[gnu::noinline]] result<void*> finish_allocation(std::size_t bytes, std::size_t alignment,
                                                      detail::placement placed,
                                                      call_site where) const;

    [[gnu::cold, gnu::noinline]] result<void> explain_refused_free(void* pointer) const;

    UMEM_HOT_MEMBER result<detail::buffer_state<Backend>*>
    make_untyped_buffer(std::size_t count, std::size_t element_bytes, std::size_t element_alignment,
                        call_site where) const;

    /// Waits until a destructor may touch the block that holds `object`. False if it may not.
    [[nodiscard]] bool regain(const void* object) const noexcept;

    result<void> require_same_device(const queue<Backend>& on) const {
        if (on.handle_.device() != handle_.device()) [[unlikely]] {
            return detail::fail(errc::invalid_argument, "the queue is not of this heap's device");
        }
        return {};
    }

    detail::handle<backend_type, state_type> handle_;
};

} // namespace umem

#if !defined(UMEM_SEPARATE_COMPILATION)
#include <umem/definitions/basic_heap.hpp>
#endif
