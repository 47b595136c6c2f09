// Makes HIP calls without changing the thread's current device, last error or capture mode.
#pragma once

#include <umem/backend/concept.hpp>
#include <umem/backend/hip/api.hpp>
#include <umem/detail/function_ref.hpp>
#include <umem/detail/threads.hpp>

#include <cstdint>
#include <exception>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

enum class hip_call : std::uint8_t {
    ordinary,
    often_fails, ///< Even on a healthy device.
    per_thread,  ///< It names the calling thread's stream.
};

inline hip_call hip_call_on(hipStream_t stream) {
    return stream == hipStreamPerThread ? hip_call::per_thread : hip_call::ordinary;
}

/// False, with nothing done, if no thread can be started. As a template it would compile
/// `std::thread` again for every HIP call.
[[gnu::cold]] inline bool run_on_new_thread(function_ref<void()> work) {
    std::thread other;
#if defined(__cpp_exceptions)
    try {
        other = std::thread(work);
    } catch (const std::exception&) {
        return false;
    }
#else
    other = std::thread(work);
#endif
    other.join();
    return true;
}

/// No HIP call sets the last error, so the only way to keep a pending one from `calls()` is to run
/// that on another thread.
template <class Calls>
driver_status hip_keeping_error(hip_call sort, Calls calls) {
    driver_status outcome;
    const bool pending = hipPeekAtLastError() != hipSuccess;
    if (pending && sort != hip_call::per_thread &&
        (hip_success_clears_error || sort == hip_call::often_fails) &&
        run_on_new_thread([&] { outcome = calls(); })) [[unlikely]] {
        return outcome;
    }
    outcome = calls();
    if (!pending) {
        static_cast<void>(hipGetLastError());
    }
    return outcome;
}

/// Runs `calls()`, which returns a `driver_status` and never throws, with `device` current. The
/// relaxed capture mode keeps an allocation, a free or a wait from invalidating a capture on any
/// thread.
template <class Calls>
driver_status hip_run(int device, hip_call sort, Calls calls) {
    return hip_keeping_error(sort, [&]() -> driver_status {
        int current = device;
        if (const hipError_t code = hipGetDevice(&current); code != hipSuccess) {
            return {"hipGetDevice", code};
        }
        hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
        if (const hipError_t code = hip_exchange_capture_mode(mode); code != hipSuccess) {
            return {"hipThreadExchangeStreamCaptureMode", code};
        }
        driver_status outcome{"hipSetDevice",
                              current == device ? hipSuccess : hipSetDevice(device)};
        if (outcome.code == 0) {
            outcome = calls();
            static_cast<void>(current == device ? hipSuccess : hipSetDevice(current));
        }
        static_cast<void>(hip_exchange_capture_mode(mode));
        return outcome;
    });
}

inline result<void> hip_checked(driver_status outcome) {
    return checked(outcome.call, outcome.code, hip_code_name);
}

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
