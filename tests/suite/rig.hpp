// The fixture of the suite: the chosen device with one queue and one heap, and a few kernels.
#pragma once

#include "catch.hpp"

#ifdef UMEM_CATCH2_V3
#include <catch2/interfaces/catch_interfaces_capture.hpp>
#endif

#include <strict_opencl/control.hpp>
#include <support/opencl_session.hpp>
#include <support/pointer_calls.hpp>
#include <umem/opencl.hpp>

#include <deque>
#include <iostream>
#include <mutex>
#include <string>
#include <utility>

namespace suite {

using device = umem::device<umem::opencl>;
using queue = umem::queue<umem::opencl>;
using event = umem::event<umem::opencl>;
using coarse_heap = umem::heap<umem::CoarseGrainMapped<umem::opencl>>;
using device_heap = umem::heap<umem::DeviceOnly<umem::opencl>>;
using support::gate;
using support::queue_order;

inline constexpr std::size_t kib = 1024;
inline constexpr std::size_t mib = 1024 * kib;

/// One context and program for the whole run, since a GPU takes long to make them.
class workshop {
public:
    static workshop& get() {
        static auto* const only = new workshop; // Never destroyed: drivers may unload first.
        return *only;
    }

    /// Enqueues a kernel of `source` below. Thread-safe.
    template <class... Arguments>
    cl_int launch(const queue& on, const char* entry, std::size_t items,
                  umem::indirect_pointers declared, const Arguments&... arguments) {
        const std::lock_guard lock(mutex_);
        // A kernel object remembers its declared pointers, so each launch gets a new one. It is
        // kept, since NVIDIA's driver uses a kernel that waits behind a gate after its release.
        const support::owned_kernel& kernel =
            kernels_.emplace_back(support::opencl_session::make_kernel(program_, entry));
        const cl_int status = pointers_.declare(kernel.get(), declared);
        return status != CL_SUCCESS ? status
                                    : support::launch(on.native(), kernel.get(), items,
                                                      pointers_.argument(arguments)...);
    }

    support::opencl_session session;

private:
    static constexpr const char* source = R"(
        // Adds `amount` to each value.
        kernel void add(global int* values, int amount) { values[get_global_id(0)] += amount; }

        // Writes down the value that it sees, then adds `amount` to it.
        kernel void note_and_add(global int* value, global int* notes, int place, int amount) {
            notes[place] = *value;
            *value += amount;
        }

        // Follows a list of {next, value}, doubles each value, and sums the old ones.
        typedef struct { ulong next; long value; } node;
        kernel void walk(global node* first, global long* sum) {
            *sum = 0;
            for (global node* at = first; at; at = (global node*)at->next) {
                *sum += at->value;
                at->value *= 2;
            }
        }
    )";

    std::mutex mutex_;
    std::deque<support::owned_kernel> kernels_;
    support::pointer_calls pointers_{session};
    support::owned_program program_ = session.build_program(source);
};

/// Fails the test if the strict layer saw a breach, or if driver objects outlive it.
class strict_audit {
public:
    strict_audit() : before_((workshop::get(), strict::counts())) {}
    strict_audit(const strict_audit&) = delete;
    strict_audit& operator=(const strict_audit&) = delete;

    ~strict_audit() {
        strict::reset();
        for (const strict::breach& found : strict::take_breaches()) {
            FAIL_CHECK("breach of the driver contract: " << found);
        }
        if (!leaks_expected) {
            const strict::counters after = strict::counts();
            CHECK(after.live_allocations == before_.live_allocations);
            CHECK(after.live_events == before_.live_events);
            CHECK(after.live_queues == before_.live_queues);
            CHECK(after.live_buffers == before_.live_buffers);
        }
    }

    bool leaks_expected = false;

private:
    strict::counters before_;
};

struct rig {
    explicit rig(queue_order order = queue_order::in_order) : main(make_queue(order)) {}

    [[nodiscard]] queue make_queue(queue_order order = queue_order::in_order) const {
        return gpu.adopt(session.make_queue(order).get()).value();
    }

    [[nodiscard]] coarse_heap make_heap(const umem::heap_options& options = {}) const {
        return umem::make_heap<umem::CoarseGrainMapped>(gpu, options).value();
    }

    [[nodiscard]] device_heap make_device_heap(const umem::heap_options& options = {}) const {
        return umem::make_heap<umem::DeviceOnly>(gpu, options).value();
    }

    /// Declare it after the rig, so that it opens before the rig waits.
    [[nodiscard]] gate make_gate() const { return gate(session.context()); }

    strict_audit audit;
    support::opencl_session& session = workshop::get().session;
    device gpu = device::adopt(session.context(), session.device()).value();
    queue main;
    coarse_heap heap = make_heap();
};

/// A new block of `count` ints. If the host can touch the heap, it is for the caller to fill.
template <class Heap>
int* new_ints(const Heap& heap, std::size_t count = 1) {
    return static_cast<int*>(heap.allocate(count * sizeof(int)).value());
}

inline cl_int launch_add(const queue& on, int* values, int amount, std::size_t count = 1) {
    return workshop::get().launch(on, "add", count, {}, values, amount);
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
