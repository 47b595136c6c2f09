#include "hooks.hpp"

namespace strict {

cl_int admit(std::string_view function, call_kind kind) {
    count_call(function);
    if (kind == call_kind::infallible) {
        return CL_SUCCESS;
    }
    if (state().settings.lost && kind != call_kind::host_only) {
        return CL_OUT_OF_RESOURCES;
    }
    if (const auto code = take_failure(function, CL_OUT_OF_HOST_MEMORY)) {
        return *code;
    }
    return kind == call_kind::svm && layer().svm_hidden ? CL_INVALID_OPERATION : CL_SUCCESS;
}

} // namespace strict
