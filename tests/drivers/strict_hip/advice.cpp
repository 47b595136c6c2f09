// Advice and prefetches, and the attributes of a range that they change.
#include "advice.hpp"

#include "streams.hpp"

#include <algorithm>

namespace strict_hip {
namespace {

struct address_range {
    address_range(const void* start, std::size_t size)
        : first{std::bit_cast<std::uintptr_t>(start)}, last{first + size} {}

    [[nodiscard]] bool covers(address_range other) const {
        return first <= other.first && other.last <= last;
    }
    [[nodiscard]] bool overlaps(address_range other) const {
        return first < other.last && other.first < last;
    }

    std::uintptr_t first;
    std::uintptr_t last;
};

struct hint {
    address_range range;
    hipMemRangeAttribute attribute;
    int value;
};

/// Oldest first.
std::vector<hint>& hints() {
    return strict::immortal<std::vector<hint>>();
}

hipError_t remember(const hint& added) {
    std::erase_if(hints(), [&](const hint& old) {
        return old.attribute == added.attribute && added.range.covers(old.range);
    });
    hints().push_back(added);
    return hipSuccess;
}

int attribute_of(address_range range, hipMemRangeAttribute attribute) {
    const bool is_coherency = attribute == hipMemRangeAttributeCoherencyMode;
    const int none = attribute == hipMemRangeAttributeReadMostly ? 0 : hipInvalidDeviceId;
    const auto latest = std::find_if(hints().rbegin(), hints().rend(), [&](const hint& one) {
        return one.attribute == attribute && one.range.overlaps(range);
    });
    if (latest == hints().rend()) {
        return is_coherency ? int{hipMemRangeCoherencyModeFineGrain} : none;
    }
    if (latest->range.covers(range)) {
        return latest->value;
    }
    return is_coherency ? int{hipMemRangeCoherencyModeIndeterminate} : none;
}

hipError_t check_range(const void* start, std::size_t size, int location) {
    if (location != hipCpuDeviceId && !is_device(location)) {
        return hipErrorInvalidDevice;
    }
    if (start == nullptr || size == 0) {
        return refuse(hipErrorInvalidValue, breach_kind::out_of_range, "has an empty range");
    }
    const int device = location == hipCpuDeviceId ? this_thread().device : location;
    if (!profile(device).managed_memory) {
        return refuse(hipErrorNotSupported, breach_kind::unsupported, "needs a device with HMM");
    }
    const bool valid =
        simulator::validate(this_thread().call, place_of(device), simulator::prefetch{start, size});
    return valid ? hipSuccess : hipErrorInvalidValue;
}

/// Coarse grain in any part makes the host and devices take turns with the whole allocation.
hipError_t set_grain(const void* start, std::size_t size, hipMemRangeCoherencyMode mode) {
    if (const auto holder = simulator::find_allocation(start);
        holder && holder->kind == simulator::memory_kind::shared) {
        holder->exclusive = mode == hipMemRangeCoherencyModeCoarseGrain ||
                            (holder->exclusive && size != holder->size);
    }
    return remember({{start, size}, hipMemRangeAttributeCoherencyMode, mode});
}

hipError_t advise(const void* start, std::size_t size, hipMemoryAdvise advice, int location) {
    const address_range range{start, size};
    switch (advice) {
    case hipMemAdviseSetReadMostly:
        return remember({range, hipMemRangeAttributeReadMostly, 1});
    case hipMemAdviseUnsetReadMostly:
        return remember({range, hipMemRangeAttributeReadMostly, 0});
    case hipMemAdviseSetPreferredLocation:
        return remember({range, hipMemRangeAttributePreferredLocation, location});
    case hipMemAdviseUnsetPreferredLocation:
        return remember({range, hipMemRangeAttributePreferredLocation, hipInvalidDeviceId});
    case hipMemAdviseSetAccessedBy:
        return remember({range, hipMemRangeAttributeAccessedBy, location});
    case hipMemAdviseUnsetAccessedBy:
        return remember({range, hipMemRangeAttributeAccessedBy, hipInvalidDeviceId});
    case hipMemAdviseSetCoarseGrain:
        return set_grain(start, size, hipMemRangeCoherencyModeCoarseGrain);
    case hipMemAdviseUnsetCoarseGrain:
        return set_grain(start, size, hipMemRangeCoherencyModeFineGrain);
    default:
        return hipErrorInvalidValue;
    }
}

} // namespace

void forget_advice(const simulator::allocation& freed) {
    std::erase_if(hints(),
                  [&](const hint& old) { return old.range.overlaps({freed.base, freed.size}); });
}

} // namespace strict_hip

using namespace strict_hip;

hipError_t hipMemAdvise(const void* start, size_t size, hipMemoryAdvise advice, int location) {
    return enter(__func__, [&] {
        if (managed_call_refused()) {
            return hipErrorStreamCaptureUnsupported;
        }
        const hipError_t error = check_range(start, size, location);
        return error != hipSuccess ? error : advise(start, size, advice, location);
    });
}

hipError_t hipMemPrefetchAsync(const void* start, size_t size, int location, hipStream_t handle) {
    return enter_stream(__func__, handle, [&](stream& target) {
        if (version() == rocm::v5_2 && !simulator::overlaps_known_memory(start, size)) {
            return hipErrorInvalidValue;
        }
        if (const hipError_t error = check_range(start, size, location); error != hipSuccess) {
            return error;
        }
        if (const hipError_t error = require_no_capture(target); error != hipSuccess) {
            return error;
        }
        if (version() >= rocm::v7_0 && unsafe_call_refused()) {
            return hipErrorStreamCaptureUnsupported;
        }
        await_running_callbacks();
        if (!submit(target, simulator::prefetch{start, size})) {
            return hipErrorInvalidValue;
        }
        return remember({{start, size}, hipMemRangeAttributeLastPrefetchLocation, location});
    });
}

// Answers with one number, so AccessedBy gives only the device named last.
hipError_t hipMemRangeGetAttribute(void* value, size_t value_size, hipMemRangeAttribute attribute,
                                   const void* start, size_t size) {
    return enter(__func__, [&] {
        if (value_size != sizeof(int) || start == nullptr || size == 0) {
            return hipErrorInvalidValue;
        }
        return answer(static_cast<int*>(value), attribute_of({start, size}, attribute));
    });
}
