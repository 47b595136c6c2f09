// Lists the Level Zero GPUs, and makes a context and an immediate list on one.
#pragma once

#include <umem/backend/level_zero/backend.hpp>
#include <umem/backend/level_zero/inspect.hpp>
#include <umem/detail/device_choice.hpp>

#include <algorithm>
#include <concepts>
#include <vector>

namespace umem::detail {

// A template, so that a file that opens no device compiles none of it.
template <std::same_as<level_zero> Backend>
struct device_finder<Backend> {
    using found = found_device<ze_driver_handle_t, ze_device_handle_t>;

    static constexpr const char* driver_name = "Level Zero";

    static result<std::vector<found>> list() {
        const ze_result_t code = zeInit(ZE_INIT_FLAG_GPU_ONLY);
        if (code == ZE_RESULT_ERROR_UNINITIALIZED) {
            return fail_with(errc::no_device, static_cast<int>(code),
                             "there is no Level Zero device: ",
                             ze_checked("zeInit", code).error().message().c_str());
        }
        UMEM_TRY(ze_checked("zeInit", code));
        const auto drivers = ze_list("zeDriverGet", ze_driver_handle_t{}, zeDriverGet);
        UMEM_TRY(drivers);
        std::vector<found> devices;
        for (ze_driver_handle_t driver : drivers.value()) {
            const auto ids = ze_devices_of(driver);
            UMEM_TRY(ids);
            for (ze_device_handle_t id : ids.value()) {
                found& next = devices.emplace_back(found{{.is_gpu = true}, driver, id});
                ze_facts facts{.devices = {id}};
                if (const result<capabilities> offered = ze_read_device(id, facts)) {
                    next.name = offered.value().name;
                    next.flaw =
                        compute_group(facts) == facts.groups.size() ? "it runs no kernels" : "";
                } else {
                    next.note(offered.error());
                }
            }
        }
        return devices;
    }

    static result<void> create(const found& on, ze_context_handle_t& context,
                               level_zero_queue& queue) {
        ze_facts facts{.devices = {on.id}};
        UMEM_TRY(ze_read_groups(on.id, facts));
        const auto plain = ze_blank<ze_context_desc_t>(ZE_STRUCTURE_TYPE_CONTEXT_DESC);
        UMEM_TRY(ze_checked("zeContextCreate", zeContextCreate(on.platform, &plain, &context)));
        const driver_status made = ze_create_list(context, on.id, compute_group(facts), queue.list);
        return ze_checked(made.call, static_cast<ze_result_t>(made.code));
    }

    static void destroy(ze_device_handle_t /*id*/, ze_context_handle_t context,
                        const level_zero_queue& queue) {
        if (queue.list != nullptr) {
            zeCommandListDestroy(queue.list);
        }
        if (context != nullptr) {
            zeContextDestroy(context);
        }
    }

private:
    /// The number of groups, if none computes.
    static std::uint32_t compute_group(const ze_facts& facts) {
        const auto first = std::find_if(facts.groups.begin(), facts.groups.end(), [](auto group) {
            return (group.flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE) != 0;
        });
        return static_cast<std::uint32_t>(first - facts.groups.begin());
    }
};

} // namespace umem::detail
