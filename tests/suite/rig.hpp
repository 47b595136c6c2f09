// The fixture of the suite: the chosen device with one queue and one heap, and a few kernels.
#pragma once

#include "catch.hpp"
#include "queue_keeper.hpp"
#include "taking_turns.hpp"
#include "threads.hpp"

#ifdef UMEM_CATCH2_V3
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#endif

#include <drivers/control.hpp>

#include <array>
#include <iostream>
#include <string>
#include <utility>

namespace suite {

using device_heap = umem::heap<umem::DeviceOnly<backend>>;
using platform::gate;

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

inline constexpr const char* no_coarse_memory = "the device has no coarse-grained memory";

/// There streams share a few hardware queues, and a free that waits for one thread's gate can hold
/// up that thread's own calls.
inline bool is_hip_hardware() {
    return facts::under_test == facts::driver::hip && !strict::active();
}

/// Fails the test if the strict driver saw a breach, or if driver objects outlive it.
class strict_audit {
public:
    strict_audit() : before_((the_session(), strict::counts())) { ++open_audits; }
    strict_audit(const strict_audit&) = delete;
    strict_audit& operator=(const strict_audit&) = delete;

    ~strict_audit() {
        strict::reset();
        // The outermost audit counts for all: a device that is still open may pool its events.
        const bool outermost = --open_audits == 0;
        if (outermost) {
            the_session().tidy();
        }
        for (const strict::breach& found : strict::take_breaches()) {
            FAIL_CHECK("breach of the driver contract: " << found);
        }
        if (outermost && !leaks_expected) {
            const strict::counters after = strict::counts();
            CHECK(after.live_allocations == before_.live_allocations);
            CHECK(after.live_events == before_.live_events);
            CHECK(after.live_queues == before_.live_queues);
            CHECK(after.live_buffers == before_.live_buffers);
            CHECK(after.live_registrations == before_.live_registrations);
        }
    }

    bool leaks_expected = false;

private:
    static inline int open_audits = 0;

    strict::counters before_;
};

struct rig {
    explicit rig(queue_order order = queue_order::in_order) : main(make_queue(order)) {}

    [[nodiscard]] queue make_queue(queue_order order = queue_order::in_order) const {
        return natives.adopt_new(gpu, order);
    }

    [[nodiscard]] coarse_heap make_heap(const umem::heap_options& options = {}) const {
        return coarse_heap::make(gpu, options).value();
    }

    [[nodiscard]] device_heap make_device_heap(const umem::heap_options& options = {}) const {
        return umem::make_heap<umem::DeviceOnly>(gpu, options).value();
    }

    /// Declare it after the rig, so that it opens before the rig waits.
    [[nodiscard]] gate make_gate() const { return gate(session); }

    /// The least wait in which umem returns memory to the driver.
    void finish_and_free() const {
        (facts::frees_wait_for_device ? gpu.finish() : main.finish()).value();
    }

    /// Without it, `heap` changes hands with no maps.
    [[nodiscard]] bool has_coarse_memory() const { return heap.plan().needs_maps; }

    strict_audit audit;
    platform::session& session = the_session();
    mutable queue_keeper natives{session};
    device gpu = adopt_device(session.arguments()).value();
    queue main;
    coarse_heap heap = make_heap();
};

/// A new block of `count` ints. If the host can touch the heap, it is for the caller to fill.
template <class Heap>
int* new_ints(const Heap& heap, std::size_t count = 1) {
    return static_cast<int*>(heap.allocate(count * sizeof(int)).value());
}

/// Enqueues a kernel of support/kernels. Thread-safe.
template <class... Arguments>
status launch_kernel(const queue& on, const char* entry, std::size_t items,
                     umem::indirect_pointers declared, const Arguments&... arguments) {
    return the_session().launch(on.native(), entry, items, declared, arguments...);
}

inline status launch_add(const queue& on, int* values, int amount, std::size_t count = 1) {
    return launch_kernel(on, "add", count, {}, values, amount);
}

/// Submits a kernel that only reads `value`, into the first of `notes`.
inline umem::result<void> note(const queue& on, const int* value, const platform::buffer& notes) {
    return on.submit({umem::read(value)},
                     [&] { return launch_kernel(on, "note", 1, {}, value, notes.argument(), 0); });
}

/// Submits `values[0..count) += amount`, naming the block.
inline umem::result<void> add(const queue& on, int* values, int amount, std::size_t count = 1) {
    return on.submit({umem::read_write(values)},
                     [&] { return launch_add(on, values, amount, count); });
}

/// The same, with no use list.
inline umem::result<void> add_unlisted(const queue& on, int* values, int amount,
                                       std::size_t count = 1) {
    return on.submit([&] { return launch_add(on, values, amount, count); });
}

/// The device's view of an int, which the host need not hold.
inline int read_back(const queue& on, const void* value) {
    int copy = 0;
    on.copy_and_finish(&copy, value, sizeof copy).value();
    return copy;
}

/// Submits work that uses no memory and stays pending until the gate opens.
inline void stall(const queue& on, const gate& until) {
    on.submit({}, [&] { return until.hold(on.native()); }).value();
}

/// For the suite's own driver calls, on any thread.
inline void must_succeed(status outcome) {
    if (outcome != success) {
        throw std::runtime_error("a driver call failed with " + std::to_string(outcome));
    }
}

/// Lets the queue's work end without telling umem.
inline void drain_unseen(const queue& on) {
    must_succeed(platform::drain(on.native()));
}

/// The first ints that kernels on the queue wrote, once their work has ended.
template <std::size_t Count>
std::array<int, Count> read_notes(const queue& on, const platform::buffer& notes) {
    std::array<int, Count> seen{};
    must_succeed(notes.read(on.native(), seen.data(), sizeof seen));
    return seen;
}

/// Runs `enqueue` and then opens the gate. Where copies block, it opens the gate once one has.
inline void copy_then_open(gate& held, const auto& enqueue) {
    if (facts::host_copies_block) {
        std::future<void> enqueuing = elsewhere(enqueue);
        std::ignore = is_blocked(enqueuing);
        held.open();
        return enqueuing.get();
    }
    enqueue();
    held.open();
}

/// Runs the case once with each order. Two calls in one case give the same value.
inline queue_order either_order() {
    return GENERATE(queue_order::in_order, queue_order::out_of_order);
}

/// A callable that enqueues nothing.
inline status no_work() {
    return success;
}

/// Makes the nth next driver call, or the nth next call of `function`, fail once.
inline void fail_call(std::size_t n) {
    strict::fail_call(n, facts::passing_failure);
}

inline void fail_call(const char* function, std::size_t n) {
    strict::fail_call(function, n, facts::passing_failure);
}

/// For `return skip(reason);` in a case that the device cannot run. Catch2 before 3.3 calls that a
/// pass, so scripts/lib/count-tests reads the line that this prints.
inline void skip(const std::string& reason) {
    static std::string latest; // A generator runs its case many times.
    const std::string name = Catch::getResultCapture().getCurrentTestName();
    if (std::exchange(latest, name) != name) {
        std::cout << "Skipped \"" << name << "\": " << reason << '\n';
    }
#ifdef SKIP
    SKIP(reason);
#endif
}

/// Checks that `outcome` failed with `code`, and that its message holds `text`.
template <class T>
void check_error(const umem::result<T>& outcome, umem::errc code, const std::string& text = "") {
    REQUIRE_FALSE(static_cast<bool>(outcome));
    INFO(outcome.error().message());
    CHECK(outcome.error().code() == code);
    CHECK_THAT(outcome.error().message(), contains_text(text));
}

} // namespace suite
