// Runs a scenario again and again, with a fault at its first step, then its second, and so on.
#pragma once

#include "../policies/helpers.hpp"
#include "host_allocations.hpp"

#include <functional>
#include <source_location>

namespace suite::faults {

using umem::errc;
using umem::read_write;

enum class fault : std::uint8_t {
    driver_call,      ///< One fails.
    driver_calls,     ///< They go on failing until a caller has been told.
    host_allocation,  ///< One fails.
    host_allocations, ///< They go on failing until a caller has been told.
    lost_device,
    failed_work, ///< A command that the driver accepted ends in failure.
};

std::ostream& operator<<(std::ostream& out, fault kind);

/// Ends a scenario whose work has failed, or whose device is lost.
struct interrupted {};

/// One run of a scenario, which sets up what it needs, calls `begin`, and frees its blocks.
class trial {
public:
    trial(fault chosen, std::size_t nth, queue_order order, policies::heap_maker make_heap);
    trial(const trial&) = delete;
    trial& operator=(const trial&) = delete;
    ~trial();

    /// Steps count from here.
    void begin();

    /// Runs code of umem's that has no result.
    template <class Call>
    static auto exposed(Call call) {
        const exposure open(true);
        return call();
    }

    /// Makes a call that changes nothing if it fails, or is safe to repeat, until it works.
    template <class Call>
    auto must(Call call) {
        for (;;) {
            auto outcome = exposed(call);
            if (outcome) {
                return std::move(outcome).value();
            }
            note(outcome.error());
        }
    }

    /// Submits `launch(declared)` until that has enqueued its kernel, so exactly once. After a
    /// submit that was refused, `refused()` may touch all that was the host's.
    void launch_once(
        const queue& on, std::optional<std::vector<umem::use>> uses,
        const std::function<status(umem::indirect_pointers)>& launch,
        const std::function<void()>& refused = [] {}, bool declares = false);

    enum class naming : std::uint8_t { block, heap, nothing, indirect };

    /// Adds to `value`. If the host has that, a refused submit must leave it so.
    void add(const queue& on, int* value, int amount, naming how, bool is_hosts);

    /// A block of `heap` whose first int is `value`.
    int* new_block(int value, std::size_t bytes = sizeof(int));
    /// Such a free never fails for want of memory, and calls no driver.
    void free(void* block);
    void finish(const queue& on);

    /// Checks that the fault explains the error, and does what a caller should then do.
    void note(const umem::error& failure);

    /// Checks that nothing was lost or leaked, and that umem still works. False if the scenario
    /// ended before the fault was due.
    bool conclude(bool completed);

    [[nodiscard]] bool is_lasting() const {
        return kind == fault::driver_calls || kind == fault::host_allocations;
    }

    const fault kind;
    const exposure sheltered{false};
    rig r;
    const queue other;
    const some_heap heap;
    int errors = 0;

private:
    [[nodiscard]] bool is_pending() const;
    void end_fault();
    void check_explained(const umem::error& failure) const;
    void check_lost();

    std::size_t nth_;
    bool begun_ = false;
    bool struck_ = false;
    int* bystander_;
};

struct sweep_options {
    policies::heap_maker make_heap = [](const device& gpu) -> umem::result<some_heap> {
        return some_heap(coarse_heap::make(gpu, {}).value());
    };
    std::vector<fault> faults{fault::driver_call,      fault::driver_calls, fault::host_allocation,
                              fault::host_allocations, fault::lost_device,  fault::failed_work};
    /// umem gets past no failed driver call of the scenario by itself, unless it pools events.
    bool reports_every_call = false;
    void (*prepare_driver)() = [] {};
};

void sweep(void (*scenario)(trial&), const sweep_options& options = {});

} // namespace suite::faults
