// When each verb is legal, and what it does to the model.
#include "bits.hpp"
#include "model.hpp"

#include <algorithm>

namespace suite::model {
namespace {

using role = object::role;

touch whole(const object& known, bool writes) {
    return {known.storage, 0, known.size.window, writes};
}

bool overlap(const touch& first, const touch& second) {
    return first.storage == second.storage && first.begin < second.end && second.begin < first.end;
}

contents part_of(const contents& all, const touch& part) {
    return {all.begin() + static_cast<std::ptrdiff_t>(part.begin),
            all.begin() + static_cast<std::ptrdiff_t>(part.end)};
}

} // namespace

bool model::judge(const step& next) {
    if (shut_down_ && next.what < verb::drop_event) {
        return false;
    }
    switch (next.what) {
    case verb::allocate:
    case verb::allocate_on:
    case verb::make_array:
    case verb::make_buffer:
        return make(next);
    case verb::make_buffer_over:
        return make_buffer_over(next);
    case verb::free:
    case verb::free_on:
        return free(next);
    case verb::register_range:
    case verb::unregister_range:
        return change_registration(next);
    case verb::store:
    case verb::load:
        return touch_on_host(next);
    case verb::write_back:
        return write_back(next);
    case verb::kernel:
    case verb::task:
        return compute(next);
    case verb::copy:
    case verb::copy_and_finish:
    case verb::staged_copy:
        return copy(next);
    case verb::fill:
    case verb::migrate:
        return fill_or_migrate(next);
    case verb::submit_nothing:
    case verb::record:
    case verb::hold:
    case verb::open:
        return order_queue(next);
    case verb::finish:
    case verb::guard:
    case verb::already_waited:
    case verb::finish_without_remap:
    case verb::finish_device:
    case verb::finish_using:
        return wait(next);
    case verb::wait_for:
    case verb::wait:
    case verb::wait_without_remap:
    case verb::poll:
    case verb::poll_without_remap:
    case verb::glance:
    case verb::drop_event:
        return use_event(next);
    case verb::map:
        return map(next);
    case verb::enter:
    case verb::exit:
    case verb::update_to:
    case verb::update_from:
        return use_entry(next);
    case verb::reserve:
    case verb::trim:
    case verb::drop_heap:
        return use_heap(next);
    default:
        return tear_down(next);
    }
}

bool model::make(const step& next) {
    const sort made = next.what == verb::make_array    ? sort::array
                      : next.what == verb::make_buffer ? sort::buffer
                                                       : sort::block;
    need_new_object(next.to.object);
    if (made != sort::array) {
        need_room(next.heap, next.size, made == sort::buffer ? 2 : 1);
    }
    if (next.what == verb::allocate_on) {
        need_queue(next.queue, true);
        if (!sort_of(next.heap).for_host) { // Earlier work on the queue may still be using it.
            order_.enqueue(next.queue, 0);
            order_.work_touches({next.to.object, 0, next.size.window, true});
        }
    }
    if (!order_.commit()) {
        return false;
    }
    create(next.to.object, {.is = made, .heap = next.heap, .size = next.size});
    if (made == sort::array) {
        std::ranges::fill(storage_[next.to.object], 0);
    }
    return true;
}

bool model::make_buffer_over(const step& next) {
    object& array = need_object(next.from.object);
    order_.require(array.is == sort::array && array.has == role::plain);
    order_.changes(object_bit(next.from.object));
    need_new_object(next.to.object);
    need_room(next.heap, array.size, 2);
    order_.host_touches(whole(array, true), {});
    if (!order_.commit()) {
        return false;
    }
    create(next.to.object, {.is = sort::buffer,
                            .has = role::written_back,
                            .heap = next.heap,
                            .size = array.size,
                            .array = next.from.object});
    storage_[next.to.object] = bytes_of(array);
    array.has = role::lent;
    return true;
}

bool model::free(const step& next) {
    const object& known = need_object(next.to.object);
    order_.require(known.is == sort::block ||
                   (known.is == sort::buffer && next.what == verb::free));
    order_.changes(object_bit(next.to.object));
    if (next.what == verb::free_on) {
        need_queue(next.queue, true);
        order_.enqueue(next.queue, 0);
        order_.frees_in(pool_of(known));
    }
    if (known.has == role::written_back) {
        order_.changes(object_bit(known.array));
        wait_for_view(known, false);
    }
    if (!order_.commit()) {
        return false;
    }
    end(next.to.object);
    return true;
}

bool model::write_back(const step& next) {
    const object& known = need_object(next.to.object);
    order_.require(known.has == role::written_back);
    order_.changes(object_bit(next.to.object));
    wait_for_view(known, false);
    if (!order_.commit()) {
        return false;
    }
    read_ = bytes_of(known);
    return true;
}

bool model::change_registration(const step& next) {
    const bool registers = next.what == verb::register_range;
    object& array = need_object(next.to.object);
    order_.require(array.is == sort::array &&
                   array.has == (registers ? role::plain : role::registered));
    order_.changes(object_bit(next.to.object));
    if (registers) {
        need_room(next.heap, array.size, 1);
        order_.registers_in(ranges_of(next.heap));
        order_.host_touches(whole(array, true), {});
    } else {
        order_.finish_using(array.storage, pool_of(array), array.before);
    }
    if (machine_->frees_block && !registers) {
        order_.may_wait_for_anything();
    }
    if (!order_.commit()) {
        return false;
    }
    if (registers) {
        array.has = role::registered;
        array.heap = next.heap;
        array.before = order_.past();
        claims_.push_back({next.heap, next.to.object, 1, {}});
    } else {
        end(next.to.object);
    }
    return true;
}

bool model::touch_on_host(const step& next) {
    const bool writes = next.what == verb::store;
    const touch bytes = need_bytes(next.to, next.bytes, writes);
    const object& known = objects_[next.to.object];
    order_.require(host_can_use(known) && (known.is == sort::buffer || !next.discards));
    if (known.is == sort::buffer) {
        order_.views(object_bit(next.to.object));
        wait_for_view(known, writes);
    }
    order_.host_touches(bytes, known.before);
    if (!order_.commit()) {
        return false;
    }
    for (std::size_t at = 0; writes && at < next.bytes; ++at) {
        bytes_of(known)[bytes.begin + at] = next.byte_at(at);
    }
    read_ = writes ? contents{} : part_of(bytes_of(known), bytes);
    return true;
}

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
        const pool_set pool = pool_of(known);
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
        order_.finish_event(recorded_at, next.what == verb::wait || next.what == verb::poll);
    }
    if (!order_.commit()) {
        return false;
    }
    if (next.what == verb::drop_event) {
        events_[next.signal].reset();
    }
    return true;
}

/// A copy back waits for every queue's work on the entry, under zero-copy too.
void model::judge_transfer(const step& next, const object& mirror, bool down) {
    if (down) {
        order_.finish_using(mirror.storage, mirror_pool, {});
    }
    if (!zero_copy()) {
        const std::size_t end = next.to.offset + next.bytes;
        order_.enqueue(next.queue, mirror_pool);
        order_.work_touches({mirror.array, next.to.offset, end, down});
        order_.work_touches({mirror.storage, next.to.offset, end, !down});
    }
    if (down || !zero_copy()) {
        order_.finish_queue(next.queue, true);
    }
}

void model::transfer(const step& next, const object& mirror, bool down) {
    const touch on_host{mirror.array, next.to.offset, next.to.offset + next.bytes};
    const touch on_device{mirror.storage, on_host.begin, on_host.end};
    carry(down ? on_host : on_device, down ? on_device : on_host, 0);
}

bool model::map(const step& next) {
    object& array = need_object(next.from.object);
    order_.require(array.is == sort::array && array.has == role::plain);
    order_.changes(object_bit(next.from.object));
    need_new_object(next.to.object);
    need_queue(next.queue, true);
    const object mirror{.is = sort::mirror,
                        .size = array.size,
                        .storage = zero_copy() ? array.storage : next.to.object,
                        .array = next.from.object,
                        .entries = 1};
    step of_all = next;
    of_all.to.offset = 0;
    of_all.bytes = array.size.window;
    if (next.copies) {
        judge_transfer(of_all, mirror, false);
    }
    if (!order_.commit()) {
        return false;
    }
    create(next.to.object, mirror);
    objects_[next.to.object].storage = mirror.storage;
    array.has = role::mapped;
    if (next.copies) {
        transfer(of_all, mirror, false);
    }
    return true;
}

bool model::use_entry(const step& next) {
    need_bytes(next.to, next.bytes, false);
    object& mirror = objects_[next.to.object];
    order_.require(mirror.is == sort::mirror);
    need_queue(next.queue, true);
    const bool exits = next.what == verb::exit;
    const bool counts = exits || next.what == verb::enter;
    const bool is_last = exits && (next.removes || mirror.entries == 1);
    const bool down = exits || next.what == verb::update_from;
    const bool copies = !counts || (next.copies && (next.always || is_last || zero_copy()));
    if (counts) {
        order_.changes(object_bit(next.to.object) | (is_last ? object_bit(mirror.array) : 0));
    }
    if (copies) {
        judge_transfer(next, mirror, down);
    } else if (is_last && !zero_copy()) {
        order_.enqueue(next.queue, 0);
        order_.frees_in(mirror_pool);
    }
    if (!order_.commit()) {
        return false;
    }
    if (copies) {
        transfer(next, mirror, down);
    }
    if (is_last) {
        end(next.to.object);
    } else if (counts) {
        mirror.entries = exits ? mirror.entries - 1 : mirror.entries + 1;
    }
    return true;
}

bool model::use_heap(const step& next) {
    need_heap(next.heap);
    if (next.what == verb::drop_heap) {
        order_.changes(heap_bit(next.heap));
    } else if (next.what == verb::reserve) {
        need_room(next.heap, next.size, 0);
        order_.require(code().heaps[next.heap].most_slabs == 0);
    } else if (machine_->frees_block) {
        order_.may_wait_for_anything();
    }
    if (!order_.commit()) {
        return false;
    }
    if (next.what == verb::drop_heap) {
        heap_dropped_[next.heap] = true;
        order_.drops(blocks_of(next.heap));
        for (object& known : objects_) {
            const bool ends = known.is == sort::block || known.has == role::registered;
            known.alive = known.alive && !(ends && known.heap == next.heap);
        }
    }
    return true;
}

bool model::tear_down(const step& next) {
    const bool of_queue = next.what == verb::drop_queue || next.what == verb::detach;
    if (of_queue) {
        need_queue(next.queue, next.what == verb::detach);
        order_.changes(queue_bit(next.queue));
    } else {
        need_device();
        order_.changes(next.what == verb::shutdown ? ~handle_set{} : device_bit);
        order_.may_wait_for_anything();
    }
    order_.require(!shut_down_ || next.what == verb::drop_queue || next.what == verb::drop_device);
    if (!order_.commit()) {
        return false;
    }
    if (of_queue) {
        queues_[next.queue] =
            next.what == verb::detach ? queue_state::detached : queue_state::dropped;
    }
    device_dropped_ = device_dropped_ || next.what == verb::drop_device;
    shut_down_ = shut_down_ || next.what == verb::shutdown;
    return true;
}

} // namespace suite::model
