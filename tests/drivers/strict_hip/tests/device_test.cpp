#include "rig.hpp"

namespace strict_hip::tests {
namespace {

hipDeviceProp_t properties(int device) {
    hipDeviceProp_t found{};
    REQUIRE_OK(hipGetDeviceProperties(&found, device));
    return found;
}

TEST_CASE_METHOD(rig, "each device shows its profile") {
    CHECK(strict::active());
    behave_as(rocm::v6_4);
    use_devices({"mi300a", "mi300x", "radeon", "discrete"});
    int value = 0;
    REQUIRE_OK(hipGetDeviceCount(&value));
    CHECK(value == 4);
    CHECK(properties(0).integrated == 1);
    CHECK(properties(1).integrated == 0);
    CHECK_THAT(properties(0).gcnArchName, contains_text("xnack+"));
    CHECK(properties(1).pageableMemoryAccess == 0);
    CHECK(properties(1).concurrentManagedAccess == 1);
    CHECK(properties(2).managedMemory == 0);
    CHECK(properties(3).concurrentManagedAccess == 0);
    REQUIRE_OK(hipDeviceGetAttribute(&value, hipDeviceAttributePageableMemoryAccess, 0));
    CHECK(value == 1);
    CHECK(hipSetDevice(4) == hipErrorInvalidDevice);

    behave_as(rocm::v5_7);
    CHECK(properties(0).integrated == 0);
    CHECK(properties(0).pageableMemoryAccessUsesHostPageTables == 1);
}

TEST_CASE_METHOD(rig, "without a device every fallible call says so") {
    use_devices({});
    int count = -1;
    CHECK(hipGetDeviceCount(&count) == hipErrorNoDevice);
    CHECK(count == 0);
    CHECK(hipStreamSynchronize(nullptr) == hipErrorNoDevice);
    CHECK(std::string{hipGetErrorName(hipErrorNoDevice)} == "hipErrorNoDevice");
    strict::reset();
}

TEST_CASE_METHOD(rig, "the current device belongs to the thread and governs new streams") {
    REQUIRE_OK(hipSetDevice(1));
    CHECK(hipGetStreamDeviceId(stream()) == 1);
    CHECK(hipGetStreamDeviceId(nullptr) == 1);
    CHECK(on_other_thread([] { return hipGetStreamDeviceId(nullptr); }) == 0);
}

TEST_CASE_METHOD(rig, "a success overwrites the last error only before ROCm 7") {
    const rocm version = GENERATE(rocm::v6_4, rocm::v7_0);
    behave_as(version);
    CHECK(hipSetDevice(-1) == hipErrorInvalidDevice);
    CHECK(hipPeekAtLastError() == hipErrorInvalidDevice);
    CHECK(on_other_thread(hipPeekAtLastError) == hipSuccess);
    REQUIRE_OK(hipSetDevice(0));
    CHECK(hipGetLastError() == (version == rocm::v7_0 ? hipErrorInvalidDevice : hipSuccess));
    CHECK(hipGetLastError() == hipSuccess);
}

TEST_CASE_METHOD(rig, "a planned failure hits one call and has no effect") {
    int* value = pinned();
    strict::fail_call(2);
    REQUIRE_OK(hipSetDevice(0));
    REQUIRE_OK(hipMemsetD32Async(value, 1, 1, nullptr));
    CHECK(hipMemsetD32Async(value, 2, 1, nullptr) == hipErrorOutOfMemory);
    REQUIRE_OK(hipDeviceSynchronize());
    CHECK(*value == 1);

    strict::fail_call("hipSetDevice", 1, hipErrorUnknown);
    CHECK(hipSetDevice(1) == hipErrorUnknown);
    CHECK_FALSE(strict::failure_pending());
}

TEST_CASE_METHOD(rig, "a lost device still frees") {
    const std::size_t before = strict::counts().live_allocations;
    void* memory = nullptr;
    REQUIRE_OK(hipMalloc(&memory, 64));
    strict::lose_device();
    CHECK(hipStreamQuery(nullptr) == hipErrorLaunchFailure);
    REQUIRE_OK(hipFree(memory));
    CHECK(strict::counts().live_allocations == before);
    strict::restore_device();
}

TEST_CASE_METHOD(rig, "limits make allocations fail") {
    void* memory = nullptr;
    strict::set_max_alloc_size(256);
    CHECK(hipMalloc(&memory, 257) == hipErrorOutOfMemory);
    strict::set_memory_limit(strict::counts().live_bytes + 256);
    on_device();
    CHECK(hipHostMalloc(&memory, 1, 0) == hipErrorOutOfMemory);
}

TEST_CASE_METHOD(rig, "failed work takes later work with it until a reset") {
    int* value = pinned();
    hipStream_t queue = stream();
    strict::fail_work(2);
    for (int launches = 0; launches < 3; ++launches) {
        increment(queue, value);
    }
    CHECK(hipStreamSynchronize(queue) == hipErrorLaunchFailure);
    CHECK(*value == 1);
    strict::reset();
    increment(queue, value);
    REQUIRE_OK(hipStreamSynchronize(queue));
    CHECK(*value == 2);
}

} // namespace
} // namespace strict_hip::tests
