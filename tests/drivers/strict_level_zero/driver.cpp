// Start-up, and what the one driver says of itself.
#include "entry.hpp"

namespace strict::level_zero {
namespace {

std::max_align_t driver_address;

void get_drivers(std::uint32_t* count, ze_driver_handle_t* found) {
    enumerate(1, count, found, [](std::size_t, ze_driver_handle_t& handle) {
        handle = reinterpret_cast<ze_driver_handle_t>(&driver_address);
    });
}

void get_version(ze_driver_handle_t /*driver*/, ze_api_version_t* version) {
    *version = static_cast<ze_api_version_t>(ZE_MAKE_VERSION(1U, api_minor_version()));
}

void describe_driver(ze_driver_handle_t /*driver*/, ze_driver_properties_t* properties) {
    properties->uuid = {};
    properties->driverVersion = 1;
}

void get_extensions(ze_driver_handle_t /*driver*/, std::uint32_t* count,
                    ze_driver_extension_properties_t* extensions) {
    const bool relaxed =
        simulator::device_count() != 0 && simulator::profile_of(0).relaxed_allocation_limits;
    enumerate(relaxed ? 1 : 0, count, extensions, [](std::size_t, auto& extension) {
        extension = {ZE_RELAXED_ALLOCATION_LIMITS_EXP_NAME,
                     ZE_RELAXED_ALLOCATION_LIMITS_EXP_VERSION_1_0};
    });
}

ze_result_t get_extension_function(ze_driver_handle_t /*driver*/, const char* /*name*/,
                                   void** function) {
    *function = nullptr;
    return ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

} // namespace

STRICT_ZE_TABLE(Global, ze_global_dditable_t) {
    // Not through run_call, which needs the profiles that this loads.
    table.pfnInit = [](ze_init_flags_t /*flags*/) {
        const std::lock_guard lock{state().mutex};
        simulator::activate("discrete");
        return ZE_RESULT_SUCCESS;
    };
}

STRICT_ZE_TABLE(Driver, ze_driver_dditable_t) {
    STRICT_ZE_CALL(Driver, Get, get_drivers, host_only, many);
    STRICT_ZE_CALL(Driver, GetApiVersion, get_version, host_only, many);
    STRICT_ZE_CALL(Driver, GetProperties, describe_driver, host_only, many);
    STRICT_ZE_CALL(Driver, GetExtensionProperties, get_extensions, host_only, many);
    STRICT_ZE_CALL(Driver, GetExtensionFunctionAddress, get_extension_function, host_only, many);
}

} // namespace strict::level_zero
