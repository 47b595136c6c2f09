#include "kernels.hpp"

#include "devices.hpp"

namespace strict::level_zero {
namespace {

void create_module(ze_context_handle_t owner, ze_device_handle_t device,
                   const ze_module_desc_t* description, ze_module_handle_t* made,
                   ze_module_build_log_handle_t* log) {
    require_type(description->stype, ZE_STRUCTURE_TYPE_MODULE_DESC);
    if (log != nullptr) {
        *log = nullptr;
    }
    *made = add(module{.where = place_of(owner, device)});
}

void destroy_module(ze_module_handle_t handle) {
    remove<module>(handle);
}

void create_kernel(ze_module_handle_t from, const ze_kernel_desc_t* description,
                   ze_kernel_handle_t* made) {
    require_type(description->stype, ZE_STRUCTURE_TYPE_KERNEL_DESC);
    simulator::launch settings{.code = simulator::find_kernel(description->pKernelName)};
    if (!settings.code) {
        throw refusal{ZE_RESULT_ERROR_INVALID_KERNEL_NAME};
    }
    settings.arguments.resize(settings.code->parameters.size());
    *made = add(kernel{.settings = std::move(settings), .parent = new_child_of<module>(from)});
}

void destroy_kernel(ze_kernel_handle_t handle) {
    remove<kernel>(handle)->users.expect_none("a kernel");
}

void set_group_size(ze_kernel_handle_t handle, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
    const std::size_t items = std::size_t{x} * y * z;
    if (items == 0) {
        throw refusal{ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION};
    }
    find<kernel>(handle)->settings.items = items;
}

void set_argument(ze_kernel_handle_t handle, std::uint32_t index, std::size_t size,
                  const void* value) {
    simulator::launch& settings = find<kernel>(handle)->settings;
    if (index >= settings.arguments.size()) {
        throw refusal{ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX};
    }
    if (size != settings.code->parameters[index].size) {
        throw refusal{ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE};
    }
    settings.arguments[index].assign(size, std::byte{0});
    if (value != nullptr) {
        std::memcpy(settings.arguments[index].data(), value, size);
    }
}

void set_indirect_access(ze_kernel_handle_t handle, ze_kernel_indirect_access_flags_t flags) {
    using simulator::memory_kind;
    std::set<memory_kind>& kinds = find<kernel>(handle)->settings.indirect;
    kinds.clear();
    for (const auto& [flag, kind] :
         {std::pair{ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST, memory_kind::host},
          std::pair{ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE, memory_kind::device},
          std::pair{ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED, memory_kind::shared}}) {
        if ((flags & flag) != 0) {
            kinds.insert(kind);
        }
    }
}

} // namespace

simulator::launch kernel::launch_of(const ze_group_count_t& groups) const {
    if (std::ranges::any_of(settings.arguments, [](const auto& bytes) { return bytes.empty(); })) {
        refuse(ZE_RESULT_ERROR_INVALID_ARGUMENT, breach_kind::invalid_call, "launches ",
               settings.code->name, " with an argument that was never set");
    }
    simulator::launch made = settings;
    made.items *= std::size_t{groups.groupCountX} * groups.groupCountY * groups.groupCountZ;
    return made;
}

STRICT_ZE_TABLE(Module, ze_module_dditable_t) {
    STRICT_ZE_CALL(Module, Create, create_module, fallible, many);
    STRICT_ZE_CALL(Module, Destroy, destroy_module, infallible, one);
}

STRICT_ZE_TABLE(Kernel, ze_kernel_dditable_t) {
    STRICT_ZE_CALL(Kernel, Create, create_kernel, fallible, many);
    STRICT_ZE_CALL(Kernel, Destroy, destroy_kernel, infallible, one);
    STRICT_ZE_CALL(Kernel, SetGroupSize, set_group_size, host_only, one);
    STRICT_ZE_CALL(Kernel, SetArgumentValue, set_argument, host_only, one);
    STRICT_ZE_CALL(Kernel, SetIndirectAccess, set_indirect_access, host_only, one);
}

} // namespace strict::level_zero
