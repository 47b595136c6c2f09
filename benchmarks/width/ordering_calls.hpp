// Each way to submit, and each way to learn that the work has ended.
#pragma once

#include "scene.hpp"

#include <umem/sync_guard.hpp>

namespace bench::width {

template <class Hand>
void time_submits(sheet& rows, const scene<Hand>& at) {
    const baseline trip = at.trip_by_hand();
    const auto command = [&] { return at.command_on(at.block); };
    const auto finished = [&](const char* call, auto submit) {
        rows.compare(
            call,
            [&] {
                submit().value();
                at.finish();
            },
            trip);
    };
    finished("submit + finish", [&] { return at.queue.submit(command); });
    finished("submit naming the block + finish",
             [&] { return at.queue.submit({umem::read(at.block)}, command); });
    finished("submit naming the heap + finish",
             [&] { return at.queue.submit({umem::read(at.heap)}, command); });
    finished("submit with indirect pointers + finish",
             [&] { return at.queue.submit([&](umem::indirect_pointers) { return command(); }); });
}

template <class Hand>
void time_waits(sheet& rows, const scene<Hand>& at) {
    Hand& hand = at.hand;
    const auto after_submit = [&](const std::string& call, auto wait, const baseline& beside) {
        rows.compare(
            "submit + " + call,
            [&] {
                at.submit();
                wait();
            },
            beside);
        at.finish();
    };
    const auto command = [&] { at.command_by_hand(); };
    const auto poll = [&](auto status) {
        const auto end = at.queue.record().value();
        while (std::invoke(status, end).value() != umem::event_status::done) {
        }
    };
    using event = umem::event<typename Hand::backend>;

    const baseline trip = at.trip_by_hand();
    after_submit("sync_guard", [&] { const umem::sync_guard guard{at.queue}; }, trip);
    after_submit("device.finish", [&] { at.device.finish().value(); }, trip);
    after_submit("finish_using", [&] { at.device.finish_using(at.block).value(); }, trip);
    after_submit(
        "the caller's wait + already_waited",
        [&] {
            hand.finish();
            at.queue.already_waited().value();
        },
        trip);
    after_submit(
        "record + wait", [&] { at.queue.record().value().wait().value(); },
        at.by_hand("an event", command, [&] { hand.wait_for_event(); }));
    after_submit(
        "record + status", [&] { poll(&event::status); },
        at.by_hand("polling", command, [&] { hand.poll_event(); }));
    after_submit(
        "host_task + finish",
        [&] {
            at.queue.host_task([] {}).value();
            at.finish();
        },
        at.by_hand("a callback", command, [&] { hand.call_back_and_finish(); }));

    // The memory stays with the device, so these baselines map nothing.
    const auto unmapped = [&](const char* name, void (Hand::*wait)()) {
        return baseline{name, [&, wait] {
                            at.command_on_device();
                            (hand.*wait)();
                        }};
    };
    after_submit(
        "finish_without_remap", [&] { at.queue.finish_without_remap().value(); },
        unmapped("a command and a wait by hand", &Hand::finish));
    after_submit(
        "record + wait_without_remap",
        [&] { at.queue.record().value().wait_without_remap().value(); },
        unmapped("a command and an event by hand", &Hand::wait_for_event));
    after_submit(
        "record + status_without_remap", [&] { poll(&event::status_without_remap); },
        unmapped("a command and polling by hand", &Hand::poll_event));

    rows.compare("finish, when idle", [&] { at.finish(); },
                 {"the driver's wait", [&] { hand.finish(); }});

    const auto other = at.device.adopt(hand.other_queue()).value();
    after_submit(
        "record + wait_for + finish, on two queues",
        [&] {
            other.wait_for(at.queue.record().value()).value();
            other.finish().value();
            at.finish();
        },
        at.by_hand("two queues", command, [&] { hand.finish_through_other_queue(); }));
}

} // namespace bench::width
