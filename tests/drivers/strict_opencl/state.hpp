// What the whole layer shares, beside what every strict driver has.
#pragma once

#include "../common/state.hpp"
#include "control.hpp"
#include "opencl_api.hpp"

namespace strict {

bool nvidia_by_default();

struct layer_state {
    const cl_icd_dispatch* driver = nullptr;
    bool svm_hidden = false;
    bool poses_as_nvidia = nvidia_by_default();
    bool holds_maps = false;
    std::size_t held_maps = 0;
    std::condition_variable maps_let_go;
};

inline layer_state& layer() {
    return immortal<layer_state>();
}

/// The real driver. Needs no lock.
inline const cl_icd_dispatch& driver() {
    return *layer().driver;
}

} // namespace strict
