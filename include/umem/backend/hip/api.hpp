// What differs between HIP's platforms and versions.
#pragma once

#include <umem/backend/hip/backend.hpp>
#include <umem/detail/errors.hpp>

#include <cstdint>
#include <string_view>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

inline constexpr bool hip_on_nvidia = UMEM_HIP_ON_NVIDIA != 0;

/// Before 7.0, even a call that succeeds replaces the thread's last error.
inline constexpr bool hip_success_clears_error = !hip_on_nvidia && HIP_VERSION_MAJOR < 7;

inline std::string_view hip_code_name(int code) {
    return hipGetErrorName(static_cast<hipError_t>(code));
}

inline bool hip_is_legacy(hipStream_t stream) {
    return reinterpret_cast<std::uintptr_t>(stream) == 1; // Older headers do not name it.
}

/// AMD's per-thread calls take `hipStreamLegacy` for the thread's stream too.
inline hipStream_t hip_canonical(hipStream_t stream) {
    if (UMEM_HIP_NULL_IS_PER_THREAD == 0) {
        return hip_is_legacy(stream) ? nullptr : stream;
    }
    return stream == nullptr || (hip_is_legacy(stream) && !hip_on_nvidia) ? hipStreamPerThread
                                                                          : stream;
}

/// True for a handle that means a stream of the current device.
inline bool hip_is_builtin(hipStream_t stream) {
    return stream == nullptr || hip_is_legacy(stream) || stream == hipStreamPerThread;
}

// The NVIDIA platform's headers give these two only to nvcc, if at all.

inline hipError_t hip_exchange_capture_mode(hipStreamCaptureMode& mode) {
#if UMEM_HIP_ON_NVIDIA
    return hipCUDAErrorTohipError(cudaThreadExchangeStreamCaptureMode(&mode));
#else
    return hipThreadExchangeStreamCaptureMode(&mode);
#endif
}

/// The null stream counts as capturing while a blocking stream is.
inline driver_status hip_is_capturing(hipStream_t stream, bool& capturing) {
    hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
#if UMEM_HIP_ON_NVIDIA
    const hipError_t code = hipCUDAErrorTohipError(cudaStreamIsCapturing(stream, &status));
#else
    const hipError_t code = hipStreamIsCapturing(stream, &status);
#endif
    capturing = code == hipErrorStreamCaptureImplicit || status != hipStreamCaptureStatusNone;
    return {"hipStreamIsCapturing", capturing ? hipSuccess : code};
}

inline driver_status hip_query(hipEvent_t event, bool& ended) {
    const hipError_t code = hipEventQuery(event);
    ended = code == hipSuccess;
    return {"hipEventQuery", code == hipErrorNotReady ? hipSuccess : code};
}

// ROCm 5.2's headers rename this call to a per-thread form that its library does not export. The
// plain one does the same, since umem names the thread's stream itself.
#pragma push_macro("hipEventRecord")
#if UMEM_HIP_NULL_IS_PER_THREAD && !UMEM_HIP_ON_NVIDIA && HIP_VERSION_MAJOR < 6
#undef hipEventRecord
extern "C" hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream);
#endif
inline driver_status hip_record(hipEvent_t event, hipStream_t stream) {
    return {"hipEventRecord", hipEventRecord(event, stream)};
}
#pragma pop_macro("hipEventRecord")

inline driver_status hip_create_stream(hipStream_t& stream) {
    return {"hipStreamCreateWithFlags", hipStreamCreateWithFlags(&stream, hipStreamNonBlocking)};
}

/// Leaves `device` as it is where the runtime cannot tell.
inline hipError_t hip_device_of([[maybe_unused]] hipStream_t stream, [[maybe_unused]] int& device) {
#if !UMEM_HIP_ON_NVIDIA
    device = hipGetStreamDeviceId(stream);
    return device < 0 ? hipErrorInvalidHandle : hipSuccess;
#elif CUDART_VERSION >= 12080
    // CUDA forbids the question during a capture.
    bool capturing = false;
    const auto asked = static_cast<hipError_t>(hip_is_capturing(stream, capturing).code);
    return asked != hipSuccess || capturing
               ? asked
               : hipCUDAErrorTohipError(cudaStreamGetDevice(stream, &device));
#else
    return hipSuccess;
#endif
}

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
