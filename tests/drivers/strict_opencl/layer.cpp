// The two functions that the OpenCL loader looks for in a layer.
#include "hooks.hpp"
#include "query.hpp"

extern "C" {

[[gnu::visibility("default")]] cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name,
                                                                 size_t param_value_size,
                                                                 void* param_value,
                                                                 size_t* param_value_size_ret) {
    if (param_name != CL_LAYER_API_VERSION) {
        return CL_INVALID_VALUE;
    }
    return strict::query{param_value_size, param_value, param_value_size_ret}
        .answer<cl_layer_api_version>(CL_LAYER_API_VERSION_100);
}

[[gnu::visibility("default")]] cl_int CL_API_CALL
clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
            const cl_icd_dispatch** layer_dispatch_ret) {
    constexpr cl_uint entries = sizeof(cl_icd_dispatch) / sizeof(void*);
    if (num_entries < entries || target_dispatch == nullptr || num_entries_ret == nullptr ||
        layer_dispatch_ret == nullptr) {
        return CL_INVALID_VALUE;
    }
    const std::lock_guard lock{strict::state().mutex};
    strict::layer().driver = target_dispatch;

    static cl_icd_dispatch table = *target_dispatch;
    strict::hook_device(table);
    strict::hook_queues(table);
    strict::hook_events(table);
    strict::hook_svm_lifetime(table);
    strict::hook_svm_commands(table);
    strict::hook_kernels(table);
    strict::hook_buffer_objects(table);
    strict::hook_buffers(table);
    strict::hook_rect_commands(table);

    *num_entries_ret = entries;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
}
