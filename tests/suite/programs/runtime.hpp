// What the programs in this folder hold of umem. Nothing here throws unless exceptions are on.
#pragma once

#include "../taking_turns.hpp"

namespace suite::programs {

struct runtime {
    device gpu;
    suite::queue queue;
    coarse_heap heap;
};

inline runtime open_runtime(const device_arguments& chosen, queue_handle native) {
    const device gpu = adopt_device(chosen).value();
    return {gpu, gpu.adopt(native).value(), coarse_heap::make(gpu, {}).value()};
}

} // namespace suite::programs
