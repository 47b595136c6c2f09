// When driver objects are released, and those that the rig's audit does not count.
#include "../buffers/helpers.hpp"

namespace suite::buffers {
namespace {

void check_rig_undoes(const char* call, const char* undoing_call, const auto& use) {
    the_session(); // Its own calls do not count.
    const std::size_t made = strict::calls(call);
    const std::size_t undone = strict::calls(undoing_call);
    use(rig{});
    CHECK(strict::calls(call) > made);
    CHECK(strict::calls(undoing_call) - undone == strict::calls(call) - made);
}

TEST_CASE("A device releases the context that it retained", "[strict]") {
    check_rig_undoes("clRetainContext", "clReleaseContext", [](const rig&) {});
}

TEST_CASE("Staging memory is unmapped when it is freed", "[strict]") {
    check_rig_undoes("clEnqueueMapBuffer", "clEnqueueUnmapMemObject",
                     [](const rig& r) { new_buffer(r.heap, {1}); });
}

TEST_CASE("A dropped queue is retained until its work has ended", "[strict]") {
    const rig r;
    watched_gate held(r);
    queue dropped = r.make_queue();
    stall(dropped, held);
    const std::size_t queues = strict::counts().live_queues;
    drop(dropped);
    r.main.finish().value();
    CHECK(strict::counts().live_queues == queues);
    held.open();
    r.gpu.finish().value();
    CHECK(strict::counts().live_queues == queues - 1);
}

} // namespace
} // namespace suite::buffers
