#include "hooks.hpp"

namespace strict {

cl_int admit(std::string_view function, call_kind kind) {
    ++state().counts.calls;
    ++state().calls[function];
    if (kind == call_kind::infallible) {
        return CL_SUCCESS;
    }
    device_settings& settings = state().settings;
    if (settings.lost && kind != call_kind::host_only) {
        return CL_OUT_OF_RESOURCES;
    }
    planned_failure& failure = settings.failure;
    if (failure.countdown != 0 && (failure.function.empty() || failure.function == function)) {
        if (--failure.countdown == 0) {
            return failure.code;
        }
    }
    return kind == call_kind::svm && settings.svm_hidden ? CL_INVALID_OPERATION : CL_SUCCESS;
}

} // namespace strict
