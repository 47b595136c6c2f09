#pragma once

#include <umem/call_site.hpp>
#include <umem/captured_memory.hpp>
#include <umem/detail/function_ref.hpp>
#include <umem/detail/task_body.hpp>
#include <umem/event.hpp>
#include <umem/extent.hpp>
#include <umem/use.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

namespace umem {

template <backend Backend>
class device;

template <backend Backend>
class basic_heap;

template <backend Backend>
class sync_guard;

/// One pointer into each driver allocation that a submit may use: what a kernel that follows
/// stored pointers must declare. Valid until the callable returns. A use list that names a block
/// brings only that block's slab, so name the heap.
using indirect_pointers = std::span<void* const>;

/// Makes the caller's driver calls and returns the driver's status.
template <class F, class Backend>
concept submit_callable =
    std::same_as<std::invoke_result_t<F&>, typename Backend::status_type> ||
    std::same_as<std::invoke_result_t<F&, indirect_pointers>, typename Backend::status_type>;

/// What `queue::fill` can repeat.
template <class T>
concept fill_pattern =
    std::is_trivially_copyable_v<T> && std::has_single_bit(sizeof(T)) && sizeof(T) <= 128;

namespace detail {

/// Two pointers to `use` are a span of them.
template <class T>
concept bare_use = usable<T> && !std::convertible_to<T, const use*>;

struct any_uses {
    any_uses(std::initializer_list<use> /*uses*/) {}
    any_uses(const std::convertible_to<std::span<const use>> auto& /*uses*/) {}
};

} // namespace detail

/// A driver queue that umem orders memory on, from `device::adopt`. A cheap shared handle;
/// thread-safe. Dropping it never waits. HIP and Level Zero do not count references, so there the
/// last handle detaches the queue, and must go before the caller destroys that.
///
/// A call that fails before it enqueues the caller's work changes nothing. Waits fail inside a
/// callable or a host task. A failure that had no caller, such as a guard's, is returned once by
/// the next submit or wait.
template <backend Backend>
class queue {
public:
    using backend_type = Backend;

    queue(const queue&) = default;
    queue(queue&&) noexcept = default;
    ~queue() = default;

    // Swaps, so that the old queue is detached before its device goes.
    queue& operator=(queue other) noexcept {
        std::swap(handle_, other.handle_);
        std::swap(loan_, other.loan_);
        return *this;
    }

    /// Takes every heap that is not `named_only` from the host, then runs `callable`. Once that
    /// has run, the work counts as submitted, even if it failed or threw.
    UMEM_HOT_MEMBER result<void> submit(submit_callable<Backend> auto&& callable,
                                        call_site where = call_site::current()) const {
        return submit_using(std::nullopt, callable, where);
    }

    /// Takes only the heaps in `uses`. The work may touch only the blocks and heaps named there.
    UMEM_HOT_MEMBER result<void> submit(std::span<const use> uses,
                                        submit_callable<Backend> auto&& callable,
                                        call_site where = call_site::current()) const {
        return submit_using(uses, callable, where);
    }

    UMEM_HOT_MEMBER result<void> submit(std::initializer_list<use> uses,
                                        submit_callable<Backend> auto&& callable,
                                        call_site where = call_site::current()) const {
        return submit_using(std::span(uses), callable, where);
    }

    /// Runs `task` on another thread, in queue order, with every heap that is not `named_only`
    /// mapped. The caller's own thread may not touch those until a wait. If `task` throws, the
    /// queue's next submit or wait fails.
    result<void> host_task(std::invocable auto task) const {
        return start_task(std::nullopt, std::move(task));
    }

    /// The same, with the blocks and heaps in `uses` mapped.
    result<void> host_task(std::span<const use> uses, std::invocable auto task) const {
        return start_task(uses, std::move(task));
    }

    result<void> host_task(std::initializer_list<use> uses, std::invocable auto task) const {
        return start_task(std::span(uses), std::move(task));
    }

    /// Submits a copy. Each side is within one block or registered range, or is ordinary host
    /// memory that stays valid until the copy has ended. They may not overlap.
    result<void> copy(void* to, const void* from, std::size_t bytes,
                      call_site where = call_site::current()) const;

    /// A 2D or 3D copy. The sides may interleave, but no two rows may overlap.
    result<void> copy(const pitched<void>& to, const pitched<const void>& from, const extent& size,
                      call_site where = call_site::current()) const;

    /// `copy`, then `finish`. For large copies of ordinary host memory, a `copier` is faster.
    result<void> copy_and_finish(void* to, const void* from, std::size_t bytes,
                                 call_site where = call_site::current()) const;

    /// Submits a fill of `count` copies of `pattern`, within one block. `to` is aligned to the
    /// pattern's size. Copies-only and ordinary host memory are filled by a host task.
    result<void> fill(void* to, const fill_pattern auto& pattern, std::size_t count,
                      call_site where = call_site::current()) const {
        // Before any lock is taken, since the pattern may lie on a closed page.
        const auto bytes = std::bit_cast<std::array<std::byte, sizeof pattern>>(pattern);
        return fill_bytes(to, bytes, count, where);
    }

    /// Submits a prefetch: a hint that part of a block will next be used at `to`. As after any
    /// submit, the host gets the block back at a wait.
    result<void> migrate(const void* pointer, std::size_t bytes, location to,
                         call_site where = call_site::current()) const;

    /// Submits the driver's own `advice` on part of a block. Memory that takes none ignores it.
    result<void> advise(const void* pointer, std::size_t bytes, Backend::advice_type advice,
                        call_site where = call_site::current()) const;

    /// An event behind everything now on the queue. Flushes the queue.
    result<event<Backend>> record() const;

    /// Holds later submits on this queue behind `earlier`, an event of the same device. The host
    /// does not wait.
    result<void> wait_for(const event<Backend>& earlier) const;

    /// Waits for everything on the queue, and gives back the heaps that its submits could use and
    /// any other idle heap. For that it also waits for other queues' work on those heaps.
    result<void> finish() const;

    /// Waits for this queue alone. The host gets no memory back.
    result<void> finish_without_remap() const;

    /// `finish`, for a caller that has itself waited for every submit made on this queue so far.
    result<void> already_waited() const;

    /// Call it before the driver's capture of this stream begins. Captured submits, copies and
    /// fills move nothing and count as no work, and umem notes what they could use.
    result<void> begin_capture() const
        requires capturing_backend<Backend>;

    /// Call it once the driver's capture has ended, and keep the result for as long as the graph.
    result<captured_memory<Backend>> end_capture() const
        requires capturing_backend<Backend>;

    /// Stops using the driver's queue, without waiting for its work. Memory that the work uses
    /// stays safe, and waits and events still work. Later submits fail with `errc::closed`.
    result<void> detach() const;

    /// The driver's queue, or none once it is detached.
    [[nodiscard]] Backend::queue_type native() const noexcept;

    bool operator==(const queue&) const = default;

    /// @cond
    template <class Other>
    queue(const queue<Other>&) = delete; // The queue belongs to another backend.

    misuse::wrong_callable submit(misuse::anything, call_site = {}) const;
    misuse::wrong_callable submit(detail::any_uses, misuse::anything, call_site = {}) const;
    template <detail::bare_use Memory>
    misuse::use_without_access submit(std::initializer_list<Memory>, misuse::anything) const;
    misuse::wrong_host_task host_task(misuse::anything) const;
    misuse::wrong_host_task host_task(detail::any_uses, misuse::anything) const;
    misuse::wrong_fill_pattern fill(void*, misuse::anything, std::size_t, call_site = {}) const;
    /// @endcond

private:
    friend class device<Backend>;
    friend class sync_guard<Backend>;
    friend class basic_heap<Backend>;
    friend detail::internals;

    using state_type = detail::queue_state<Backend>;

    explicit queue(detail::handle<Backend, state_type> held)
        : handle_(std::move(held)),
          loan_(Backend::traits.retains_queues ? nullptr : handle_.get()) {}

    template <class Callable>
    UMEM_HOT_MEMBER result<void> submit_using(const detail::use_list& uses, Callable& callable,
                                              call_site where) const {
        if constexpr (std::invocable<Callable&>) {
            return run_submit(uses, nullptr, [&] { return callable(); }, where);
        } else {
            std::vector<void*> pointers;
            return run_submit(
                uses, &pointers, [&] { return callable(indirect_pointers(pointers)); }, where);
        }
    }

    UMEM_HOT_MEMBER result<void>
    run_submit(const detail::use_list& uses, std::vector<void*>* declared,
               detail::function_ref<typename Backend::status_type()> callable,
               call_site where) const;

    template <class Task>
    result<void> start_task(const detail::use_list& uses, Task task) const {
        // `make_unique` would compile another `unique_ptr` for each task.
        return enqueue_task(uses, [&] {
            return std::unique_ptr<detail::task_body>(new detail::task_of<Task>(std::move(task)));
        });
    }

    result<void>
    enqueue_task(const detail::use_list& uses,
                 detail::function_ref<std::unique_ptr<detail::task_body>()> make_body) const;

    result<void> fill_bytes(void* to, std::span<const std::byte> pattern, std::size_t count,
                            call_site where) const;

    detail::handle<Backend, state_type> handle_;
    detail::opaque_ref<state_type, detail::borrows_queue> loan_;
};

} // namespace umem

#if !defined(UMEM_SEPARATE_COMPILATION)
#include <umem/definitions/queue.hpp>
#endif
