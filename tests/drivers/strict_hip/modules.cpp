// Any image loads, and holds the kernels that tests have registered.
#include "streams.hpp"

namespace strict_hip {
namespace {

struct loaded_module {
    int device = 0;
    std::vector<hipFunction_t> functions{};
};

struct module_function {
    int device = 0;
    std::shared_ptr<const simulator::kernel> code;
};

struct module_tables {
    simulator::handle_table<hipModule_t, loaded_module> modules;
    simulator::handle_table<hipFunction_t, module_function> functions;
};

module_tables& loaded() {
    return strict::immortal<module_tables>();
}

hipError_t launch_kernel(stream& target, hipFunction_t handle, std::size_t items, void** values) {
    using enum simulator::memory_kind;
    const auto function = loaded().functions.find(this_thread().call, handle);
    if (!function) {
        return hipErrorInvalidHandle;
    }
    if (function->device != target.device) {
        return refuse(hipErrorInvalidHandle, breach_kind::wrong_context,
                      "has a kernel and a stream of different devices");
    }
    if (items == 0 || (values == nullptr && !function->code->parameters.empty())) {
        return hipErrorInvalidValue;
    }
    simulator::launch what{function->code, {}, items, {host, device, shared, registered}};
    for (const simulator::parameter& expected : function->code->parameters) {
        const auto* bytes = static_cast<const std::byte*>(values[what.arguments.size()]);
        what.arguments.emplace_back(bytes, bytes + expected.size);
    }
    return enqueue(target, std::move(what));
}

} // namespace
} // namespace strict_hip

using namespace strict_hip;

hipError_t hipModuleLoadData(hipModule_t* made, const void* image) {
    return enter(__func__, [&] {
        if (made == nullptr || image == nullptr) {
            return hipErrorInvalidValue;
        }
        const loaded_module added{this_thread().device};
        return answer(made, loaded().modules.add(std::make_shared<loaded_module>(added)));
    });
}

hipError_t hipModuleUnload(hipModule_t handle) {
    return enter(__func__, call_kind::infallible, [&] {
        const auto doomed = take(loaded().modules, handle);
        if (!doomed) {
            return hipErrorInvalidHandle;
        }
        for (hipFunction_t function : doomed->functions) {
            loaded().functions.remove(function);
        }
        return hipSuccess;
    });
}

hipError_t hipModuleGetFunction(hipFunction_t* found, hipModule_t handle, const char* name) {
    return enter(__func__, [&] {
        const auto holder = loaded().modules.find(this_thread().call, handle);
        if (!holder || found == nullptr || name == nullptr) {
            return hipErrorInvalidValue;
        }
        const module_function added{holder->device, simulator::find_kernel(name)};
        if (!added.code) {
            return hipErrorNotFound;
        }
        *found = loaded().functions.add(std::make_shared<module_function>(added));
        holder->functions.push_back(*found);
        return hipSuccess;
    });
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned /*shared_bytes*/, hipStream_t handle,
                                 void** values, void** packed_values) {
    return enter_stream(__func__, handle, [&](stream& target) {
        const auto items = std::size_t{grid_x} * grid_y * grid_z * block_x * block_y * block_z;
        return packed_values == nullptr ? launch_kernel(target, function, items, values)
                                        : hipErrorNotSupported;
    });
}
