#include "hooks.hpp"

namespace strict {
namespace {

/// Some 1.2 drivers have SVM, and say so.
unsigned first_version_with(std::string_view function, call_kind kind) {
    if (function == "clEnqueueSVMMigrateMem") {
        return 21;
    }
    const bool from_two = function == "clCreateCommandQueueWithProperties" ||
                          (kind == call_kind::svm && layer().svm_hidden);
    return from_two ? 20 : 0;
}

} // namespace

cl_int admit(std::string_view function, call_kind kind) {
    count_call(function);
    if (layer().version < first_version_with(function, kind)) {
        report(breach_kind::unsupported, function, " is newer than the device's OpenCL");
        return CL_INVALID_OPERATION;
    }
    if (kind == call_kind::svm && layer().held_allocations != 0) {
        report(breach_kind::concurrent_call, function, " overlaps an allocation or a free");
    }
    if (kind == call_kind::infallible) {
        return CL_SUCCESS;
    }
    if (state().settings.lost && kind != call_kind::host_only) {
        return CL_OUT_OF_RESOURCES;
    }
    if (const auto code = take_failure(function, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES)) {
        return *code;
    }
    return kind == call_kind::svm && layer().svm_hidden ? CL_INVALID_OPERATION : CL_SUCCESS;
}

} // namespace strict
