// The suite's own HIP calls, for the strict runtime or a real one. opencl.hpp documents the names.
#pragma once

#include "backend.hpp"
#include "gave_up.hpp"
#include "hip_session.hpp"
#include "host_buffer.hpp"

#include <support/hip/gate.hpp>

#include <functional>
#include <memory>

namespace suite::platform {

/// HIP has one order, so the two stand for its two sorts of stream.
class native_queue {
public:
    native_queue(session& owner, queue_order order)
        : stream_(owner.driver.make_stream(order == queue_order::in_order ? hipStreamNonBlocking
                                                                          : hipStreamDefault)) {}
    native_queue(const native_queue&) = delete;
    native_queue& operator=(const native_queue&) = delete;
    ~native_queue() { std::ignore = hipStreamSynchronize(handle()); }

    [[nodiscard]] queue_handle handle() const { return stream_.get(); }

private:
    support::hip::owned<hipStream_t> stream_;
};

class buffer : public host_buffer {
public:
    buffer(session& owner, std::size_t bytes) : host_buffer(owner.scratch.take(bytes)) {}
};

class gate {
public:
    explicit gate(session& owner) : driver(owner.driver), real_(driver, owner.scratch) {}
    gate(const gate&) = delete;
    gate& operator=(const gate&) = delete;

    ~gate() {
        if (real_.gave_up()) {
            report_gate_gave_up();
        }
    }

    [[nodiscard]] status hold(queue_handle on) const {
        return strict::active()
                   ? driver.launch(on, simulator::gate::kernel_name, 1, simulated_.id())
                   : real_.hold(on);
    }

    void open() const {
        simulated_.open();
        real_.open();
    }

    const support::hip::session& driver;

private:
    simulator::gate simulated_;
    support::hip::gate real_;
};

inline status store_after(const gate& until, queue_handle on, int* target, int value) {
    const status held = until.hold(on);
    return held != success ? held : until.driver.launch(on, "store", 1, target, value);
}

class watched_store {
public:
    watched_store(session& owner, queue_handle on, int* target, int value)
        : done_(owner.driver.make_event()) {
        support::hip::check(owner.driver.launch(on, "store", 1, target, value), "a launch");
        support::hip::check(hipEventRecord(done_.get(), on), "hipEventRecord");
    }

    [[nodiscard]] status wait() const { return hipEventSynchronize(done_.get()); }

private:
    support::hip::owned<hipEvent_t> done_;
};

inline status drain(queue_handle on) {
    return hipStreamSynchronize(on);
}

inline status wait_on_device(queue_handle on, event_handle awaited) {
    return hipStreamWaitEvent(on, awaited, 0);
}

inline status call_after(queue_handle on, event_handle /*end*/, std::function<void()> action) {
    using owned_action = std::unique_ptr<std::function<void()>>;
    const auto callback = [](hipStream_t, hipError_t, void* data) {
        (*owned_action(static_cast<owned_action::pointer>(data)))();
    };
    owned_action sent = std::make_unique<owned_action::element_type>(std::move(action));
    const status outcome = hipStreamAddCallback(on, callback, sent.get(), 0);
    if (outcome == success) {
        std::ignore = sent.release();
    }
    return outcome;
}

} // namespace suite::platform
