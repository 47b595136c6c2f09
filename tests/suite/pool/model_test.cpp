// Random calls, checked against a simple model. UMEM_MODEL_STEPS is the length of each run.
#include "../seeds.hpp"
#include "helpers.hpp"

#include <map>
#include <random>
#include <variant>

namespace suite::pool {
namespace {

/// The addresses that may not be handed out, across all threads.
class address_ledger {
public:
    /// Only `reuser` may get memory that its own gated work is using.
    void claim(const void* block, std::size_t size, const queue* reuser) {
        const std::uintptr_t begin = address_of(block);
        const std::lock_guard lock(mutex_);
        const auto after = live_.lower_bound(begin + size);
        expect(after == live_.begin() || std::prev(after)->second <= begin,
               "a new block overlaps no live one");
        for (const gated_range& used : gated_) {
            expect(used.end <= begin || begin + size <= used.begin || used.user == reuser,
                   "a new block overlaps none that work is still using");
        }
        live_[begin] = begin + size;
    }

    void release(const void* block, const queue* gated_user) {
        const std::lock_guard lock(mutex_);
        const auto freed = live_.extract(address_of(block));
        if (gated_user != nullptr) {
            gated_.push_back({freed.key(), freed.mapped(), gated_user});
        }
    }

    void ungate(const queue* user) {
        const std::lock_guard lock(mutex_);
        std::erase_if(gated_, [&](const gated_range& used) { return used.user == user; });
    }

private:
    struct gated_range {
        std::uintptr_t begin;
        std::uintptr_t end;
        const queue* user;
    };

    std::mutex mutex_;
    std::map<std::uintptr_t, std::uintptr_t> live_;
    std::vector<gated_range> gated_;
};

struct modelled_heap {
    std::variant<coarse_heap, device_heap> handle;
    umem::heap_options options;
    bool exclusive; ///< No other thread submits on it.

    [[nodiscard]] bool is_coarse() const { return handle.index() == 0; }
    [[nodiscard]] bool is_limited() const { return options.max_bytes != umem::unlimited; }
    auto visit(auto action) const { return std::visit(action, handle); }
};

/// One thread's queues and blocks, and what it expects of them.
class model_run {
public:
    model_run(const rig& r, std::vector<modelled_heap> shared, address_ledger& ledger,
              std::size_t seed)
        : rig_(&r), ledger_(&ledger), random_(seed), heaps_(std::move(shared)) {
        for (const umem::heap_options& options :
             {umem::heap_options{.named_only = true, .max_cached_bytes = mib},
              umem::heap_options{.max_bytes = 2 * mib, .named_only = true}}) {
            heaps_.push_back({r.make_heap(options), options, true});
        }
        for (const auto order :
             {queue_order::in_order, queue_order::in_order, queue_order::out_of_order}) {
            lanes_.push_back({r.make_queue(order),
                              std::make_unique<platform::buffer>(r.session, sizeof(note_page))});
        }
    }

    void run(std::size_t steps) {
        using action = void (model_run::*)();
        constexpr std::array<action, 8> actions{
            &model_run::allocate, &model_run::deallocate, &model_run::store, &model_run::submit,
            &model_run::find,     &model_run::close_gate, &model_run::wait,  &model_run::trim};
        std::discrete_distribution<std::size_t> choose{30, 24, 10, 24, 5, 3, 3, 1};
        for (std::size_t step = 0; step < steps; ++step) {
            (this->*actions[blocks_.empty() ? 0 : choose(random_)])();
        }
        for (lane& next : lanes_) {
            finish(next);
        }
        while (!blocks_.empty()) {
            deallocate();
        }
        open_gate();
    }

private:
    static constexpr std::size_t notes_per_page = 64;
    using note_page = std::array<int, notes_per_page>;

    struct lane {
        queue on;
        std::unique_ptr<platform::buffer> notes; ///< What its kernels saw.
        std::vector<int> expected{};             ///< What they should have seen.
        std::uint32_t used_heaps = 0;            ///< Since its last wait.
    };

    struct block {
        std::size_t heap;
        int* first;
        std::size_t size;
        int value = 0;
        int tail = 0; ///< Only the host writes it, so it must survive every change of hands.
        bool on_host = false;
        lane* user = nullptr; ///< A block stays on one queue until a wait, which orders its work.
        bool gated = false;

        [[nodiscard]] int* last() const { return first + (size / sizeof(int)) - 1; }
    };

    std::size_t below(std::size_t bound) { return random_() % bound; }
    block& any_block() { return blocks_[below(blocks_.size())]; }
    lane& any_lane() { return lanes_[below(lanes_.size())]; }

    void allocate() {
        const std::size_t index = below(heaps_.size());
        const modelled_heap& heap = heaps_[index];
        const std::size_t bytes = 8 + below(std::size_t{16} << below(17));
        const std::size_t alignment = std::size_t{4} << below(below(4) == 0 ? 14 : 6);
        lane* ordered = below(3) == 0 ? &any_lane() : nullptr;
        if (heap.is_limited()) {
            open_gate(); // It may wait for pending frees.
        }
        const umem::result<void*> made = heap.visit([&](const auto& from) {
            return ordered != nullptr ? from.allocate_on(ordered->on, bytes, alignment)
                                      : from.allocate(bytes, alignment);
        });
        if (!made && heap.is_limited() && live_bytes(index) != 0) {
            expect(made.error().code() == errc::out_of_memory, "only the limit stops a heap");
            return;
        }
        auto* first = static_cast<int*>(made.value());
        const std::size_t size = rig_->gpu.find(first).value().size;
        expect(size >= bytes && address_of(first) % alignment == 0, "the block is as asked for");
        lane* user = heap.is_coarse() ? nullptr : ordered;
        ledger_->claim(first, size, user != nullptr ? &user->on : nullptr);
        store_in(blocks_.emplace_back(block{.heap = index,
                                            .first = first,
                                            .size = size,
                                            .on_host = heap.is_coarse() && heap.exclusive,
                                            .user = user}));
    }

    void deallocate() {
        std::swap(any_block(), blocks_.back());
        const block freed = blocks_.back();
        blocks_.pop_back();
        check_on_host(freed);
        ledger_->release(freed.first, freed.gated ? &freed.user->on : nullptr);
        heaps_[freed.heap].visit([&](const auto& from) {
            (below(3) == 0 ? from.deallocate_on(any_lane().on, freed.first)
                           : from.deallocate(freed.first))
                .value();
        });
    }

    void store() {
        block& target = any_block();
        check_on_host(target);
        store_in(target);
    }

    void store_in(block& target) {
        target.value = static_cast<int>(below(1'000'000));
        if (target.on_host) {
            *target.first = target.value;
            *target.last() = target.tail = -target.value;
            return;
        }
        const queue& on = note_use(target).on;
        on.fill(target.first, target.value, 1).value();
    }

    void submit() {
        block& target = any_block();
        lane& next = note_use(target);
        const auto launch = [&] {
            return launch_kernel(next.on, "note_and_add", 1, {}, target.first,
                                 next.notes->argument(), static_cast<int>(next.expected.size()), 1);
        };
        const modelled_heap& heap = heaps_[target.heap];
        if (below(2) == 0) {
            next.on.submit({umem::read_write(target.last())}, launch).value();
        } else if (heap.options.named_only) {
            const auto whole = [](const auto& named) { return umem::read_write(named); };
            next.on.submit({heap.visit(whole)}, launch).value();
        } else {
            for (std::size_t index = 0; index < heaps_.size(); ++index) {
                if (!heaps_[index].options.named_only) {
                    take(index, next);
                }
            }
            next.on.submit(launch).value();
        }
        next.expected.push_back(target.value++);
        if (next.expected.size() == notes_per_page) {
            finish(next);
        }
    }

    void find() {
        const block& sought = any_block();
        const umem::block_info found =
            rig_->gpu.find(reinterpret_cast<char*>(sought.first) + below(sought.size)).value();
        const modelled_heap& heap = heaps_[sought.heap];
        expect(found.base == sought.first && found.size == sought.size &&
                   found.heap == heap.visit([](const auto& owner) { return owner.id(); }),
               "find gives the block");
        const umem::heap_stats now = heap.visit([](const auto& owner) { return owner.stats(); });
        expect(now.reserved_bytes <= heap.options.max_bytes, "a heap keeps to its limit");
        expect(!heap.exclusive || now.live_bytes == live_bytes(sought.heap), "live bytes add up");
    }

    void close_gate() {
        const bool alone = heaps_.front().exclusive;
        if (gated_ == nullptr && (alone || !is_hip_hardware())) {
            gated_ = &any_lane();
            stall(gated_->on, gate_.emplace(rig_->session));
        }
    }

    void open_gate() {
        if (gated_ != nullptr) {
            ledger_->ungate(&std::exchange(gated_, nullptr)->on);
            gate_.reset();
            for (block& next : blocks_) {
                next.gated = false;
            }
        }
    }

    void wait() { finish(any_lane()); }

    void trim() {
        if (rig_->session.is_gpu()) {
            open_gate(); // A GPU's driver may wait for work before it frees.
        }
        heaps_[below(heaps_.size())].visit([](const auto& heap) { heap.trim().value(); });
    }

    void finish(lane& waited) {
        open_gate(); // A wait may include other queues' work.
        (below(2) == 0 ? waited.on.finish() : waited.on.record().value().wait()).value();
        for (block& next : blocks_) {
            const modelled_heap& heap = heaps_[next.heap];
            if (heap.is_coarse() && heap.exclusive && (waited.used_heaps >> next.heap & 1U) != 0) {
                next.on_host = true;
            }
            if (next.on_host || next.user == &waited) {
                next.user = nullptr;
            }
            check_on_host(next);
        }
        const note_page seen = read_notes<notes_per_page>(waited.on, *waited.notes);
        expect(std::equal(waited.expected.begin(), waited.expected.end(), seen.begin()),
               "each kernel saw the latest value");
        waited.expected.clear();
        waited.used_heaps = 0;
    }

    lane& note_use(block& used) {
        if (used.user == nullptr) {
            used.user = &any_lane();
        }
        used.gated = used.user == gated_;
        take(used.heap, *used.user);
        return *used.user;
    }

    void take(std::size_t heap, lane& by) {
        by.used_heaps |= 1U << heap;
        for (block& next : blocks_) {
            next.on_host = next.on_host && next.heap != heap;
        }
    }

    static void check_on_host(const block& checked) {
        expect(!checked.on_host ||
                   (*checked.first == checked.value && *checked.last() == checked.tail),
               "the host sees the latest values");
    }

    [[nodiscard]] std::size_t live_bytes(std::size_t heap) const {
        std::size_t total = 0;
        for (const block& next : blocks_) {
            total += next.heap == heap ? next.size : 0;
        }
        return total;
    }

    const rig* rig_;
    address_ledger* ledger_;
    std::mt19937_64 random_;
    std::vector<modelled_heap> heaps_;
    std::vector<lane> lanes_;
    std::vector<block> blocks_;
    lane* gated_ = nullptr;
    std::optional<gate> gate_;
};

TEST_CASE("Random calls agree with a model", "[pool][model]") {
    const std::size_t threads = GENERATE(1UL, 4UL);
    const std::size_t steps = model_setting("UMEM_MODEL_STEPS", 2000);
    for (const std::size_t seed : model_seeds(2)) {
        CAPTURE(seed, threads, steps);
        const rig r;
        const bool alone = threads == 1;
        const umem::heap_options named{.named_only = true};
        const std::vector<modelled_heap> shared{{r.heap, {}, alone},
                                                {r.make_device_heap(), {}, alone},
                                                {r.make_device_heap(named), named, alone}};
        address_ledger ledger;
        run_threads(threads, [&](std::size_t thread) {
            model_run(r, shared, ledger, (seed * threads) + thread).run(steps / (alone ? 1 : 2));
        });
        r.gpu.finish().value();
        for (const modelled_heap& heap : shared) {
            heap.visit([](const auto& emptied) {
                emptied.trim().value();
                REQUIRE(emptied.stats().reserved_bytes == 0);
            });
        }
    }
}

} // namespace
} // namespace suite::pool
