// The suite's own OpenCL calls. The comments say what every platform must do.
//
// Constructors throw std::runtime_error. A function that returns a status does not throw, and one
// that fails has enqueued nothing. None calls umem, and none blocks unless it says so.
#pragma once

#include "backend.hpp"

#include <support/gate.hpp>
#include <support/kernels/source.hpp>
#include <support/opencl_session.hpp>
#include <support/pointer_calls.hpp>

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

namespace suite::platform {

/// The device that UMEM_DEVICE picks, with the kernels of support/kernels. Thread-safe.
class session {
public:
    session() = default;
    explicit session(support::opencl_session opened) : driver(std::move(opened)) {}

    [[nodiscard]] device_arguments arguments() const { return {driver.context(), driver.device()}; }
    [[nodiscard]] const std::string& name() const { return driver.name(); }
    [[nodiscard]] bool is_gpu() const { return driver.is_gpu(); }

    /// Enqueues `items` work items of a kernel, with the same driver calls each time. The arguments
    /// are pointers, ints and `buffer::argument()`.
    template <class... Arguments>
    status launch(queue_handle on, const char* entry, std::size_t items,
                  umem::indirect_pointers declared, const Arguments&... arguments) {
        const std::lock_guard lock(mutex_);
        status outcome = success;
        // A kernel object remembers its declared pointers, so each launch gets a new one. It is
        // kept, since NVIDIA's driver uses a kernel that waits behind a gate after its release.
        cl_kernel kernel =
            kernels_.emplace_back(clCreateKernel(program_with(entry), entry, &outcome)).get();
        if (outcome == success) {
            outcome = pointers_.declare(kernel, declared);
        }
        return outcome != success
                   ? outcome
                   : support::launch(on, kernel, items, pointers_.argument(arguments)...);
    }

    /// For a caller that launches too often to keep a kernel object for each.
    [[nodiscard]] support::owned_kernel make_kernel(const char* entry) const {
        return support::opencl_session::make_kernel(program_, entry);
    }

    /// Destroys what had to outlive its work. Called between cases, when no queue or gate is left.
    void tidy() { kernels_.clear(); }

    support::opencl_session driver; ///< Only for the backend's own cases.

private:
    /// Atomics need OpenCL C 3.0, which not every device has.
    cl_program program_with(std::string_view entry) {
        if (entry != "answer") {
            return program_.get();
        }
        if (!with_atomics_) {
            with_atomics_ = driver.build_program(support::kernel_source, "-cl-std=CL3.0");
        }
        return with_atomics_.get();
    }

    std::mutex mutex_;
    std::deque<support::owned_kernel> kernels_;
    support::pointer_calls pointers_{driver};
    support::owned_program program_ = driver.build_program(support::kernel_source);
    support::owned_program with_atomics_;
};

/// Two devices that can share heaps, or none.
inline std::deque<session> open_two_devices(const session& chosen) {
    std::vector<support::device_info> found = support::list_devices();
    std::erase_if(found, [&](const support::device_info& next) {
        return next.platform != chosen.driver.platform() || !next.has_svm();
    });
    std::deque<session> sessions;
    if (found.size() >= 2) {
        const std::array ids{found[0].id, found[1].id};
        status outcome = success;
        const support::owned_context context{
            clCreateContext(nullptr, 2, ids.data(), nullptr, nullptr, &outcome)};
        support::check(outcome, "clCreateContext");
        sessions.emplace_back(support::opencl_session(found[0], context.get()));
        sessions.emplace_back(support::opencl_session(found[1], context.get()));
    }
    return sessions;
}

/// What `device::adopt` takes to adopt both as one.
inline auto arguments_for_both(const session& first, const session& second) {
    return std::tuple(first.driver.context(),
                      std::array{first.driver.device(), second.driver.device()});
}

/// Owns a queue. Where the driver counts no references, the destructor waits for the queue's work,
/// and ignores errors. A driver with one order only ignores `order`.
class native_queue {
public:
    native_queue(session& owner, queue_order order)
        : queue_(owner.driver.make_queue(order == queue_order::in_order
                                             ? support::queue_order::in_order
                                             : support::queue_order::out_of_order)) {}

    [[nodiscard]] queue_handle handle() const { return queue_.get(); }

private:
    support::owned_queue queue_;
};

/// Zeroed memory for a kernel's results, which umem does not know of.
class buffer {
public:
    buffer(session& owner, std::size_t bytes) : memory_(owner.driver.make_buffer(bytes)) {}

    [[nodiscard]] cl_mem argument() const { return memory_.get(); }

    /// Copies out the first `bytes`, blocking. The work that wrote them, on `on`, has ended.
    [[nodiscard]] status read(queue_handle on, void* to, std::size_t bytes) const {
        return clEnqueueReadBuffer(on, memory_.get(), CL_TRUE, 0, bytes, to, 0, nullptr, nullptr);
    }

private:
    support::owned_buffer memory_;
};

/// Work that stays pending until `open()`, which any thread may call, many times. The destructor
/// opens it and does not wait. `status hold(queue_handle) const` holds all that is enqueued from
/// then on, on any number of queues.
class gate : public support::gate {
public:
    explicit gate(session& owner) : support::gate(owner.driver.context()) {}
};

/// Enqueues `*target = value` behind the gate. On an out-of-order queue nothing else is held up.
inline status store_after(const gate& until, queue_handle on, int* target, int value) {
    cl_event opened = until.event();
    return clEnqueueSVMMemFill(on, target, &value, sizeof value, sizeof value, 1, &opened, nullptr);
}

/// Enqueues `*target = value`, with no barrier before it.
class watched_store {
public:
    watched_store(session& /*owner*/, queue_handle on, int* target, int value) {
        cl_event done = nullptr;
        support::check(
            clEnqueueSVMMemFill(on, target, &value, sizeof value, sizeof value, 0, nullptr, &done),
            "clEnqueueSVMMemFill");
        done_.reset(done);
    }

    /// Blocks until that command alone has ended. Any thread may call it.
    [[nodiscard]] status wait() const {
        cl_event done = done_.get();
        return clWaitForEvents(1, &done);
    }

private:
    support::owned_event done_;
};

/// Blocks until all that is on the queue has ended.
inline status drain(queue_handle on) {
    return clFinish(on);
}

/// Holds the queue's later work behind one of umem's events.
inline status wait_on_device(queue_handle on, event_handle awaited) {
    return clEnqueueBarrierWithWaitList(on, 1, &awaited, nullptr);
}

/// Runs `action` once `end`, the last thing on `on`, is reached: in a driver callback, or on a
/// thread of the platform's own where the driver has none.
inline status call_after(queue_handle /*on*/, event_handle end, std::function<void()> action) {
    using owned_action = std::unique_ptr<std::function<void()>>;
    const auto callback = [](cl_event, cl_int, void* data) {
        (*owned_action(static_cast<owned_action::pointer>(data)))();
    };
    owned_action sent = std::make_unique<owned_action::element_type>(std::move(action));
    const status outcome = clSetEventCallback(end, CL_COMPLETE, callback, sent.get());
    if (outcome == success) {
        std::ignore = sent.release();
    }
    return outcome;
}

} // namespace suite::platform
