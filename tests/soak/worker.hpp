#pragma once

#include "on_demand_work.hpp"
#include "own_heap_work.hpp"
#include "shared_heap_work.hpp"

#include <atomic>

namespace soak {

/// Takes random steps, on one thread after another. A failure or wrong data throws.
template <class Backend>
class worker {
public:
    worker(commons<Backend>& with, const adder& kernel, std::uint64_t seed, std::size_t max_bytes)
        : by_(with, kernel, seed, max_bytes) {}

    /// Takes `count` steps, or fewer once `stop` is set, on a thread made for them.
    void run_shift(std::size_t count, const std::atomic<bool>& stop) {
        std::exception_ptr failure;
        std::thread([&] {
            try {
                for (std::size_t done = 0; done < count && !stop; ++done) {
                    step();
                }
            } catch (...) {
                failure = std::current_exception();
            }
        }).join();
        if (failure) {
            std::rethrow_exception(failure);
        }
    }

    /// Checks and frees what it has in shared places. No other worker is running.
    void wind_up() {
        doing = "winding up";
        own_.replace_heap();
        shared_.wind_up();
        on_demand_.wind_up();
        by_.queue().finish().value();
    }

    std::atomic<std::size_t> steps{0};
    std::atomic<const char*> doing{"nothing"};

private:
    struct kind_of_step {
        const char* name;
        std::size_t weight;
        void (*take)(worker&);
    };

    const umem::basic_heap<Backend>& any_host_heap() {
        return by_.roll.one_in(2) ? own_.heap() : by_.shared.shared_heap;
    }

    void trim() { (by_.roll.one_in(3) ? by_.shared.device_heap : any_host_heap()).trim().value(); }

    void step() {
        static constexpr std::array<kind_of_step, 13> kinds{{
            {"a block of its own heap", 280, [](worker& self) { self.own_.use_block(); }},
            {"a shared block", 150, [](worker& self) { self.shared_.use_coarse_block(); }},
            {"a device block", 150, [](worker& self) { self.shared_.use_device_block(); }},
            {"allocating and freeing", 60, [](worker& self) { self.shared_.churn(); }},
            {"a buffer", 150,
             [](worker& self) { self.on_demand_.use_buffer(self.any_host_heap()); }},
            {"the map table", 60, [](worker& self) { self.on_demand_.use_table(); }},
            {"a registered range", 60, [](worker& self) { self.own_.use_range(); }},
            {"a task on its own heap", 20, [](worker& self) { self.own_.run_task(); }},
            {"a task on the shared heap", 10, [](worker& self) { self.shared_.run_task(); }},
            {"switching queues", 48, [](worker& self) { self.by_.switch_queue(); }},
            {"replacing a queue", 4, [](worker& self) { self.by_.replace_queue(); }},
            {"replacing its heap", 3, [](worker& self) { self.own_.replace_heap(); }},
            {"trimming", 5, [](worker& self) { self.trim(); }},
        }};
        constexpr std::size_t total_weight = 1000;
        std::size_t rest = by_.roll.below(total_weight);
        const kind_of_step* chosen = kinds.data();
        for (; chosen != &kinds.back() && rest >= chosen->weight; ++chosen) {
            rest -= chosen->weight;
        }
        doing = chosen->name;
        chosen->take(*this);
        ++steps;
    }

    hand<Backend> by_;
    own_heap_work<Backend> own_{by_};
    shared_heap_work<Backend> shared_{by_};
    on_demand_work<Backend> on_demand_{by_};
};

} // namespace soak
