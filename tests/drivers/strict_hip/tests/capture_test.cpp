#include "rig.hpp"

namespace strict_hip::tests {
namespace {

struct capture_rig : rig {
    hipStream_t origin = stream(hipStreamDefault);

    void begin(hipStreamCaptureMode mode = hipStreamCaptureModeGlobal) const {
        REQUIRE_OK(hipStreamBeginCapture(origin, mode));
    }

    /// Ends the capture, and launches its graph that often.
    [[nodiscard]] hipError_t replay(int times = 1) const {
        hipGraph_t graph = nullptr;
        hipError_t result = hipStreamEndCapture(origin, &graph);
        if (result != hipSuccess) {
            return result;
        }
        hipGraphExec_t executable = nullptr;
        REQUIRE_OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
        REQUIRE_OK(hipGraphDestroy(graph));
        for (int done = 0; done < times && result == hipSuccess; ++done) {
            result = hipGraphLaunch(executable, origin);
        }
        REQUIRE_OK(hipStreamSynchronize(origin));
        REQUIRE_OK(hipGraphExecDestroy(executable));
        return result;
    }
};

hipError_t allocate_in_mode(hipStreamCaptureMode mode) {
    void* nothing = nullptr;
    static_cast<void>(hipThreadExchangeStreamCaptureMode(&mode));
    const hipError_t result = hipMalloc(&nothing, 0);
    static_cast<void>(hipThreadExchangeStreamCaptureMode(&mode));
    return result;
}

TEST_CASE_METHOD(capture_rig, "captured work runs only when its graph is launched") {
    int* value = pinned();
    begin();
    increment(origin, value);
    increment(origin, value);
    hipStreamCaptureStatus status{};
    REQUIRE_OK(hipStreamIsCapturing(origin, &status));
    CHECK(status == hipStreamCaptureStatusActive);
    REQUIRE_OK(replay(3));
    CHECK(*value == 6);
}

TEST_CASE_METHOD(capture_rig, "a fork must be joined") {
    const bool joins = GENERATE(false, true);
    int* values = pinned();
    hipStream_t branch = stream();
    begin();
    increment(origin, values);
    REQUIRE_OK(hipStreamWaitEvent(branch, recorded(origin), 0));
    increment(branch, values);
    increment(origin, values + 1);
    if (joins) {
        REQUIRE_OK(hipStreamWaitEvent(origin, recorded(branch), 0));
    }
    CHECK(replay(2) == (joins ? hipSuccess : hipErrorStreamCaptureUnjoined));
    CHECK(values[0] == (joins ? 4 : 0));
}

TEST_CASE_METHOD(capture_rig, "a graph must not outlive its memory") {
    void* memory = nullptr;
    REQUIRE_OK(hipMalloc(&memory, 4));
    begin(hipStreamCaptureModeRelaxed);
    increment(origin, static_cast<int*>(memory));
    REQUIRE_OK(hipFree(memory));
    CHECK(replay() == hipErrorInvalidValue);
    CHECK(breaches() == kinds{use_after_free});
}

TEST_CASE_METHOD(capture_rig, "the modes decide who may make unsafe calls") {
    constexpr auto global = hipStreamCaptureModeGlobal;
    constexpr auto local = hipStreamCaptureModeThreadLocal;
    constexpr auto relaxed = hipStreamCaptureModeRelaxed;
    const std::vector modes{global, local, relaxed};
    const auto of_capture = GENERATE_COPY(from_range(modes));
    const auto of_caller = GENERATE_COPY(from_range(modes));
    const bool same_thread = GENERATE(false, true);
    const rocm version = GENERATE(rocm::v5_2, rocm::v6_4);
    const bool refused = same_thread ? of_capture != relaxed && of_caller != relaxed
                                     : of_capture == global && of_caller == global;
    behave_as(version);
    begin(of_capture);
    const auto call = [&] { return allocate_in_mode(of_caller); };
    CHECK((same_thread ? call() : on_other_thread(call)) ==
          (refused ? hipErrorStreamCaptureUnsupported : hipSuccess));
    CHECK(replay() ==
          (refused && version == rocm::v6_4 ? hipErrorStreamCaptureInvalidated : hipSuccess));
    CHECK(breaches() == only_if(refused, capture_invalidated));
}

TEST_CASE_METHOD(capture_rig, "some calls invalidate even a relaxed capture") {
    behave_as(rocm::v6_4);
    int* value = pinned();
    hipEvent_t earlier = recorded(origin);
    std::function<void()> nothing = [] {};
    const std::vector<std::function<hipError_t()>> calls{
        [&] { return hipStreamSynchronize(origin); },
        [&] { return hipStreamQuery(origin); },
        [&] { return hipEventQuery(recorded(origin)); },
        [&] { return hipEventSynchronize(earlier); },
        [&] { return hipDeviceSynchronize(); },
        [&] { return hipMemset(value, 0, 4); },
        [&] { return hipMemsetAsync(value, 0, 4, nullptr); },
        [&] { return call_on(origin, nothing); },
    };
    for (const auto& call : calls) {
        INFO("call " << &call - calls.data());
        begin(hipStreamCaptureModeRelaxed);
        CHECK(call() != hipSuccess);
        CHECK(launch("increment", origin, value) == hipErrorStreamCaptureInvalidated);
        CHECK(replay() == hipErrorStreamCaptureInvalidated);
        CHECK(breaches() == kinds{capture_invalidated});
    }
}

TEST_CASE_METHOD(capture_rig, "ROCm 7 makes more calls unsafe") {
    const rocm version = GENERATE(rocm::v6_4, rocm::v7_0);
    const bool refused = version == rocm::v7_0;
    behave_as(version);
    int* memory = managed();
    hipEvent_t unrelated = recorded(stream());
    begin();
    CHECK((hipEventQuery(unrelated) != hipSuccess) == refused);
    CHECK((hipMemAdvise(memory, 4, hipMemAdviseSetReadMostly, 0) != hipSuccess) == refused);
    CHECK((replay() != hipSuccess) == refused);
    CHECK(breaches() == only_if(refused, capture_invalidated));
}

TEST_CASE_METHOD(capture_rig, "ROCm 5.7 refuses some calls without harming the capture") {
    behave_as(rocm::v5_7);
    hipStream_t other = stream();
    hipEvent_t earlier = recorded(origin);
    begin();
    hipStreamCaptureStatus status{};
    CHECK(hipStreamIsCapturing(nullptr, &status) == hipErrorStreamCaptureImplicit);
    CHECK(hipStreamQuery(other) == hipErrorStreamCaptureUnsupported);
    CHECK(hipStreamWaitEvent(other, earlier, 0) == hipErrorStreamCaptureIsolation);
    hipGraph_t graph = nullptr;
    CHECK(on_other_thread([&] { return hipStreamEndCapture(origin, &graph); }) ==
          hipErrorStreamCaptureWrongThread);
    REQUIRE_OK(replay());
}

TEST_CASE_METHOD(capture_rig, "ROCm 7 refuses managed memory even in the relaxed mode") {
    behave_as(rocm::v7_0);
    begin();
    CHECK(on_other_thread([] {
              hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
              void* memory = nullptr;
              const hipError_t relaxed = hipThreadExchangeStreamCaptureMode(&mode);
              return relaxed != hipSuccess ? relaxed
                                           : hipMallocManaged(&memory, 4, hipMemAttachGlobal);
          }) == hipErrorStreamCaptureUnsupported);
    REQUIRE_OK(replay());
}

} // namespace
} // namespace strict_hip::tests
