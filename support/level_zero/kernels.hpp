#pragma once

#include "../work_shape.hpp"
#include "session.hpp"

#include <support/level_zero/spirv.hpp>

#include <map>
#include <mutex>

namespace support::level_zero {

/// The kernels of support/kernels. Thread-safe. None is marked for indirect access, so whatever
/// one reaches through a stored pointer must have been made resident.
class kernels {
public:
    explicit kernels(const session& owner) {
        auto description = typed<ze_module_desc_t>(ZE_STRUCTURE_TYPE_MODULE_DESC);
        description.format = ZE_MODULE_FORMAT_IL_SPIRV;
        description.inputSize = sizeof kernel_spirv;
        description.pInputModule = reinterpret_cast<const std::uint8_t*>(kernel_spirv);
        ze_module_handle_t made = nullptr;
        check(zeModuleCreate(owner.context(), owner.device(), &description, &made, nullptr),
              has_kernel_spirv ? "zeModuleCreate"
                               : "this build has no kernels for a real GPU, since clang or "
                                 "llvm-spirv was missing, so zeModuleCreate");
        module_.reset(made);
    }

    /// Makes a kernel ahead of its first launch.
    ze_kernel_handle_t prepare(const std::string& entry) {
        const std::lock_guard lock(mutex_);
        owned_kernel& kernel = kernels_[entry];
        if (!kernel) {
            auto description = typed<ze_kernel_desc_t>(ZE_STRUCTURE_TYPE_KERNEL_DESC);
            description.pKernelName = entry.c_str();
            kernel =
                create<owned_kernel>("zeKernelCreate", zeKernelCreate, module_.get(), &description);
        }
        return kernel.get();
    }

    template <class... Arguments>
    [[nodiscard]] ze_result_t launch(ze_command_list_handle_t list, const char* entry,
                                     work_shape items, const Arguments&... arguments) {
        return status_of([&] {
            ze_kernel_handle_t kernel = prepare(entry);
            const std::lock_guard lock(mutex_);
            check(zeKernelSetGroupSize(kernel, items.group_size, 1, 1), "zeKernelSetGroupSize");
            std::uint32_t index = 0;
            (check(zeKernelSetArgumentValue(kernel, index++, sizeof arguments, &arguments),
                   "zeKernelSetArgumentValue"),
             ...);
            const ze_group_count_t groups{items.groups, 1, 1};
            check(zeCommandListAppendLaunchKernel(list, kernel, &groups, nullptr, 0, nullptr),
                  "zeCommandListAppendLaunchKernel");
        });
    }

private:
    std::mutex mutex_;
    owned_module module_;
    std::map<std::string, owned_kernel> kernels_;
};

} // namespace support::level_zero
