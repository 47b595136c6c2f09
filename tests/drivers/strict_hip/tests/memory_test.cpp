#include "rig.hpp"

namespace strict_hip::tests {
namespace {

TEST_CASE_METHOD(rig, "a host store is lost while a device has any part of the allocation") {
    const unsigned flags = GENERATE(as<unsigned>{}, 0, hipHostMallocMapped, hipHostMallocPortable,
                                    hipHostMallocNonCoherent | hipHostMallocMapped);
    const bool coherent = flags == 0 || flags == hipHostMallocMapped;
    int* values = pinned(flags);
    increment(nullptr, values);
    values[63] = 7;
    REQUIRE_OK(hipStreamSynchronize(nullptr));
    CHECK(values[0] == 1);
    CHECK(values[63] == (coherent ? 7 : 0));
    CHECK(breaches() == only_if(!coherent, host_access));
}

TEST_CASE_METHOD(rig, "coarse-grained results need an event that releases to the system") {
    const bool to_system = GENERATE(false, true);
    int* value = managed();
    *value = 41;
    REQUIRE_OK(hipMemAdvise(value, 256, hipMemAdviseSetCoarseGrain, 0));
    increment(nullptr, value);
    REQUIRE_OK(hipEventSynchronize(recorded(nullptr, to_system ? hipEventReleaseToSystem : 0)));
    CHECK(*value == (to_system ? 42 : 0));
    REQUIRE_OK(hipDeviceSynchronize());
    CHECK(*value == 42);
    CHECK(breaches() == only_if(!to_system, host_access));
}

TEST_CASE_METHOD(rig, "a callback may use memory that later work is waiting for") {
    int* value = pinned(hipHostMallocNonCoherent);
    hipStream_t queue = stream();
    std::function<void()> triple = [&] { *value *= 3; };
    simulator::gate gate;
    hold(queue, gate);
    increment(queue, value);
    REQUIRE_OK(call_on(queue, triple));
    increment(queue, value);
    gate.open();
    REQUIRE_OK(hipStreamSynchronize(queue));
    CHECK(*value == 4);
}

TEST_CASE_METHOD(rig, "the host cannot touch device memory") {
    const bool touches = GENERATE(false, true);
    void* memory = nullptr;
    REQUIRE_OK(hipMalloc(&memory, 4));
    REQUIRE_OK(hipMemset(memory, 1, 4));
    int seen = 0;
    REQUIRE_OK(hipMemcpy(&seen, memory, 4, hipMemcpyDeviceToHost));
    CHECK(seen == 0x01010101);
    if (touches) {
        CHECK(*static_cast<int*>(memory) == 0);
    }
    REQUIRE_OK(hipFree(memory));
    CHECK(breaches() == only_if(touches, host_access));
}

TEST_CASE_METHOD(rig, "a free waits for the streams of its own device only") {
    const int owner = GENERATE(0, 1);
    hipStream_t queue = stream();
    REQUIRE_OK(hipSetDevice(owner));
    void* memory = nullptr;
    REQUIRE_OK(hipHostMalloc(&memory, 4, 0));
    REQUIRE_OK(hipMemsetAsync(memory, 0, 4, queue));
    REQUIRE_OK(hipHostFree(memory));
    CHECK(breaches() == only_if(owner == 1, free_in_use));
}

TEST_CASE_METHOD(rig, "only the start of live memory of the right kind is freed") {
    void* memory = nullptr;
    REQUIRE_OK(hipMalloc(&memory, 8));
    CHECK(hipFree(static_cast<int*>(memory) + 1) == hipErrorInvalidValue);
    CHECK(hipHostFree(memory) == hipErrorInvalidValue);
    REQUIRE_OK(hipFree(memory));
    CHECK(hipFree(memory) == hipErrorInvalidValue);
    CHECK(strict::take_breaches().size() == 3);
    CHECK(hipMemsetAsync(memory, 0, 4, nullptr) == hipErrorInvalidValue);
    CHECK(breaches() == kinds{use_after_free});
}

TEST_CASE_METHOD(rig, "kernels reach malloc memory only with XNACK") {
    const bool xnack = GENERATE(false, true);
    use_devices({xnack ? "mi300x-xnack" : "mi300x"});
    int plain = 0;
    int** holder = pinned<int*>();
    *holder = &plain;
    REQUIRE_OK(launch("follow", nullptr, holder));
    REQUIRE_OK(hipDeviceSynchronize());
    CHECK(plain == (xnack ? 1 : 0));
    CHECK(breaches() == only_if(!xnack, unreachable_memory));
}

TEST_CASE_METHOD(rig, "kernels do not reach the memory of another device") {
    const int owner = GENERATE(0, 1);
    hipStream_t queue = stream();
    REQUIRE_OK(hipSetDevice(owner));
    increment(queue, on_device());
    REQUIRE_OK(hipStreamSynchronize(queue));
    CHECK(breaches() == only_if(owner == 1, unreachable_memory));
}

TEST_CASE_METHOD(rig, "kernels reach another device's managed memory if the profile says so") {
    const bool shares = GENERATE(false, true);
    use_devices({shares ? "mi300x" : "discrete", "mi300x"});
    hipStream_t queue = stream();
    REQUIRE_OK(hipSetDevice(1));
    int* value = managed();
    *value = 0;
    REQUIRE_OK(hipMemAdvise(value, 256, hipMemAdviseSetCoarseGrain, 1));
    increment(queue, value);
    REQUIRE_OK(hipStreamSynchronize(queue));
    CHECK(*value == (shares ? 1 : 0));
    CHECK(breaches() == only_if(!shares, unreachable_memory));
}

TEST_CASE_METHOD(rig, "registered ranges may share a page, and have their own device address") {
    alignas(64) std::array<int, 4> values{};
    REQUIRE_OK(hipHostRegister(&values[0], 8, 0));
    CHECK(hipHostRegister(&values[1], 8, 0) == hipErrorHostMemoryAlreadyRegistered);
    CHECK(breaches() == kinds{invalid_call});
    REQUIRE_OK(hipHostRegister(&values[2], 8, 0));
    void* address = nullptr;
    REQUIRE_OK(hipHostGetDevicePointer(&address, &values[3], 0));
    CHECK(address != &values[3]);
    increment(nullptr, static_cast<int*>(address));
    REQUIRE_OK(hipHostUnregister(&values[2]));
    CHECK(values[3] == 1);
    CHECK(breaches().empty());

    increment(nullptr, &values[0]);
    REQUIRE_OK(hipHostUnregister(&values[0]));
    CHECK(breaches() == kinds{unreachable_memory});
    CHECK(strict::counts().live_registrations == 0);
}

TEST_CASE_METHOD(rig, "advice and prefetches need HMM") {
    const bool hmm = GENERATE(false, true);
    use_devices({hmm ? "mi300x" : "radeon"});
    int* memory = managed();
    const hipError_t expected = hmm ? hipSuccess : hipErrorNotSupported;
    CHECK(hipMemAdvise(memory, 256, hipMemAdviseSetReadMostly, 0) == expected);
    CHECK(hipMemPrefetchAsync(memory, 256, 0, nullptr) == expected);
    CHECK(breaches() == only_if(!hmm, unsupported));
    int location = 0;
    REQUIRE_OK(hipMemRangeGetAttribute(&location, sizeof location,
                                       hipMemRangeAttributeLastPrefetchLocation, memory, 256));
    CHECK(location == (hmm ? 0 : hipInvalidDeviceId));
}

} // namespace
} // namespace strict_hip::tests
