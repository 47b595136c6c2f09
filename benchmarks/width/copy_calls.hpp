// Copies, fills and hints, and the caller's own memory.
#pragma once

#include "scene.hpp"

#include <umem/copier.hpp>

#include <algorithm>
#include <cstdint>

namespace bench::width {

template <class Hand>
void time_copies(sheet& rows, const scene<Hand>& at) {
    Hand& hand = at.hand;
    std::byte* const host = at.host.data();
    void* const own = at.own_block.data();
    const auto finished = [&](const std::string& call, auto enqueue, const baseline& beside) {
        rows.compare(
            call + " + finish",
            [&] {
                enqueue().value();
                at.finish();
            },
            beside);
    };
    const baseline in = at.by_hand("a copy", [&] { hand.copy(own, host, at.bytes); });
    const baseline out = at.by_hand("a copy", [&] { hand.copy(host, own, at.bytes); });
    const auto copier = umem::make_copier(at.device).value();

    finished("copy in", [&] { return at.queue.copy(at.block, host, at.bytes); }, in);
    rows.compare("copier in", [&] { copier.copy(at.queue, at.block, host, at.bytes).value(); }, in);
    rows.compare(
        "copier out", [&] { copier.copy(at.queue, host, at.block, at.bytes).value(); }, out);
    const auto copy_out = [&] { at.queue.copy_and_finish(host, at.block, at.bytes).value(); };
    rows.compare("copy_and_finish out", copy_out, out);

    const std::size_t half = at.bytes / 2;
    const std::size_t row_bytes = half / 8;
    void* const second_half = static_cast<std::byte*>(at.block) + half;
    const auto within_by_hand = [&](std::size_t bytes) {
        return at.by_hand(
            "one copy", [&, bytes] { hand.copy(static_cast<std::byte*>(own) + half, own, bytes); });
    };
    finished(
        "copy within a block", [&] { return at.queue.copy(second_half, at.block, half); },
        within_by_hand(half));
    finished(
        "copy of 4 rows within a block",
        [&] { return at.queue.copy({second_half}, {at.block, 2 * row_bytes}, {row_bytes, 4}); },
        within_by_hand(4 * row_bytes));

    const baseline no_command = at.by_hand("an event", [] {}, [&] { hand.wait_for_event(); });
    finished(
        "migrate", [&] { return at.queue.migrate(at.block, at.bytes, umem::location::device); },
        no_command);
    finished(
        "advise", [&] { return at.queue.advise(at.block, at.bytes, Hand::advice); }, no_command);

    constexpr std::uint8_t pattern = 7;
    finished(
        "fill", [&] { return at.queue.fill(at.block, pattern, at.bytes); },
        at.by_hand("a fill", [&] { hand.fill(own, pattern, at.bytes); }));
    copy_out();
    if (at.host.front() != std::byte{pattern} || at.host.back() != std::byte{pattern}) {
        throw std::runtime_error("a copy did not bring back what a fill wrote");
    }
}

template <class Hand>
void time_registration(sheet& rows, const scene<Hand>& at) {
    std::byte* const host = at.host.data();
    const auto unregister = [&] { at.heap.unregister_range(host).value(); };
    const umem::result<void*> on_device = at.heap.register_range(host, at.bytes);
    if (is_refused(on_device)) {
        return;
    }
    rows.time("find_registered", [&] { keep(at.device.find_registered(host)); });
    rows.compare("submit naming a registered range + finish",
                 [&] {
                     const auto command = [&] { return at.command_on(on_device.value()); };
                     at.queue.submit({umem::read_write(host)}, command).value();
                     at.finish();
                 },
                 {"a copy each way by hand", [&] {
                      at.hand.copy(at.scratch.data(), host, at.bytes);
                      at.hand.copy(host, at.scratch.data(), at.bytes);
                      at.hand.finish();
                  }});
    unregister();
    rows.compare(
        "register_range + unregister_range",
        [&] {
            keep(at.heap.register_range(host, at.bytes).value());
            unregister();
        },
        at.driver_allocation());
}

} // namespace bench::width
