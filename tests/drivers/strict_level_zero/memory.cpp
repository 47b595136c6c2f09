// Contexts, allocations and residency.
#include "devices.hpp"

#include <simulator/memory.hpp>

#include <bit>

namespace strict::level_zero {
namespace {

using simulator::memory_kind;

void create_context(ze_driver_handle_t /*driver*/, const ze_context_desc_t* description,
                    ze_context_handle_t* made) {
    require_type(description->stype, ZE_STRUCTURE_TYPE_CONTEXT_DESC);
    *made = add(context{});
}

void destroy_context(ze_context_handle_t handle) {
    remove<context>(handle);
}

void get_context_status(ze_context_handle_t handle) {
    find<context>(handle);
}

simulator::allocation_ptr require_range(ze_context_handle_t owner, void* start, std::size_t size) {
    simulator::allocation_ptr found = simulator::require_range(this_call(), owner, start, size);
    if (!found) {
        throw refusal{ZE_RESULT_ERROR_INVALID_ARGUMENT};
    }
    return found;
}

/// Residency is kept for whole allocations, so a part of one does not count.
void make_resident(ze_context_handle_t owner, ze_device_handle_t device, void* start,
                   std::size_t size) {
    const simulator::place where = place_of(owner, device);
    const simulator::allocation_ptr found = require_range(owner, start, size);
    if (size == found->size) {
        found->resident_on.insert(where.device);
    }
}

void evict(ze_context_handle_t owner, ze_device_handle_t device, void* start, std::size_t size) {
    const simulator::place where = place_of(owner, device);
    require_range(owner, start, size)->resident_on.erase(where.device);
}

/// Checks a descriptor, and says whether it lifts the limit on size.
bool relaxes_limit(const auto& description, ze_structure_type_t wanted) {
    require_type(description.stype, wanted);
    const auto* relaxed =
        static_cast<const ze_relaxed_allocation_limits_exp_desc_t*>(description.pNext);
    if (relaxed == nullptr) {
        return false;
    }
    require_type(relaxed->stype, ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC);
    if (!simulator::profile_of(0).relaxed_allocation_limits) {
        refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, breach_kind::unsupported,
               "asks for relaxed limits, which the driver does not offer");
    }
    return (relaxed->flags & ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE) != 0;
}

void* allocate(simulator::memory_request request, bool relaxed) {
    if (request.size == 0 ||
        (!relaxed && request.size > simulator::max_allocation(request.owner.device))) {
        throw refusal{ZE_RESULT_ERROR_UNSUPPORTED_SIZE};
    }
    if (request.alignment != 0 && !std::has_single_bit(request.alignment)) {
        throw refusal{ZE_RESULT_ERROR_UNSUPPORTED_ALIGNMENT};
    }
    request.alignment = std::max(request.alignment, alignof(std::max_align_t));
    const simulator::allocation_ptr made =
        request.size <= device_memory_bytes ? simulator::allocate(request) : nullptr;
    if (!made) {
        throw refusal{request.kind == memory_kind::host ? ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY
                                                        : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY};
    }
    return made->base;
}

void allocate_host(ze_context_handle_t owner, const ze_host_mem_alloc_desc_t* description,
                   std::size_t size, std::size_t alignment, void** made) {
    *made = allocate({.kind = memory_kind::host,
                      .owner = place_of(owner, device_handle(0)),
                      .size = size,
                      .alignment = alignment,
                      .exclusive = !simulator::profile_of(0).host.concurrent},
                     relaxes_limit(*description, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC));
}

void allocate_device(ze_context_handle_t owner, const ze_device_mem_alloc_desc_t* description,
                     std::size_t size, std::size_t alignment, ze_device_handle_t device,
                     void** made) {
    *made = allocate({.kind = memory_kind::device,
                      .owner = place_of(owner, device),
                      .size = size,
                      .alignment = alignment,
                      .all_devices = false},
                     relaxes_limit(*description, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC));
}

void allocate_shared(ze_context_handle_t owner, const ze_device_mem_alloc_desc_t* for_device,
                     const ze_host_mem_alloc_desc_t* for_host, std::size_t size,
                     std::size_t alignment, ze_device_handle_t device, void** made) {
    const simulator::place where = place_of(owner, device != nullptr ? device : device_handle(0));
    const simulator::device_profile& profile = simulator::profile_of(where.device);
    const simulator::capabilities offered =
        device != nullptr ? profile.shared : profile.cross_device_shared;
    if (!offered.access) {
        refuse(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE, breach_kind::unsupported,
               "asks for a kind of shared memory that the device cannot access");
    }
    require_type(for_host->stype, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
    *made = allocate({.kind = memory_kind::shared,
                      .owner = where,
                      .size = size,
                      .alignment = alignment,
                      .exclusive = !offered.concurrent,
                      .all_devices = profile.cross_device_shared.access},
                     relaxes_limit(*for_device, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC));
}

void free_memory(ze_context_handle_t owner, void* pointer) {
    find<context>(owner);
    const simulator::allocation_ptr found = simulator::find_for_free(this_call(), pointer);
    if (!found) {
        throw refusal{ZE_RESULT_ERROR_INVALID_ARGUMENT};
    }
    require_context(owner, found->owner.context, "memory");
    simulator::release(this_call(), found);
}

/// Null for memory that the context does not know.
simulator::allocation_ptr known_to(ze_context_handle_t owner, const void* pointer) {
    find<context>(owner);
    const simulator::allocation_ptr found = simulator::find_allocation(pointer);
    return found && found->owner.context == owner ? found : nullptr;
}

void describe(ze_context_handle_t owner, const void* pointer,
              ze_memory_allocation_properties_t* properties, ze_device_handle_t* device) {
    clear(*properties, ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES);
    const simulator::allocation_ptr found = known_to(owner, pointer);
    if (!found) {
        return;
    }
    const bool on_host = found->kind == memory_kind::host;
    properties->id = found->id;
    properties->type = on_host                              ? ZE_MEMORY_TYPE_HOST
                       : found->kind == memory_kind::device ? ZE_MEMORY_TYPE_DEVICE
                                                            : ZE_MEMORY_TYPE_SHARED;
    if (device != nullptr) {
        *device = on_host ? nullptr : device_handle(found->owner.device);
    }
}

void get_range(ze_context_handle_t owner, const void* pointer, void** base, std::size_t* size) {
    const simulator::allocation_ptr found = known_to(owner, pointer);
    if (!found) {
        throw refusal{ZE_RESULT_ERROR_INVALID_ARGUMENT};
    }
    if (base != nullptr) {
        *base = found->base;
    }
    if (size != nullptr) {
        *size = found->size;
    }
}

} // namespace

STRICT_ZE_TABLE(Context, ze_context_dditable_t) {
    STRICT_ZE_CALL(Context, Create, create_context, fallible, many);
    STRICT_ZE_CALL(Context, Destroy, destroy_context, infallible, one);
    STRICT_ZE_CALL(Context, GetStatus, get_context_status, fallible, many);
    STRICT_ZE_CALL(Context, MakeMemoryResident, make_resident, fallible, many);
    STRICT_ZE_CALL(Context, EvictMemory, evict, fallible, many);
}

STRICT_ZE_TABLE(Mem, ze_mem_dditable_t) {
    STRICT_ZE_CALL(Mem, AllocHost, allocate_host, fallible, many);
    STRICT_ZE_CALL(Mem, AllocDevice, allocate_device, fallible, many);
    STRICT_ZE_CALL(Mem, AllocShared, allocate_shared, fallible, many);
    STRICT_ZE_CALL(Mem, Free, free_memory, infallible, many);
    STRICT_ZE_CALL(Mem, GetAllocProperties, describe, host_only, many);
    STRICT_ZE_CALL(Mem, GetAddressRange, get_range, host_only, many);
}

} // namespace strict::level_zero
