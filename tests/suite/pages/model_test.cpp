// A seeded, correct program on heaps that protect pages, against plain arrays.
#include "../lost_store.hpp"
#include "../seeds.hpp"
#include "helpers.hpp"

#include <algorithm>
#include <random>
#include <vector>

namespace suite::pages {
namespace {

class random_program {
public:
    random_program(const protected_rig& r, unsigned seed)
        : rig_(&r), heaps_{r.heap, r.make_heap(r.options)}, queues_{r.main, r.make_queue()},
          random_(seed) {}

    void act() {
        if (blocks_.size() < 2 || (blocks_.size() < 10 && below(8) == 0)) {
            return allocate();
        }
        block& chosen = blocks_[below(blocks_.size())];
        const std::size_t first = below(chosen.model.size());
        const std::size_t rest = chosen.model.size() - first;
        const part some{&chosen, first, 1 + below(below(4) == 0 ? rest : std::min(rest, few))};
        constexpr std::array actions{
            &random_program::read,   &random_program::read,     &random_program::write,
            &random_program::write,  &random_program::launch,   &random_program::launch,
            &random_program::copy,   &random_program::run_task, &random_program::prefault,
            &random_program::upkeep,
        };
        (this->*actions[below(actions.size())])(some);
    }

    void read_all() {
        for (block& next : blocks_) {
            read({&next, 0, next.model.size()});
        }
    }

private:
    static constexpr std::size_t few = 8;

    struct block {
        std::size_t heap;
        int* base;
        std::vector<int> model;
        bool taken = false;
    };

    struct part {
        block* whole;
        std::size_t first;
        std::size_t count;

        [[nodiscard]] std::span<int> real() const { return {whole->base + first, count}; }
        [[nodiscard]] std::span<int> model() const { return {&whole->model[first], count}; }
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }
    int some_value() { return static_cast<int>(below(1000)); }

    static void increase(std::span<int> values, int amount) {
        for (int& value : values) {
            value += amount;
        }
    }

    /// Ordering work across queues is the caller's job.
    const queue& move_to(std::size_t next) {
        if (const std::size_t last = std::exchange(queue_, next); last != next) {
            queues_[next].wait_for(queues_[last].record().value()).value();
        }
        return queues_[next];
    }

    /// The queue for a submit that names `used`, or with none has no use list.
    const queue& taking(const block* used) {
        for (block& next : blocks_) {
            next.taken = next.taken || used == nullptr || next.heap == used->heap;
        }
        return move_to(below(4) == 0 ? 1 - queue_ : queue_);
    }

    void wait() {
        move_to(0);
        ways_to_wait[below(ways_to_wait.size())].wait(*rig_);
        for (block& next : blocks_) {
            next.taken = false;
        }
    }

    std::span<int> on_host(const part& some) {
        if (some.whole->taken) {
            wait();
        }
        return some.real();
    }

    void allocate() {
        const std::size_t count = 1 + below(std::size_t{8} << 5 * below(4));
        const std::size_t heap = below(heaps_.size());
        blocks_.push_back({heap, new_ints(heaps_[heap], count), std::vector<int>(count)});
        write({&blocks_.back(), 0, count});
    }

    void read(const part& some) {
        const std::span<int> real = on_host(some);
        REQUIRE(std::equal(real.begin(), real.end(), some.model().begin()));
    }

    void write(const part& some) {
        const std::span<int> real = on_host(some);
        const int first = some_value();
        std::iota(real.begin(), real.end(), first);
        std::iota(some.model().begin(), some.model().end(), first);
    }

    void prefault(const part& some) {
        const std::span<int> real = on_host(some);
        rig_->gpu.prefault(real.data(), real.size_bytes()).value();
        REQUIRE(is_readable(&real.front()));
        REQUIRE(is_readable(&real.back()));
    }

    /// In two sizes only, since a CPU driver compiles a kernel again for each new one.
    void launch(const part& some) {
        const int amount = some_value();
        block& whole = *some.whole;
        const bool named = below(2) == 0;
        const std::size_t count =
            some.count > few && whole.model.size() >= some.first + page_ints ? page_ints : 1;
        (named ? add : add_unlisted)(taking(named ? &whole : nullptr), some.real().data(), amount,
                                     count)
            .value();
        increase({some.model().data(), count}, amount);
    }

    void copy(const part& to) {
        const block& from = blocks_[below(blocks_.size())];
        if (&from == to.whole) {
            const int value = some_value();
            taking(to.whole).fill(to.real().data(), value, to.count).value();
            std::fill_n(to.model().begin(), to.count, value);
            return;
        }
        const std::size_t count = std::min(to.count, from.model.size());
        taking(&from);
        taking(to.whole).copy(to.real().data(), from.base, count * sizeof(int)).value();
        std::copy_n(from.model.begin(), count, to.model().begin());
    }

    void run_task(const part& some) {
        const auto task = [real = some.real()] { increase(real, 1); };
        if (below(2) == 0) {
            taking(some.whole).host_task({umem::read_write(some.whole->base)}, task).value();
        } else {
            taking(nullptr).host_task(task).value();
        }
        increase(some.model(), 1);
    }

    void upkeep(const part& some) {
        const coarse_heap& heap = heaps_[some.whole->heap];
        switch (below(6)) {
        case 0:
            return heap.trim().value();
        case 1:
            return heap.reserve(64 * kib).value();
        case 2:
            return queues_[queue_].finish_without_remap().value();
        default:
            heap.deallocate(some.whole->base).value();
            blocks_.erase(blocks_.begin() + (some.whole - blocks_.data()));
        }
    }

    const rig* rig_;
    std::array<coarse_heap, 2> heaps_;
    std::array<queue, 2> queues_;
    std::size_t queue_ = 0;
    std::mt19937 random_;
    std::vector<block> blocks_;
};

TEST_CASE_METHOD(protected_rig, "Protected pages behave as plain arrays", "[pages][model]") {
    const auto seed = static_cast<unsigned>(GENERATE(from_range(model_seeds(6))));
    CAPTURE(options.checked, seed);
    random_program program(*this, seed);
    for (int action = 0; action < 600; ++action) {
        CAPTURE(action);
        program.act();
    }
    program.read_all();
}

} // namespace
} // namespace suite::pages
