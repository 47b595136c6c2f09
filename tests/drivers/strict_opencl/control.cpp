#include "control.hpp"

#include "state.hpp"

namespace strict {

bool active() {
    cl_uint platforms = 0;
    clGetPlatformIDs(0, nullptr, &platforms); // The loader starts its layers on the first call.
    const std::lock_guard lock{state().mutex};
    return layer().driver != nullptr;
}

void hide_svm(bool hidden) {
    const std::lock_guard lock{state().mutex};
    layer().svm_hidden = hidden;
}

void reset_own_settings() {
    layer().svm_hidden = false;
}

} // namespace strict
