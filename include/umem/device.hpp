#pragma once

#include <umem/block_info.hpp>
#include <umem/capabilities.hpp>
#include <umem/detail/state/adopt.hpp>
#include <umem/queue.hpp>

#include <optional>

namespace umem {

/// One device of the caller's context, and the owner of its queues and heaps. A cheap shared
/// handle; thread-safe.
///
/// Queues, heaps and events keep their device alive. Dropping the last handle of them all does
/// what `shutdown` does, so it waits. Once a call returns `errc::device_lost`, every later one
/// does.
template <backend Backend>
class device {
public:
    /// Retains the context. Fails on a null handle, or a device that is not in the context.
    static result<device> adopt(Backend::context_type context, Backend::device_type id) {
        result<Backend> opened = Backend::open(context, id);
        if (!opened) {
            return opened.error().from("device::adopt");
        }
        auto* state = new state_type(std::move(opened).value());
        state->references = 1; // Held by the handles together.
        return device(detail::device_handle<Backend>(state));
    }

    /// Retains a queue of this device. Adopting the same queue again gives another handle to it.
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

    /// Waits for everything submitted on any queue, and gives back every heap.
    result<void> finish() const {
        return run_locked("device::finish", detail::finish_device<Backend>);
    }

    /// Waits for all work, then frees every block and releases every driver handle. Later calls
    /// fail with `errc::closed`. If it fails, nothing in use was freed and it can be called again.
    result<void> shutdown() const {
        return run_locked("device::shutdown", detail::shut_down<Backend>);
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

    bool operator==(const device&) const = default;

private:
    friend class sync_guard<Backend>;
    template <policy Policy>
    friend class heap;

    using state_type = detail::device_state<Backend>;

    explicit device(detail::device_handle<Backend> held) : handle_(std::move(held)) {}

    template <class Action>
    auto run_locked(const char* call, Action action) const
        -> std::invoke_result_t<Action&, state_type&, detail::device_lock&> {
        if (!handle_) {
            return detail::moved_from().from(call);
        }
        detail::device_lock lock(handle_->mutex);
        return detail::reported_by(call, action(*handle_, lock));
    }

    detail::device_handle<Backend> handle_;
};

} // namespace umem
