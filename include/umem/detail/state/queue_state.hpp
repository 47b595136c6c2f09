#pragma once

#include <umem/detail/notice_board.hpp>
#include <umem/detail/state/buffer_state.hpp>
#include <umem/detail/state/capture_state.hpp>
#include <umem/detail/state/task_list.hpp>
#include <umem/detail/state/timeline.hpp>
#include <umem/detail/threads.hpp>

#include <atomic>
#include <memory>
#include <vector>

namespace umem::detail {

/// What one queue has done with one heap.
template <backend B>
struct heap_use {
    [[nodiscard]] bool has_ended() const { return queue->has_ended(last); }

    heap_state<B>* heap = nullptr;
    queue_state<B>* queue = nullptr;
    tick first = 0;                  ///< The first submit that may not have ended.
    tick last = 0;                   ///< The latest submit.
    tick last_whole = 0;             ///< The latest submit that could use any block.
    tick last_followed = 0;          ///< The latest `wait_for` of other queues' work on the heap.
    std::uint64_t ordered_after = 0; ///< How many of the heap's transfers the queue is behind.
    bool pending = false;            ///< It is in the heap's `users`.
    bool unwaited = false;           ///< It is in the queue's `unwaited`.
    ring_hook<heap_use> queue_hook{};
};

/// A queue, the user's or umem's own. Guarded by the device's lock, except for the atomics.
template <backend B>
struct queue_state : counted, timeline<B> {
    using timeline<B>::timeline;

    /// Another thread cannot place a marker on a thread's own stream, a late one on the default
    /// queue would wait for strangers, and a capture allows none.
    [[nodiscard]] bool marks_each_submit() const {
        return this->is_thread_bound() || is_default() || awaits_capture();
    }

    [[nodiscard]] bool is_default() const {
        return default_queue_backend<B> && this->traits.implicit == implicit_order::default_queue;
    }

    [[nodiscard]] bool is_blocking() const {
        return default_queue_backend<B> && this->traits.implicit == implicit_order::blocking;
    }

    /// Call it when `capture`, `latest_buffers` or `is_observed` has changed.
    void update_plainness() {
        has_capture.store(capture != nullptr, std::memory_order_relaxed);
        is_plain =
            this->in_order() && !marks_each_submit() && latest_buffers.empty() && !is_observed;
    }

    /// False if a wait for it would have nothing to wait for, give back, report or join.
    [[nodiscard]] bool needs_finish() const {
        return !this->is_idle() || !unwaited.empty() || !this->unreported.empty() ||
               task_thread.joinable();
    }

    /// Needs no lock.
    [[nodiscard]] bool awaits_capture() const {
        return capturing_backend<B> && has_capture.load(std::memory_order_relaxed);
    }

    device_state<B>* device = nullptr;
    std::atomic<std::size_t> handles{0};
    std::atomic<std::size_t> borrowers{0}; ///< Those handles that are `queue`s, if it counts them.
    std::uint64_t bit = 0;                 ///< Stands for this queue in a slab's `named_uses`.
    std::atomic<bool> has_ordered_frees{false}; ///< Some heap's mail may name it.
    tick last_host_use = 0; ///< The latest submit that could use ordinary host memory.
    tick last_download = 0; ///< The latest copy into that, if the driver `reads_host_early`.
    range downloaded;       ///< Around the addresses of those that may not have ended.
    bool is_plain = false;  ///< It needs no command of umem's around a submit.

    // Its places in the device's lists.
    ring_hook<queue_state> busy_hook;
    ring_hook<queue_state> dropped_hook;
    notice<queue_state> drop_notice{this};
    std::size_t place = 0;

    /// The heaps that it has used since a wait on it last gave them back.
    std::vector<heap_use<B>*> unwaited;
    roster<heap_use<B>, &heap_use<B>::queue_hook> uses; ///< Of every heap that it has used.

    /// What its latest submit named. A view of one must not wait for later submits too.
    std::vector<ref<buffer_state<B>>> latest_buffers;
    tick behind_moves = 0; ///< Its commands come after the own queue's copies up to here.

    std::unique_ptr<capture_state<B>> capture; ///< From `begin_capture` to `end_capture`.
    std::atomic<bool> has_capture{false};

    task_list<B> tasks;
    std::thread task_thread; ///< Runs while there are tasks.
    bool runs_tasks = false;

    bool is_observed = false; ///< Its device has had an observer.
    std::uint64_t number = 0; ///< What observers call it.
};

} // namespace umem::detail
