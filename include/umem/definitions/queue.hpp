#pragma once

#include <umem/detail/commands/copy.hpp>
#include <umem/detail/ordering/event_state.hpp>
#include <umem/detail/ordering/host_task.hpp>
#include <umem/detail/state/handle.hpp>
#include <umem/queue.hpp>

namespace umem {

namespace detail {

template <backend B>
result<void> start_copy(const handle<B, queue_state<B>>& on, const auto& to, const auto& from,
                        const auto& size, call_site where) {
    return on.run("queue::copy", [&](auto& device, auto& state) -> result<void> {
        const result<checked_copy> job = check_copy(device, to, from, size, where);
        UMEM_TRY(job);
        UMEM_TRY(submit_copy(device, state, job.value()));
        return {};
    });
}

template <backend B, class Command>
result<void> start_hint(const handle<B, queue_state<B>>& on, const char* call, const void* pointer,
                        std::size_t bytes, call_site where, Command command) {
    return on.run(call, [&](auto& device, auto& state) -> result<void> {
        const result<located> found =
            locate(device, {"pointer", pointer, bytes, access::read_write, false});
        UMEM_TRY(found);
        return submit_on(device, state, found.value(), bytes, where, [&](backend_calls<B>& calls) {
            return command(calls, found.value().where);
        });
    });
}

} // namespace detail

template <backend Backend>
result<void> queue<Backend>::copy(void* to, const void* from, std::size_t bytes,
                                  call_site where) const {
    return detail::start_copy(handle_, to, from, detail::copy_shape::flat(bytes), where);
}

template <backend Backend>
result<void> queue<Backend>::copy(const pitched<void>& to, const pitched<const void>& from,
                                  const extent& size, call_site where) const {
    return detail::start_copy(handle_, to, from, size, where);
}

template <backend Backend>
result<void> queue<Backend>::copy_and_finish(void* to, const void* from, std::size_t bytes,
                                             call_site where) const {
    return handle_.run("queue::copy_and_finish", [&](auto& device, auto& state) -> result<void> {
        const auto job =
            detail::check_copy(device, to, from, detail::copy_shape::flat(bytes), where);
        UMEM_TRY(job);
        return detail::copy_and_finish(device, state, job.value());
    });
}

template <backend Backend>
result<void> queue<Backend>::migrate(const void* pointer, std::size_t bytes, location to,
                                     call_site where) const {
    return detail::start_hint(
        handle_, "queue::migrate", pointer, bytes, where,
        [&](auto& calls, const operand& at) { return calls.migrate(native(), at, bytes, to); });
}

template <backend Backend>
result<void> queue<Backend>::advise(const void* pointer, std::size_t bytes,
                                    Backend::advice_type advice, call_site where) const {
    return detail::start_hint(
        handle_, "queue::advise", pointer, bytes, where,
        [&](auto& calls, const operand& at) { return calls.advise(native(), at, bytes, advice); });
}

template <backend Backend>
result<event<Backend>> queue<Backend>::record() const {
    return handle_.run_locked("queue::record",
                              [&](auto& device, auto& lock, auto& state) -> result<event<Backend>> {
                                  auto recorded = detail::record(device, lock, state);
                                  UMEM_TRY(recorded);
                                  return event<Backend>(handle_, *recorded.value());
                              });
}

template <backend Backend>
result<void> queue<Backend>::wait_for(const event<Backend>& earlier) const {
    return handle_.run("queue::wait_for", [&](auto& device, auto& state) -> result<void> {
        if (earlier.queue_.device() != &device) {
            return detail::fail(errc::invalid_argument, "the event is not of this device");
        }
        UMEM_TRY(state.require_not_capturing());
        const std::array events{earlier.native()};
        UMEM_TRY(detail::submit_command(device, state, {}, {}, false, [&](auto& calls) {
            const std::lock_guard lock(device.mutex);
            detail::inherit_heaps(state, *earlier.state_);
            return calls.barrier(state.native(), events);
        }));
        return {};
    });
}

template <backend Backend>
result<void> queue<Backend>::finish() const {
    return handle_.run_locked("queue::finish", [](auto& device, auto& lock, auto& state) {
        return detail::finish_queue(device, lock, state, {});
    });
}

template <backend Backend>
result<void> queue<Backend>::finish_without_remap() const {
    return handle_.run_locked(
        "queue::finish_without_remap", [](auto& device, auto& lock, auto& state) {
            return detail::finish_queue(device, lock, state, {.remaps = false});
        });
}

template <backend Backend>
result<void> queue<Backend>::already_waited() const {
    return handle_.run_locked(
        "queue::already_waited", [](auto& device, auto& lock, auto& state) -> result<void> {
            UMEM_TRY(device.require_outside_callable("wait"));
            state.complete(state.enqueued());
            return detail::finish_queue(device, lock, state, {.foreign_work = false});
        });
}

template <backend Backend>
result<void> queue<Backend>::begin_capture() const
    requires capturing_backend<Backend>
{
    return handle_.run_locked("queue::begin_capture",
                              [](auto& device, auto&, auto& state) -> result<void> {
                                  UMEM_TRY(detail::require_attached(device, state));
                                  return detail::begin_capture(device, state);
                              });
}

template <backend Backend>
result<captured_memory<Backend>> queue<Backend>::end_capture() const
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

template <backend Backend>
result<void> queue<Backend>::detach() const {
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

template <backend Backend>
auto queue<Backend>::native() const noexcept -> Backend::queue_type {
    return handle_.get() != nullptr ? handle_.get()->native() : typename Backend::queue_type{};
}

template <backend Backend>
result<void>
queue<Backend>::run_submit(const detail::use_list& uses, std::vector<void*>* declared,
                           detail::function_ref<typename Backend::status_type()> callable,
                           call_site where) const {
    // Not through `run`, since what the callable throws is the caller's.
    result<void> outcome =
        handle_.get() == nullptr
            ? detail::moved_from()
            : detail::submit(*handle_.device(), *handle_.get(), uses, declared, where, [&] {
                  return driver_status{"the callable", static_cast<int>(callable())};
              });
    if (!outcome) [[unlikely]] {
        detail::blame(outcome, "queue::submit");
    }
    return outcome;
}

template <backend Backend>
result<void> queue<Backend>::enqueue_task(
    const detail::use_list& uses,
    detail::function_ref<std::unique_ptr<detail::task_body>()> make_body) const {
    return handle_.run("queue::host_task", [&](auto& device, auto& state) {
        // Outside the lock, since what the task captured may call umem as it is destroyed.
        std::unique_ptr<detail::task_body> body = make_body();
        detail::device_lock lock(device.mutex);
        return detail::enqueue_task(device, lock, state, uses, body);
    });
}

template <backend Backend>
result<void> queue<Backend>::fill_bytes(void* to, std::span<const std::byte> pattern,
                                        std::size_t count, call_site where) const {
    return handle_.run("queue::fill", [&](auto& device, auto& state) {
        return detail::submit_fill(device, state, to, pattern, count, where);
    });
}

} // namespace umem
