#include "queue.hpp"

#include "command.hpp"

#include <utility>

namespace simulator {
namespace {

std::uint64_t next_lane() {
    static std::uint64_t lanes = 0;
    return ++lanes;
}

void submit_after(const command_ptr& added, const std::vector<command_ptr>& earlier) {
    added->past.add_host_knowledge();
    for (const command_ptr& one : earlier) {
        follow(added, one);
    }
    allow_commit(added);
    allow_start(added);
}

command_ptr junction_of(const std::vector<command_ptr>& earlier) {
    auto junction = std::make_shared<command>();
    submit_after(junction, earlier);
    return junction;
}

/// Higher is nearer to the device.
int nearness(const void* pointer) {
    const storage_ptr holder = find_storage(pointer);
    if (!holder || holder->kind == memory_kind::registered) {
        return 0;
    }
    return holder->kind == memory_kind::host ? 1 : 2;
}

void count_work(const work& what) {
    strict::counters& counts = strict::state().counts;
    if (std::holds_alternative<prefetch>(what)) {
        ++counts.prefetches;
    } else if (const auto* moved = std::get_if<copy>(&what)) {
        const int direction = nearness(moved->target) - nearness(moved->source);
        if (direction != 0) {
            (direction > 0 ? counts.bytes_to_device : counts.bytes_to_host) +=
                moved->width * moved->rows * moved->slices;
        }
    }
}

} // namespace

queue::queue(place where, queue_order order)
    : where_{where}, order_{order}, lane_{next_lane()}, hold_{junction_of({})} {}

command_ptr queue::submit(const char* call, work what, const ordering& order) {
    if (!validate(call, where_, what)) {
        return nullptr;
    }
    count_work(what);
    const bool after_earlier = order.after_earlier || order_ == queue_order::in_order;
    const bool before_later = order.before_later || order_ == queue_order::in_order;

    auto added = std::make_shared<command>();
    added->where = where_;
    added->self = make_stamp(call, {lane_, ++submitted_}, after_earlier);
    added->past.add(added->self);
    added->operands = operands_of(what);
    added->what = std::move(what);
    for (const storage_ptr& operand : added->operands) {
        operand->begin_use(*added->self);
    }
    apply_controls(added);

    if (!order.waits.empty()) {
        std::vector<command_ptr> holds = order.waits;
        holds.push_back(hold_);
        hold_ = junction_of(holds);
    }
    auto earlier = after_earlier ? std::exchange(trailing_, {}) : std::vector<command_ptr>{};
    earlier.push_back(hold_);
    submit_after(added, earlier);
    trailing_.push_back(added);
    if (before_later) {
        hold_ = added;
    }
    return added;
}

command_ptr queue::end_of_work() {
    const bool can_reuse = trailing_.size() == 1 && !trailing_.front()->ended;
    if (!can_reuse) { // Polling must not grow a chain.
        trailing_ = {junction_of(trailing_)};
    }
    return trailing_.front();
}

command_ptr make_signal() {
    return std::make_shared<command>();
}

void raise(const command_ptr& signal) {
    if (!std::exchange(signal->raised, true)) {
        submit_after(signal, {});
    }
}

void raise_after(const command_ptr& signal, const command_ptr& cause) {
    if (!std::exchange(signal->raised, true)) {
        submit_after(signal, {cause});
    }
}

} // namespace simulator
