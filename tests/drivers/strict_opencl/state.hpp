// What the whole layer shares, beside what every strict driver has.
#pragma once

#include "../common/state.hpp"
#include "control.hpp"
#include "opencl_api.hpp"

namespace strict {

bool nvidia_by_default();

inline constexpr unsigned newest_version = 30;

struct layer_state {
    const cl_icd_dispatch* driver = nullptr;
    bool svm_hidden = false;
    unsigned version = newest_version;
    bool embedded = false;
    bool poses_as_nvidia = nvidia_by_default();
    bool reads_early = false;
    bool holds_allocations = false;
    std::size_t held_allocations = 0;
    bool holds_maps = false;
    std::size_t held_maps = 0;
    std::condition_variable let_go;
};

inline layer_state& layer() {
    return immortal<layer_state>();
}

/// It bounds alignments and fill patterns.
inline std::size_t largest_type() {
    return layer().embedded ? sizeof(cl_int16) : sizeof(cl_long16);
}

/// The real driver. Needs no lock.
inline const cl_icd_dispatch& driver() {
    return *layer().driver;
}

} // namespace strict
