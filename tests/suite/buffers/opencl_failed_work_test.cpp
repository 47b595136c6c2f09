// Commands on buffers that fail after they were enqueued, which only OpenCL survives.
#include "../own_queue.hpp"
#include "helpers.hpp"

namespace suite::buffers {
namespace {

TEST_CASE("An upload that fails is reported, and made again", "[strict]") {
    const rig r;
    const ints values = new_buffer(r.heap, {42});
    watched_gate held(r);
    must_succeed(held.hold(own_queue_of(r.gpu)));
    r.main.submit({umem::read(values)}, no_work).value();
    held.fail();
    // The queue's own work was behind the upload, so each may report it.
    const umem::result<void> finished = r.main.finish();
    const umem::result<void> named = r.main.submit({umem::read(values)}, no_work);
    check_error(finished ? named : finished, errc::work_failed);
    CHECK(seen_by_device(r.main, r.heap, values) == 42);
}

TEST_CASE("A view reports its buffer's failed work once", "[strict]") {
    const rig r(either_order());
    const ints values = new_buffer(r.heap, {1});
    r.main.submit({read_write(values)}, no_work).value();
    r.main.finish().value();
    watched_gate held(r);
    stall(r.main, held);
    add_to(r.main, values, 10).value();
    auto viewing = ordering::pending_wait([&]() -> umem::result<void> {
        UMEM_TRY(values.host(access::read));
        return {};
    });
    held.fail();
    check_error(viewing.get(), errc::work_failed);
    CHECK(contents(values) == numbers{1});
}

TEST_CASE("A submit makes an unmap again that a view saw fail", "[strict]") {
    const rig r(either_order());
    const ints values = new_buffer(r.heap, {1});
    r.main.submit({umem::read(values)}, no_work).value();
    r.main.finish().value();
    int* value = ordering::new_int(r.heap, 1);
    strict::fail_work();
    r.main
        .submit({read_write(value), read_write(values)},
                [&] { return launch_add(r.main, value, 10); })
        .value();
    check_error(values.host(GENERATE(access::read, access::discard)), errc::work_failed);
    add(r.main, value, 100).value();
    r.main.finish().value();
    CHECK(*value == 101);
}

} // namespace
} // namespace suite::buffers
