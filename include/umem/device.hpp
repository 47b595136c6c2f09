#pragma once

#include <umem/block_info.hpp>
#include <umem/capabilities.hpp>
#include <umem/detail/buffer/lifetime.hpp>
#include <umem/detail/state/adopt.hpp>
#include <umem/policy/catalog.hpp>
#include <umem/queue.hpp>

#include <optional>
#include <span>
#include <type_traits>
#include <vector>

namespace umem {

/// One device of the caller's context, or several that share heaps, and the owner of its queues and
/// heaps. A cheap shared handle; thread-safe.
///
/// Queues, heaps and events keep their device alive. Dropping the last handle of them all does
/// what `shutdown` does, so it waits. Once a call returns `errc::device_lost`, every later one
/// does.
template <backend Backend>
class device {
public:
    /// Retains the context, or borrows it if the driver counts no references. Fails
    /// on a null handle, or a device that is not in the context.
    static result<device> adopt(Backend::context_type context, Backend::device_type id) {
        return adopt(context, std::span(&id, 1));
    }

    /// Several devices of one context as one: every heap works on the queues of each, and offers
    /// what they all do.
    static result<device> adopt(Backend::context_type context,
                                std::span<const typename Backend::device_type> ids) {
        return detail::public_call("device::adopt", [&]() -> result<device> {
            if (ids.empty()) {
                return detail::fail(errc::invalid_argument, "the list of devices is empty");
            }
            result<Backend> opened = Backend::open(context, ids);
            UMEM_TRY(opened);
            detail::on_exit close([&] { opened.value().close(); });
            auto* state = new state_type(std::move(opened.value()));
            close.cancel();
            state->references = 1; // Held by the handles together.
            return device(detail::device_handle<Backend>(state));
        });
    }

    /// For a driver that has no contexts.
    static result<device> adopt(Backend::device_type id)
        requires std::is_empty_v<typename Backend::context_type>
    {
        return adopt({}, id);
    }

    static result<device> adopt(std::span<const typename Backend::device_type> ids)
        requires std::is_empty_v<typename Backend::context_type>
    {
        return adopt({}, ids);
    }

    /// Retains a queue of this device, or borrows it if the driver counts no references.
    /// Adopting the same queue again gives another handle to it, except for a per-thread stream.
    result<queue<Backend>> adopt(Backend::queue_type native) const {
        return run_locked("device::adopt", [&](state_type& state, auto&) -> result<queue<Backend>> {
            const result<detail::queue_state<Backend>*> adopted =
                detail::adopt_queue(state, native);
            UMEM_TRY(adopted);
            return queue<Backend>({handle_, *adopted.value()});
        });
    }

    /// The live block that holds `pointer`, in any heap. It takes no lock.
    [[nodiscard]] UMEM_HOT std::optional<block_info> find(const void* pointer) const noexcept {
        if (!handle_) {
            return std::nullopt;
        }
        const std::optional<detail::found_block> found = handle_->slabs.find(pointer);
        return found ? std::optional(found->info()) : std::nullopt;
    }

    /// The registered range that holds `pointer`, or whose mirror does.
    [[nodiscard]] std::optional<registered_info> find_registered(const void* pointer) const {
        if (!handle_ || !handle_->has_ranges.load(std::memory_order_relaxed)) {
            return std::nullopt;
        }
        const std::lock_guard lock(handle_->mutex);
        const detail::registered_range* found = detail::find_range(*handle_, pointer);
        return found != nullptr ? std::optional(found->info()) : std::nullopt;
    }

    /// Waits for the work, on any queue, that could use the block or registered range that holds
    /// `pointer`, and gives it back. Under zero-copy it takes any host pointer too, and then waits
    /// for every submit that named ordinary host memory or had no use list.
    result<void> finish_using(const void* pointer) const {
        return run_locked("device::finish_using", [&](state_type& state, auto& lock) {
            return detail::finish_using(state, lock, pointer);
        });
    }

    /// Brings part of a block back as a touch of each page would, for a system call or a driver,
    /// which cannot fault it in. It stays until a submit takes it. Memory of a heap that remaps
    /// eagerly, and the caller's own, needs nothing.
    result<void> prefault(const void* pointer, std::size_t bytes) const {
        return run_locked("device::prefault", [&](state_type& state, auto& lock) {
            return detail::prefault(state, lock, pointer, bytes);
        });
    }

    /// Waits for everything submitted on any queue, and gives back every heap.
    result<void> finish() const {
        return run_locked("device::finish", detail::finish_device<Backend>);
    }

    /// Waits for all work and writes buffers back, then frees every block and releases every driver
    /// handle. Later calls fail with `errc::closed`. If it fails, nothing in use was freed and it
    /// can be called again.
    result<void> shutdown() const {
        return run_locked("device::shutdown", [](state_type& state, auto& lock) -> result<void> {
            UMEM_TRY(detail::write_back_all(state, lock));
            return detail::shut_down(state, lock);
        });
    }

    /// For when the driver has gone: umem makes no more driver calls, and leaks what it held.
    void abandon() const noexcept {
        if (handle_) {
            const std::lock_guard lock(handle_->mutex);
            detail::abandon(*handle_);
        }
    }

    [[nodiscard]] umem::capabilities capabilities() const {
        return handle_ ? handle_->calls.offers() : umem::capabilities{};
    }

    /// What each policy, with each of its variants, would give here or why it would fail.
    [[nodiscard]] std::vector<policy_report> policies() const {
        return detail::report_policies<Backend>(capabilities());
    }

    bool operator==(const device&) const = default;

private:
    friend class sync_guard<Backend>;
    friend class basic_heap<Backend>;
    friend detail::internals;

    using state_type = detail::device_state<Backend>;

    explicit device(detail::device_handle<Backend> held) : handle_(std::move(held)) {}

    template <class Action>
    auto run_locked(const char* call, Action action) const
        -> std::invoke_result_t<Action&, state_type&, detail::device_lock&> {
        if (!handle_) {
            return detail::moved_from().from(call);
        }
        detail::device_lock lock(handle_->mutex);
        return detail::public_call(call, [&] { return action(*handle_, lock); });
    }

    detail::device_handle<Backend> handle_;
};

} // namespace umem
