// A new block is the host's at once, whatever the queues are doing.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

TEST_CASE("A new block is the host's while its heap is taken by stalled work") {
    const policy_rig r(reached_by::host_and_kernels, either_order());
    const std::size_t count = GENERATE(std::size_t{1}, mib);
    int* old = new_int(r.heap, 1);
    watched_gate held(r);
    stall(r.main, held);
    add_unlisted(r.main, old, 10).value();

    int* fresh = new_ints(r.heap, count);
    fresh[count - 1] = 2;
    add_unlisted(r.main, fresh + count - 1, 20).value();
    held.open();
    r.main.finish().value();
    CHECK(*old == 11);
    CHECK(fresh[count - 1] == 22);
}

TEST_CASE("A wait does not overwrite a block made since the submit") {
    const policy_rig r(reached_by::host_and_kernels);
    int* old = new_int(r.heap, 1);
    add_unlisted(r.main, old, 10).value();
    const int* fresh = new_int(r.heap, 2);
    r.main.finish().value();
    CHECK(*old == 11);
    CHECK(*fresh == 2);
    CHECK(read_back(r.main, fresh) == 2);
}

TEST_CASE("Allocation does not queue up behind another thread's wait", "[strict]") {
    const rig r;
    int* old = new_int(r.heap, 1);
    watched_gate held(r);
    stall(r.main, held);
    add(r.main, old, 10).value();
    auto waiting = pending_finish(r.main);

    const int* fresh = new_int(r.heap, 2);
    held.open();
    waiting.get().value();
    CHECK(*old == 11);
    CHECK(read_back(r.main, fresh) == 2);
}

TEST_CASE("Under a limit, allocation waits only for the work before the free") {
    const policy_rig r(reached_by::host_and_kernels);
    const some_heap limited = r.make_heap({.max_bytes = mib});
    constexpr std::size_t most = 768 * kib / sizeof(int);
    int* old = new_ints(limited, most);
    *old = 1;
    add_unlisted(r.main, old, 10).value();
    limited.deallocate(old).value();
    watched_gate held(r);
    r.main.submit([&] { return held.hold(r.main.native()); }).value();
    int* fresh = new_ints(limited, most);
    *fresh = 2;
    held.open();
    CHECK(read_back(r.main, fresh) == 2);
}

TEST_CASE("Under a limit, allocation does not wait for later work on other heaps") {
    const rig r;
    const coarse_heap heap = r.make_heap({.max_bytes = 2 * mib, .named_only = true});
    int* block = new_ints(heap, 2 * mib / sizeof(int));
    add(r.main, block, 1).value();
    heap.deallocate(block).value();
    const watched_gate held(r);
    stall(r.main, held);
    CHECK(heap.allocate(2 * mib));
}

} // namespace
} // namespace suite::ordering
