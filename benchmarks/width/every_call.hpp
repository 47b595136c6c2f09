// One benchmark for each policy that a device has, and one for the rest.
#pragma once

#include "backends.hpp"
#include "buffer_calls.hpp"
#include "copy_calls.hpp"
#include "device_calls.hpp"
#include "heap_calls.hpp"
#include "observer_calls.hpp"
#include "ordering_calls.hpp"
#include "standard_interfaces.hpp"

namespace bench::width {

constexpr std::size_t small_bytes = 256;

inline std::size_t large_bytes() {
    return scaled(8 * mib);
}

template <class Hand>
readings time_policy(Hand& hand, const std::string& label, const umem::wish& asked) {
    sheet rows(Hand::name, label);
    // Each group has a new scene, so that what one leaves in a heap is not moved in the next.
    for (const std::size_t bytes : {small_bytes, large_bytes()}) {
        rows.set_size(bytes);
        for (const auto group :
             {time_allocation<Hand>, time_standard_interfaces<Hand>, time_growth<Hand>,
              time_submits<Hand>, time_copies<Hand>, time_registration<Hand>, time_buffers<Hand>}) {
            group(rows, scene(hand, asked, bytes));
        }
    }
    rows.set_size(0);
    for (const auto group : {time_waits<Hand>, time_heap_queries<Hand>}) {
        group(rows, scene(hand, asked, small_bytes));
    }
    return rows.figures();
}

template <class Hand>
readings time_the_rest(Hand& hand) {
    const umem::wish device_only{umem::policy_id::usm, {.kind = umem::usm_kind::device}};
    sheet rows(Hand::name, "any");
    time_handles(rows, scene(hand, device_only, small_bytes));
    time_observers(rows, scene(hand, device_only, small_bytes));
    for (const std::size_t bytes : {small_bytes, large_bytes()}) {
        rows.set_size(bytes);
        time_map_table(rows, scene(hand, device_only, bytes));
    }
    return rows.figures();
}

template <class Hand>
std::string enter_backend() {
    // Leaked, since a driver may be gone by the time static destructors run.
    static auto* const hand = new Hand;
    const auto device = adopt_device(*hand);
    const std::string prefix = std::string(Hand::name) + "/";
    for (const umem::policy_report& offer : device.policies()) {
        if (offer.plan) {
            add_benchmark(prefix + offer.label,
                          [offer] { return time_policy(*hand, offer.label, offer.asked); });
        }
    }
    add_benchmark(prefix + "any", [] { return time_the_rest(*hand); });
    return device.capabilities().name;
}

} // namespace bench::width
