#include "advice.hpp"
#include "streams.hpp"

namespace strict_hip {
namespace {

using simulator::memory_kind;

constexpr std::size_t hip_alignment = 256;

/// The flags of live pinned memory, by allocation.
std::map<std::uint64_t, unsigned>& host_flags() {
    return strict::immortal<std::map<std::uint64_t, unsigned>>();
}

simulator::memory_request request_for(memory_kind kind, std::size_t size) {
    return {.kind = kind,
            .owner = place_of(this_thread().device),
            .size = size,
            .alignment = hip_alignment,
            .all_devices = kind != memory_kind::device};
}

hipError_t allocate_memory(void** made, memory_kind kind, std::size_t size, bool exclusive) {
    if (answer(made, nullptr) != hipSuccess) {
        return hipErrorInvalidValue;
    }
    if (size == 0) {
        return kind == memory_kind::shared ? hipErrorInvalidValue : hipSuccess;
    }
    simulator::memory_request request = request_for(kind, size);
    request.exclusive = exclusive;
    const bool fits = size <= simulator::max_allocation(request.owner.device);
    const auto allocated = fits ? simulator::allocate(request) : nullptr;
    return allocated ? answer(made, allocated->base) : hipErrorOutOfMemory;
}

/// Flags that say nothing of coherence follow HIP_HOST_COHERENT, which is off by default.
bool is_coherent(unsigned flags) {
    constexpr unsigned coherent =
        hipHostMallocCoherent | hipHostMallocMapped | hipHostMallocNumaUser;
    return (flags & hipHostMallocNonCoherent) == 0 && (flags == 0 || (flags & coherent) != 0);
}

hipError_t allocate_pinned(void** made, std::size_t size, unsigned flags) {
    constexpr unsigned both = hipHostMallocCoherent | hipHostMallocNonCoherent;
    if ((flags & both) == both) {
        return hipErrorInvalidValue;
    }
    const bool concurrent = is_coherent(flags) && profile(this_thread().device).host.concurrent;
    const hipError_t result = allocate_memory(made, memory_kind::host, size, !concurrent);
    if (result == hipSuccess && size != 0) {
        host_flags()[simulator::find_allocation(*made)->id] = flags;
    }
    return result;
}

hipError_t register_memory(void* start, std::size_t size, unsigned flags) {
    constexpr unsigned known_flags = 0xF;
    if (start == nullptr || size == 0 || (flags & ~known_flags) != 0) {
        return hipErrorInvalidValue;
    }
    if (simulator::find_allocation(start)) {
        return refuse(hipErrorHostMemoryAlreadyRegistered, breach_kind::invalid_call,
                      "is given known memory, which AMD's runtime accepts and then confuses");
    }
    if (simulator::overlaps_known_memory(start, size)) {
        return hipErrorHostMemoryAlreadyRegistered;
    }
    simulator::memory_request request = request_for(memory_kind::registered, size);
    request.host_address = start;
    const auto registered = simulator::allocate(request);
    if (!registered) {
        return hipErrorOutOfMemory;
    }
    host_flags()[registered->id] = flags;
    return hipSuccess;
}

/// Waits for every stream of the owning device, and for those of no other.
hipError_t free_memory(void* start, const std::set<memory_kind>& kinds, hipError_t if_unknown) {
    const auto doomed = simulator::find_for_free(this_thread().call, start);
    if (!doomed) {
        return if_unknown;
    }
    if (!kinds.contains(doomed->kind)) {
        return refuse(if_unknown, breach_kind::bad_free, "is given another kind of memory");
    }
    static_cast<void>(wait_for(ends_of_device(static_cast<int>(doomed->owner.device))));
    forget_advice(*doomed);
    host_flags().erase(doomed->id);
    simulator::release(this_thread().call, doomed);
    return hipSuccess;
}

hipError_t enter_unsafe(const char* call, call_kind kind, const std::function<hipError_t()>& work) {
    return enter(call, kind,
                 [&] { return unsafe_call_refused() ? hipErrorStreamCaptureUnsupported : work(); });
}

simulator::allocation_ptr find_pinned(const void* pointer) {
    auto found = simulator::find_allocation(pointer);
    return found && host_flags().contains(found->id) ? found : nullptr;
}

} // namespace
} // namespace strict_hip

using namespace strict_hip;

hipError_t hipMalloc(void** made, size_t size) {
    return enter_unsafe(__func__, call_kind::fallible,
                        [&] { return allocate_memory(made, memory_kind::device, size, false); });
}

hipError_t hipHostMalloc(void** made, size_t size, unsigned flags) {
    return enter_unsafe(__func__, call_kind::fallible,
                        [&] { return allocate_pinned(made, size, flags); });
}

hipError_t hipMallocManaged(void** made, size_t size, unsigned flags) {
    return enter(__func__, [&] {
        if (managed_call_refused()) {
            return hipErrorStreamCaptureUnsupported;
        }
        if (flags != hipMemAttachGlobal && flags != hipMemAttachHost) {
            return hipErrorInvalidValue;
        }
        const bool concurrent = profile(this_thread().device).shared.concurrent;
        return allocate_memory(made, memory_kind::shared, size, !concurrent);
    });
}

hipError_t hipHostRegister(void* start, size_t size, unsigned flags) {
    return enter_unsafe(__func__, call_kind::fallible,
                        [&] { return register_memory(start, size, flags); });
}

hipError_t hipFree(void* start) {
    return enter_unsafe(__func__, call_kind::infallible, [&] {
        return start == nullptr ? hipSuccess
                                : free_memory(start, {memory_kind::device, memory_kind::shared},
                                              hipErrorInvalidValue);
    });
}

hipError_t hipHostFree(void* start) {
    return enter_unsafe(__func__, call_kind::infallible, [&] {
        return start == nullptr ? hipSuccess
                                : free_memory(start, {memory_kind::host}, hipErrorInvalidValue);
    });
}

hipError_t hipHostUnregister(void* start) {
    return enter_unsafe(__func__, call_kind::infallible, [&] {
        if (const auto found = find_pinned(start); found && found->host_address != start) {
            return refuse(hipErrorHostMemoryNotRegistered, breach_kind::bad_free,
                          "is not given the address that was registered");
        }
        return free_memory(start, {memory_kind::registered}, hipErrorHostMemoryNotRegistered);
    });
}

hipError_t hipHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
    return enter(__func__, [&] {
        const auto found = find_pinned(on_host);
        if (!found || flags != 0) {
            return hipErrorInvalidValue;
        }
        const void* start = found->host_address != nullptr ? found->host_address : found->base;
        return answer(on_device, found->base + (static_cast<const std::byte*>(on_host) -
                                                static_cast<const std::byte*>(start)));
    });
}

hipError_t hipHostGetFlags(unsigned* flags, void* on_host) {
    return enter(__func__, [&] {
        const auto found = find_pinned(on_host);
        return found ? answer(flags, host_flags().at(found->id)) : hipErrorInvalidValue;
    });
}
