#pragma once

#include "scene.hpp"

#include <cstring>

namespace bench::width {

template <class Hand>
void time_buffers(sheet& rows, const scene<Hand>& at) {
    const auto make = [&] { return at.heap.template make_buffer<std::byte>(at.bytes); };
    const auto made = make();
    if (is_refused(made)) {
        return;
    }
    const auto& buffer = made.value();
    rows.compare("make_buffer + drop", [&] { keep(make().value()); }, at.direct_allocation());

    std::vector<std::byte> copied(at.bytes);
    const baseline copy{"allocate + memcpy + deallocate", [&] {
                            void* const block = at.heap.allocate(at.bytes).value();
                            keep(std::memcpy(copied.data(), at.host.data(), at.bytes));
                            at.heap.deallocate(block).value();
                        }};
    rows.compare(
        "make_buffer_from + drop", [&] { keep(at.heap.make_buffer_from(at.host).value()); }, copy);
    rows.compare(
        "make_buffer_over + write_back + drop",
        [&] { at.heap.make_buffer_over(at.host).value().write_back().value(); }, copy);

    const auto submit = [&] {
        const auto command = [&] { return at.command_on(buffer.device_data()); };
        at.queue.submit({umem::read_write(buffer)}, command).value();
    };
    // Either the two sides are one memory, or the whole buffer crosses twice.
    const bool has_two_sides =
        buffer.host(umem::access::write).value().data() != buffer.device_data();
    const driver_block<Hand> pinned(at.hand, {.kind = umem::memory_kind::staging}, at.bytes);
    const baseline trip{"a round trip by hand", [&] {
                            if (has_two_sides) {
                                at.hand.copy(at.scratch.data(), pinned.data(), at.bytes);
                            }
                            at.command_on_device();
                            if (has_two_sides) {
                                at.hand.copy(pinned.data(), at.scratch.data(), at.bytes);
                            }
                            at.hand.finish();
                        }};
    rows.compare(
        "buffer written + submit + read",
        [&] {
            buffer.host(umem::access::write).value()[0] = std::byte{1};
            submit();
            keep(buffer.host(umem::access::read).value()[0]);
        },
        trip);
    rows.time("a view that moves nothing", [&] { keep(buffer.host(umem::access::read).value()); });
    at.finish();
}

} // namespace bench::width
