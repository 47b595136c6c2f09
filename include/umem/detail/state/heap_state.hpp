#pragma once

#include <umem/detail/observe/observer_list.hpp>
#include <umem/detail/pages/checked_pages.hpp>
#include <umem/detail/pages/lazy_pages.hpp>
#include <umem/detail/pool/pool.hpp>
#include <umem/detail/state/range_table.hpp>
#include <umem/detail/state/transfer.hpp>
#include <umem/heap_options.hpp>
#include <umem/heap_stats.hpp>
#include <umem/memory_plan.hpp>

#include <deque>
#include <list>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

namespace umem::detail {

/// Which work could use a piece of memory.
struct work_stamp {
    /// The last such submit of one queue that may not have ended, or 0.
    template <backend B>
    [[nodiscard]] tick last_of(const heap_use<B>& user) const {
        tick until = std::min(user.last_whole, whole_until);
        if ((named.queues & user.queue->bit) != 0) {
            until = std::max(until, std::min(user.last, named.last));
        }
        return until < user.first ? 0 : until;
    }

    tick whole_until = 0; ///< Submits up to here that could use any block of the heap.
    named_uses named;     ///< And submits that named a block of its slab.
};

/// Freed memory that waits for its work to end.
struct retired_block {
    block freed; ///< With no bytes: a whole withdrawn slab.
    work_stamp stamp;
};

/// Retired memory that was named by the same queues, oldest first. Keeping such lines apart stops
/// a stalled queue from holding up memory that it never used.
struct retired_line {
    std::uint64_t queues = 0;
    std::deque<retired_block> blocks;
};

/// A caller's heap and those that umem keeps for its ranges and buffers. They share `max_bytes`.
template <backend B>
struct heap_family : counted {
    std::vector<heap_state<B>*> members;
    std::string label;
    observed_heap observed; ///< Guarded by the observers' lock.
};

/// A pool with its map state. Guarded by the device's lock, except for the atomics, the constants
/// and what `pool` allows.
template <backend B>
struct heap_state : pool, counted {
    heap_state(directory& slabs, const memory_plan& planned, const heap_options& chosen,
               std::size_t max_allocation, observer_list* told)
        : pool(slabs, planned.kind, planned.changes_hands || planned.needs_maps, planned.needs_maps,
               planned.solitary),
          plan(planned), options(chosen), max_slab(max_allocation),
          max_unrecorded(chosen.checked || told != nullptr ? 0 : max_allocation), observers(told) {}

    /// True if it is checked or observed, so that no block takes a fast path.
    [[nodiscard]] bool records_blocks() const { return max_unrecorded == 0; }

    void tell(const observer_list::turn& turn, observation seen) const noexcept {
        seen.role = role;
        turn.tell(seen, &family->observed);
    }

    /// Tells the observers, if it has any. The caller holds no shard's lock.
    void tell(activity what, const void* address = nullptr, std::size_t bytes = 0,
              std::uint64_t queue = 0) const noexcept {
        if (observers != nullptr) [[unlikely]] {
            tell_in_turn({.what = what, .address = address, .bytes = bytes, .queue = queue});
        }
    }

    [[gnu::noinline]] void tell_in_turn(const observation& seen) const noexcept {
        tell(observer_list::turn(*observers), seen);
    }

    /// True if its slabs are the caller's registered ranges, which it copies to and from mirrors.
    [[nodiscard]] bool holds_mirrored_ranges() const { return needs_maps && ranges != nullptr; }

    [[nodiscard]] held_slab<B>* held_as(const slab& record) {
        const std::uint32_t index = record.held_index;
        return index < held.size() && held[index].record == &record ? &held[index] : nullptr;
    }

    /// The latest submit that could use a block of `record`.
    [[nodiscard]] tick last_use_of(const slab& record) const {
        return std::max(record.named.last, last_whole);
    }

    [[nodiscard]] work_stamp stamp_of(const slab& record) const {
        return {last_whole, record.named};
    }

    /// True if the stamped work is known to have ended, leaving out that on `except`.
    [[nodiscard]] bool has_ended(const work_stamp& stamp,
                                 const queue_state<B>* except = nullptr) const {
        return std::all_of(users.begin(), users.end(), [&](const heap_use<B>* user) {
            return user->queue == except || user->queue->has_ended(stamp.last_of(*user));
        });
    }

    [[nodiscard]] bool has_ended_until(tick until) const {
        return has_ended({until, {until, UINT64_MAX}});
    }

    /// The same, with no transfer under way either.
    [[nodiscard]] bool is_quiet_until(tick until) const {
        return has_ended_until(until) && lanes.empty();
    }

    /// A heap that changes hands keeps its frees apart by itself, but only while work is pending.
    void update_deferral() {
        defers_frees.store((!changes_hands && !users.empty()) || !graph_holds.empty() || checks,
                           std::memory_order_release);
    }

    /// True if a graph capture keeps umem from learning when some of its work ends.
    [[nodiscard]] bool is_hidden_by_capture() const {
        return std::any_of(users.begin(), users.end(), [](const heap_use<B>* user) {
            return !user->has_ended() && user->queue->is_hidden_by_capture();
        });
    }

    /// How much larger than its slab a driver allocation may be.
    [[nodiscard]] std::size_t max_padding() const { return faults ? 2 * page_size() : 0; }

    /// Itself too.
    [[nodiscard]] std::vector<ref<heap_state>> relatives() const {
        return {family->members.begin(), family->members.end()};
    }

    [[nodiscard]] bool holds_driver_memory() const {
        return counters.slabs != 0 || (ranges && ranges->any_pinned() != nullptr);
    }

    /// Needs no lock, since nothing can allocate or register without a handle. Once it returns,
    /// another thread may destroy the heap.
    void mark_dropped() {
        if (faults) {
            faults->stop();
        }
        close();
        for (heap_state* part : {buffer_staging, buffer_blocks.load(std::memory_order_relaxed)}) {
            if (part != nullptr) {
                part->mark_dropped();
            }
        }
        if (companion) {
            companion->announce_drop();
        }
        announce_drop();
    }

    void announce_drop() {
        drop_board->post_if(drop_notice, [this] { return !dropped.exchange(true); });
    }

    const memory_plan plan;
    const heap_options options;
    const std::size_t max_slab;
    const std::size_t max_unrecorded; ///< The largest block that needs no record.
    bool nameable = true;             ///< False if its blocks stand for ranges or buffers.
    memory_role role = memory_role::block;
    observer_list* const observers; ///< Null unless it is observed.
    ref<heap_family<B>> family;
    device_state<B>* device = nullptr; ///< Its handles, buffers included, share one handle to this.

    std::atomic<std::size_t> handles{0};
    std::atomic<bool> dropped{false};               ///< Its last handle has gone.
    notice_board<heap_state>* drop_board = nullptr; ///< Tells the device so.

    // Its places in the device's lists.
    ring_hook<heap_state> public_hook;
    ring_hook<heap_state> active_hook;
    ring_hook<heap_state> untidy_hook;
    notice<heap_state> drop_notice{this};
    std::size_t place = 0;

    // Who uses it.
    std::unordered_map<queue_state<B>*, heap_use<B>> uses;
    std::vector<heap_use<B>*> users; ///< Those whose work may not have ended.
    heap_use<B>* latest_use = nullptr;
    tick last_submit = 0;
    tick last_whole = 0;
    tick idle_until = 0;         ///< All its work up to here has ended.
    std::uint64_t owed_by = 0;   ///< The latest wait that added it.
    unsigned starting_tasks = 0; ///< Host tasks that wait for callables to return.

    // What the submit being prepared wants of it.
    bool wanted = false;
    bool wanted_whole = false;
    std::vector<slab*> wanted_slabs;

    // Map state.
    std::vector<held_slab<B>> held;
    std::size_t taken_below = 0; ///< Held slabs before this one are all the device's.
    std::vector<transfer_lane<B>> lanes;
    std::uint64_t transfers_started = 0;
    std::list<transfer<B>> failed_transfers;
    ref<queue_state<B>> side_queue; ///< For unmaps that must wait for a wait or a host task.

    // Deferred release.
    std::vector<retired_line> retired;
    std::size_t retired_bytes = 0;   ///< Of blocks; a slab counts its own.
    std::size_t unwatched_bytes = 0; ///< Retired since markers were last placed.
    std::size_t revival_cursor = 0;
    std::vector<graph_hold> graph_holds;

    // Registered ranges have a heap of their own, since they may change hands when blocks do not.
    // Neither it nor that of their mirrors has a handle: each is dropped after the one before.
    ref<heap_state> companion; ///< The heap of this one's ranges, or of these ranges' mirrors.
    std::unique_ptr<range_table> ranges;
    heap_state* mirrored = nullptr; ///< The heap of these mirrors' ranges, until that is forgotten.

    // Buffers have heaps of their own too, which are dropped with this one.
    std::atomic<heap_state*> buffer_blocks{nullptr}; ///< What kernels use.
    heap_state* buffer_staging = nullptr;            ///< What views use, unless that is the same.

    // Page protection. Each is set when the heap is made, or never.
    std::unique_ptr<lazy_pages> lazy;
    std::unique_ptr<checked_pages> checks;
    std::unique_ptr<fault_server> faults;
    std::deque<block> quarantine; ///< Of a checked heap: freed blocks that stay closed.
    std::size_t quarantine_bytes = 0;
    bool outlasted_patience = false; ///< A checked submit gave up waiting for its work.

    // Driver memory.
    heap_stats counters;
    std::size_t grown_since_take = 0;
    std::size_t kept_bytes = 0; ///< What `reserve` asked to keep.
    unsigned resizing = 0;      ///< Threads that are allocating or freeing a slab, unlocked.
};

} // namespace umem::detail
