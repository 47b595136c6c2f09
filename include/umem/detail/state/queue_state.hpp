#pragma once

#include <umem/detail/state/timeline.hpp>

#include <atomic>
#include <list>
#include <memory>
#include <thread>
#include <vector>

namespace umem::detail {

template <backend B>
struct heap_state;

template <backend B>
struct queue_state;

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
};

/// A host task's callable, which may be move-only.
struct task_body {
    task_body() = default;
    task_body(const task_body&) = delete;
    task_body& operator=(const task_body&) = delete;
    virtual ~task_body() = default;
    virtual void run() = 0;
};

template <backend B>
struct queued_task {
    fence<B> ready; ///< Ends when the task may run.
    fence<B> hold;  ///< Signalled once it has run.
    std::unique_ptr<task_body> body;
};

/// A queue, the user's or umem's own. Guarded by the device's lock, except for `handles`.
template <backend B>
struct queue_state : counted, timeline<B> {
    using timeline<B>::timeline;

    std::atomic<std::size_t> handles{0};
    std::atomic<bool>* drop_signal = nullptr;   ///< Tells the device that the last one has gone.
    std::uint64_t bit = 0;                      ///< Stands for this queue in a slab's `named_uses`.
    std::atomic<bool> has_ordered_frees{false}; ///< Some heap's mail may name it.
    tick last_host_use = 0; ///< The latest submit that could use ordinary host memory.
    bool listed_busy = false;
    bool listed_dropped = false;

    /// The heaps that it has used since a wait on it last gave them back.
    std::vector<heap_use<B>*> unwaited;

    std::list<queued_task<B>> tasks;
    std::thread task_thread; ///< Runs while there are tasks.
    bool runs_tasks = false;
};

} // namespace umem::detail
