#pragma once

#include <hip/hip_runtime_api.h>

#include <functional>

namespace suite::hip_cases {

struct default_stream_report {
    bool is_per_thread_queue = false;
    int value = 0;
};

/// In a file where the null handle is the thread's own stream: adopts that, fills a new int with 1,
/// submits `launch`, and finishes. `finished` runs before umem frees anything.
default_stream_report use_per_thread_default(int ordinal,
                                             const std::function<hipError_t(int*)>& launch,
                                             const std::function<void()>& finished);

} // namespace suite::hip_cases
