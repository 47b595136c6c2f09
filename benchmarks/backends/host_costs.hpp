// umem's own time on the paths that make no driver call, written once for every backend.
#pragma once

#include "entrants.hpp"

#include <common/churn_plan.hpp>
#include <umem/heap.hpp>
#include <umem/policy/coarse_grain_mapped.hpp>
#include <umem/policy/device_only.hpp>

#include <functional>
#include <memory>
#include <stdexcept>

namespace bench::backends {

template <class Backend>
class host_costs {
public:
    host_costs(umem::queue<Backend> on, umem::basic_heap<Backend> from)
        : queue_(std::move(on)), heap_(std::move(from)) {
        for (const std::uint32_t bytes : plan_.first_sizes) {
            live_.push_back(heap_.allocate(bytes).value());
        }
    }

    double one_block() {
        return time_each([&](const churn_step&) {
            heap_.deallocate(live_[0]).value();
            live_[0] = heap_.allocate(256).value();
        });
    }

    double churn() {
        return time_each([&](const churn_step& step) {
            heap_.deallocate(live_[step.slot]).value();
            live_[step.slot] = heap_.allocate(step.bytes).value();
        });
    }

    double unlisted_submit() {
        return time_submits([&](auto callable) { return queue_.submit(callable); });
    }

    double named_submit() {
        return time_submits(
            [&](auto callable) { return queue_.submit({umem::read_write(live_[0])}, callable); });
    }

private:
    double time_each(auto work) {
        const double elapsed = nanoseconds_for([&] {
            for (const churn_step& step : plan_.steps) {
                work(step);
            }
        });
        return elapsed / static_cast<double>(plan_.steps.size());
    }

    double time_submits(auto submit) {
        std::size_t calls = 0;
        const auto no_work = [&] {
            ++calls;
            return typename Backend::status_type{};
        };
        submit(no_work).value(); // This one moves the memory, so that the timed ones move nothing.
        const double each = time_each([&](const churn_step&) { submit(no_work).value(); });
        queue_.finish().value();
        if (calls != plan_.steps.size() + 1) {
            throw std::runtime_error("a submit did not run its callable exactly once");
        }
        return each;
    }

    umem::queue<Backend> queue_;
    umem::basic_heap<Backend> heap_;
    churn_plan plan_ = plan_churn(scaled(1024), {64, 16 * kib}, scaled(8192));
    std::vector<void*> live_;
};

/// Does nothing if the device cannot do `Policy`.
template <template <class> class Policy, class Backend>
void enter_policy(entrant& entered, auto adopt) {
    // Where its state happens to lie can make one copy a fifth slower, so several take turns.
    constexpr std::size_t copies = 9;
    const auto all = std::make_shared<std::vector<host_costs<Backend>>>();
    while (all->size() < copies) {
        const auto [device, queue] = adopt();
        const auto heap = umem::make_heap<Policy>(device);
        if (!heap) {
            return;
        }
        all->emplace_back(queue, heap.value());
    }
    const auto enter = [&](const char* work, double (host_costs<Backend>::*sample)()) {
        entered.contenders.push_back({std::string(Policy<Backend>::name) + ": " + work,
                                      [all, sample, turn = std::size_t{0}]() mutable {
                                          return std::invoke(sample, (*all)[turn++ % copies]);
                                      }});
    };
    enter("free + allocate, one 256 B block", &host_costs<Backend>::one_block);
    enter("free + allocate, churn of 64 B to 16 KiB", &host_costs<Backend>::churn);
    enter("empty submit, no use list", &host_costs<Backend>::unlisted_submit);
    enter("empty submit, names one block", &host_costs<Backend>::named_submit);
}

/// `adopt()` gives a new device and an in-order queue of it, so that no two heaps share one.
template <class Backend>
entrant enter_backend(std::string name, auto adopt) {
    entrant entered{std::move(name), {}};
    enter_policy<umem::DeviceOnly, Backend>(entered, adopt);
    enter_policy<umem::CoarseGrainMapped, Backend>(entered, adopt);
    return entered;
}

} // namespace bench::backends
