#include "rig.hpp"

namespace strict_hip::tests {
namespace {

TEST_CASE_METHOD(rig, "fills and pitched copies move the right bytes") {
    int* source = on_device();
    REQUIRE_OK(hipMemsetD32Async(source, 5, 64, nullptr));
    REQUIRE_OK(hipMemsetD16Async(source + 4, 1, 2, nullptr));
    REQUIRE_OK(hipMemsetD8Async(source + 8, 2, 1, nullptr));
    const strict::counters before = strict::counts();
    std::array<int, 6> seen{};
    REQUIRE_OK(hipMemcpy2DAsync(seen.data(), 8, source, 16, 4, 3, hipMemcpyDefault, nullptr));
    CHECK(seen == std::array{5, 0, 0x10001, 0, 2, 0}); // A pageable copy has ended on return.
    CHECK(strict::counts().bytes_to_host - before.bytes_to_host == 12);
    CHECK(strict::counts().blocking_calls - before.blocking_calls == 1);
}

TEST_CASE_METHOD(rig, "a copy between pinned blocks blocks only from ROCm 6 on") {
    const rocm version = GENERATE(rocm::v5_7, rocm::v6_4);
    behave_as(version);
    const std::size_t before = strict::counts().blocking_calls;
    REQUIRE_OK(hipMemcpyAsync(pinned(), pinned(), 4, hipMemcpyDefault, nullptr));
    CHECK(strict::counts().blocking_calls - before == (version == rocm::v6_4 ? 1 : 0));
}

TEST_CASE_METHOD(rig, "copies and fills must fit their memory") {
    int* memory = on_device();
    const auto copy = [&](std::size_t to, std::size_t bytes, hipMemcpyKind direction) {
        const hipError_t result = hipMemcpyAsync(memory + to, memory, bytes, direction, nullptr);
        const kinds found = breaches();
        CHECK((result == hipSuccess) == found.empty());
        return found;
    };
    CHECK(copy(32, 128, hipMemcpyDeviceToDevice).empty());
    CHECK(copy(33, 128, hipMemcpyDefault) == kinds{out_of_range});
    CHECK(copy(31, 128, hipMemcpyDefault) == kinds{overlapping_copy});
    CHECK(copy(32, 128, hipMemcpyHostToDevice) == kinds{invalid_call});

    REQUIRE_OK(hipMemcpy2DAsync(memory + 1, 8, memory, 8, 4, 4, hipMemcpyDefault, nullptr));
    CHECK(hipMemcpy2DAsync(memory + 32, 2, memory, 8, 4, 4, hipMemcpyDefault, nullptr) ==
          hipErrorInvalidPitchValue);
    CHECK(hipMemsetD32Async(reinterpret_cast<char*>(memory) + 1, 0, 1, nullptr) != hipSuccess);
    int plain = 0;
    CHECK(hipMemsetAsync(&plain, 0, 4, nullptr) == hipErrorInvalidValue);
    CHECK(breaches() == kinds{bad_pitch, bad_fill_pattern, unknown_pointer});
}

TEST_CASE_METHOD(rig, "a large slab takes many launches and many turns") {
    constexpr std::size_t bytes = std::size_t{256} << 20;
    constexpr int launches = 100'000;
    int* slab = managed(bytes);
    *slab = 0;
    REQUIRE_OK(hipMemAdvise(slab, bytes, hipMemAdviseSetCoarseGrain, 0));
    hipStream_t queue = stream();
    bool all_worked = true;
    for (int done = 1; done <= launches && all_worked; ++done) {
        all_worked =
            launch("increment", queue, slab) == hipSuccess &&
            (done % 100 != 0 || (hipStreamSynchronize(queue) == hipSuccess && *slab == done));
    }
    CHECK(all_worked);
}

} // namespace
} // namespace strict_hip::tests
