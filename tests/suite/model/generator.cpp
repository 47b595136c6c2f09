// Proposes random steps, and keeps those that the model admits.
#include "generator.hpp"

#include <algorithm>
#include <random>
#include <utility>

namespace suite::model {
namespace {

class dice {
public:
    explicit dice(std::uint64_t seed) : engine_(seed) {}

    std::size_t below(std::size_t limit) { return engine_() % limit; }
    std::size_t between(std::size_t least, std::size_t most) {
        return least + below(most - least + 1);
    }
    bool one_in(std::size_t chances) { return below(chances) == 0; }

private:
    std::mt19937_64 engine_;
};

struct weighted_verb {
    verb what;
    std::size_t weight;
};

constexpr auto usual_mix = std::to_array<weighted_verb>({
    {verb::allocate, 40},
    {verb::allocate_on, 12},
    {verb::make_array, 12},
    {verb::make_buffer, 8},
    {verb::make_buffer_over, 4},
    {verb::free, 32},
    {verb::free_on, 12},
    {verb::register_range, 10},
    {verb::unregister_range, 5},
    {verb::store, 30},
    {verb::load, 30},
    {verb::write_back, 3},
    {verb::kernel, 80},
    {verb::task, 8},
    {verb::copy, 24},
    {verb::copy_and_finish, 6},
    {verb::staged_copy, 3},
    {verb::fill, 16},
    {verb::migrate, 3},
    {verb::submit_nothing, 3},
    {verb::record, 24},
    {verb::wait_for, 16},
    {verb::hold, 10},
    {verb::open, 6},
    {verb::finish, 12},
    {verb::guard, 3},
    {verb::already_waited, 3},
    {verb::finish_without_remap, 6},
    {verb::finish_device, 2},
    {verb::finish_using, 6},
    {verb::wait, 8},
    {verb::wait_without_remap, 4},
    {verb::poll, 6},
    {verb::poll_without_remap, 3},
    {verb::glance, 10},
    {verb::map, 10},
    {verb::enter, 4},
    {verb::exit, 8},
    {verb::update_to, 3},
    {verb::update_from, 4},
    {verb::reserve, 2},
    {verb::trim, 6},
    {verb::drop_event, 2},
    {verb::drop_heap, 1},
    {verb::drop_queue, 1},
    {verb::detach, 1},
});

program choose_setting(std::uint64_t seed, const machine& on, dice& roll) {
    using enum strict::schedule;
    constexpr std::array schedules{threads, eager, late, late, late, random, random, random};
    program made;
    made.seed = seed;
    made.schedule = schedules.at(roll.below(schedules.size()));
    made.small_slabs = on.limits_slabs && !roll.one_in(8);
    made.threads = roll.one_in(4) ? roll.between(2, max_threads) : 1;
    made.out_of_order.resize(roll.between(1, max_queues));
    for (auto&& order : made.out_of_order) {
        order = roll.one_in(3);
    }
    made.heaps.resize(roll.one_in(8) ? max_heaps : roll.between(1, max_heaps - 1));
    for (heap_choice& heap : made.heaps) {
        heap.sort = roll.below(on.heaps.size());
        if (!on.heaps[heap.sort].changes_hands) { // Those that do have more that can go wrong.
            heap.sort = roll.below(on.heaps.size());
        }
        heap.named_only = roll.one_in(made.threads > 1 ? 2 : 4);
        heap.caches = !roll.one_in(8);
        heap.most_slabs = roll.one_in(4) ? roll.between(1, 5) : 0;
        heap.on_touch = heap.most_slabs == 0 && !made.small_slabs && roll.one_in(2);
    }
    made.table = roll.below(on.tables.size());
    return made;
}

class generator {
public:
    generator(std::uint64_t seed, const machine& on)
        : roll_(seed), model_(choose_setting(seed, on, roll_), on) {
        for (shape& size : shapes_) {
            size = choose_shape();
        }
        // Each program leaves some verbs out and favours others, which reaches rarer states.
        constexpr std::array<std::size_t, 8> emphasis{0, 0, 1, 1, 1, 1, 2, 4};
        for (weighted_verb& next : mix_) {
            next.weight *= emphasis.at(roll_.below(emphasis.size())) + (next.weight >= 40 ? 1 : 0);
            total_weight_ += next.weight;
        }
    }

    scenario run() && {
        const std::size_t length = roll_.between(10, roll_.one_in(16) ? 90 : 40);
        for (std::size_t tries = 0; tries < 4 * length && steps() < length; ++tries) {
            thread_ = roll_.one_in(2) ? roll_.below(setting().threads) : thread_;
            add_with_sequel(choose_verb());
        }
        if (!roll_.one_in(4)) { // The others are torn down with their work pending.
            read_everything();
        }
        for (std::size_t drops = roll_.below(4); drops > 0; --drops) {
            add(static_cast<verb>(roll_.between(static_cast<std::size_t>(verb::drop_event),
                                                static_cast<std::size_t>(verb::shutdown))));
        }
        return std::move(model_).finish();
    }

private:
    [[nodiscard]] const program& setting() const { return model_.code(); }
    [[nodiscard]] std::size_t steps() const { return setting().steps.size(); }
    [[nodiscard]] std::size_t window_of(std::size_t number) const {
        return model_.objects()[number].size.window;
    }

    shape choose_shape() {
        constexpr std::size_t granule = 16;
        const std::size_t most = setting().small_slabs ? least_slab / 2 : 6 * least_slab;
        shape size;
        size.bytes = roll_.between(1, roll_.one_in(3) ? most : std::size_t{16} << roll_.below(9));
        size.alignment = roll_.one_in(8) ? std::size_t{granule} << roll_.below(9) : 0;
        const std::size_t wanted = std::min<std::size_t>(size.bytes, roll_.one_in(16) ? 6000 : 200);
        size.window_start = roll_.one_in(2) ? 0 : (size.bytes - wanted) / granule * granule;
        size.window = size.window_start == 0 ? wanted : size.bytes - size.window_start;
        return size;
    }

    verb choose_verb() {
        std::size_t left = roll_.below(total_weight_);
        const auto* next = mix_.data();
        for (; left >= next->weight; ++next) {
            left -= next->weight;
        }
        return next->what;
    }

    /// Threads mostly keep to their own, or they would have to join at every step.
    std::size_t own_or_any(std::size_t count) {
        return setting().threads > 1 && !roll_.one_in(4) ? thread_ % count : roll_.below(count);
    }

    static bool suits(verb what, const object& known) {
        switch (what) {
        case verb::make_buffer_over:
        case verb::register_range:
        case verb::map:
            return known.is == sort::array && known.has == role::plain;
        case verb::unregister_range:
            return known.has == role::registered;
        case verb::write_back:
            return known.has == role::written_back;
        case verb::enter:
        case verb::exit:
        case verb::update_to:
        case verb::update_from:
            return known.is == sort::mirror;
        case verb::kernel:
            return known.is != sort::array || known.has == role::registered;
        default:
            return true;
        }
    }

    std::size_t choose_object(const step& next) {
        std::size_t chosen = 0;
        std::size_t seen = 0;
        for (std::size_t number = 0; number < next_object_; ++number) {
            const object& known = model_.objects()[number];
            if (known.alive && suits(next.what, known)) {
                const std::size_t weight = known.heap == next.heap ? 3 : 1;
                seen += weight;
                chosen = roll_.below(seen) < weight ? number : chosen;
            }
        }
        return chosen;
    }

    void choose_bytes(step& next) {
        const bool has_source = next.what >= verb::kernel && next.what <= verb::staged_copy;
        const std::size_t target = window_of(next.to.object);
        const std::size_t room = std::max<std::size_t>(
            1, std::min(target, has_source ? window_of(next.from.object) : target));
        next.rows =
            next.what == verb::copy && room >= 5 && roll_.one_in(6) ? roll_.between(2, 3) : 1;
        const std::size_t most = room / ((2 * next.rows) - 1);
        next.bytes = roll_.one_in(3) ? most : roll_.between(1, most);
        next.to.offset = roll_.between(0, std::max(target, room) - next.target_span());
        if (has_source) {
            const std::size_t source = std::max(window_of(next.from.object), room);
            next.from.offset = next.from.object == next.to.object && roll_.one_in(2)
                                   ? next.to.offset
                                   : roll_.between(0, source - (next.rows * next.bytes));
        }
        if (const std::size_t pattern = std::size_t{1} << (2 * roll_.below(3));
            next.what == verb::fill && pattern <= next.bytes) {
            next.pattern = pattern;
            next.bytes -= next.bytes % pattern;
            next.to.offset -= next.to.offset % pattern;
        }
    }

    static bool makes_object(verb what) {
        return what <= verb::make_buffer_over || what == verb::map;
    }

    step propose(verb what) {
        step next;
        next.what = what;
        next.thread = thread_;
        next.queue = roll_.one_in(3) ? latest_queue_ : own_or_any(setting().out_of_order.size());
        next.heap = own_or_any(setting().heaps.size());
        next.signal = roll_.below(roll_.one_in(2) ? 1 : max_signals);
        next.value = static_cast<std::uint8_t>(roll_.between(1, 255));
        next.size = shapes_.at(roll_.below(shapes_.size()));
        if (what == verb::make_array) {
            next.size = {next.size.window, 0, 0, next.size.window};
        }
        next.from.object = choose_object(next);
        next.to.object = makes_object(what) ? std::min(next_object_, max_objects - 1)
                         : roll_.one_in(3)  ? next.from.object
                                            : choose_object(next);
        choose_bytes(next);
        next.names = static_cast<naming>(roll_.below(4) % 3);
        next.indirect = roll_.one_in(4);
        next.discards = model_.objects()[next.to.object].is == sort::buffer &&
                        (what == verb::store || what == verb::kernel) && roll_.one_in(5);
        next.frees = what == verb::kernel && model_.objects()[next.from.object].is == sort::block &&
                     roll_.one_in(10);
        next.fails = what == verb::kernel && roll_.one_in(16);
        next.copies = !roll_.one_in(4);
        next.always = roll_.one_in(3);
        next.removes = roll_.one_in(4);
        return next;
    }

    bool admit(step next, bool may_join = true) {
        if (model_.admit(next)) {
            return true;
        }
        next.joins = true;
        return may_join && setting().threads > 1 && model_.admit(next);
    }

    bool add(verb what) {
        return admit(propose(what), false) || admit(propose(what), false) || admit(propose(what));
    }

    step on_whole(verb what, std::size_t number) {
        step next = propose(what);
        next.to = {number, 0};
        next.bytes = window_of(number);
        next.pattern = 1;
        next.discards = false;
        return next;
    }

    /// A new object mostly gets values, and a wait is mostly followed by a look at what it gave.
    void add_with_sequel(verb what) {
        if (!add(what)) {
            return;
        }
        const step added = setting().steps.back();
        next_object_ += makes_object(what) ? 1U : 0U;
        if (what <= verb::make_buffer && !roll_.one_in(8) &&
            !admit(on_whole(verb::store, added.to.object))) {
            step fill = on_whole(verb::fill, added.to.object);
            fill.queue = added.queue;
            admit(fill);
        }
        if (what >= verb::kernel && what <= verb::hold) {
            latest_queue_ = added.queue;
        }
        if (what == verb::record && roll_.one_in(2)) {
            hand_over(added);
        }
        const bool waited = (what >= verb::finish && what <= verb::poll_without_remap) ||
                            what == verb::copy_and_finish || what == verb::staged_copy ||
                            what == verb::exit || what == verb::update_from ||
                            what == verb::unregister_range;
        for (std::size_t number = 0; waited && number < next_object_; ++number) {
            if (model_.objects()[number].alive && roll_.one_in(2)) {
                admit(on_whole(roll_.one_in(5) ? verb::store : verb::load, number), false);
            }
        }
    }

    /// Another queue follows the event, perhaps once the first has gone on.
    void hand_over(const step& recording) {
        if (roll_.one_in(2)) {
            add(verb::kernel);
        }
        step following = propose(verb::wait_for);
        following.signal = recording.signal;
        following.queue = roll_.below(setting().out_of_order.size());
        if (admit(following)) {
            latest_queue_ = following.queue;
        }
    }

    void read_everything() {
        for (std::size_t gate = 0; gate < max_signals; ++gate) {
            step opening = propose(verb::open);
            opening.signal = gate;
            admit(opening);
        }
        step finishing = propose(verb::finish_device);
        finishing.joins = true;
        admit(finishing);
        for (std::size_t number = 0, made = next_object_; number < made; ++number) {
            const object& known = model_.objects()[number];
            if (known.alive && known.is != sort::array && !admit(on_whole(verb::load, number))) {
                copy_out(number);
            }
        }
    }

    /// Into a new array, which is compared after the teardown.
    void copy_out(std::size_t number) {
        step array = propose(verb::make_array);
        array.size = {window_of(number), 0, 0, window_of(number)};
        if (admit(array)) {
            step copy = on_whole(verb::copy, next_object_++);
            copy.from = {number, 0};
            copy.rows = 1;
            admit(copy);
        }
    }

    dice roll_;
    model model_;
    std::array<shape, 3> shapes_; // Few, so that freed blocks are reused.
    std::array<weighted_verb, usual_mix.size()> mix_ = usual_mix;
    std::size_t total_weight_ = 0;
    std::size_t thread_ = 0;
    std::size_t latest_queue_ = 0;
    std::size_t next_object_ = 0;
};

} // namespace

scenario generate(std::uint64_t seed, const machine& on) {
    return generator(seed, on).run();
}

} // namespace suite::model
