// When objects may be made, freed and touched by the host, and handles dropped.
#include "bits.hpp"
#include "model.hpp"

#include <algorithm>

namespace suite::model {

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
            known.alive = known.alive && (!ends || known.heap != next.heap);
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
