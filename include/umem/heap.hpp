#pragma once

#include <umem/detail/growth/reserve.hpp>
#include <umem/device.hpp>
#include <umem/heap_options.hpp>
#include <umem/heap_stats.hpp>

#include <cstddef>

namespace umem {

/// Blocks of one kind of memory, from `make_heap`. A cheap shared handle; thread-safe.
///
/// Its blocks end with its last handle. Dropping that never waits: the memory goes back to the
/// driver in a later call, once its work has ended. A call that fails leaves the heap intact.
template <policy Policy>
class heap {
public:
    using policy_type = Policy;
    using backend_type = Policy::backend_type;

    /// What `make_heap` calls.
    static result<heap> make(const device<backend_type>& owner, const heap_options& options) {
        return owner.run_locked("make_heap", [&](auto& state, auto& lock) -> result<heap> {
            const result<memory_plan> plan = Policy::plan(state.calls.offers());
            UMEM_TRY(plan);
            const result<state_type*> added = detail::add_heap(state, lock, plan.value(), options);
            UMEM_TRY(added);
            return heap({owner.handle_, *added.value()});
        });
    }

    /// A block that is the host's at once, or null for 0 bytes. It is aligned to 128 bytes or, if
    /// it is smaller, to its size rounded up to a power of two. It waits for no queue, unless that
    /// is the only way to stay within a limit.
    UMEM_HOT result<void*> allocate(std::size_t bytes) const {
        return allocate(bytes, detail::default_alignment(bytes));
    }

    /// `alignment` is any power of two. The size is rounded up to a multiple of it.
    UMEM_HOT result<void*> allocate(std::size_t bytes, std::size_t alignment) const {
        const detail::placement placed = try_allocate(bytes, alignment);
        if (placed.is_ready()) [[likely]] {
            return placed.address;
        }
        return finish_allocation(bytes, alignment, placed);
    }

    /// Frees a block, even one that work still uses: it is reused only once that has ended. It
    /// never waits and makes no driver call, so a driver callback may call it. Null is ignored.
    UMEM_HOT result<void> deallocate(void* pointer) const {
        if (try_deallocate(pointer)) [[likely]] {
            return {};
        }
        return explain_refused_free(pointer);
    }

    /// A block for work that is enqueued on `on` from now on. Device-only memory may be a freed
    /// block that earlier work there is still using, so another queue must first wait for an event.
    result<void*> allocate_on(const queue<backend_type>& on, std::size_t bytes) const {
        return allocate_on(on, bytes, detail::default_alignment(bytes));
    }

    result<void*> allocate_on(const queue<backend_type>& on, std::size_t bytes,
                              std::size_t alignment) const {
        return handle_.run("heap::allocate_on", [&](auto& owner, auto& state) -> result<void*> {
            UMEM_TRY(require_same_device(on));
            return detail::allocate_on(owner, state, *on.handle_.get(), bytes, alignment);
        });
    }

    /// `deallocate`, after everything now on `on` too, even work enqueued without `submit`.
    result<void> deallocate_on(const queue<backend_type>& on, void* pointer) const {
        return handle_.run("heap::deallocate_on", [&](auto& owner, auto& state) -> result<void> {
            UMEM_TRY(require_same_device(on));
            // Only a submit can use memory that changes hands, and umem knows of those.
            const bool freed = detail::try_deallocate(
                owner, state, pointer, state.changes_hands ? nullptr : on.handle_.get());
            return freed ? result<void>{} : detail::explain_refused_free(owner, state, pointer);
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
                                      UMEM_TRY(detail::trim(owner, lock, state));
                                      return detail::tidy(owner, lock, detail::stall::always);
                                  });
    }

    [[nodiscard]] heap_stats stats() const {
        const auto measured =
            handle_.run_locked("heap::stats", [](auto& owner, auto&, auto& state) {
                if (owner.calls.is_open()) {
                    detail::release_finished(owner, state);
                }
                return result<heap_stats>(detail::measure(state));
            });
        return measured ? measured.value() : heap_stats{};
    }

    /// What `device::find` reports for this heap's blocks.
    [[nodiscard]] heap_id id() const noexcept {
        return heap_id{reinterpret_cast<std::uintptr_t>(pool())};
    }

    bool operator==(const heap&) const = default;

private:
    friend class use;
    using state_type = detail::heap_state<backend_type>;

    explicit heap(detail::handle<backend_type, state_type> held) : handle_(std::move(held)) {}

    [[nodiscard]] detail::block_pool* pool() const noexcept { return handle_.get(); }

    // The fast paths return plain values, which travel in registers.
    UMEM_HOT detail::placement try_allocate(std::size_t bytes, std::size_t alignment) const {
        return pool() != nullptr
                   ? detail::try_allocate(*handle_.device(), *handle_.get(), bytes, alignment)
                   : detail::placement{};
    }

    UMEM_HOT bool try_deallocate(void* pointer) const {
        return pool() != nullptr &&
               detail::try_deallocate(*handle_.device(), *handle_.get(), pointer);
    }

    [[gnu::noinline]] result<void*> finish_allocation(std::size_t bytes, std::size_t alignment,
                                                      detail::placement placed) const {
        return handle_.run("heap::allocate", [&](auto& owner, auto& state) {
            return detail::finish_allocation(owner, state, bytes, alignment, placed);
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

/// Fails with `errc::unsupported`, naming what is missing, if the device cannot do `Policy`.
template <template <class> class Policy, backend Backend>
    requires policy<Policy<Backend>>
result<heap<Policy<Backend>>> make_heap(const device<Backend>& owner,
                                        const heap_options& options = {}) {
    return heap<Policy<Backend>>::make(owner, options);
}

} // namespace umem
