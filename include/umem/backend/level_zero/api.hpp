// The names of Level Zero's codes, and what all of its calls share.
#pragma once

#include <umem/backend/level_zero/backend.hpp>
#include <umem/detail/errors.hpp>

#include <cstdint>
#include <string_view>

namespace umem::detail {

/// The codes that memory calls, lists, events and launches return.
constexpr std::string_view ze_code_name(int code) {
#define UMEM_NAME(name)                                                                            \
    case name:                                                                                     \
        return #name
    switch (code) {
        UMEM_NAME(ZE_RESULT_NOT_READY);
        UMEM_NAME(ZE_RESULT_ERROR_DEVICE_LOST);
        UMEM_NAME(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
        UMEM_NAME(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        UMEM_NAME(ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET);
        UMEM_NAME(ZE_RESULT_ERROR_UNINITIALIZED);
        UMEM_NAME(ZE_RESULT_ERROR_UNSUPPORTED_VERSION);
        UMEM_NAME(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
        UMEM_NAME(ZE_RESULT_ERROR_INVALID_ARGUMENT);
        UMEM_NAME(ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
        UMEM_NAME(ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE);
        UMEM_NAME(ZE_RESULT_ERROR_INVALID_NULL_POINTER);
        UMEM_NAME(ZE_RESULT_ERROR_INVALID_SIZE);
        UMEM_NAME(ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
        UMEM_NAME(ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT);
        UMEM_NAME(ZE_RESULT_ERROR_INVALID_SYNCHRONIZATION_OBJECT);
        UMEM_NAME(ZE_RESULT_ERROR_INVALID_ENUMERATION);
        UMEM_NAME(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
        UMEM_NAME(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX);
        UMEM_NAME(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
        UMEM_NAME(ZE_RESULT_ERROR_INVALID_COMMAND_LIST_TYPE);
        UMEM_NAME(ZE_RESULT_ERROR_OVERLAPPING_REGIONS);
        UMEM_NAME(ZE_RESULT_ERROR_UNKNOWN);
    default:
        return "code";
    }
#undef UMEM_NAME
}

constexpr bool ze_means_lost(int code) {
    return code == ZE_RESULT_ERROR_DEVICE_LOST || code == ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET;
}

inline result<void> ze_checked(const char* call, ze_result_t code) {
    if (ze_means_lost(code)) {
        return driver_error(errc::device_lost, call, ze_code_name(code), code);
    }
    return checked(call, code, ze_code_name);
}

/// A zeroed structure of the given type.
template <class Structure>
Structure ze_blank(ze_structure_type_t type) {
    Structure made{};
    made.stype = type;
    return made;
}

/// An asynchronous immediate list in the queue group `ordinal`.
inline driver_status ze_create_list(ze_context_handle_t context, ze_device_handle_t device,
                                    std::uint32_t ordinal, ze_command_list_handle_t& list) {
    auto wanted = ze_blank<ze_command_queue_desc_t>(ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC);
    wanted.ordinal = ordinal;
    wanted.mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS;
    return {"zeCommandListCreateImmediate",
            zeCommandListCreateImmediate(context, device, &wanted, &list)};
}

/// Runs each step, which returns a `driver_status`, until one fails.
template <class... Steps>
driver_status ze_in_turn(Steps... steps) {
    driver_status outcome;
    static_cast<void>((((outcome = steps()).code == 0) && ...));
    return outcome;
}

} // namespace umem::detail
