#include "world.hpp"

#include <algorithm>
#include <random>

namespace suite::model {
namespace {

umem::heap_options options_for(const heap_choice& heap, const std::optional<umem::wish>& wish) {
    umem::heap_options options = wish ? wish->options : umem::heap_options{};
    options.max_bytes = heap.most_slabs != 0 ? heap.most_slabs * least_slab : umem::unlimited;
    options.named_only = heap.named_only;
    options.max_cached_bytes = heap.caches ? umem::unlimited : 0;
    options.remap = heap.on_touch ? umem::remap::on_touch : umem::remap::eager;
    return options;
}

/// Long windows then take the ring in two pieces, and short ones go straight to the driver.
umem::copier_options small_ring() {
    return {.threads = 1, .piece_bytes = 4 * kib, .min_staged_bytes = 100};
}

template <std::size_t Size>
void fill_with_pattern(const queue& on, void* to, const step& next) {
    std::array<std::uint8_t, Size> pattern{};
    for (std::size_t at = 0; at < Size; ++at) {
        pattern[at] = next.byte_at(at);
    }
    on.fill(to, pattern, next.bytes / Size).value();
}

void poll_until_done(const auto& status) {
    while (status().value() != umem::event_status::done) {
        std::this_thread::yield();
    }
}

umem::map flags_of(const step& next) {
    using enum umem::map;
    const umem::map way = next.what == verb::exit ? from : to;
    return (next.copies ? way : alloc) | (next.always ? always : alloc) |
           (next.removes && next.what == verb::exit ? remove : alloc);
}

} // namespace

void verdict::compare(const std::string& where, const std::uint8_t* seen,
                      const contents& expected) {
    std::size_t compared = 0;
    for (std::size_t at = 0; at < expected.size(); ++at) {
        if (expected[at] != any_value && expected[at] != seen[at]) {
            return fail(where + ": byte " + std::to_string(at) + " is " + std::to_string(seen[at]) +
                        ", and should be " + std::to_string(expected[at]));
        }
        compared += expected[at] != any_value ? 1U : 0U;
    }
    compared_.fetch_add(compared, std::memory_order_relaxed);
}

world::world(const scenario& played, const surveyed_machine& on, verdict& judge)
    : played_(&played), verdict_(&judge), device_(adopt_device(the_session().arguments()).value()) {
    const program& code = played.code;
    for (std::size_t index = 0; index < code.out_of_order.size(); ++index) {
        queues_[index] = natives_.adopt_new(
            *device_, code.out_of_order[index] ? queue_order::out_of_order : queue_order::in_order);
    }
    for (std::size_t index = 0; index < code.heaps.size(); ++index) {
        const auto& wish = on.heap_wishes[code.heaps[index].sort];
        heaps_[index] =
            surveyed_machine::make_heap(*device_, wish, options_for(code.heaps[index], wish))
                .value();
    }
    for (const step& next : code.steps) {
        if (next.what == verb::hold && !gates_[next.signal]) {
            gates_[next.signal].emplace(the_session());
        } else if (next.what == verb::staged_copy && !copier_) {
            copier_ = umem::make_copier(*device_, small_ring()).value();
        } else if (next.what == verb::map && !table_) {
            const auto& wish = on.table_wishes[code.table];
            const auto like =
                surveyed_machine::make_heap(*device_, wish, options_for({}, wish)).value();
            table_ = umem::make_map_table(like, small_ring()).value();
        }
    }
}

void world::perform(std::size_t index) {
    const step& next = played_->code.steps[index];
    if (!manage_memory(next) && !move_bytes(next, index) && !order_or_wait(next) &&
        !use_table(next)) {
        end_handle(next);
    }
}

void world::open_gates() {
    for (std::optional<gate>& each : gates_) {
        if (each) {
            each->open();
        }
    }
}

void world::tear_down() {
    open_gates();
    std::vector<std::function<void()>> drops;
    const auto add = [&](auto&... handles) {
        ((handles ? drops.push_back([&handle = handles] { handle.reset(); }) : void()), ...);
    };
    add(device_, table_, copier_);
    std::apply(add, queues_);
    std::apply(add, heaps_);
    std::apply(add, events_);
    std::ranges::for_each(buffers_, add);
    std::ranges::shuffle(drops, std::minstd_rand(static_cast<std::uint32_t>(played_->code.seed)));
    for (const auto& drop : drops) {
        drop();
    }
    for (std::size_t number = 0; number < max_objects && !verdict_->failed(); ++number) {
        if (!played_->leftover[number].empty()) {
            verdict_->compare("x" + std::to_string(number) + " at the end",
                              memory_[number].values.data(), played_->leftover[number]);
        }
    }
}

void world::compare(std::size_t index, const std::uint8_t* seen) const {
    verdict_->compare("step " + std::to_string(index), seen, played_->reads[index]);
}

bool world::manage_memory(const step& next) {
    memory& target = memory_[next.to.object];
    switch (next.what) {
    case verb::allocate:
    case verb::allocate_on:
        allocate(next);
        break;
    case verb::make_array:
        target.is = sort::array;
        target.values.resize(next.size.bytes);
        target.base = target.on_host = target.values.data();
        break;
    case verb::make_buffer:
        target.window_start = next.size.window_start;
        keep_buffer(next, heaps_[next.heap]->make_buffer<std::uint8_t>(next.size.bytes).value());
        break;
    case verb::make_buffer_over:
        target.array = next.from.object;
        keep_buffer(next,
                    heaps_[next.heap]->make_buffer_over(memory_[target.array].values).value());
        break;
    case verb::free:
        if (target.is == sort::block) {
            heaps_[target.heap]->deallocate(target.base).value();
        }
        buffers_[next.to.object].reset();
        break;
    case verb::free_on:
        heaps_[target.heap]->deallocate_on(*queues_[next.queue], target.base).value();
        break;
    case verb::register_range:
        target.on_device = static_cast<std::uint8_t*>(
            heaps_[next.heap]->register_range(target.base, target.values.size()).value());
        target.heap = next.heap;
        target.registered = true;
        break;
    case verb::unregister_range:
        heaps_[target.heap]->unregister_range(target.base).value();
        target.registered = false;
        break;
    case verb::reserve:
        heaps_[next.heap]->reserve(2 * next.size.bytes, next.size.bytes).value();
        break;
    case verb::trim:
        heaps_[next.heap]->trim().value();
        break;
    default:
        return false;
    }
    return true;
}

void world::allocate(const step& next) {
    const umem::basic_heap<backend>& heap = *heaps_[next.heap];
    const shape& size = next.size;
    const std::size_t alignment = size.alignment != 0
                                      ? size.alignment
                                      : std::min<std::size_t>(std::bit_ceil(size.bytes), 128);
    memory& made = memory_[next.to.object];
    if (next.what == verb::allocate_on) {
        made.base = heap.allocate_on(*queues_[next.queue], size.bytes, alignment).value();
    } else {
        made.base =
            (size.alignment != 0 ? heap.allocate(size.bytes, alignment) : heap.allocate(size.bytes))
                .value();
    }
    made.is = sort::block;
    made.heap = next.heap;
    made.on_host = made.on_device = static_cast<std::uint8_t*>(made.base) + size.window_start;

    const auto found = heap.owner().find(made.on_host + size.window - 1);
    expect(found && found->base == made.base && found->size >= size.bytes, "find gives the block");
    expect(reinterpret_cast<std::uintptr_t>(made.base) % alignment == 0, "the block is aligned");
    expect(heap.options().max_bytes == umem::unlimited ||
               heap.stats().reserved_bytes <= heap.options().max_bytes,
           "the heap is within its limit");
}

void world::keep_buffer(const step& next, bytes_buffer made) {
    memory& target = memory_[next.to.object];
    target.is = sort::buffer;
    target.on_device = made.device_data() + target.window_start;
    buffers_[next.to.object] = std::move(made);
}

bool world::move_bytes(const step& next, std::size_t index) {
    switch (next.what) {
    case verb::store:
        store(next);
        break;
    case verb::load:
        load(next, index);
        break;
    case verb::write_back:
        buffers_[next.to.object]->write_back().value();
        compare(index, memory_[memory_[next.to.object].array].values.data());
        break;
    case verb::kernel:
        launch(next);
        break;
    case verb::task:
        start_task(next, index);
        break;
    case verb::copy:
    case verb::copy_and_finish:
    case verb::staged_copy:
        copy(next);
        break;
    case verb::fill:
        fill(next);
        break;
    case verb::migrate:
        queues_[next.queue]
            ->migrate(address(next.to), next.bytes,
                      next.value % 2 == 0 ? umem::location::host : umem::location::device)
            .value();
        break;
    default:
        return false;
    }
    return true;
}

void world::store(const step& next) {
    const auto write = [&](std::uint8_t* to) {
        for (std::size_t at = 0; at < next.bytes; ++at) {
            to[at] = next.byte_at(at);
        }
    };
    if (const std::optional<bytes_buffer>& buffer = buffers_[next.to.object]) {
        const umem::slice part{memory_[next.to.object].window_start + next.to.offset, next.bytes};
        write(buffer->host(next.discards ? umem::access::discard : umem::access::write, part)
                  .value()
                  .data());
    } else {
        write(address(next.to));
    }
}

void world::load(const step& next, std::size_t index) {
    if (const std::optional<bytes_buffer>& buffer = buffers_[next.to.object]) {
        const umem::slice part{memory_[next.to.object].window_start + next.to.offset, next.bytes};
        compare(index, buffer->host(umem::access::read, part).value().data());
    } else {
        compare(index, address(next.to));
    }
}

void world::name(std::vector<umem::use>& uses, const step& next, std::size_t number,
                 umem::access mode) const {
    const memory& named = memory_[number];
    const bool by_heap = next.names == naming::heaps;
    if (named.is == sort::buffer) {
        uses.emplace_back(*buffers_[number], mode);
    } else if (by_heap && (named.is == sort::block || named.registered)) {
        uses.emplace_back(*heaps_[named.heap], mode);
    } else if (by_heap && named.is == sort::mirror && !table_->is_zero_copy()) {
        uses.emplace_back(table_->mirrors(), mode);
    } else if (named.is != sort::array || named.registered) {
        uses.emplace_back(named.registered && next.value % 2 == 0 ? named.on_device : named.on_host,
                          mode);
    }
}

void world::launch(const step& next) {
    const queue& on = *queues_[next.queue];
    std::uint8_t* const to = memory_[next.to.object].on_device + next.to.offset;
    std::uint8_t* const from = memory_[next.from.object].on_device + next.from.offset;
    const auto bytes = static_cast<int>(next.bytes);
    const int amount = next.value;
    const auto after_launch = [&](status launched) {
        if (const memory& source = memory_[next.from.object]; next.frees) {
            heaps_[source.heap]->deallocate(source.base).value();
        }
        must_succeed(launched);
        return next.fails ? facts::bad_kernel : success;
    };
    const auto submit = [&](const auto& callable) {
        std::vector<umem::use> uses;
        name(uses, next, next.from.object, umem::access::read);
        name(uses, next, next.to.object,
             next.discards ? umem::access::discard : umem::access::write);
        return next.names == naming::unlisted ? on.submit(callable) : on.submit(uses, callable);
    };
    const auto directly = [&] {
        return after_launch(launch_kernel(on, "carry", 1, {}, to, from, bytes, amount));
    };
    const auto indirectly = [&](umem::indirect_pointers all) {
        return after_launch(launch_kernel(on, "carry_at", 1, all,
                                          reinterpret_cast<std::uintptr_t>(to),
                                          reinterpret_cast<std::uintptr_t>(from), bytes, amount));
    };
    const umem::result<void> submitted = next.indirect ? submit(indirectly) : submit(directly);
    if (next.fails) {
        expect(!submitted && submitted.error().driver_code() == static_cast<int>(facts::bad_kernel),
               "the submit returns its callable's failure");
    } else {
        submitted.value();
    }
}

void world::start_task(const step& next, std::size_t index) {
    const auto task = [this, &next, index, to = address(next.to), from = address(next.from)] {
        compare(index, from);
        for (std::size_t at = 0; at < next.bytes; ++at) {
            to[at] = static_cast<std::uint8_t>(from[at] + next.value);
        }
    };
    std::vector<umem::use> uses;
    name(uses, next, next.from.object, umem::access::read);
    name(uses, next, next.to.object, umem::access::write);
    const queue& on = *queues_[next.queue];
    (next.names == naming::unlisted ? on.host_task(task) : on.host_task(uses, task)).value();
}

void world::copy(const step& next) {
    const queue& on = *queues_[next.queue];
    std::uint8_t* const to = address(next.to);
    const std::uint8_t* const from = address(next.from);
    if (next.what == verb::staged_copy) {
        copier_->copy(on, to, from, next.bytes).value();
    } else if (next.what == verb::copy_and_finish) {
        on.copy_and_finish(to, from, next.bytes).value();
    } else if (next.rows == 1) {
        on.copy(to, from, next.bytes).value();
    } else {
        on.copy({.pointer = to, .row_pitch = 2 * next.bytes}, {.pointer = from},
                {.row_bytes = next.bytes, .rows = next.rows})
            .value();
    }
}

void world::fill(const step& next) {
    const auto with_pattern = next.pattern == 1   ? fill_with_pattern<1>
                              : next.pattern == 4 ? fill_with_pattern<4>
                                                  : fill_with_pattern<16>;
    with_pattern(*queues_[next.queue], address(next.to), next);
}

bool world::order_or_wait(const step& next) {
    const std::optional<queue>& on = queues_[next.queue];
    std::optional<event>& point = events_[next.signal];
    switch (next.what) {
    case verb::submit_nothing:
        on->submit({}, no_work).value();
        break;
    case verb::record:
        point = on->record().value();
        break;
    case verb::wait_for:
        on->wait_for(*point).value();
        break;
    case verb::hold:
        stall(*on, *gates_[next.signal]);
        break;
    case verb::open:
        gates_[next.signal]->open();
        break;
    case verb::finish:
        on->finish().value();
        break;
    case verb::guard:
        std::ignore = umem::sync_guard(*on);
        break;
    case verb::already_waited:
        drain_unseen(*on);
        on->already_waited().value();
        break;
    case verb::finish_without_remap:
        on->finish_without_remap().value();
        break;
    case verb::finish_device:
        device_->finish().value();
        break;
    case verb::finish_using:
        device_->finish_using(memory_[next.to.object].on_host).value();
        break;
    case verb::wait:
        point->wait().value();
        break;
    case verb::wait_without_remap:
        point->wait_without_remap().value();
        break;
    case verb::poll:
        poll_until_done([&] { return point->status(); });
        break;
    case verb::poll_without_remap:
        poll_until_done([&] { return point->status_without_remap(); });
        break;
    case verb::glance:
        std::ignore = point->status().value();
        break;
    default:
        return false;
    }
    return true;
}

bool world::use_table(const step& next) {
    if (next.what < verb::map || next.what > verb::update_from) {
        return false;
    }
    const queue& on = *queues_[next.queue];
    memory& mirror = memory_[next.to.object];
    if (next.what == verb::map) {
        std::vector<std::uint8_t>& array = memory_[next.from.object].values;
        mirror.is = sort::mirror;
        mirror.array = next.from.object;
        mirror.on_host = mirror.on_device = static_cast<std::uint8_t*>(
            table_->enter(on, array.data(), array.size(), flags_of(next)).value());
        return true;
    }
    const std::uint8_t* const part = address({mirror.array, next.to.offset});
    if (next.what == verb::enter) {
        expect(table_->enter(on, part, next.bytes, flags_of(next)).value() == address(next.to),
               "an entry keeps its address");
    } else if (next.what == verb::exit) {
        table_->exit(on, part, next.bytes, flags_of(next)).value();
    } else {
        const umem::map way = next.what == verb::update_to ? umem::map::to : umem::map::from;
        table_->update(on, part, next.bytes, way).value();
    }
    return true;
}

void world::end_handle(const step& next) {
    switch (next.what) {
    case verb::drop_event:
        return events_[next.signal].reset();
    case verb::drop_heap:
        return heaps_[next.heap].reset();
    case verb::drop_queue:
        return queues_[next.queue].reset();
    case verb::detach:
        return queues_[next.queue]->detach().value();
    case verb::drop_device:
        return device_.reset();
    default:
        return shut_down();
    }
}

void world::shut_down() {
    device_->shutdown().value();
    const auto is_closed = [](const auto& outcome) {
        return !outcome && outcome.error().code() == umem::errc::closed;
    };
    for (const auto& on : queues_) {
        expect(!on || is_closed(on->submit(no_work)), "a submit fails after a shutdown");
    }
    for (const auto& heap : heaps_) {
        expect(!heap || is_closed(heap->allocate(1)), "an allocation fails after a shutdown");
    }
}

} // namespace suite::model
