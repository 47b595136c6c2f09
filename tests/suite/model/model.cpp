// The model's objects and bytes. rules_of_*.cpp have the rules of each verb.
#include "model.hpp"

#include "bits.hpp"

#include <algorithm>
#include <utility>

namespace suite::model {
namespace {

pool_set changing_pools(const program& setting, const machine& on) {
    pool_set pools = 0;
    for (std::size_t heap = 0; heap < setting.heaps.size(); ++heap) {
        pools |= on.heaps[setting.heaps[heap].sort].changes_hands ? blocks_of(heap) : 0;
        pools |= on.ranges_change_hands ? ranges_of(heap) : 0;
    }
    return pools;
}

} // namespace

model::model(program setting, const machine& on)
    : machine_(&on), made_{std::move(setting), {}, {}},
      order_(code().threads, changing_pools(code(), on)) {}

bool model::admit(const step& next) {
    order_.begin(next);
    read_.clear();
    if (!judge(next)) {
        return false;
    }
    made_.code.steps.push_back(next);
    made_.reads.push_back(read_);
    return true;
}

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

scenario model::finish() && {
    for (std::size_t number = 0; number < max_objects; ++number) {
        if (objects_[number].alive && objects_[number].is != sort::array) {
            end(number);
        }
    }
    for (std::size_t number = 0; number < max_objects; ++number) {
        const object& left = objects_[number];
        // Only a wait copies a mirrored range back.
        if (left.is == sort::array && left.has != role::registered) {
            made_.leftover[number] = std::move(storage_[number]);
        }
    }
    return std::move(made_);
}

const heap_sort& model::sort_of(std::size_t heap) const {
    return machine_->heaps[code().heaps[heap].sort];
}

pool_set model::pool_of(const object& known) const {
    if (known.is == sort::block) {
        return blocks_of(known.heap);
    }
    if (known.has == role::registered) {
        return ranges_of(known.heap);
    }
    return known.is == sort::mirror || (known.is == sort::array && zero_copy()) ? mirror_pool : 0;
}

pool_set model::unlisted_pools() const {
    pool_set pools = mirror_pool;
    for (std::size_t heap = 0; heap < code().heaps.size(); ++heap) {
        pools |= code().heaps[heap].named_only ? 0 : blocks_of(heap) | ranges_of(heap);
    }
    return pools;
}

bool model::host_can_use(const object& known) const {
    return known.is == sort::block ? sort_of(known.heap).for_host : known.is != sort::mirror;
}

bool model::kernels_can_use(const object& known) const {
    if (known.is == sort::array) {
        return known.has == role::registered;
    }
    return known.is == sort::mirror || sort_of(known.heap).for_kernels;
}

object& model::need_object(std::size_t number) {
    object& known = objects_[number];
    order_.require(known.alive && known.has != role::lent);
    order_.uses(object_bit(number));
    if (known.is == sort::block || known.has == role::registered) {
        need_heap(known.heap);
    }
    return known;
}

object& model::need_new_object(std::size_t number) {
    order_.require(objects_[number].is == sort::none);
    order_.changes(object_bit(number));
    return objects_[number];
}

touch model::need_bytes(const place& at, std::size_t bytes, bool writes) {
    const object& known = need_object(at.object);
    order_.require(bytes != 0 && at.offset + bytes <= known.size.window);
    return {known.storage, at.offset, at.offset + bytes, writes, pool_of(known)};
}

void model::need_queue(std::size_t queue, bool attached) {
    order_.require(attached ? queues_[queue] == queue_state::attached
                            : queues_[queue] != queue_state::dropped);
    order_.uses(queue_bit(queue));
}

void model::need_heap(std::size_t heap) {
    order_.require(!heap_dropped_[heap]);
    order_.uses(heap_bit(heap));
}

void model::need_device() {
    order_.require(!device_dropped_);
    order_.uses(device_bit);
}

/// Under a limit an allocation must succeed if a whole slab is left for it, wherever the others
/// lie.
void model::need_room(std::size_t heap, const shape& size, std::size_t slabs) {
    need_heap(heap);
    const std::size_t limit = code().heaps[heap].most_slabs;
    order_.require((limit == 0 && !code().small_slabs) || size.bytes <= least_slab / 2);
    if (limit == 0) {
        return;
    }
    for (const slabs_claim& claim : claims_) {
        if (claim.heap == heap && !(claim.ended_at && order_.past()[*claim.ended_at])) {
            slabs += claim.slabs;
        }
    }
    order_.require(slabs <= limit);
    order_.may_wait_for_anything();
}

/// A first view allocates the host's side.
void model::wait_for_view(const object& buffer, bool to_write) {
    order_.wait_for_buffer(buffer.storage, to_write);
    if (code().heaps[buffer.heap].most_slabs != 0) {
        order_.may_wait_for_anything();
    }
}

void model::create(std::size_t number, const object& made) {
    object& known = objects_[number] = made;
    known.alive = true;
    known.storage = number;
    known.before = order_.past();
    storage_[number].assign(made.size.window, any_value);
    if (made.is == sort::block || made.is == sort::buffer) {
        claims_.push_back({made.heap, number, made.is == sort::buffer ? 2U : 1U, {}});
    }
}

void model::end(std::size_t number) {
    object& known = objects_[number];
    for (slabs_claim& claim : claims_) {
        if (claim.object == number && !claim.ended_at) {
            claim.ended_at = code().steps.size();
        }
    }
    if (known.has == role::written_back) {
        storage_[known.array] = bytes_of(known);
    }
    if (known.is == sort::mirror || known.has == role::written_back) {
        objects_[known.array].has = role::plain;
    }
    known.alive = known.is == sort::array;
    known.has = role::plain;
}

void model::carry(const touch& to, const touch& from, int amount) {
    for (std::size_t at = 0; at < from.end - from.begin; ++at) {
        const std::int16_t source = storage_[from.storage][from.begin + at];
        storage_[to.storage][to.begin + at] =
            source == any_value ? any_value : static_cast<std::int16_t>((source + amount) & 0xFF);
    }
}

scenario legal_part(const program& code, const machine& on) {
    program setting = code;
    setting.steps.clear();
    model judged(std::move(setting), on);
    for (step next : code.steps) {
        if (!judged.admit(next) && code.threads > 1) {
            next.joins = true;
            judged.admit(next);
        }
    }
    return std::move(judged).finish();
}

} // namespace suite::model
