// Null and foreign handles get an error that names the cause.
#include "../ordering/helpers.hpp"

namespace suite::ordering {
namespace {

TEST_CASE("Null handles are refused") {
    const rig r;
    check_error(device::adopt(nullptr, r.session.driver.device()), errc::invalid_argument,
                "context is null");
    check_error(device::adopt(r.session.driver.context(), nullptr), errc::invalid_argument,
                "device is null");
    check_error(r.gpu.adopt(nullptr), errc::invalid_argument, "queue is null");
}

TEST_CASE("A queue of another context is refused") {
    const rig r;
    const support::opencl_session another;
    check_error(r.gpu.adopt(another.make_queue().get()), errc::invalid_argument, "another context");
}

TEST_CASE("A list of devices that is empty or holds null is refused", "[policies]") {
    const rig r;
    const std::array<cl_device_id, 2> ids{r.session.driver.device(), nullptr};
    check_error(device::adopt(r.session.driver.context(), ids), errc::invalid_argument, "null");
    const std::array twice{ids[0], ids[0]};
    check_error(device::adopt(r.session.driver.context(), twice), errc::invalid_argument, "twice");
    check_error(device::adopt(r.session.driver.context(), std::span(ids).first(0)),
                errc::invalid_argument, "empty");
}

} // namespace
} // namespace suite::ordering
