// The lost-store case. examine.hpp says what a Rig is.
#pragma once

#include "shared_ints.hpp"

namespace info {

inline three_ints three_ints_at(const void* address) {
    const auto* numbers = static_cast<const int*>(address);
    return {numbers[0], numbers[1], numbers[2]};
}

/// `run_and_wait` takes a launch, which takes the address that kernels use for `value`.
stores_seen store_three_times(auto& rig, int& value, const auto& run_and_wait) {
    stores_seen seen;
    const auto notes = rig.make_notes();
    for (int place = 0; int& read : seen.host_read) {
        value = place + 1;
        run_and_wait([&](int* on_device) {
            return rig.note_and_add(on_device, notes, place, place == 1 ? 100 : 0);
        });
        read = value;
        ++place;
    }
    seen.device_saw = rig.read(notes);
    return seen;
}

stores_seen check_without_umem(auto& rig) {
    const auto memory = rig.allocate_plain();
    int* value = static_cast<int*>(memory.get());
    return store_three_times(rig, *value, [&](const auto& launch) { rig.wait(launch(value)); });
}

stores_seen check_policy(auto& rig, const umem::wish& asked) {
    const shared_ints value(rig.device, rig.queue, asked, 1);
    return store_three_times(rig, value.on_host()[0],
                             [&](const auto& launch) { value.round_trip(launch); });
}

} // namespace info
