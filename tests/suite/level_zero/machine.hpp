// A fixture whose case chooses the simulated device and the sort of each queue.
#pragma once

#include "../rig.hpp"

#include <simulator/control.hpp>

namespace suite::level_zero_cases {

namespace ze = support::level_zero;
using ze::stream_sort;

inline constexpr std::uint32_t headers_minor_version = ZE_MINOR_VERSION(ZE_API_VERSION_CURRENT);

/// The chosen device, as it describes itself now.
inline ze::session describe_again() {
    const ze::session& chosen = the_session().driver;
    return {ze::describe(chosen.info().driver, chosen.device()), chosen};
}

struct machine {
    /// The device as it is, real or not.
    machine() : session(describe_again()) {}

    /// Two simulated devices, of which umem gets the first.
    explicit machine(const simulator::device_profile& profile)
        : session((simulator::set_devices({profile, profile}), describe_again())) {}
    explicit machine(std::string_view profile) : machine(simulator::profile_named(profile)) {}

    queue_handle make_native(stream_sort sort, std::optional<std::uint32_t> ordinal = {}) {
        return natives.emplace_back(session, sort, ordinal).handle();
    }

    queue make_queue(stream_sort sort = stream_sort::immediate,
                     std::optional<std::uint32_t> ordinal = {}) {
        return gpu.adopt(make_native(sort, ordinal)).value();
    }

    template <template <class> class Policy = umem::CoarseGrainMapped>
    [[nodiscard]] umem::basic_heap<backend>
    make_heap(const umem::heap_options& options = {}) const {
        return umem::make_heap<Policy>(gpu, options).value();
    }

    [[nodiscard]] const ze::device_info& info() const { return session.driver.info(); }

    strict_audit audit;
    platform::session session;
    std::deque<platform::native_queue> natives;
    device gpu = adopt_device(session.arguments()).value();
};

/// Runs the case on each sort of queue that the device has.
inline stream_sort any_sort(const machine& m) {
    const stream_sort sort =
        GENERATE(stream_sort::immediate, stream_sort::regular, stream_sort::in_order);
    const bool has_it =
        sort != stream_sort::in_order || m.info().api_minor_version >= ze::in_order_since;
    return has_it ? sort : stream_sort::immediate;
}

/// How often `action` made the call.
std::size_t calls_during(std::string_view function, const auto& action) {
    const std::size_t before = strict::calls(function);
    action();
    return strict::calls(function) - before;
}

inline ze_memory_type_t type_of(const machine& m, const void* pointer) {
    auto found = ze::typed<ze_memory_allocation_properties_t>(
        ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
    must_succeed(zeMemGetAllocProperties(m.session.driver.context(), pointer, &found, nullptr));
    return found.type;
}

template <class T>
void check_driver_error(const umem::result<T>& outcome, umem::errc code, ze_result_t driver_code,
                        const std::string& text) {
    check_error(outcome, code, text);
    CHECK(outcome.error().driver_code() == static_cast<int>(driver_code));
}

} // namespace suite::level_zero_cases
