// What happens while umem's own commands are held up, or when they fail late.
#include "../buffers/helpers.hpp"
#include "../own_queue.hpp"

#include <strict_opencl/control.hpp>

namespace suite::buffers {
namespace {

/// Leaves the buffer with an upload behind the gate, and no other work.
void strand_upload(const rig& r, const ints& values, const gate& until) {
    must_succeed(until.hold(own_queue_of(r.gpu)));
    fail_call("clEnqueueBarrierWithWaitList", 1);
    check_error(r.main.submit({umem::read(values)}, must_not_run), errc::driver_failure);
}

TEST_CASE("A view that writes waits for the upload of a submit that failed", "[strict]") {
    const rig r;
    const ints values = new_buffer(r.heap, {1});
    watched_gate held(r);
    strand_upload(r, values, held);
    check_waits_for(held, [&] { values.host(access::write).value()[0] = 2; });
    CHECK(seen_by_device(r.main, r.heap, values) == 2);
}

TEST_CASE("A dropped buffer is not reused during the upload of a submit that failed", "[strict]") {
    const rig r;
    ints values = new_buffer(r.heap, {1});
    const int* uploading = values.device_data();
    watched_gate held(r);
    strand_upload(r, values, held);
    drop(values);
    CHECK(r.heap.make_buffer<int>(1).value().device_data() != uploading);
}

TEST_CASE("A download that fails is reported, and made again", "[strict]") {
    const rig r;
    const ints values = new_buffer(r.heap, {1});
    add_to(r.main, values, 10).value();
    r.main.finish().value();
    watched_gate held(r);
    must_succeed(held.hold(own_queue_of(r.gpu)));
    auto viewing = ordering::pending_wait([&]() -> umem::result<void> {
        UMEM_TRY(values.host(access::read));
        return {};
    });
    held.fail();
    check_error(viewing.get(), errc::work_failed);
    CHECK(contents(values) == numbers{11});
}

TEST_CASE("A submit whose second unmap is refused gives back what it took", "[strict]") {
    const rig r;
    int* small = ordering::new_int(r.heap, 1);
    new_ints(r.heap, mib);
    const std::uint64_t mapped = r.heap.stats().bytes_to_host;
    fail_call("clEnqueueSVMUnmap", 2);
    check_error(r.main.submit(must_not_run), errc::driver_failure);
    CHECK(r.heap.stats().bytes_to_host > mapped);
    CHECK(*small == 1);
}

TEST_CASE("A block that cannot be mapped is not left allocated", "[strict]") {
    const rig r;
    fail_call(facts::map_call, 1);
    check_error(r.heap.allocate(kib), errc::driver_failure);
    CHECK(r.heap.stats().live_bytes == 0);
}

TEST_CASE("A slab that was emptied is not retired while its next block is being mapped",
          "[strict]") {
    const rig r;
    void* large = r.heap.allocate(mib).value();
    int* small = new_ints(r.heap);
    r.main.submit(no_work).value();
    r.heap.deallocate(large).value();
    r.main.finish().value();

    // The slab is noted as empty, and then reopened by a call that reads no such notes.
    r.main.host_task({read_write(small)}, [] {}).value();
    r.main.finish_without_remap().value();
    r.heap.deallocate(small).value();
    CHECK(r.heap.allocate(mib).value() == large);

    strict::hold_maps(true);
    auto reading_notes = elsewhere([&] {
        const bool mapping = pool::eventually([] { return strict::held_maps() != 0; });
        std::ignore = r.heap.stats();
        strict::hold_maps(false);
        return mapping;
    });
    int* refill = new_ints(r.heap, 8 * kib);
    CHECK(reading_notes.get());
    *refill = 1;
    add_unlisted(r.main, refill, 10).value();
    r.main.finish().value();
    CHECK(*refill == 11);
}

TEST_CASE("A wait on one queue flushes the marker that shows another's heap to be idle",
          "[strict]") {
    const rig r;
    const queue other = r.make_queue();
    const ints left_behind = r.heap.make_buffer<int>(1).value();
    int* value = ordering::new_int(r.heap, 1);
    const std::uint64_t mapped = r.heap.stats().bytes_to_host;
    r.main.submit({read_write(value), umem::discard(left_behind)}, no_work).value();
    r.main.submit({}, no_work).value(); // Places that marker.
    CHECK(pool::eventually([&] {
        other.finish().value();
        return r.heap.stats().bytes_to_host > mapped || !strict::take_breaches().empty();
    }));
    CHECK(r.heap.stats().bytes_to_host > mapped);
}

// In use, only a copier's threads meet this: one flushes while another's copy is being enqueued.
TEST_CASE("A flush during a callable does not count for the callable's commands", "[strict]") {
    const rig r;
    const auto flush = [&] {
        const auto& inside = umem::detail::internals::handle_of(r.main);
        const std::lock_guard lock(inside.device()->mutex);
        inside.get()->flush().value();
        return success;
    };
    r.main.submit({}, flush).value();
    const std::size_t flushes = strict::counts().flushes;
    flush();
    flush();
    CHECK(strict::counts().flushes == flushes + 1);
}

TEST_CASE("A finish reports the failure of work that was enqueued without umem", "[strict]") {
    const rig r;
    watched_gate held(r);
    must_succeed(held.hold(r.main.native()));
    auto waiting = ordering::pending_finish(r.main);
    held.fail();
    check_error(waiting.get(), errc::work_failed);
}

} // namespace
} // namespace suite::buffers
