// Where a driver starts. It holds strict::state().mutex around every use of this header,
// memory.hpp and queue.hpp. It counts its own calls, blocking calls, markers, barriers and events.
#pragma once

#include "../common/state.hpp"
#include "kernel.hpp"
#include "profile.hpp"

namespace simulator {

/// Makes strict::active() true. `default_profiles` applies unless UMEM_SIMULATOR is set.
void activate(std::string_view default_profiles);

std::size_t device_count();
/// The first device's profile stands in for that of a device that is gone.
const device_profile& profile_of(std::size_t device);
/// The profile's limit, or strict::set_max_alloc_size's if that is lower.
std::size_t max_allocation(std::size_t device);

/// Grows with each strict::reset(), so that a driver can tell when its own settings have lapsed.
std::uint64_t reset_count();

/// Null if no test has registered it.
std::shared_ptr<const kernel> find_kernel(std::string_view name);

/// Where a queue runs, or whom memory belongs to.
struct place {
    std::size_t device = 0;
    const void* context = nullptr; ///< Any value that tells contexts apart.
};

} // namespace simulator
