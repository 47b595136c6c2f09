// What HIP's own cases share.
#pragma once

#include "../ordering/helpers.hpp"

#include <strict_hip/control.hpp>

#include <initializer_list>
#include <string_view>
#include <vector>

namespace suite::hip_cases {

using ordering::new_int;
using ordering::watched_gate;
using support::hip::on_nvidia;
using umem::errc;
using umem::event_status;
using umem::memory_kind;
using umem::read_write;

// The platform makes one sort of stream for each order.
inline constexpr queue_order non_blocking = queue_order::in_order;
inline constexpr queue_order blocking = queue_order::out_of_order;

inline constexpr hipStream_t null_stream = nullptr;

/// hipStreamLegacy, which older headers lack.
inline hipStream_t legacy_stream() {
    return reinterpret_cast<hipStream_t>(1);
}

/// Replaces the simulated devices until the next rig ends.
struct simulated_devices {
    simulated_devices(std::initializer_list<std::string_view> names) {
        the_session(); // Made on the usual devices, whichever case runs first.
        std::vector<simulator::device_profile> profiles;
        for (const std::string_view name : names) {
            profiles.push_back(simulator::profile_named(name));
        }
        simulator::set_devices(std::move(profiles));
    }
};

/// A rig on the first of some simulated devices.
struct simulated_rig : simulated_devices, rig {
    simulated_rig(std::initializer_list<std::string_view> names) : simulated_devices(names) {}
};

/// A rig that pins registered ranges, unless it is on a real device with XNACK.
struct pinning_rig : simulated_rig {
    pinning_rig() : simulated_rig{"mi300x"} {}

    [[nodiscard]] bool pins() const { return !gpu.capabilities()[memory_kind::system].available; }
};

/// How often `function` is called while `action` runs.
std::size_t calls_during(std::string_view function, auto action) {
    const std::size_t before = strict::calls(function);
    action();
    return strict::calls(function) - before;
}

/// The same, for every function.
std::size_t calls_during(auto action) {
    const std::size_t before = strict::counts().calls;
    action();
    return strict::counts().calls - before;
}

inline some_heap make_pinned_heap(const rig& r, const umem::heap_options& options = {}) {
    return umem::make_heap<umem::PinnedHost>(r.gpu, options).value();
}

inline bool has_managed_memory(const rig& r) {
    return r.gpu.capabilities()[memory_kind::coarse_grain].available;
}

/// Drops the value of a result.
template <class T>
umem::result<void> outcome_of(const umem::result<T>& given) {
    UMEM_TRY(given);
    return {};
}

} // namespace suite::hip_cases
