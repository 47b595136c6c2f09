#pragma once

#include <umem/backend/common_capabilities.hpp>
#include <umem/backend/hip/thread_state.hpp>

#include <span>
#include <string_view>

namespace umem::detail::inline UMEM_HIP_NAMESPACE {

struct hip_facts {
    hipDeviceProp_t properties{};
    int native_atomics = 0;
    int runtime_version = HIP_VERSION;
};

inline result<hip_facts> hip_read_facts(int device) {
    hip_facts facts;
    const driver_status read = hip_keeping_error(hip_call::often_fails, [&]() -> driver_status {
        int count = 0;
        if (const hipError_t code = hipGetDeviceCount(&count); code != hipSuccess || count == 0) {
            return {"hipGetDeviceCount", code != hipSuccess ? code : hipErrorNoDevice};
        }
        static_cast<void>(hipRuntimeGetVersion(&facts.runtime_version));
        const hipError_t code = hipGetDeviceProperties(&facts.properties, device);
#if UMEM_HIP_ON_NVIDIA
        cudaDeviceGetAttribute(&facts.native_atomics, cudaDevAttrHostNativeAtomicSupported, device);
#elif HIP_VERSION_MAJOR >= 6
        facts.native_atomics = facts.properties.hostNativeAtomicSupported;
#endif
        return {"hipGetDeviceProperties", code};
    });
    UMEM_TRY(hip_checked(read));
    return facts;
}

/// Whether managed memory migrates. Without HMM it is pinned host memory, and takes no hints.
inline bool hip_migrates(const hipDeviceProp_t& properties) {
    return !hip_on_nvidia && properties.managedMemory != 0;
}

/// ROCm 5 never sets `integrated`, and puts that fact in another field.
inline bool hip_is_integrated(const hipDeviceProp_t& properties) {
    return properties.integrated != 0 || (!hip_on_nvidia && HIP_VERSION_MAJOR < 6 &&
                                          properties.pageableMemoryAccessUsesHostPageTables != 0);
}

inline capabilities hip_capabilities(const hip_facts& facts, bool alone) {
    const hipDeviceProp_t& properties = facts.properties;
    capabilities offered{.name = properties.name,
                         .max_allocation_bytes = properties.totalGlobalMem,
                         .total_bytes = properties.totalGlobalMem,
                         .integrated = hip_is_integrated(properties)};
    // AMD's kernel driver stops every queue while it cannot reach a pinned page.
    offered.protection = hip_on_nvidia ? page_protection::while_idle : page_protection::never;
    const bool mapped = properties.canMapHostMemory != 0;
    const bool atomics = facts.native_atomics != 0;
    offered[memory_kind::staging] = {.available = true, .concurrent = true};
    offered[memory_kind::fine_grain] = {mapped, mapped, mapped && atomics};
    offered[memory_kind::usm_host] = offered[memory_kind::fine_grain];
    offered[memory_kind::noncoherent_host].available = mapped;
    offered[memory_kind::device].available = alone || mapped;
    offered.device_kind_is_shared = !alone;
    offered[memory_kind::usm_device].available = alone;

    // On NVIDIA, memory that migrates on demand can hang the device. Where it migrates without
    // concurrent access, the host may touch none of it while any kernel runs.
    const bool live = hip_migrates(properties) && properties.concurrentManagedAccess != 0;
    const bool managed = live || (!hip_on_nvidia && !hip_migrates(properties));
    offered[memory_kind::coarse_grain].available = managed;
    offered[memory_kind::usm_shared] = {managed, live, live && atomics};
    const bool xnack =
        !hip_on_nvidia && properties.pageableMemoryAccess != 0 &&
        std::string_view(properties.gcnArchName).find("xnack+") != std::string_view::npos;
    offered[memory_kind::system] = {xnack, xnack, xnack && atomics};
    return offered;
}

/// `stream` is canonical. Fails unless it is on one of `devices`.
inline result<queue_traits> hip_queue_traits(hipStream_t stream, std::span<const int> devices) {
    queue_traits traits{.implicit = implicit_order::blocking, .max_fill_pattern = 4};
    if (stream == hipStreamPerThread) {
        traits.threads = queue_threads::adopter;
        return traits;
    }
    if (hip_is_builtin(stream)) {
        traits.implicit = implicit_order::default_queue;
        return traits;
    }
    unsigned flags = 0;
    int device = devices.front();
    UMEM_TRY(hip_checked(hip_run(device, hip_call::often_fails, [&]() -> driver_status {
        const hipError_t code = hipStreamGetFlags(stream, &flags);
        return code != hipSuccess
                   ? driver_status{"hipStreamGetFlags", code}
                   : driver_status{"hipGetStreamDeviceId", hip_device_of(stream, device)};
    })));
    if (std::find(devices.begin(), devices.end(), device) == devices.end()) {
        return error(errc::invalid_argument,
                     join("the stream belongs to another device, number ", device, ": ",
                          hip_code_name(hipErrorInvalidDevice), " (", int{hipErrorInvalidDevice},
                          ")"),
                     hipErrorInvalidDevice);
    }
    // The null stream is the first device's.
    if ((flags & hipStreamNonBlocking) != 0 || device != devices.front()) {
        traits.implicit = implicit_order::none;
    }
    return traits;
}

} // namespace umem::detail::inline UMEM_HIP_NAMESPACE
