// When work may be submitted and waited for.
#include "bits.hpp"
#include "model.hpp"

#include <algorithm>

namespace suite::model {

bool model::compute(const step& next) {
    const bool on_host = next.what == verb::task;
    const touch to = need_bytes(next.to, next.bytes, true);
    const touch from = need_bytes(next.from, next.bytes, false);
    const object& target = objects_[next.to.object];
    order_.require(!overlap(to, from) || to.begin == from.begin);
    order_.require(!next.discards || (target.is == sort::buffer && to.storage != from.storage));
    need_queue(next.queue, true);
    pool_set takes = next.names == naming::unlisted ? unlisted_pools() : 0;
    for (const std::size_t number : {next.to.object, next.from.object}) {
        const object& known = objects_[number];
        // A task does not name the ordinary memory that it uses.
        const bool is_ordinary = known.is == sort::array && known.has != role::registered;
        const pool_set pool = is_ordinary ? 0 : pool_of(known);
        order_.require(on_host ? host_can_use(known) && known.is != sort::buffer
                               : kernels_can_use(known));
        order_.require(next.names != naming::unlisted ||
                       (known.is != sort::buffer && (takes & pool) == pool));
        const bool in_heap = known.is == sort::block || known.has == role::registered;
        takes |= next.names == naming::heaps && in_heap
                     ? blocks_of(known.heap) | ranges_of(known.heap)
                     : pool;
        if (known.is == sort::buffer) {
            order_.names(object_bit(number));
        }
    }
    if (next.frees) {
        order_.require(objects_[next.from.object].is == sort::block);
        order_.changes(object_bit(next.from.object));
    }
    order_.enqueue(next.queue, takes);
    order_.work_touches(next.discards ? whole(target, true) : to);
    order_.work_touches(from);
    if (on_host) {
        order_.runs_on_host();
    }
    if (!order_.commit()) {
        return false;
    }
    read_ = on_host ? part_of(storage_[from.storage], from) : contents{};
    if (next.discards) {
        std::ranges::fill(bytes_of(target), any_value);
    }
    carry(to, from, next.value);
    if (next.frees) {
        end(next.from.object);
    }
    return true;
}

bool model::copy(const step& next) {
    const touch to = need_bytes(next.to, next.target_span(), true);
    const touch from = need_bytes(next.from, next.rows * next.bytes, false);
    const object& target = objects_[next.to.object];
    const object& source = objects_[next.from.object];
    order_.require(target.is != sort::buffer && source.is != sort::buffer && !overlap(to, from));
    order_.require(next.rows == 1 || next.what == verb::copy);
    need_queue(next.queue, true);
    order_.enqueue(next.queue, pool_of(target) | pool_of(source));
    order_.work_touches(to);
    order_.work_touches(from);
    if (next.what != verb::copy) {
        order_.finish_queue(next.queue, true);
    } else if (machine_->copies_block) {
        order_.may_wait_for_itself();
    }
    if (!order_.commit()) {
        return false;
    }
    for (std::size_t row = 0; row < next.rows; ++row) {
        const std::size_t first = from.begin + (row * next.bytes);
        carry({to.storage, to.begin + (2 * row * next.bytes)},
              {from.storage, first, first + next.bytes}, 0);
    }
    return true;
}

bool model::fill_or_migrate(const step& next) {
    const touch bytes = need_bytes(next.to, next.bytes, true);
    const object& known = objects_[next.to.object];
    const bool fills = next.what == verb::fill;
    order_.require(known.is == sort::block ||
                   (fills && (known.is == sort::mirror || known.has == role::registered)));
    order_.require(!fills ||
                   (next.to.offset % next.pattern == 0 && next.bytes % next.pattern == 0));
    need_queue(next.queue, true);
    order_.enqueue(next.queue, pool_of(known));
    if (fills) {
        order_.work_touches(bytes);
    }
    if (fills && known.is == sort::block && !kernels_can_use(known)) {
        order_.runs_on_host();
    }
    if (machine_->copies_block) {
        order_.may_wait_for_itself();
    }
    if (!order_.commit()) {
        return false;
    }
    for (std::size_t at = 0; fills && at < next.bytes; ++at) {
        bytes_of(known)[bytes.begin + at] = next.byte_at(at % next.pattern);
    }
    return true;
}

bool model::order_queue(const step& next) {
    const gate_set gate = gate_set{1} << next.signal;
    if (next.what == verb::open) {
        order_.require(gates_[next.signal] == gate_state::shut);
        order_.changes(gate_bit(next.signal));
        order_.opens(gate);
    } else {
        need_queue(next.queue, true);
        order_.enqueue(next.queue, 0);
    }
    if (next.what == verb::hold) {
        order_.require(gates_[next.signal] != gate_state::open &&
                       code().threads <= machine_->most_threads_with_gates);
        order_.uses(gate_bit(next.signal));
        need_device(); // So that no other handle is the last, whose drop waits.
        order_.stays_behind(gate);
    } else if (next.what == verb::record) {
        order_.changes(event_bit(next.signal));
    }
    if (!order_.commit()) {
        return false;
    }
    if (next.what == verb::record) {
        events_[next.signal] = code().steps.size();
    } else if (next.what != verb::submit_nothing) {
        gates_[next.signal] = next.what == verb::hold ? gate_state::shut : gate_state::open;
    }
    return true;
}

bool model::wait(const step& next) {
    if (next.what == verb::finish_device) {
        need_device();
        order_.finish_device();
    } else if (next.what == verb::finish_using) {
        const object& known = need_object(next.to.object);
        order_.require(known.is == sort::block || known.has == role::registered);
        need_device();
        order_.finish_using(known.storage, pool_of(known), known.before);
    } else {
        const bool drains = next.what == verb::already_waited;
        // Another thread's submit could come between the caller's own wait and this call.
        order_.require(!drains || code().threads == 1);
        need_queue(next.queue, drains);
        order_.finish_queue(next.queue, next.what != verb::finish_without_remap);
    }
    return order_.commit();
}

bool model::use_event(const step& next) {
    if (!events_[next.signal]) {
        return false;
    }
    const std::size_t recorded_at = *events_[next.signal];
    order_.uses(event_bit(next.signal));
    if (next.what == verb::drop_event) {
        order_.changes(event_bit(next.signal));
    } else if (next.what == verb::wait_for) {
        need_queue(next.queue, true);
        order_.enqueue(next.queue, 0);
        order_.follows_event(recorded_at);
    } else if (next.what == verb::glance) {
        order_.glance_at(recorded_at);
    } else {
        order_.finish_event(recorded_at, next.what == verb::wait || next.what == verb::poll,
                            next.what == verb::poll);
    }
    if (!order_.commit()) {
        return false;
    }
    if (next.what == verb::drop_event) {
        events_[next.signal].reset();
    }
    return true;
}

} // namespace suite::model
