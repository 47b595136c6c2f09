// What can be known of the caller's lists and queues. The calls of later API versions are in
// templates, which compile to nothing where the headers lack them.
#pragma once

#include <umem/backend/level_zero/inspect.hpp>

#include <algorithm>
#include <bit>
#include <optional>

namespace umem::detail {

/// Leaves `device` as it is before API 1.9, or if there is no list.
template <class List>
driver_status ze_read_list_device(List list, const ze_facts& facts, ze_device_handle_t& device) {
    if constexpr (requires { zeCommandListGetDeviceHandle(list, nullptr); }) {
        if (list != nullptr && facts.version >= ZE_MAKE_VERSION(1, 9)) {
            return {"zeCommandListGetDeviceHandle", zeCommandListGetDeviceHandle(list, &device)};
        }
    }
    return {};
}

/// Sets the list's device and ordinal where API 1.9 can tell.
template <class List>
result<void> ze_check_list(List list, const ze_facts& facts, ze_device_handle_t& device,
                           std::optional<std::uint32_t>& ordinal) {
    if constexpr (requires { zeCommandListIsImmediate(list, nullptr); }) {
        if (facts.version >= ZE_MAKE_VERSION(1, 9)) {
            ze_bool_t immediate = 0;
            ze_context_handle_t context = nullptr;
            UMEM_TRY(
                ze_checked("zeCommandListIsImmediate", zeCommandListIsImmediate(list, &immediate)));
            UMEM_TRY(ze_checked("zeCommandListGetContextHandle",
                                zeCommandListGetContextHandle(list, &context)));
            UMEM_TRY(ze_checked("zeCommandListGetDeviceHandle",
                                zeCommandListGetDeviceHandle(list, &device)));
            UMEM_TRY(ze_checked("zeCommandListGetOrdinal",
                                zeCommandListGetOrdinal(list, &ordinal.emplace())));
            if (immediate == 0) {
                return ze_foreign("the list is not immediate, so adopt the queue that executes it");
            }
            if (context != facts.context) {
                return ze_foreign("the list belongs to another context");
            }
        }
    }
    return {};
}

template <class List>
result<void> ze_read_list_mode(List list, const ze_facts& facts, queue_traits& traits) {
    if constexpr (requires { zeCommandListImmediateGetFlags(list, nullptr); }) {
        if (facts.version >= ZE_MAKE_VERSION(1, 17)) {
            constexpr ze_command_queue_flags_t in_order_flag = ZE_BIT(1); // Older headers lack it.
            ze_command_queue_flags_t flags = 0;
            UMEM_TRY(ze_checked("zeCommandListImmediateGetFlags",
                                zeCommandListImmediateGetFlags(list, &flags)));
            ze_command_queue_mode_t mode{};
            UMEM_TRY(ze_checked("zeCommandListImmediateGetMode",
                                zeCommandListImmediateGetMode(list, &mode)));
            traits.in_order = (flags & in_order_flag) != 0;
            traits.synchronous = mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
        }
    }
    return {};
}

template <class Queue>
result<void> ze_read_queue_mode(Queue queue, const ze_facts& facts, queue_traits& traits) {
    if constexpr (requires { zeCommandQueueGetMode(queue, nullptr); }) {
        if (facts.version >= ZE_MAKE_VERSION(1, 17)) {
            ze_command_queue_mode_t mode{};
            UMEM_TRY(ze_checked("zeCommandQueueGetMode", zeCommandQueueGetMode(queue, &mode)));
            traits.synchronous = mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
        }
    }
    return {};
}

template <class Queue>
result<void> ze_check_ordinal(Queue queue, const ze_facts& facts, std::uint32_t given) {
    if constexpr (requires { zeCommandQueueGetOrdinal(queue, nullptr); }) {
        if (facts.version >= ZE_MAKE_VERSION(1, 9)) {
            std::uint32_t actual = 0;
            UMEM_TRY(
                ze_checked("zeCommandQueueGetOrdinal", zeCommandQueueGetOrdinal(queue, &actual)));
            if (actual != given) {
                return fail(errc::invalid_argument, "the queue's ordinal is ", actual, ", not ",
                            given);
            }
        }
    }
    return {};
}

inline result<queue_traits> ze_queue_traits(const level_zero_queue& adopted,
                                            const ze_facts& facts) {
    if (adopted == level_zero_queue{}) {
        return fail(errc::invalid_argument, "the queue is null");
    }
    queue_traits traits{.in_order = adopted.is_in_order};
    ze_device_handle_t device = adopted.device;
    std::optional<std::uint32_t> ordinal;
    if (adopted.list != nullptr) {
        traits.threads = queue_threads::one_at_a_time;
        UMEM_TRY(ze_check_list(adopted.list, facts, device, ordinal));
        UMEM_TRY(ze_read_list_mode(adopted.list, facts, traits));
    } else if (device == nullptr && facts.devices.size() > 1) {
        return fail(errc::invalid_argument, "among several devices, a regular queue needs its own");
    } else {
        ordinal = adopted.ordinal;
        UMEM_TRY(ze_check_ordinal(adopted.queue, facts, adopted.ordinal));
        UMEM_TRY(ze_read_queue_mode(adopted.queue, facts, traits));
    }
    if (device != nullptr &&
        std::find(facts.devices.begin(), facts.devices.end(), device) == facts.devices.end()) {
        return ze_foreign("the queue belongs to another device");
    }
    std::size_t pattern = facts.max_fill_pattern;
    if (ordinal && facts.devices.size() == 1) {
        if (*ordinal >= facts.groups.size()) {
            return fail(errc::invalid_argument, "the ordinal is ", *ordinal,
                        ", but the device has ", facts.groups.size(), " queue groups");
        }
        pattern = facts.groups[*ordinal].maxMemoryFillPatternSize;
    }
    traits.max_fill_pattern = std::bit_floor(std::clamp<std::size_t>(pattern, 1, 128));
    return traits;
}

} // namespace umem::detail
