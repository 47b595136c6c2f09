// Random views, submits and drops, against plain arrays.
#include "helpers.hpp"

#include <random>

namespace suite::buffers {
namespace {

class random_program {
public:
    random_program(const rig& r, const some_heap& heap, unsigned seed)
        : heap_(heap), queues_{r.main, r.make_queue(queue_order::out_of_order)}, random_(seed) {
        while (live_.size() < 5) {
            live_.push_back(make());
        }
    }

    void step() {
        modelled& chosen = live_[below(live_.size())];
        const std::size_t first = below(chosen.expected.size());
        const umem::slice part{first, 1 + below(chosen.expected.size() - first)};
        const std::size_t action = below(20);
        if (action < 4) {
            check(chosen, part);
        } else if (action < 9) {
            write(chosen, part, action < 7 ? access::write : access::discard);
        } else if (action < 13) {
            add_on_device(chosen, part);
        } else if (action < 16) {
            copy_on_device(chosen, first, live_[below(live_.size())]);
        } else if (action < 18) {
            chosen = make();
        } else if (action == 18) {
            const event end = current().record().value();
            current_ = 1 - current_;
            current().wait_for(end).value();
        } else {
            (below(2) == 0 ? current().finish() : heap_.trim()).value();
        }
    }

    void check_all() const {
        for (const modelled& each : live_) {
            check(each, {0, each.expected.size()});
        }
    }

private:
    struct modelled {
        [[nodiscard]] std::span<int> at(umem::slice part) {
            return std::span(expected).subspan(part.first, part.count);
        }

        numbers expected;
        ints values;
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }
    [[nodiscard]] const queue& current() const { return queues_.at(current_); }

    modelled make() {
        numbers initial(1 + below(std::size_t{1} << below(12)));
        std::iota(initial.begin(), initial.end(), static_cast<int>(below(1000)));
        return {initial, new_buffer(heap_, initial)};
    }

    static void check(const modelled& chosen, umem::slice part) {
        REQUIRE(std::ranges::equal(contents(chosen.values, part),
                                   std::span(chosen.expected).subspan(part.first, part.count)));
    }

    /// A view that keeps the contents overwrites only some of them.
    void write(modelled& chosen, umem::slice part, access mode) {
        const auto view = chosen.values.host(mode, part).value();
        const std::size_t stride = mode == access::discard ? 1 : 3;
        for (std::size_t index = 0; index < part.count; index += stride) {
            view[index] = chosen.at(part)[index] = static_cast<int>(below(1000));
        }
    }

    void add_on_device(modelled& chosen, umem::slice part) {
        // Few work items, since a CPU driver compiles a kernel for each size of group.
        part.count = part.count < 16 ? 1 : 16;
        add_to(current(), chosen.values, 1000, part).value();
        std::ranges::for_each(chosen.at(part), [](int& each) { each += 1000; });
    }

    void copy_on_device(const modelled& from, std::size_t index, modelled& to) {
        const std::size_t place = below(to.expected.size());
        const auto launch = [&] {
            return launch_kernel(current(), "note", 1, {}, from.values.device_data() + index,
                                 to.values.device_data(), static_cast<int>(place));
        };
        const access mode = to.expected.size() == 1 ? access::discard : access::write;
        current().submit({umem::read(from.values), {to.values, mode}}, launch).value();
        to.expected[place] = from.expected[index];
    }

    some_heap heap_;
    std::array<queue, 2> queues_;
    std::size_t current_ = 0;
    std::mt19937 random_;
    std::vector<modelled> live_;
};

POLICY_CASE(model, "Buffers behave as plain arrays do", BUFFER_VARIANTS) {
    const unsigned seed = GENERATE(1U, 2U);
    random_program program(r, heap, seed);
    for (int step = 0; step < 400; ++step) {
        CAPTURE(seed, step);
        program.step();
    }
    program.check_all();
}

} // namespace
} // namespace suite::buffers
