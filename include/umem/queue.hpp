#pragma once

#include <umem/captured_memory.hpp>
#include <umem/detail/commands/copy.hpp>
#include <umem/detail/ordering/host_task.hpp>
#include <umem/event.hpp>
#include <umem/policy/concept.hpp>
#include <umem/use.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <initializer_list>
#include <span>
#include <type_traits>

namespace umem {

template <backend Backend>
class device;

template <backend Backend>
class basic_heap;

template <backend Backend>
class sync_guard;

/// One pointer into each driver allocation that a submit may use: what a kernel that follows
/// stored pointers must declare. Valid until the callable returns.
using indirect_pointers = std::span<void* const>;

/// Makes the caller's driver calls and returns the driver's status.
template <class F, class Backend>
concept submit_callable =
    std::same_as<std::invoke_result_t<F&>, typename Backend::status_type> ||
    std::same_as<std::invoke_result_t<F&, indirect_pointers>, typename Backend::status_type>;

template <class T>
concept fill_pattern =
    std::is_trivially_copyable_v<T> && std::has_single_bit(sizeof(T)) && sizeof(T) <= 128;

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
    result<void> submit(submit_callable<Backend> auto&& callable,
                        call_site where = call_site::current()) const {
        return submit_using(std::nullopt, callable, where);
    }

    /// Takes only the heaps in `uses`. The work may touch only the blocks and heaps named there.
    result<void> submit(std::span<const use> uses, submit_callable<Backend> auto&& callable,
                        call_site where = call_site::current()) const {
        return submit_using(uses, callable, where);
    }

    result<void> submit(std::initializer_list<use> uses, submit_callable<Backend> auto&& callable,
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
                      call_site where = call_site::current()) const {
        return start_copy(to, from, detail::copy_shape::flat(bytes), where);
    }

    /// A 2D or 3D copy. The sides may interleave, but no two rows may overlap.
    result<void> copy(const pitched<void>& to, const pitched<const void>& from, const extent& size,
                      call_site where = call_site::current()) const {
        return start_copy(to, from, size, where);
    }

    /// `copy`, then `finish`. For large copies of ordinary host memory, a `copier` is faster.
    result<void> copy_and_finish(void* to, const void* from, std::size_t bytes,
                                 call_site where = call_site::current()) const {
        return handle_.run(
            "queue::copy_and_finish", [&](auto& device, auto& state) -> result<void> {
                const auto job =
                    detail::check_copy(device, to, from, detail::copy_shape::flat(bytes), where);
                UMEM_TRY(job);
                return detail::copy_and_finish(device, state, job.value());
            });
    }

    /// Submits a fill of `count` copies of `pattern`, within one block. `to` is aligned to the
    /// pattern's size. Copies-only and ordinary host memory are filled by a host task.
    result<void> fill(void* to, const fill_pattern auto& pattern, std::size_t count,
                      call_site where = call_site::current()) const {
        // Before any lock is taken, since the pattern may lie on a closed page.
        const auto bytes = std::bit_cast<std::array<std::byte, sizeof pattern>>(pattern);
        return handle_.run("queue::fill", [&](auto& device, auto& state) {
            return detail::submit_fill(device, state, to, bytes, count, where);
        });
    }

    /// Submits a prefetch: a hint that part of a block will next be used at `to`. As after any
    /// submit, the host gets the block back at a wait.
    result<void> migrate(const void* pointer, std::size_t bytes, location to,
                         call_site where = call_site::current()) const {
        return hint("queue::migrate", pointer, bytes, where,
                    [&](Backend& calls, const operand& at) {
                        return calls.migrate(native(), at, bytes, to);
                    });
    }

    /// Submits the driver's own `advice` on part of a block. Memory that takes none ignores it.
    result<void> advise(const void* pointer, std::size_t bytes, Backend::advice_type advice,
                        call_site where = call_site::current()) const {
        return hint("queue::advise", pointer, bytes, where, [&](Backend& calls, const operand& at) {
            return calls.advise(native(), at, bytes, advice);
        });
    }

    /// An event behind everything now on the queue. Flushes the queue.
    result<event<Backend>> record() const {
        return handle_.run_locked(
            "queue::record", [&](auto& device, auto& lock, auto& state) -> result<event<Backend>> {
                auto recorded = detail::record(device, lock, state);
                UMEM_TRY(recorded);
                return event<Backend>(handle_, std::move(recorded).value());
            });
    }

    /// Holds later submits on this queue behind `earlier`, an event of the same device. The host
    /// does not wait.
    result<void> wait_for(const event<Backend>& earlier) const {
        return handle_.run("queue::wait_for", [&](auto& device, auto& state) -> result<void> {
            if (earlier.queue_.device() != &device) {
                return detail::fail(errc::invalid_argument, "the event is not of this device");
            }
            UMEM_TRY(state.require_not_capturing());
            const std::array events{earlier.native()};
            UMEM_TRY(detail::submit_command(device, state, {}, {}, false, [&](Backend& calls) {
                const std::lock_guard lock(device.mutex);
                detail::inherit_heaps(state, *earlier.state_);
                return calls.barrier(state.native(), events);
            }));
            return {};
        });
    }

    /// Waits for everything on the queue, and gives back the heaps that its submits could use and
    /// any other idle heap. For that it also waits for other queues' work on those heaps.
    result<void> finish() const {
        return handle_.run_locked("queue::finish", [](auto& device, auto& lock, auto& state) {
            return detail::finish_queue(device, lock, state, {});
        });
    }

    /// Waits for this queue alone. The host gets no memory back.
    result<void> finish_without_remap() const {
        return handle_.run_locked(
            "queue::finish_without_remap", [](auto& device, auto& lock, auto& state) {
                return detail::finish_queue(device, lock, state, {.remaps = false});
            });
    }

    /// `finish`, for a caller that has itself waited for every submit made on this queue so far.
    result<void> already_waited() const {
        return handle_.run_locked(
            "queue::already_waited", [](auto& device, auto& lock, auto& state) -> result<void> {
                UMEM_TRY(device.require_outside_callable("wait"));
                state.complete(state.enqueued());
                return detail::finish_queue(device, lock, state, {.foreign_work = false});
            });
    }

    /// Call it before the driver's capture of this stream begins. Captured submits, copies and
    /// fills move nothing and count as no work, and umem notes what they could use.
    result<void> begin_capture() const
        requires capturing_backend<Backend>
    {
        return handle_.run_locked("queue::begin_capture",
                                  [](auto& device, auto&, auto& state) -> result<void> {
                                      UMEM_TRY(detail::require_attached(device, state));
                                      return detail::begin_capture(device, state);
                                  });
    }

    /// Call it once the driver's capture has ended, and keep the result for as long as the graph.
    result<captured_memory<Backend>> end_capture() const
        requires capturing_backend<Backend>
    {
        return handle_.run_locked(
            "queue::end_capture",
            [](auto& device, auto&, auto& state) -> result<captured_memory<Backend>> {
                UMEM_TRY(device.calls.require_open());
                auto ended = detail::end_capture(device, state);
                UMEM_TRY(ended);
                return captured_memory<Backend>(device, std::move(ended).value());
            });
    }

    /// Stops using the driver's queue, without waiting for its work. Memory that the work uses
    /// stays safe, and waits and events still work. Later submits fail with `errc::closed`.
    result<void> detach() const {
        return handle_.run_locked(
            "queue::detach", [](auto& device, auto& lock, auto& state) -> result<void> {
                UMEM_TRY(device.require_outside_callable("detach a queue"));
                device.await(lock, [&] { return state.has_enqueued(state.submitted()); });
                result<void> detached = device.calls.require_open();
                detached = detached ? detail::detach(device, state) : detached;
                if (device.calls.status() == detail::device_status::lost) {
                    UMEM_TRY(detail::detach(device, state)); // The caller may still destroy it.
                }
                return detached;
            });
    }

    /// The driver's queue, or none once it is detached.
    [[nodiscard]] Backend::queue_type native() const noexcept {
        return handle_.get() != nullptr ? handle_.get()->native() : typename Backend::queue_type{};
    }

    bool operator==(const queue&) const = default;

private:
    friend class device<Backend>;
    friend class sync_guard<Backend>;
    friend class basic_heap<Backend>;
    friend detail::internals;

    using device_state = detail::device_state<Backend>;
    using state_type = detail::queue_state<Backend>;

    explicit queue(detail::handle<Backend, state_type> held)
        : handle_(std::move(held)),
          loan_(Backend::traits.retains_queues ? nullptr : handle_.get()) {}

    template <class Callable>
    result<void> submit_using(const detail::use_list& uses, Callable& callable,
                              call_site where) const {
        return handle_.run_letting_throw("queue::submit", [&](device_state& device,
                                                              state_type& state) {
            constexpr const char* name = "the callable";
            if constexpr (std::invocable<Callable&>) {
                return detail::submit(device, state, uses, nullptr, where, [&] {
                    return driver_status{name, static_cast<int>(callable())};
                });
            } else {
                std::vector<void*> pointers;
                return detail::submit(device, state, uses, &pointers, where, [&] {
                    return driver_status{name,
                                         static_cast<int>(callable(indirect_pointers(pointers)))};
                });
            }
        });
    }

    template <class Task>
    result<void> start_task(const detail::use_list& uses, Task task) const {
        return handle_.run("queue::host_task", [&](auto& device, auto& state) {
            // Outside the lock, since what the task captured may call umem as it is destroyed.
            std::unique_ptr<detail::task_body> body =
                std::make_unique<detail::task_of<Task>>(std::move(task));
            detail::device_lock lock(device.mutex);
            return detail::enqueue_task(device, lock, state, uses, body);
        });
    }

    result<void> start_copy(const auto& to, const auto& from, const auto& size,
                            call_site where) const {
        return handle_.run("queue::copy", [&](auto& device, auto& state) -> result<void> {
            const result<detail::checked_copy> job =
                detail::check_copy(device, to, from, size, where);
            UMEM_TRY(job);
            UMEM_TRY(detail::submit_copy(device, state, job.value()));
            return {};
        });
    }

    template <class Command>
    result<void> hint(const char* call, const void* pointer, std::size_t bytes, call_site where,
                      Command command) const {
        return handle_.run(call, [&](auto& device, auto& state) -> result<void> {
            const result<detail::located> found =
                detail::locate(device, {"pointer", pointer, bytes, access::read_write, false});
            UMEM_TRY(found);
            return detail::submit_on(
                device, state, found.value(), bytes, where,
                [&](Backend& calls) { return command(calls, found.value().where); });
        });
    }

    detail::handle<Backend, state_type> handle_;
    detail::ref<state_type, detail::borrows_queue> loan_;
};

} // namespace umem
