#include "host_costs.hpp"

#include <support/level_zero/session.hpp>
#include <umem/level_zero.hpp>

namespace bench::backends {

entrant enter_level_zero() {
    namespace ze = support::level_zero;
    // The context and the lists last as long as the process.
    static const auto* const opened = new ze::session(ze::choose_device(""));
    // A list without the flag is in order too, as long as the callables append nothing.
    const bool has_flag = opened->info().api_minor_version >= ze::in_order_since;
    const auto description =
        ze::queue_description(opened->compute_group(), has_flag ? ze::in_order_flag : 0);
    return enter_backend<umem::level_zero>(opened->info().name, [&] {
        const auto list =
            umem::level_zero_queue::in_order(opened->make_immediate_list(description).release());
        const auto device =
            umem::device<umem::level_zero>::adopt(opened->context(), opened->device()).value();
        return std::pair(device, device.adopt(list).value());
    });
}

} // namespace bench::backends
