// No device, a lost device, and handles that are not the device's.
#include "every_call.hpp"

namespace suite::hip_cases {
namespace {

TEST_CASE("HIP faults: a bad list of devices is refused", "[hip]") {
    const rig r;
    for (const int ordinal : {-1, support::hip::count_devices()}) {
        const umem::result<device> refused = device::adopt(ordinal);
        check_error(refused, errc::driver_failure, "InvalidDevice");
        CHECK(refused.error().driver_code() == hipErrorInvalidDevice);
        CHECK_FALSE(static_cast<bool>(device::adopt(std::array{0, ordinal})));
    }
    check_error(device::adopt(std::span<const int>{}), errc::invalid_argument, "empty");
}

TEST_CASE("HIP faults: with no device, adopting gives the driver's code", "[hip][strict]") {
    const strict_audit audit;
    simulator::set_devices({});
    const umem::result<device> refused = device::adopt(0);
    REQUIRE_FALSE(static_cast<bool>(refused));
    CHECK(refused.error().driver_code() == hipErrorNoDevice);
    CHECK_THAT(refused.error().message(), contains_text("hipErrorNoDevice"));
}

TEST_CASE("HIP faults: a stream of another device is refused", "[hip][strict]") {
    const simulated_rig r{"mi300x", "mi300x"};
    platform::session second(1);
    const platform::native_queue foreign(second, non_blocking);
    check_error(r.gpu.adopt(foreign.handle()), errc::invalid_argument, "device");

    const device both = device::adopt(std::array{0, 1}).value();
    const coarse_heap heap = coarse_heap::make(both, {}).value();
    const queue accepted = both.adopt(foreign.handle()).value();
    int* value = new_int(heap, 1);
    accepted.submit([&] { return second.launch(accepted.native(), "add", 1, {}, value, 2); })
        .value();
    accepted.record().value().wait().value();
    CHECK(*value == 3);
}

TEST_CASE("HIP faults: no call crashes or hangs on a lost device", "[hip][strict]") {
    const public_call call = GENERATE(from_range(every_call));
    CAPTURE(call.name);
    rig r;
    r.audit.leaks_expected = true; // Nothing shows that the work has ended.
    stage s(r, r.main);
    strict::lose_device();
    try {
        call.make(s).value();
    } catch (const umem::exception& failure) {
        INFO(failure.what());
        CHECK((failure.error().code() == errc::device_lost || mentions(call, "adopt_device")));
        CHECK(failure.error().driver_code() == facts::device_lost);
    }
    CHECK_FALSE(static_cast<bool>(r.main.finish()));
}

TEST_CASE("HIP faults: a lost device lets go of a detached stream too", "[hip][strict]") {
    const rig r;
    const event recorded = r.main.record().value();
    strict::lose_device();
    check_error(r.main.record(), errc::device_lost);
    check_error(r.main.detach(), errc::device_lost);
    CHECK(r.main.native() == nullptr);
    CHECK(calls_during("hipStreamIsCapturing", [&] { static_cast<void>(r.gpu.shutdown()); }) == 0);
}

TEST_CASE("HIP faults: a device with no heap is lost once even hipGetDevice fails",
          "[hip][strict]") {
    const rig r;
    const device bare = device::adopt(0).value();
    const queue on = bare.adopt(r.natives.make(non_blocking)).value();
    const auto submit_failing = [&](bool for_good) {
        return on.submit({}, [&] {
            if (for_good) {
                strict::fail_call("hipGetDevice", 1, hipErrorInvalidValue);
            }
            return hipErrorInvalidValue;
        });
    };
    check_error(submit_failing(false), errc::driver_failure);
    on.finish().value();
    check_error(submit_failing(true), errc::device_lost);
}

TEST_CASE("HIP faults: events move off a detached stream, except on ROCm 5.2", "[hip][strict]") {
    const strict_audit audit;
    const bool newer = GENERATE(false, true);
    strict_hip::behave_as(newer ? strict_hip::rocm::v5_7 : strict_hip::rocm::v5_2);
    const rig r;
    const watched_gate held(r);
    stall(r.main, held);
    CHECK(calls_during("hipStreamWaitEvent", [&] { r.main.detach().value(); }) == (newer ? 1 : 0));
}

} // namespace
} // namespace suite::hip_cases
