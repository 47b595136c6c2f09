#include "host_costs.hpp"

#include <support/hip/device_choice.hpp>
#include <umem/hip.hpp>

namespace bench::backends {

entrant enter_hip() {
    support::hip::check(hipSetDevice(0), "hipSetDevice");
    return enter_backend(support::hip::properties_of(0).name, [] {
        hipStream_t stream = nullptr; // Lasts as long as the process.
        support::hip::check(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking),
                            "hipStreamCreateWithFlags");
        const auto device = umem::device<umem::hip>::adopt(0).value();
        return std::pair(device, device.adopt(stream).value());
    });
}

} // namespace bench::backends
