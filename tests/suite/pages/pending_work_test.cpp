// Which pages are open while work is pending, and after it has failed.
#include "../ordering/helpers.hpp"
#include "../own_queue.hpp"
#include "helpers.hpp"

namespace suite::pages {
namespace {

TEST_CASE_METHOD(touch_rig, "A map that fails opens no page", "[on-touch][strict]") {
    const std::span<int> ramp = stepped_ramp(*this, mib);
    gate held = make_gate();
    must_succeed(held.hold(own_queue_of(gpu)));
    auto mapping = ordering::pending_wait([&] { return gpu.prefault(ramp.data(), page_bytes); });
    held.fail();
    mapping.get().value();
    CHECK(is_ramp(ramp.first(page_ints), 1));
}

TEST_CASE_METHOD(touch_rig, "A wait does not give back what a later submit took",
                 "[on-touch][strict]") {
    const std::span<int> ramp = new_ramp(heap, mib);
    gate held = make_gate();
    stall(main, held);
    add_to_all(main, ramp, 1);
    auto waiting = ordering::pending_finish(main);
    add_to_all(main, ramp, 1);
    held.open();
    waiting.get().value();
    main.finish_without_remap().value();
    check_error(gpu.prefault(ramp.data(), page_bytes), errc::invalid_argument, "the next wait");
    main.finish().value();
    CHECK(is_ramp(ramp, 2));
}

TEST_CASE_METHOD(checked_rig, "A block freed under a host task closes once that has ended",
                 "[checked]") {
    const std::span<int> freed = new_ramp(heap, page_bytes);
    const std::span<int> neighbour = new_ramp(heap, page_bytes);
    bool task_saw_it = false;
    gate held = make_gate();
    stall(main, held);
    main.host_task([&] { task_saw_it = is_ramp(freed, 0); }).value();
    heap.deallocate(freed.data()).value();
    held.open();
    main.finish().value();
    CHECK(task_saw_it);
    CHECK(open_bytes(freed) == 0);
    CHECK(is_ramp(neighbour, 0));
}

} // namespace
} // namespace suite::pages
