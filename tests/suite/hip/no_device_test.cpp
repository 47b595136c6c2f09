// The real runtime, with its devices hidden.
#include "helpers.hpp"

namespace suite::hip_cases {
namespace {

TEST_CASE("HIP faults: with its devices hidden, adopting gives the runtime's code",
          "[.no-device]") {
    int count = 0;
    const hipError_t expected = hipGetDeviceCount(&count);
    if (expected == hipSuccess) {
        return skip("the runtime has a device");
    }
    const umem::result<device> refused = device::adopt(0);
    REQUIRE_FALSE(static_cast<bool>(refused));
    CHECK(refused.error().driver_code() == expected);
    CHECK_THAT(refused.error().message(), contains_text(hipGetErrorName(expected)));
}

} // namespace
} // namespace suite::hip_cases
