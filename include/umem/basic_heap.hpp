#pragma once

#include <umem/buffer.hpp>
#include <umem/detail/growth/reserve.hpp>
#include <umem/detail/registration.hpp>
#include <umem/device.hpp>
#include <umem/heap_options.hpp>
#include <umem/heap_stats.hpp>
#include <umem/zero_copy.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>

namespace umem {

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
    UMEM_HOT result<void*> allocate(std::size_t bytes,
                                    call_site where = call_site::current()) const {
        return allocate(bytes, detail::default_alignment(bytes), where);
    }

    /// `alignment` is any power of two. The size is rounded up to a multiple of it.
    UMEM_HOT result<void*> allocate(std::size_t bytes, std::size_t alignment,
                                    call_site where = call_site::current()) const {
        const detail::placement placed = try_allocate(bytes, alignment);
        if (placed.is_ready()) [[likely]] {
            return placed.address;
        }
        return finish_allocation(bytes, alignment, placed, where);
    }

    /// Frees a block, even one that work still uses: it is reused only once that has ended. It
    /// never waits and makes no driver call, so a driver callback may call it. Null is ignored.
    UMEM_HOT result<void> deallocate(void* pointer, call_site where = call_site::current()) const {
        if (try_deallocate(pointer, where)) [[likely]] {
            return {};
        }
        return explain_refused_free(pointer);
    }

    /// A block for work that is enqueued on `on` from now on. Device-only memory may be a freed
    /// block that earlier work there is still using, so another queue must first wait for an event.
    result<void*> allocate_on(const queue<backend_type>& on, std::size_t bytes,
                              call_site where = call_site::current()) const {
        return allocate_on(on, bytes, detail::default_alignment(bytes), where);
    }

    result<void*> allocate_on(const queue<backend_type>& on, std::size_t bytes,
                              std::size_t alignment, call_site where = call_site::current()) const {
        return handle_.run("heap::allocate_on", [&](auto& owner, auto& state) -> result<void*> {
            UMEM_TRY(require_same_device(on));
            return detail::allocate_on(owner, state, *on.handle_.get(), bytes, alignment, where);
        });
    }

    /// `deallocate`, after everything now on `on` too, even work enqueued without `submit`.
    result<void> deallocate_on(const queue<backend_type>& on, void* pointer,
                               call_site where = call_site::current()) const {
        return handle_.run("heap::deallocate_on", [&](auto& owner, auto& state) -> result<void> {
            UMEM_TRY(require_same_device(on));
            return detail::deallocate_on(owner, state, *on.handle_.get(), pointer, where);
        });
    }

    /// A buffer of `count` elements, whose values are not set. It moves nothing and waits for no
    /// queue, unless that is the only way to stay within a limit.
    template <buffer_element T>
    result<buffer<T, Backend>> make_buffer(std::size_t count,
                                           call_site where = call_site::current()) const {
        return handle_.run(
            "heap::make_buffer", [&](auto& owner, auto& state) -> result<buffer<T, Backend>> {
                auto made = detail::make_buffer(owner, state, count, sizeof(T), alignof(T), where);
                UMEM_TRY(made);
                return detail::internals::make<buffer<T, Backend>>(std::move(made).value());
            });
    }

    /// A buffer that starts as a copy of `values`.
    template <std::ranges::contiguous_range Values, class T = std::ranges::range_value_t<Values>>
    result<buffer<T, Backend>> make_buffer_from(const Values& values,
                                                call_site where = call_site::current()) const {
        result<buffer<T, Backend>> made = make_buffer<T>(std::ranges::size(values), where);
        UMEM_TRY(made);
        const auto view = made.value().host(access::discard, {}, where);
        UMEM_TRY(view);
        std::copy_n(std::ranges::data(values), view.value().size(), view.value().data());
        return made;
    }

    /// `make_buffer_from`, and the buffer writes back to `values` when its last handle or view
    /// goes, which waits. Until then they must stay valid, and are neither read nor kept up to
    /// date.
    template <std::ranges::contiguous_range Values, class T = std::ranges::range_value_t<Values>>
        requires std::ranges::borrowed_range<Values> && std::ranges::output_range<Values, T>
    result<buffer<T, Backend>> make_buffer_over(Values&& values,
                                                call_site where = call_site::current()) const {
        result<buffer<T, Backend>> made = make_buffer_from(values, where);
        UMEM_TRY(made);
        auto& state = *detail::internals::handle_of(made.value());
        if (!detail::fits_in_memory(
                [&] { detail::set_origin(state, std::ranges::data(values)); })) {
            return detail::no_host_memory().from("heap::make_buffer_over");
        }
        return made;
    }

    /// Lets work use `bytes` of the caller's own memory, and returns the address for kernels. That
    /// is `pointer` if the device can reach it. Otherwise it is a mirror, and the range changes
    /// hands as a coarse block does, by copies. Use lists take either address. The memory must
    /// stay valid until it is unregistered, or the heap and its work have ended.
    result<void*> register_range(void* pointer, std::size_t bytes) const {
        return handle_.run_locked(
            "heap::register_range", [&](auto& owner, auto& lock, auto& state) {
                return detail::register_range(owner, lock, state, pointer, bytes);
            });
    }

    /// Waits for the work that could use the range, so that the caller has its contents.
    result<void> unregister_range(void* pointer) const {
        return handle_.run_locked("heap::unregister_range",
                                  [&](auto& owner, auto& lock, auto& state) {
                                      return detail::unregister_range(owner, lock, state, pointer);
                                  });
    }

    /// Gets ready for `bytes` more in blocks of about `block_bytes`, so that allocating them makes
    /// no driver call. The heap keeps this memory until `trim`.
    result<void> reserve(std::size_t bytes, std::size_t block_bytes = 4096) const {
        return handle_.run_locked("heap::reserve", [&](auto& owner, auto& lock, auto& state) {
            return detail::reserve(owner, lock, state, bytes, block_bytes);
        });
    }

    /// Returns to the driver every slab that is empty and whose work has ended. umem waits for no
    /// work, but the driver's free may wait for running kernels.
    result<void> trim() const {
        return handle_.run_locked("heap::trim",
                                  [](auto& owner, auto& lock, auto& state) -> result<void> {
                                      UMEM_TRY(owner.calls.require_open());
                                      UMEM_TRY(owner.require_outside_callable("trim"));
                                      state.kept_bytes = 0;
                                      for (const auto& part : state.relatives()) {
                                          UMEM_TRY(detail::trim(owner, lock, *part));
                                      }
                                      return detail::tidy(owner, lock, detail::stall::always);
                                  });
    }

    /// They include both sides of its buffers, and the mirrors of registered ranges.
    [[nodiscard]] heap_stats stats() const {
        const auto measured =
            handle_.run_locked("heap::stats", [](auto& owner, auto&, auto& state) {
                heap_stats total;
                for (state_type* part : state.family->members) {
                    if (owner.calls.is_open()) {
                        detail::fits_in_memory([&] { detail::release_finished(owner, *part); });
                    }
                    total += detail::measure(*part);
                }
                return result<heap_stats>(total);
            });
        return measured ? measured.value() : heap_stats{};
    }

    /// What `device::find` reports for this heap's blocks.
    [[nodiscard]] heap_id id() const noexcept {
        return heap_id{reinterpret_cast<std::uintptr_t>(pool())};
    }

    /// What its policy chose.
    [[nodiscard]] memory_plan plan() const {
        return pool() != nullptr ? handle_.get()->plan : memory_plan{};
    }

    /// Only `AutoZeroCopy` can turn it on.
    [[nodiscard]] zero_copy_decision zero_copy() const {
        const memory_plan chosen = plan();
        return {chosen.kind == memory_kind::system, chosen.reason};
    }

    /// Whether `remap::on_touch` is in force, and if not, why.
    [[nodiscard]] remap_decision remap() const {
        return detail::decide_remap(owner().capabilities(), plan(), options());
    }

    [[nodiscard]] heap_options options() const {
        return pool() != nullptr ? handle_.get()->options : heap_options{};
    }

    [[nodiscard]] device<Backend> owner() const {
        return device<Backend>(detail::device_handle<Backend>(handle_.device()));
    }

    bool operator==(const basic_heap&) const = default;

protected:
    /// `plan(capabilities)` is the policy.
    template <class Plan>
    static result<basic_heap> make(const char* call, const device<Backend>& owner,
                                   const heap_options& options, Plan plan) {
        return owner.run_locked(call, [&](auto& state, auto& lock) -> result<basic_heap> {
            const result<memory_plan> planned = plan(state.calls.offers());
            if (!planned) {
                return detail::with_alternatives<Backend>(planned.error(), state.calls.offers());
            }
            const result<state_type*> added =
                detail::add_heap(state, lock, planned.value(), options);
            UMEM_TRY(added);
            return basic_heap({owner.handle_, *added.value()});
        });
    }

private:
    friend class use;
    friend detail::internals;
    using state_type = detail::heap_state<backend_type>;

    explicit basic_heap(detail::handle<backend_type, state_type> held) : handle_(std::move(held)) {}

    [[nodiscard]] detail::block_pool* pool() const noexcept { return handle_.get(); }

    // The fast paths return plain values, which travel in registers.
    UMEM_HOT detail::placement try_allocate(std::size_t bytes, std::size_t alignment) const {
        return pool() != nullptr
                   ? detail::try_allocate(*handle_.device(), *handle_.get(), bytes, alignment)
                   : detail::placement{};
    }

    UMEM_HOT bool try_deallocate(void* pointer, call_site where) const {
        return pool() != nullptr &&
               detail::try_deallocate(*handle_.device(), *handle_.get(), pointer, where);
    }

    [[gnu::noinline]] result<void*> finish_allocation(std::size_t bytes, std::size_t alignment,
                                                      detail::placement placed,
                                                      call_site where) const {
        return handle_.run("heap::allocate", [&](auto& owner, auto& state) {
            return detail::finish_allocation(owner, state, bytes, alignment, placed, where);
        });
    }

    [[gnu::cold, gnu::noinline]] result<void> explain_refused_free(void* pointer) const {
        return handle_.run("heap::deallocate", [&](auto& owner, auto& state) {
            return detail::explain_refused_free(owner, state, pointer);
        });
    }

    result<void> require_same_device(const queue<backend_type>& on) const {
        if (on.handle_.device() != handle_.device()) [[unlikely]] {
            return detail::fail(errc::invalid_argument, "the queue is not of this heap's device");
        }
        return {};
    }

    detail::handle<backend_type, state_type> handle_;
};

} // namespace umem
