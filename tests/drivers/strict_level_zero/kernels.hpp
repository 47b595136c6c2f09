#pragma once

#include "objects.hpp"
#include "pending.hpp"

namespace strict::level_zero {

/// Holds every kernel that is registered with the simulator, whatever code it was made from.
struct module {
    using handle = ze_module_handle_t;

    simulator::place where;
    std::size_t children = 0;
};

struct kernel {
    using handle = ze_kernel_handle_t;

    /// With the arguments as they are now. Refuses the call if one is not set.
    [[nodiscard]] simulator::launch launch_of(const ze_group_count_t& groups) const;

    simulator::launch settings; ///< Its `items` are those of one group.
    std::shared_ptr<module> parent;
    pending_jobs users{};
};

} // namespace strict::level_zero
