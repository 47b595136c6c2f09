#include "../common/twin_pages.hpp"
#include "streams.hpp"

#include <hip/hip_version.h>

#include <array>

namespace strict_hip {
namespace {

hipDeviceProp_t properties_of(int ordinal) {
    const simulator::device_profile& device = profile(ordinal);
    hipDeviceProp_t shown{};
    device.name.copy(shown.name, sizeof shown.name - 1);
    device.architecture.copy(shown.gcnArchName, sizeof shown.gcnArchName - 1);
    shown.totalGlobalMem = strict::twin_pages::arena_size;
    shown.memPitch = pitch_limit(ordinal);
    shown.canMapHostMemory = 1;
    shown.managedMemory = device.managed_memory ? 1 : 0;
    shown.concurrentManagedAccess = device.managed_memory && device.shared.concurrent ? 1 : 0;
    shown.pageableMemoryAccess = device.system.access ? 1 : 0;
    // ROCm 5 never sets `integrated`, and reports that fact in another field.
    (version() >= rocm::v6_4 ? shown.integrated : shown.pageableMemoryAccessUsesHostPageTables) =
        device.integrated ? 1 : 0;
#if HIP_VERSION_MAJOR >= 6
    shown.hostNativeAtomicSupported = device.host.concurrent_atomic ? 1 : 0;
#endif
    return shown;
}

hipError_t get_attribute(int* value, hipDeviceAttribute_t attribute, int device) {
    const hipDeviceProp_t shown = properties_of(device);
    switch (attribute) {
    case hipDeviceAttributeIntegrated:
        return answer(value, shown.integrated);
    case hipDeviceAttributeCanMapHostMemory:
        return answer(value, shown.canMapHostMemory);
    case hipDeviceAttributeManagedMemory:
        return answer(value, shown.managedMemory);
    case hipDeviceAttributeConcurrentManagedAccess:
        return answer(value, shown.concurrentManagedAccess);
    case hipDeviceAttributeDirectManagedMemAccessFromHost:
        return answer(value, shown.directManagedMemAccessFromHost);
    case hipDeviceAttributePageableMemoryAccess:
        return answer(value, shown.pageableMemoryAccess);
    case hipDeviceAttributePageableMemoryAccessUsesHostPageTables:
        return answer(value, shown.pageableMemoryAccessUsesHostPageTables);
    case hipDeviceAttributeHostNativeAtomicSupported:
        return version() >= rocm::v6_4
                   ? answer(value, profile(device).host.concurrent_atomic ? 1 : 0)
                   : hipErrorInvalidValue;
    default:
        return hipErrorInvalidValue;
    }
}

} // namespace
} // namespace strict_hip

using namespace strict_hip;

hipError_t hipInit(unsigned flags) {
    return enter(__func__, [&] { return flags == 0 ? hipSuccess : hipErrorInvalidValue; });
}

hipError_t hipRuntimeGetVersion(int* number) {
    return enter(__func__, call_kind::infallible, [&] {
        constexpr std::array numbers{50'200'000, 50'700'000, 60'400'000, 70'000'000};
        return answer(number, numbers.at(static_cast<std::size_t>(version())));
    });
}

hipError_t hipGetDeviceCount(int* count) {
    static_cast<void>(answer(count, 0)); // Stands if the call fails.
    return enter(__func__, call_kind::host_only,
                 [&] { return answer(count, static_cast<int>(simulator::device_count())); });
}

hipError_t hipGetDevice(int* device) {
    return enter(__func__, call_kind::host_only,
                 [&] { return answer(device, this_thread().device); });
}

hipError_t hipSetDevice(int device) {
    return enter(__func__, call_kind::host_only, [&] {
        return is_device(device) ? answer(&this_thread().device, device) : hipErrorInvalidDevice;
    });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
    return enter("hipGetDeviceProperties", [&] { // From ROCm 6 on, a macro renames the function.
        return is_device(device) ? answer(properties, properties_of(device))
                                 : hipErrorInvalidDevice;
    });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
    return enter(__func__, [&] {
        return is_device(device) ? get_attribute(value, attribute, device) : hipErrorInvalidDevice;
    });
}

hipError_t hipDeviceSynchronize() {
    return enter(__func__, [] {
        if (version() >= rocm::v6_4 && ruins_every_capture()) {
            return hipErrorStreamCaptureUnsupported;
        }
        return wait_for(ends_of_device(this_thread().device));
    });
}
