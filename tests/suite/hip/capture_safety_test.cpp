// No call of umem's may invalidate a capture, whether or not umem was told of it.
#include "every_call.hpp"
#include "graph.hpp"

namespace suite::hip_cases {
namespace {

enum class captured : std::uint8_t { same_queue, other_queue, unadopted_stream };

void check_every_call(captured which, bool told) {
    const public_call call = GENERATE(from_range(every_call));
    // TSan is slow, and the mode changes nothing that it watches.
    const hipStreamCaptureMode mode = GENERATE(take(
        under_tsan ? 1 : 3, values({hipStreamCaptureModeGlobal, hipStreamCaptureModeThreadLocal,
                                    hipStreamCaptureModeRelaxed})));
    const bool from_another_thread = GENERATE(false, true);
    const queue_order sort = either_order();
    CAPTURE(call.name, mode, from_another_thread, sort == blocking);

    const rig r(sort);
    stage s(r, which == captured::same_queue ? r.main : r.make_queue());
    hipStream_t stream =
        which == captured::unadopted_stream ? r.natives.make(sort) : r.main.native();
    if (told) {
        r.main.begin_capture().value();
    }
    graph recording(stream, mode);
    const auto make_call = [&] { return call.make(s); };
    const umem::result<void> outcome =
        from_another_thread ? elsewhere(make_call).get() : make_call();
    CHECK(recording.end_capture() == success);
    if (!outcome) {
        INFO(outcome.error().message());
        CHECK(outcome.error().code() == errc::capturing);
    }

    // A refusal leaves nothing behind, so the same call now works.
    if (told) {
        std::ignore = r.main.end_capture(); // The call may have closed the queue.
    }
    if (!outcome) {
        CHECK_NOTHROW(call.make(s).value());
    }
    CHECK_NOTHROW(r.gpu.shutdown().value());
}

TEST_CASE("HIP capture: no call on the queue spoils a capture that umem was told of", "[hip]") {
    check_every_call(captured::same_queue, true);
}

TEST_CASE("HIP capture: no call on the queue spoils a capture that umem was not told of", "[hip]") {
    check_every_call(captured::same_queue, false);
}

TEST_CASE("HIP capture: no call on another queue spoils a capture", "[hip]") {
    const bool told = GENERATE(false, true);
    CAPTURE(told);
    check_every_call(captured::other_queue, told);
}

TEST_CASE("HIP capture: no call spoils a capture on a stream that umem never saw", "[hip]") {
    check_every_call(captured::unadopted_stream, false);
}

} // namespace
} // namespace suite::hip_cases
