// The calls that no policy affects.
#pragma once

#include "scene.hpp"

#include <umem/environment.hpp>
#include <umem/map_table.hpp>
#include <umem/open_default.hpp>

namespace bench::width {

template <class Hand>
void time_handles(sheet& rows, const scene<Hand>& at) {
    rows.time("device adopt + shutdown", [&] { adopt_device(at.hand).shutdown().value(); });
    rows.time("device adopt + abandon", [&] { adopt_device(at.hand).abandon(); });
    rows.time("queue adopt + detach",
              [&] { at.device.adopt(at.hand.other_queue()).value().detach().value(); });
    rows.time("capabilities", [&] { keep(at.device.capabilities()); });
    rows.time("policies", [&] { keep(at.device.policies()); });
    rows.time("with_environment", [&] { keep(umem::with_environment({at.wish}).value()); });
    rows.time("open_default + drop",
              [] { keep(umem::open_default<typename Hand::backend>().value()); });
    rows.time("make_copier + drop", [&] { keep(umem::make_copier(at.device).value()); });
    rows.time("make_map_table + drop", [&] { keep(umem::make_map_table(at.heap).value()); });
    if constexpr (umem::capturing_backend<typename Hand::backend>) {
        rows.time("begin_capture + end_capture", [&] {
            at.queue.begin_capture().value();
            keep(at.queue.end_capture().value());
        });
    }
}

template <class Hand>
void time_map_table(sheet& rows, const scene<Hand>& at) {
    using umem::map;
    const auto table = umem::make_map_table(at.heap).value();
    std::byte* const host = at.host.data();
    const auto enter_and_exit = [&](map flags) {
        return [&, flags] {
            keep(table.enter(at.queue, host, at.bytes, flags).value());
            table.exit(at.queue, host, at.bytes, flags).value();
        };
    };
    const auto upload = [&](std::size_t bytes) {
        at.hand.copy(at.scratch.data(), host, bytes);
        at.hand.finish();
    };

    rows.compare("map_table enter + exit, tofrom", enter_and_exit(map::tofrom),
                 {"a blocking copy each way by hand", [&] {
                      upload(at.bytes);
                      at.hand.copy(host, at.scratch.data(), at.bytes);
                      at.hand.finish();
                  }});
    rows.compare("map_table enter + exit, alloc", enter_and_exit(map::alloc),
                 at.direct_allocation());
    rows.time("map_table associate + disassociate", [&] {
        table.associate(host, at.bytes, at.block).value();
        table.disassociate(host).value();
    });

    keep(table.enter(at.queue, host, at.bytes, map::to).value());
    rows.time("map_table enter + exit, present", enter_and_exit(map::tofrom));
    rows.time("map_table find + device_address", [&] {
        keep(table.find(host));
        keep(table.device_address(host));
    });
    rows.compare("map_table update",
                 [&] { table.update(at.queue, host, at.bytes, map::to).value(); },
                 {"a blocking copy by hand", [&] { upload(at.bytes); }});

    // The same target again would copy nothing.
    auto* const pointer = new (host) std::byte*(host);
    rows.compare("map_table attach",
                 [&] {
                     *pointer = *pointer == host ? host + 1 : host;
                     table.attach(at.queue, pointer).value();
                 },
                 {"a blocking copy by hand", [&] { upload(sizeof(void*)); }});
}

} // namespace bench::width
