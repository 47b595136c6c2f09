// Owning HIP handles and error checks.
#pragma once

#include "nvidia_graphs.hpp"

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <type_traits>

namespace support::hip {

#ifdef __HIP_PLATFORM_NVIDIA__
inline constexpr bool on_nvidia = true;
#else
inline constexpr bool on_nvidia = false;
#endif

/// Throws std::runtime_error, naming `call`, unless `status` is hipSuccess.
inline void check(hipError_t status, const char* call) {
    if (status != hipSuccess) {
        throw std::runtime_error(std::string(call) + " failed with " + hipGetErrorName(status));
    }
}

// Not support::owned: on NVIDIA these calls are static, so as template arguments they would give
// each file its own types.
struct destroyer {
    void operator()(hipStream_t stream) const { std::ignore = hipStreamDestroy(stream); }
    void operator()(hipEvent_t event) const { std::ignore = hipEventDestroy(event); }
    void operator()(hipModule_t loaded) const { std::ignore = hipModuleUnload(loaded); }
    void operator()(hipGraph_t graph) const { std::ignore = hipGraphDestroy(graph); }
    void operator()(hipGraphExec_t graph) const { std::ignore = hipGraphExecDestroy(graph); }
    void operator()(std::byte* pinned) const { std::ignore = hipHostFree(pinned); }
};

template <class Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, destroyer>;

/// Makes a device current for a scope.
class scoped_device {
public:
    explicit scoped_device(int ordinal) {
        check(hipGetDevice(&before_), "hipGetDevice");
        check(hipSetDevice(ordinal), "hipSetDevice");
    }
    scoped_device(const scoped_device&) = delete;
    scoped_device& operator=(const scoped_device&) = delete;
    ~scoped_device() { std::ignore = hipSetDevice(before_); }

private:
    int before_ = 0;
};

} // namespace support::hip
