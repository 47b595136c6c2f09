// The case that umem exists for, through every kind of wait.
#pragma once

#include "rig.hpp"

#include <umem/copier.hpp>

#include <array>
#include <vector>

namespace suite {

struct way_to_wait {
    const char* name;
    void (*wait)(const rig&);
};

inline const std::array<way_to_wait, 14> ways_to_wait{{
    {"guard", [](const rig& r) { const umem::sync_guard guard{r.main}; }},
    {"guard of two", [](const rig& r) { const umem::sync_guard guard{r.make_queue(), r.main}; }},
    {"guard of a range", [](const rig& r) { const umem::sync_guard guard{std::vector{r.main}}; }},
    {"guard of the device", [](const rig& r) { const umem::sync_guard guard{r.gpu}; }},
    {"guard.finish", [](const rig& r) { umem::sync_guard{r.main}.finish().value(); }},
    {"queue.finish", [](const rig& r) { r.main.finish().value(); }},
    {"device.finish", [](const rig& r) { r.gpu.finish().value(); }},
    {"event.wait", [](const rig& r) { r.main.record().value().wait().value(); }},
    {"event.status",
     [](const rig& r) {
         const event end = r.main.record().value();
         while (end.status().value() != umem::event_status::done) {
         }
     }},
    {"blocking copy",
     [](const rig& r) {
         const int from = 7;
         int to = 0;
         r.main.copy_and_finish(&to, &from, sizeof to).value();
         CHECK(to == from);
     }},
    {"staged copy",
     [](const rig& r) {
         const device_heap source = r.make_device_heap();
         const umem::copier_options ring{
             .threads = 1, .piece_bytes = 4 * kib, .min_staged_bytes = 1};
         int to = 0;
         umem::make_copier(r.gpu, ring)
             .value()
             .copy(r.main, &to, new_ints(source), sizeof to)
             .value();
     }},
    {"the finish of a queue that waits for its event",
     [](const rig& r) {
         const queue follower = r.make_queue();
         follower.wait_for(r.main.record().value()).value();
         follower.finish().value();
     }},
    {"already waited",
     [](const rig& r) {
         drain_unseen(r.main);
         r.main.already_waited().value();
     }},
    {"a stranger's wait, once the heap is idle",
     [](const rig& r) {
         r.main.finish_without_remap().value();
         r.make_queue().finish().value();
     }},
}};

/// Runs the case with each wait, with and without a use list. Kernels see `value` at `on_device`.
inline void check_no_store_is_lost(const rig& r, int* value, int* on_device) {
    const bool named = GENERATE(false, true);
    const way_to_wait way = GENERATE(from_range(ways_to_wait));
    CAPTURE(named, way.name);
    const platform::buffer notes(r.session, 3 * sizeof(int));

    const auto store_and_launch = [&](int stored, int amount) {
        *value = stored;
        const auto launch = [&] {
            return launch_kernel(r.main, "note_and_add", 1, {}, on_device, notes.argument(),
                                 stored - 1, amount);
        };
        (named ? r.main.submit({umem::read_write(value)}, launch) : r.main.submit(launch)).value();
        way.wait(r);
    };
    store_and_launch(1, 0);
    store_and_launch(2, 100);
    CHECK(*value == 102);
    store_and_launch(3, 0);
    CHECK(*value == 3);

    CHECK(read_notes<3>(r.main, notes) == std::array{1, 2, 3});
}

} // namespace suite
