#include "promises.hpp"

#include <bit>

namespace suite::model {
namespace {

bool includes(const step_set& all, const step_set& some) {
    return (some & ~all).none();
}

constexpr pool_set pool_bit(std::size_t pool) {
    return pool_set{1} << pool;
}

std::size_t index_of(pool_set pool) {
    return static_cast<std::size_t>(std::countr_zero(pool));
}

} // namespace

void promises::knowledge::add(const knowledge& other) {
    pools |= other.pools;
    past |= other.past;
    ended |= other.ended;
    finished |= other.finished;
    for (std::size_t pool = 0; pool < pool_count; ++pool) {
        given_back[pool] |= other.given_back[pool];
    }
}

// Another thread may drop any heap, and then no wait owes it.
promises::promises(std::size_t threads, pool_set changing_hands)
    : changing_hands_(changing_hands), always_owed_(threads == 1 ? block_pools : 0),
      threads_(threads) {
    steps_.reserve(max_steps + 1);
    steps_.emplace_back();
}

void promises::begin(const step& next) {
    thread_ = next.thread;
    known_ = threads_[thread_];
    for (std::size_t other = 0; next.joins && other < threads_.size(); ++other) {
        known_.add(threads_[other]);
    }
    current() = {};
    current().past = known_.past;
    while (!touches_.empty() && touches_.back().at == now()) {
        touches_.pop_back();
    }
    waited_for_ = {};
    blocked_by_ = 0;
    legal_ = now() < max_steps;
}

bool promises::commit() {
    const judged_step& next = current();
    for (std::size_t at = 0; legal_ && threads_.size() > 1 && at < now(); ++at) {
        const judged_step& other = steps_[at];
        const bool clashes = (other.changes & (next.uses | next.changes)) != 0 ||
                             (other.uses & next.changes) != 0 || (other.views & next.names) != 0 ||
                             (other.names & next.views) != 0 ||
                             (other.host_pools & next.takes) != 0;
        require(!clashes || past()[at]);
    }
    if (legal_) {
        check_gates();
    }
    if (!legal_) {
        return false;
    }
    known_.past.set(now());
    threads_[thread_] = known_;
    ever_waited_for_ |= waited_for_;
    steps_.emplace_back();
    return true;
}

/// A step behind a gate that may still be shut could hold up an earlier one of another thread.
/// So could work that makes a wait for its queue owe a pool which is behind such a gate.
void promises::check_gates() {
    const pool_set owed = threads_.size() > 1 ? current().takes | current().inherits : 0;
    const gate_set met =
        blocked_by_ | current().behind_gates | gates_near_users(owed & changing_hands_);
    gate_set held = current().behind_gates;
    gate_set opened = 0;
    gate_set seen_opened = 0;
    for (std::size_t at = 0; met != 0 && at < now(); ++at) {
        held |= steps_[at].behind_gates;
        opened |= steps_[at].opens;
        seen_opened |= past()[at] ? steps_[at].opens : 0;
    }
    require((blocked_by_ & held & ~opened) == 0);
    require((met & held & ~seen_opened) == 0 || follows_all());
}

template <class Test>
step_set promises::work_that(Test test) const {
    step_set found;
    for (std::size_t at = 0; at < steps_.size() && at < max_steps; ++at) {
        if (steps_[at].is_work && test(steps_[at], at)) {
            found.set(at);
        }
    }
    return found;
}

step_set promises::takers_of(pool_set pools) const {
    return work_that([&](const judged_step& work, auto) { return (work.takes & pools) != 0; });
}

step_set promises::work_on(std::size_t storage, bool readers_too) const {
    step_set found;
    for (const past_touch& earlier : touches_) {
        if (earlier.by_work && earlier.storage == storage && (earlier.writes || readers_too)) {
            found.set(earlier.at);
        }
    }
    return found;
}

step_set promises::with_all_before(const step_set& work) const {
    step_set all;
    for (std::size_t at = 0; at < steps_.size() && at < max_steps; ++at) {
        if (work[at]) {
            all |= steps_[at].behind;
        }
    }
    return all;
}

gate_set promises::gates_before(const step_set& work) const {
    gate_set gates = 0;
    for (std::size_t at = 0; at < steps_.size() && at < max_steps; ++at) {
        gates |= work[at] ? steps_[at].behind_gates : 0;
    }
    return gates;
}

/// A wait may outlast the work on a pool, but never waits for a queue that has none.
gate_set promises::gates_near_users(pool_set pools) const {
    std::array<bool, max_queues> has_some{};
    gate_set gates = 0;
    for (std::size_t at = 0; pools != 0 && at < now(); ++at) {
        if (const judged_step& work = steps_[at]; work.is_work) {
            has_some[work.queue] |= ((work.takes & pools) != 0 && !known_.ended[at]) ||
                                    ((work.frees & pools) != 0 && !known_.finished[at]);
            gates |= has_some[work.queue] ? work.behind_gates : 0;
        }
    }
    return gates;
}

pool_set promises::owed_by_queue(std::size_t queue) const {
    pool_set pools = 0;
    for (std::size_t at = 0; at < steps_.size() && at < max_steps; ++at) {
        if (const judged_step& work = steps_[at]; work.queue == queue && !known_.finished[at]) {
            pools |= work.takes | work.frees | work.inherits;
        }
    }
    return pools & changing_hands_;
}

void promises::add_touch(const touch& bytes, bool by_work) {
    step_set ended = by_work ? known_.ended | current().behind : known_.ended;
    if (bytes.pool != 0) {
        ended |= known_.given_back[index_of(bytes.pool)];
    }
    for (const past_touch& earlier : touches_) {
        if (earlier.storage == bytes.storage && earlier.at != now() && earlier.begin < bytes.end &&
            bytes.begin < earlier.end && (earlier.writes || bytes.writes)) {
            require((earlier.by_work ? ended : past())[earlier.at]);
        }
    }
    if (legal_) {
        touches_.push_back({bytes, now(), by_work});
    }
}

void promises::host_touches(const touch& bytes, const step_set& before) {
    if ((bytes.pool & changing_hands_) != 0) {
        require(includes(known_.given_back[index_of(bytes.pool)] | before, takers_of(bytes.pool)));
        current().host_pools |= bytes.pool;
    }
    add_touch(bytes, false);
}

void promises::enqueue(std::size_t queue, pool_set takes) {
    if (!legal_) {
        return;
    }
    judged_step& next = current();
    for (std::size_t at = 0; at < now(); ++at) {
        const judged_step& earlier = steps_[at];
        const bool same_queue = earlier.is_work && earlier.queue == queue;
        if (same_queue && past()[at]) {
            next.behind |= earlier.behind;
        }
        if (same_queue || (earlier.is_task && (earlier.takes & takes & changing_hands_) != 0)) {
            next.behind_gates |= earlier.behind_gates;
        }
    }
    next.is_work = true;
    next.queue = queue;
    next.takes = takes;
    next.known_pools = known_.pools;
    next.behind.set(now());
    // Another thread's later work may get onto the queue first.
    next.may_owe = threads_.size() > 1 ? changing_hands_ : owed_by_queue(queue);
}

void promises::work_touches(const touch& bytes) {
    add_touch(bytes, true);
}

void promises::runs_on_host() {
    current().is_task = true;
    current().behind_gates |= gates_near_users(current().takes & changing_hands_);
}

void promises::follows_event(std::size_t recorded_at) {
    const judged_step& event = steps_[recorded_at];
    current().behind |= event.behind;
    current().behind_gates |= event.behind_gates;
    current().inherits = event.may_owe;
}

void promises::stays_behind(gate_set gate) {
    current().behind_gates |= gate;
}

void promises::give_back(std::size_t pool, const step_set& takers) {
    if ((always_owed_ & pool_bit(pool)) != 0) {
        learn_ended(takers);
    }
    known_.given_back[pool] |= takers;
}

/// A wait covers all that was submitted on the pools of its work. But if an earlier wait, or
/// another thread's, has dealt with that work, it need not cover what came after the work.
void promises::give_back_pools_of(const step_set& work) {
    for (std::size_t pool = 0; pool < pool_count; ++pool) {
        const step_set takers =
            (changing_hands_ & pool_bit(pool)) != 0 ? takers_of(pool_bit(pool)) : step_set{};
        step_set own = takers & work;
        for (std::size_t at = 0; own.any() && at <= now(); ++at) {
            own[at] = own[at] && (steps_[at].known_pools & pool_bit(pool)) != 0;
        }
        if (own.none()) {
            continue;
        }
        step_set covered = own;
        for (std::size_t at = 0; at <= now(); ++at) {
            if (own[at]) {
                covered |= threads_.size() == 1 && !ever_waited_for_[at] ? past() : steps_[at].past;
            }
        }
        give_back(pool, takers & covered);
    }
    waited_for_ |= work;
}

/// With more threads, any pool may just have been taken again.
void promises::give_back_idle_pools() {
    for (std::size_t pool = 0; threads_.size() == 1 && pool < pool_count; ++pool) {
        if ((changing_hands_ & pool_bit(pool)) != 0) {
            if (const step_set takers = takers_of(pool_bit(pool)); includes(known_.ended, takers)) {
                known_.given_back[pool] |= takers;
            }
        }
    }
}

void promises::finish_queue(std::size_t queue, bool remaps) {
    if (!legal_) {
        return;
    }
    const step_set there = work_that([&](const auto& work, auto) { return work.queue == queue; });
    const step_set own = there & step_set(past()).set(now());
    blocked_by_ |= gates_before(there) | gates_near_users(remaps ? owed_by_queue(queue) : 0);
    learn_ended(own);
    if (remaps) {
        give_back_pools_of(with_all_before(own));
        give_back_idle_pools();
        known_.finished |= own;
    }
}

void promises::glance_at(std::size_t recorded_at) {
    waited_for_ |= steps_[recorded_at].behind;
    steps_[recorded_at].was_queried = true;
}

void promises::finish_event(std::size_t recorded_at, bool remaps, bool by_queries) {
    if (!legal_) {
        return;
    }
    const judged_step& event = steps_[recorded_at];
    blocked_by_ |= event.behind_gates | gates_near_users(remaps ? event.may_owe : 0);
    known_.ended |= event.behind;
    if (remaps) {
        give_back_pools_of(event.behind);
    }
    // Queries make one wait together, and a pool may have become idle after the first.
    if (remaps && (!by_queries || !event.was_queried)) {
        give_back_idle_pools();
    }
}

void promises::finish_device() {
    may_wait_for_anything();
    known_.ended |= past();
    known_.finished |= past();
    waited_for_ |= past();
    for (step_set& takers : known_.given_back) {
        takers |= past();
    }
}

void promises::finish_using(std::size_t storage, pool_set pool, const step_set& before) {
    blocked_by_ |= gates_near_users(pool);
    learn_ended(work_on(storage, true) & takers_of(pool) & past());
    if ((pool & changing_hands_) != 0) {
        give_back(index_of(pool), takers_of(pool) & past() & ~before);
    }
}

void promises::wait_for_buffer(std::size_t storage, bool to_write) {
    blocked_by_ |= gates_before(work_on(storage, true));
    learn_ended(work_on(storage, to_write) & past());
}

} // namespace suite::model
