// When the map table may be called, and what it copies.
#include "bits.hpp"
#include "model.hpp"

namespace suite::model {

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

} // namespace suite::model
