#include "host_costs.hpp"

#include <common/umem_setup.hpp>

namespace bench::backends {

entrant enter_opencl() {
    return enter_backend<umem::opencl>(session().name(), [] {
        const umem_queue adopted;
        return std::pair(adopted.device, adopted.queue);
    });
}

} // namespace bench::backends
