// What umem promises about order: which work a wait ends, which heaps it gives back, and what it
// may have to wait for. It knows nothing of how umem does that.
//
// Steps are judged in the order in which they are listed, but those of different threads may run in
// any order unless one joins. So a step may rely only on what its own thread has learnt.
#pragma once

#include "program.hpp"

#include <array>
#include <bitset>

namespace suite::model {

using step_set = std::bitset<max_steps>;

/// A bit for each set of memory that a submit takes whole: a heap's blocks, a heap's registered
/// ranges, or the map table's mirrors.
using pool_set = std::uint32_t;
inline constexpr std::size_t pool_count = (2 * max_heaps) + 1;
inline constexpr pool_set block_pools = (1U << max_heaps) - 1;

using gate_set = std::uint32_t;
using handle_set = std::uint64_t;

struct touch {
    std::size_t storage = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
    bool writes = false;
    pool_set pool = 0;
};

/// Say what a step does, from `begin` on, and `commit` tells whether that is legal.
class promises {
public:
    promises(std::size_t threads, pool_set changing_hands);

    void begin(const step& next);
    /// If the step is not legal, nothing has changed.
    [[nodiscard]] bool commit();
    void require(bool condition) { legal_ = legal_ && condition; }

    [[nodiscard]] std::size_t now() const { return steps_.size() - 1; }
    /// The steps that have returned when this one starts.
    [[nodiscard]] const step_set& past() const { return known_.past; }
    [[nodiscard]] bool follows_all() const { return past().count() == now(); }

    void uses(handle_set handles) { current().uses |= handles; }
    /// No other thread may use them meanwhile.
    void changes(handle_set handles) { current().changes |= handles; }
    /// No submit may name a buffer while a view of it is open.
    void views(handle_set buffer) { current().views |= buffer; }
    void names(handle_set buffer) { current().names |= buffer; }

    /// The host touches bytes of an object that was made after the steps `before`.
    void host_touches(const touch& bytes, const step_set& before);

    /// The step puts work on a queue. The calls below, up to the waits, describe that.
    void enqueue(std::size_t queue, pool_set takes);
    void work_touches(const touch& bytes);
    /// A queue-ordered free takes nothing, but a wait may count it as work on the pool.
    void frees_in(pool_set pool) { current().frees = pool; }
    void runs_on_host();
    void follows_event(std::size_t recorded_at);
    void stays_behind(gate_set gate);

    void registers_in(pool_set ranges) { known_.pools |= ranges; }
    void drops(pool_set pool) { always_owed_ &= ~pool; }
    void opens(gate_set gate) { current().opens = gate; }
    /// The step may block until its own work has ended.
    void may_wait_for_itself() { blocked_by_ |= current().behind_gates; }
    void may_wait_for_anything() { blocked_by_ = ~gate_set{}; }

    void finish_queue(std::size_t queue, bool remaps);
    void finish_event(std::size_t recorded_at, bool remaps, bool by_queries);
    void finish_device();
    /// A status query, which may or may not give memory back.
    void glance_at(std::size_t recorded_at);
    /// For the work that could use an object of `pool`, which was made after the steps `before`.
    void finish_using(std::size_t storage, pool_set pool, const step_set& before);
    void wait_for_buffer(std::size_t storage, bool to_write);

private:
    /// What a thread can be sure of.
    struct knowledge {
        void add(const knowledge& other);

        pool_set pools = block_pools; ///< A heap has no ranges until it registers one.
        step_set past;
        step_set ended;
        step_set finished;                           ///< By a remapping wait for its whole queue.
        std::array<step_set, pool_count> given_back; ///< The work that no longer holds each pool.
    };

    struct judged_step {
        step_set past;
        handle_set uses = 0;
        handle_set changes = 0;
        handle_set views = 0;
        handle_set names = 0;
        pool_set host_pools = 0;
        gate_set opens = 0;

        bool is_work = false;
        bool is_task = false;
        bool was_queried = false;
        std::size_t queue = 0;
        step_set behind; ///< Itself, and the work that queues and events put before it.
        pool_set takes = 0;
        pool_set known_pools = 0;
        pool_set frees = 0;
        pool_set inherits = 0; ///< From an event that it follows.
        pool_set may_owe = 0;  ///< The most that a wait for it could have to give back.
        gate_set behind_gates = 0;
    };

    struct past_touch : touch {
        std::size_t at;
        bool by_work;
    };

    judged_step& current() { return steps_.back(); }
    template <class Test>
    [[nodiscard]] step_set work_that(Test test) const;
    [[nodiscard]] step_set takers_of(pool_set pools) const;
    [[nodiscard]] step_set work_on(std::size_t storage, bool readers_too) const;
    [[nodiscard]] gate_set gates_before(const step_set& work) const;
    [[nodiscard]] gate_set gates_near_users(pool_set pools) const;
    [[nodiscard]] pool_set owed_by_queue(std::size_t queue) const;
    [[nodiscard]] step_set with_all_before(const step_set& work) const;

    void add_touch(const touch& bytes, bool by_work);
    void learn_ended(const step_set& work) { known_.ended |= with_all_before(work); }
    void give_back(std::size_t pool, const step_set& takers);
    void give_back_pools_of(const step_set& work);
    void give_back_idle_pools();
    void check_gates();

    pool_set changing_hands_;
    pool_set always_owed_; // The pools for whose work a wait is sure to wait.
    std::vector<knowledge> threads_;
    std::vector<judged_step> steps_; // The last is the one being judged.
    std::vector<past_touch> touches_;
    step_set ever_waited_for_;

    // Of the step being judged.
    std::size_t thread_ = 0;
    knowledge known_;
    step_set waited_for_;
    gate_set blocked_by_ = 0;
    bool legal_ = true;
};

} // namespace suite::model
