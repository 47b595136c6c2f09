// What each observer adds to the calls that it sees most.
#pragma once

#include "scene.hpp"

#include <umem/block_tracker.hpp>
#include <umem/trace.hpp>

namespace bench::width {

struct idle_observer final : umem::observer {
    void notice(const umem::observation& /*seen*/) noexcept override {}
};

/// `attach(device)` gives a new device its observer.
template <class Hand>
void time_observer(sheet& rows, const scene<Hand>& at, const std::string& name, auto attach) {
    const auto device = adopt_device(at.hand);
    attach(device);
    const auto heap = umem::choose_heap(device, {at.wish}).value();
    const auto queue = device.adopt(at.hand.other_queue()).value();
    void* const block = heap.allocate(at.bytes).value();

    rows.compare(
        "allocate + deallocate, with " + name,
        [&] { heap.deallocate(heap.allocate(at.bytes).value()).value(); }, at.direct_allocation());
    rows.time("set_label, with " + name, [&] { heap.set_label(block, "weights").value(); });
    const auto submit = [](const auto& on, void* used) {
        on.submit({umem::read(used)}, [] { return typename Hand::backend::status_type{}; }).value();
    };
    rows.compare("empty submit, with " + name, [&] { submit(queue, block); },
                 {"the same, unobserved", [&] { submit(at.queue, at.block); }});
    queue.finish().value();
    at.finish();
}

template <class Hand>
void time_observer_handling(sheet& rows, const scene<Hand>& at) {
    const auto device = adopt_device(at.hand);
    const auto idle = std::make_shared<idle_observer>();
    rows.time("observe + stop_observing", [&] {
        device.observe(idle).value();
        device.stop_observing(*idle).value();
    });

    const auto tracker = umem::track_blocks(device).value();
    const auto trace = umem::start_trace(device, "/dev/null").value();
    const auto heap = umem::choose_heap(device, {at.wish}).value();
    for (int block = 0; block < 1000; ++block) {
        keep(heap.allocate(at.bytes).value());
    }
    rows.time("live_blocks, of 1,000", [&] { keep(tracker->live_blocks().value()); });
    rows.time("leak report, of 1,000", [&] { keep(tracker->report().value()); });
    rows.time("trace flush", [&] { trace->flush().value(); });
}

template <class Hand>
void time_observers(sheet& rows, const scene<Hand>& at) {
    rows.time("set_label, unobserved", [&] { at.heap.set_label(at.block, "weights").value(); });
    time_observer(rows, at, "an idle observer", [](const auto& device) {
        device.observe(std::make_shared<idle_observer>()).value();
    });
    time_observer(rows, at, "a block tracker",
                  [](const auto& device) { keep(umem::track_blocks(device).value()); });
    time_observer(rows, at, "a trace",
                  [](const auto& device) { keep(umem::start_trace(device, "/dev/null").value()); });
    time_observer_handling(rows, at);
}

} // namespace bench::width
