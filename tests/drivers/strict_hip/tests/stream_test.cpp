#include "rig.hpp"

namespace strict_hip::tests {
namespace {

TEST_CASE_METHOD(rig, "two streams race unless an event or the host orders them") {
    const std::string link = GENERATE("nothing", "event", "host");
    int* value = pinned();
    hipStream_t first = stream();
    hipStream_t second = stream();
    increment(first, value);
    if (link == "event") {
        REQUIRE_OK(hipStreamWaitEvent(second, recorded(first), 0));
    } else if (link == "host") {
        REQUIRE_OK(hipEventSynchronize(recorded(first)));
    } else { // Ends the work without telling the host.
        hipStream_t watcher = nullptr;
        REQUIRE_OK(hipStreamCreateWithFlags(&watcher, hipStreamNonBlocking));
        REQUIRE_OK(hipStreamWaitEvent(watcher, recorded(first), 0));
        REQUIRE_OK(hipStreamDestroy(watcher));
    }
    increment(second, value);
    REQUIRE_OK(hipDeviceSynchronize());
    CHECK(breaches() == only_if(link == "nothing", data_race));
}

TEST_CASE_METHOD(rig, "the null stream and blocking streams wait for each other") {
    hipStream_t blocking = stream(hipStreamDefault);
    const bool null_first = GENERATE(false, true);
    simulator::gate gate;
    hold(null_first ? nullptr : blocking, gate);
    hipEvent_t behind = recorded(null_first ? blocking : nullptr);
    REQUIRE_OK(hipEventSynchronize(recorded(stream())));
    CHECK(hipEventQuery(behind) == hipErrorNotReady);
    gate.open();
    REQUIRE_OK(hipEventSynchronize(behind));
}

TEST_CASE_METHOD(rig,
                 "waiting for nullptr covers blocking streams without making the null stream") {
    int* value = pinned(hipHostMallocNonCoherent);
    simulator::gate gate;
    hold(stream(), gate);
    increment(stream(hipStreamDefault), value);
    REQUIRE_OK(hipStreamSynchronize(nullptr));
    CHECK(*value == 1);
    CHECK_FALSE(null_stream_exists());
    REQUIRE_OK(hipStreamQuery(nullptr));
    CHECK(null_stream_exists());
}

TEST_CASE_METHOD(rig, "hipStreamLegacy is one ordinary stream, from ROCm 6 on") {
    auto* const legacy = reinterpret_cast<hipStream_t>(1);
    behave_as(rocm::v6_4);
    simulator::gate gate;
    hold(stream(hipStreamDefault), gate);
    REQUIRE_OK(hipStreamSynchronize(legacy));
    CHECK(null_stream_exists());
    unsigned flags = 0;
    CHECK(hipStreamGetFlags(legacy, &flags) != hipSuccess);
    behave_as(rocm::v5_7);
    CHECK(hipStreamQuery(legacy) == hipErrorContextIsDestroyed);
    CHECK(breaches() == kinds{invalid_call, released_handle});
}

TEST_CASE_METHOD(rig, "each thread has its own stream, which dies with it") {
    behave_as(rocm::v6_4);
    hipEvent_t marker = event();
    simulator::gate gate;
    hold(hipStreamPerThread, gate);
    CHECK(hipStreamQuery(hipStreamPerThread) == hipErrorNotReady);
    std::array<hipError_t, 2> results{};
    std::thread{[&] {
        results = {hipEventRecord(marker, hipStreamPerThread), hipEventSynchronize(marker)};
    }}.join();
    CHECK(results == std::array{hipSuccess, hipSuccess});
    CHECK(breaches().empty());
    REQUIRE_OK(hipEventQuery(marker));
    CHECK(breaches() == kinds{released_handle});
}

TEST_CASE_METHOD(rig, "a destroyed stream's handle is refused until it is recycled") {
    hipStream_t doomed = nullptr;
    REQUIRE_OK(hipStreamCreate(&doomed));
    REQUIRE_OK(hipStreamDestroy(doomed));
    CHECK(hipStreamQuery(doomed) == hipErrorContextIsDestroyed);
    CHECK(breaches() == kinds{released_handle});
    CHECK(stream() == doomed);
}

TEST_CASE_METHOD(rig, "a wait keeps to the recording that it saw") {
    hipStream_t held = stream();
    hipStream_t waiting = stream();
    hipEvent_t marker = event();
    REQUIRE_OK(hipEventQuery(marker));
    simulator::gate gate;
    hold(held, gate);
    REQUIRE_OK(hipEventRecord(marker, held));
    REQUIRE_OK(hipStreamWaitEvent(waiting, marker, 0));
    REQUIRE_OK(hipEventRecord(marker, nullptr));
    REQUIRE_OK(hipEventSynchronize(marker));
    CHECK(hipStreamQuery(waiting) == hipErrorNotReady);
}

TEST_CASE_METHOD(rig, "events and kernels keep to their device") {
    hipEvent_t marker = event();
    int* value = pinned();
    REQUIRE_OK(hipSetDevice(1));
    CHECK(hipEventRecord(marker, nullptr) == hipErrorInvalidHandle);
    CHECK(launch("increment", nullptr, value) == hipErrorInvalidHandle);
    CHECK(breaches() == kinds{wrong_context});
}

TEST_CASE_METHOD(rig, "a callback holds its own stream and no other") {
    std::promise<void> release;
    std::function<void()> stuck = [ready = release.get_future().share()] { ready.wait(); };
    std::function<void()> rescue = [&] { release.set_value(); };
    std::vector<hipStream_t> held(20);
    for (hipStream_t& one : held) {
        one = stream();
        REQUIRE_OK(call_on(one, stuck));
    }
    CHECK(hipStreamQuery(held.front()) == hipErrorNotReady);
    REQUIRE_OK(call_on(stream(), rescue));
    REQUIRE_OK(hipDeviceSynchronize());
}

TEST_CASE_METHOD(rig, "a callback must not call HIP") {
    hipError_t result = hipSuccess;
    std::function<void()> offender = [&] { result = hipSetDevice(0); };
    REQUIRE_OK(call_on(nullptr, offender));
    REQUIRE_OK(hipStreamSynchronize(nullptr));
    CHECK(result != hipSuccess);
    CHECK(breaches() == kinds{call_in_callback});
}

TEST_CASE_METHOD(rig, "thousands of held streams do not hold another") {
    int* value = pinned();
    simulator::gate gate;
    for (int made = 0; made < 2000; ++made) {
        hold(stream(), gate);
    }
    increment(nullptr, value);
    REQUIRE_OK(hipStreamSynchronize(nullptr));
    CHECK(*value == 1);
}

} // namespace
} // namespace strict_hip::tests
