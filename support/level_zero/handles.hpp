// Owning Level Zero handles and error checks.
#pragma once

#include "../owned.hpp"

#include <level_zero/ze_api.h>

#include <sstream>
#include <stdexcept>

namespace support::level_zero {

class failure : public std::runtime_error {
public:
    failure(ze_result_t status, const std::string& text) : runtime_error(text), status_(status) {}

    [[nodiscard]] ze_result_t status() const { return status_; }

private:
    ze_result_t status_;
};

/// Throws a `failure`, naming `call`, unless `status` is success.
inline void check(ze_result_t status, const char* call) {
    if (status != ZE_RESULT_SUCCESS) {
        std::ostringstream text;
        text << call << " failed with Level Zero error " << std::showbase << std::hex << status;
        throw failure(status, text.str());
    }
}

/// Turns a failure of `work` back into its status.
ze_result_t status_of(const auto& work) {
    try {
        work();
        return ZE_RESULT_SUCCESS;
    } catch (const failure& failed) {
        return failed.status();
    }
}

/// For clean-up. A test may have left a failure planned, which strikes only once.
ze_result_t despite_planned_failure(const auto& call) {
    return call() == ZE_RESULT_SUCCESS ? ZE_RESULT_SUCCESS : call();
}

/// A descriptor or a query's result: zeroed but for its type.
template <class Structure>
Structure typed(ze_structure_type_t type) {
    Structure made{};
    made.stype = type;
    return made;
}

/// Calls a function whose last parameter receives a new handle.
template <class Owned>
Owned create(const char* call, auto function, auto... arguments) {
    typename Owned::pointer handle = nullptr;
    check(function(arguments..., &handle), call);
    return Owned(handle);
}

using owned_context = owned<ze_context_handle_t, zeContextDestroy>;
using owned_queue = owned<ze_command_queue_handle_t, zeCommandQueueDestroy>;
using owned_list = owned<ze_command_list_handle_t, zeCommandListDestroy>;
using owned_fence = owned<ze_fence_handle_t, zeFenceDestroy>;
using owned_event_pool = owned<ze_event_pool_handle_t, zeEventPoolDestroy>;
using owned_event = owned<ze_event_handle_t, zeEventDestroy>;
using owned_module = owned<ze_module_handle_t, zeModuleDestroy>;
using owned_kernel = owned<ze_kernel_handle_t, zeKernelDestroy>;

struct memory_releaser {
    void operator()(void* memory) const { zeMemFree(context, memory); }

    ze_context_handle_t context = nullptr;
};

using owned_memory = std::unique_ptr<void, memory_releaser>;

inline constexpr std::uint64_t forever = UINT64_MAX;

} // namespace support::level_zero
