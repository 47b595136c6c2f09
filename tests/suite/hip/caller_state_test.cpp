// The calling thread's current device, last error and capture mode are the caller's own.
#include "every_call.hpp"

namespace suite::hip_cases {
namespace {

int current_device() {
    int ordinal = -1;
    must_succeed(hipGetDevice(&ordinal));
    return ordinal;
}

hipStreamCaptureMode exchange_capture_mode(hipStreamCaptureMode mode) {
    must_succeed(hipThreadExchangeStreamCaptureMode(&mode));
    return mode;
}

/// Runs `action` with the last device current, an unusual capture mode, and perhaps an error that
/// the caller has not read yet.
void check_state_kept(bool error_pending, auto action) {
    CAPTURE(error_pending);
    const int current = support::hip::count_devices() - 1;
    const support::hip::scoped_device chosen(current);
    exchange_capture_mode(hipStreamCaptureModeThreadLocal);
    std::ignore = hipGetLastError();
    const status pending = error_pending ? hipGetDevice(nullptr) : success;
    REQUIRE((pending != success) == error_pending);

    action();
    CHECK(hipGetLastError() == pending);
    CHECK(current_device() == current);
    CHECK(exchange_capture_mode(hipStreamCaptureModeGlobal) == hipStreamCaptureModeThreadLocal);
}

void check_state_after_every_call() {
    const public_call call = GENERATE(from_range(every_call));
    const bool error_pending = GENERATE(false, true);
    CAPTURE(call.name);
    // umem keeps an error from older runtimes by calling on another thread, which has its own
    // stream.
    if (error_pending && !on_nvidia && HIP_VERSION_MAJOR < 7 && mentions(call, "PerThread")) {
        return;
    }
    const rig r;
    stage s(r, r.main);
    check_state_kept(error_pending, [&] { CHECK_NOTHROW(call.make(s).value()); });
}

void with_two_devices_under_each_rule() {
    using strict_hip::rocm;
    const rocm version = GENERATE(HIP_VERSION_MAJOR < 7 ? rocm::v5_2 : rocm::v7_0, rocm::v7_0);
    UNSCOPED_INFO((version == rocm::v7_0 ? "from 7.0" : "before 7.0"));
    const simulated_devices two{"mi300x", "mi300x"};
    strict_hip::behave_as(version);
}

TEST_CASE("HIP caller's state: every call leaves it as it was", "[hip]") {
    check_state_after_every_call();
}

TEST_CASE("HIP caller's state: it is kept on another device, before and from 7.0",
          "[hip][strict]") {
    with_two_devices_under_each_rule();
    check_state_after_every_call();
}

TEST_CASE("HIP caller's state: failures and unfinished work leave no error", "[hip]") {
    const bool error_pending = GENERATE(false, true);
    const rig r;
    const watched_gate held(r);
    stall(r.main, held);
    const event end = r.main.record().value();
    check_state_kept(error_pending, [&] {
        CHECK(end.status().value() == event_status::pending);
        CHECK_FALSE(static_cast<bool>(device::adopt(1000)));
    });
}

TEST_CASE("HIP caller's state: a failed driver call leaves it as it was", "[hip][strict]") {
    with_two_devices_under_each_rule();
    const bool error_pending = GENERATE(false, true);
    const std::string failing = GENERATE("hipMalloc", "hipMemsetAsync", "hipEventRecord");
    CAPTURE(failing);
    // From 7.0 umem enqueues on the caller's thread, where a failure replaces an earlier one.
    if (error_pending && HIP_VERSION_MAJOR >= 7 && failing != "hipMalloc") {
        return;
    }
    const rig r;
    const device_heap heap = r.make_device_heap();
    check_state_kept(error_pending, [&] {
        fail_call(failing.c_str(), 1);
        if (const umem::result<void*> block = heap.allocate(1)) {
            std::ignore = r.main.fill(block.value(), char{}, 1);
            std::ignore = r.main.record();
        }
        CHECK_FALSE(strict::failure_pending());
    });
}

TEST_CASE("HIP caller's state: a callable sees it, and its error stays", "[hip]") {
    const rig r;
    int* value = new_int(r.heap, 1);
    status made = success;
    std::ignore = r.main.submit({read_write(value)}, [&] { return made = hipGetDevice(nullptr); });
    CHECK(made != success);
    r.main.finish().value();
    CHECK(hipGetLastError() == made);
    check_state_kept(false, [&] {
        const int before = current_device();
        const auto look = [&] {
            CHECK(current_device() == before);
            return success;
        };
        r.main.submit(look).value();
    });
}

} // namespace
} // namespace suite::hip_cases
