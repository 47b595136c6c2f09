// What the whole layer shares, beside what every strict driver has.
#pragma once

#include "../common/state.hpp"
#include "control.hpp"
#include "opencl_api.hpp"

namespace strict {

struct layer_state {
    const cl_icd_dispatch* driver = nullptr;
    bool svm_hidden = false;
};

inline layer_state& layer() {
    return immortal<layer_state>();
}

/// The real driver. Needs no lock.
inline const cl_icd_dispatch& driver() {
    return *layer().driver;
}

} // namespace strict
