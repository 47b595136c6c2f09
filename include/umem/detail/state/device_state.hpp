#pragma once

#include <umem/access.hpp>
#include <umem/detail/fifo.hpp>
#include <umem/detail/list_room.hpp>
#include <umem/detail/on_exit.hpp>
#include <umem/detail/state/caller_set.hpp>
#include <umem/detail/state/heap_state.hpp>
#include <umem/detail/state/lists.hpp>
#include <umem/detail/state/own_handles.hpp>
#include <umem/detail/threads.hpp>

#include <list>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace umem::detail {

/// One thing that a submit may use.
template <backend B>
struct claim {
    heap_state<B>* heap;
    slab* record; ///< Null for the whole heap.
};

template <backend B>
struct buffer_claim {
    buffer_state<B>* buffer;
    access mode;
};

/// Where pointers are in a map table's host memory, and their values on the device.
using attachments = std::vector<std::pair<std::uintptr_t, void*>>;

/// Everything that umem knows of one device.
///
/// `mutex` guards what is not atomic. It is held across driver calls that only enqueue or query,
/// and never across a callable or a wait, nor across a driver's allocate or free unless that must
/// be alone. A free never takes it, so a driver callback may free. Nor does dropping a handle,
/// unless it is the last of the device or of a queue that the driver does not retain.
template <backend B>
struct device_state : counted {
    /// If this fails, the caller still has `opened`.
    explicit device_state(backend_calls<B>&& opened) : calls(std::move(opened)) {}

    /// Runs `blocking` without the lock. A shutdown waits for it to return.
    template <class Blocking>
    decltype(auto) unlocked(device_lock& lock, Blocking blocking) {
        const away_scope away(*this, lock);
        lock.unlock();
        return blocking();
    }

    /// Lets other threads and the device get on, before the caller looks again.
    void pause(device_lock& lock, backoff& pace) {
        unlocked(lock, [&] { pace.pause(); });
    }

    /// Waits until `ready()`, which callables returning can make true.
    template <class Ready>
    void await(device_lock& lock, Ready ready) {
        for (backoff pace; !ready();) [[unlikely]] {
            pause(lock, pace);
        }
    }

    result<void> require_outside_callable(const char* what) const {
        if (callers.includes_this_thread()) [[unlikely]] {
            return fail(errc::inside_callable, "cannot ", what,
                        " inside a submit's callable or a host task");
        }
        return {};
    }

    directory slabs; // First, since only making this can fail.
    driver<B> calls;
    caller_set callers{slabs.slots};

    std::atomic<std::size_t> handles{0}; ///< To it, and to its queues, heaps and events.
    std::atomic<bool> has_ranges{false}; ///< A range has been registered.
    std::atomic<bool> zero_copy{false};  ///< Work may use any host memory.

    std::atomic<unsigned> host_copies{0}; ///< See `hold_off_shutdown`.

    notice_board<queue_state<B>> queue_drops; ///< Those that have lost their last handle.
    notice_board<heap_state<B>> heap_drops;
    notice_board<block_pool> limited_mail; ///< Heaps with `max_bytes` that may have mail.
    notice_board<block_pool> other_mail;

    alignas(cache_line) device_mutex mutex;
    unsigned threads_away = 0; ///< In a call but unlocked, apart from the one with the receipt.
    unsigned open_submits = 0; ///< Those of them that are in a callable.
    unsigned awaiting_callables = 0; ///< Threads that hold submits back, to allocate or free.
    bool allocating = false;         ///< A thread is asking the driver for memory.
    bool pinning = false; ///< A thread is pinning or unpinning. The driver must see no range twice.
    bool marks_next_take = false; ///< The next submit that takes memory gets a marker.
    bool tearing_down = false;
    bool teardown_owed = false; ///< A host task dropped the last handle.
    tick clock = 0;
    std::uint64_t waits_begun = 0;

    /// For maps and unmaps that can run at once. It never waits for a user's queue.
    ref<queue_state<B>> own_queue;

    own_handles<B> owned;

    std::vector<ref<queue_state<B>>> queues;
    std::unordered_map<typename B::queue_type, queue_state<B>*> attached;
    /// Each one that `needs_finish`, and some that no longer do.
    roster<queue_state<B>, &queue_state<B>::busy_hook> busy_queues;
    roster<queue_state<B>, &queue_state<B>::dropped_hook> dropped_queues;
    std::uint64_t queues_adopted = 0;
    queue_state<B>* default_queue = nullptr; ///< While that is attached.

    /// Which thread waits for which lent queue.
    std::unordered_map<std::thread::id, const queue_state<B>*> awaited_turns;

    std::vector<ref<heap_state<B>>> heaps;
    /// Those that are not `named_only`.
    roster<heap_state<B>, &heap_state<B>::public_hook> public_heaps;
    /// With work, held slabs or retired blocks.
    roster<heap_state<B>, &heap_state<B>::active_hook> active_heaps;
    /// With memory that may be due to the driver.
    roster<heap_state<B>, &heap_state<B>::untidy_hook> untidy_heaps;
    std::vector<heap_state<B>*> range_heaps; ///< Those that hold registered ranges.
    std::vector<heap_state<B>*> checked_heaps;

    std::unordered_set<buffer_state<B>*> write_back_buffers;
    fifo<buffer_upload<B>> uploads;
    /// The sources of copies that could not be waited for. The driver may read them until a
    /// shutdown, even if their table has gone.
    std::list<attachments> failed_attachments;

    /// From the guard of a whole device, for the next submit or wait on any queue.
    kept_failure unreported;
    kept_failure orphaned; ///< Of a queue that was forgotten, for the device's next finish.

    // Scratch space, so that hot paths do not allocate. Not valid across an unlock.
    std::vector<claim<B>> claims;
    std::vector<buffer_claim<B>> buffer_claims;
    tick claims_moved = 0;      ///< The latest `moved` of those buffers.
    bool claims_upload = false; ///< One of them may need an upload.
    /// The queue that is the only user of each of them, if there is one.
    const queue_state<B>* claims_user = nullptr;
    bool claims_need_care = false; ///< They may include a buffer or a checked heap.
    bool claims_host = false;      ///< The claims may include memory that umem knows nothing of.
    std::vector<heap_state<B>*> wanted_heaps;

    std::vector<block> to_prefetch;

    observer_list observers;

private:
    class away_scope {
    public:
        away_scope(device_state& device, device_lock& lock) : device_(&device), lock_(&lock) {
            ++device.threads_away;
        }

        away_scope(const away_scope&) = delete;
        away_scope& operator=(const away_scope&) = delete;

        ~away_scope() {
            lock_->lock();
            --device_->threads_away;
        }

    private:
        device_state* device_;
        device_lock* lock_;
    };
};

/// Makes a thread the only one that does something partly unlocked. It begins and ends locked.
class [[nodiscard]] turn_at {
public:
    template <backend B>
    turn_at(device_state<B>& device, device_lock& lock, bool& under_way) : under_way_(&under_way) {
        device.await(lock, [&] { return !under_way; });
        under_way = true;
    }

    turn_at(const turn_at&) = delete;
    turn_at& operator=(const turn_at&) = delete;
    ~turn_at() { *under_way_ = false; }

private:
    bool* under_way_;
};

/// Runs `copy()`, which touches blocks on the host with no lock, unless the device is closing.
///
/// A shutdown changes the status, and then reads the count with an atomic write. Of two writes to
/// the count, the later one sees all that came before the earlier. So either the shutdown sees this
/// copy and waits for it, or this sees the status.
template <backend B, class Copy>
result<void> hold_off_shutdown(device_state<B>& device, Copy copy) {
    device.host_copies.fetch_add(1, std::memory_order_acq_rel);
    const on_exit ended([&] { device.host_copies.fetch_sub(1, std::memory_order_release); });
    UMEM_TRY(device.calls.require_open());
    return copy();
}

/// Makes room in the device's lists for one more heap, so that `enlist` cannot fail.
template <backend B>
void reserve_for_heap(device_state<B>& device) {
    reserve_one_more(device.heaps);
    for (auto* list : {&device.range_heaps, &device.checked_heaps, &device.wanted_heaps}) {
        reserve_for(*list, device.heaps.size() + 1);
    }
}

/// Makes an in-order queue of umem's own, unless `made` already holds one.
template <backend B>
result<void> ensure_own_queue(device_state<B>& device, ref<queue_state<B>>& made,
                              own_queue_role role) {
    if (!made) {
        typename B::queue_type queue{};
        UMEM_TRY(device.calls.call(
            [&](backend_calls<B>& calls) { return calls.create_queue(queue, role); }));
        on_exit destroy([&] {
            device.calls.unless_abandoned(
                [&](backend_calls<B>& calls) { calls.destroy_queue(queue); });
        });
        made = make_ref<queue_state<B>>(device.calls, queue, std::nullopt);
        destroy.cancel();
        made->bit = 1;
    }
    return {};
}

/// A registered range that overlaps `bytes` at `pointer`, or whose mirror does.
template <backend B>
[[gnu::noinline]] registered_range* find_range(device_state<B>& device, const void* pointer,
                                               std::size_t bytes = 1) {
    for (heap_state<B>* heap : device.range_heaps) {
        registered_range* found = heap->ranges->overlapping(pointer, bytes);
        if (found != nullptr && !heap->dropped.load(std::memory_order_acquire)) {
            return found;
        }
    }
    return nullptr;
}

/// True if `pointer` is in ordinary host memory that work may use in place.
template <backend B>
bool is_zero_copy(const device_state<B>& device, const void* pointer) {
    return device.zero_copy.load(std::memory_order_relaxed) &&
           device.slabs.slab_at(pointer).record == nullptr;
}

template <backend B>
heap_state<B>& heap_of(const slab& record) {
    return static_cast<heap_state<B>&>(*record.layout.read().owner);
}

} // namespace umem::detail
