// Foreign and moved-from handles get an error that names the cause.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

TEST_CASE("Adopting a queue twice gives the same queue") {
    const rig r;
    CHECK(r.gpu.adopt(r.main.native()).value() == r.main);
    CHECK(r.make_queue() != r.main);
}

TEST_CASE("An event of another device is refused") {
    const rig r;
    const rig foreign;
    check_error(r.main.wait_for(foreign.main.record().value()), errc::invalid_argument,
                "not of this device");
}

template <class Handle>
Handle emptied(Handle handle) {
    const Handle taker = std::move(handle);
    return handle; // NOLINT(bugprone-use-after-move)
}

TEST_CASE("Moved-from handles are refused") {
    const rig r;
    const device no_device = emptied(r.gpu);
    const queue no_queue = emptied(r.main);
    const coarse_heap no_heap = emptied(r.heap);
    const event no_event = emptied(r.main.record().value());
    int* value = new_ints(r.heap);
    const auto refused = [](const auto& outcome) {
        check_error(outcome, errc::invalid_argument, "moved from");
    };
    refused(no_device.finish());
    refused(no_device.adopt(r.main.native()));
    refused(coarse_heap::make(no_device, {}));
    refused(no_queue.submit(must_not_run));
    refused(no_queue.host_task([] {}));
    refused(no_queue.fill(value, 1, 1));
    refused(no_queue.record());
    refused(no_queue.finish());
    refused(no_heap.allocate(4));
    refused(no_heap.deallocate(value));
    refused(no_event.wait());
    refused(no_event.status());
    refused(umem::sync_guard{no_queue}.finish());
    check_error(r.main.wait_for(no_event), errc::invalid_argument);
    check_error(r.main.submit({umem::read(no_heap)}, must_not_run), errc::invalid_argument);
    CHECK_FALSE(no_device.find(value).has_value());
    CHECK(no_queue.native() == queue_handle{});
    CHECK(no_event.native() == nullptr);
    const umem::sync_guard of_no_queue{no_queue};
    const umem::sync_guard of_no_device{no_device};
}

} // namespace
} // namespace suite::ordering
