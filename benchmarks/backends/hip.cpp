#include "host_costs.hpp"

#include <support/hip/device_choice.hpp>
#include <umem/hip.hpp>

namespace bench::backends {

entrant enter_hip() {
    // UMEM_DEVICE is for OpenCL here.
    const int first = support::hip::choose_device("");
    return enter_backend<umem::hip>(support::hip::properties_of(first).name, [first] {
        hipStream_t stream = nullptr; // Lasts as long as the process.
        support::hip::check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking),
                            "hipStreamCreateWithFlags");
        const auto device = umem::device<umem::hip>::adopt(first).value();
        return std::pair(device, device.adopt(stream).value());
    });
}

} // namespace bench::backends
