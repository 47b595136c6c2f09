// Submits on one queue complete in order, even where the driver's queue promises nothing.
#include "helpers.hpp"

namespace suite::ordering {
namespace {

void store_after(const queue& on, int* value, int stored, const gate& after) {
    on.submit({umem::write(value)}, [&] {
          return platform::store_after(after, on.native(), value, stored);
      }).value();
}

/// Submits `*value = stored`, and checks that it runs only once `held` opens.
void check_store_waits(const queue& on, int* value, int stored, gate& held) {
    std::optional<platform::watched_store> store;
    const auto enqueue = [&] {
        store.emplace(the_session(), on.native(), value, stored);
        return success;
    };
    on.submit({umem::write(value)}, enqueue).value();
    CHECK(check_waits_for(held, [&] { return store->wait(); }) == success);
}

TEST_CASE("A submit does not overtake an earlier one") {
    const rig r(either_order());
    int* value = new_int(r.heap, 0);
    watched_gate held(r);
    store_after(r.main, value, 1, held);
    // A new block needs an unmap, and the barrier for that must not undo the one for order.
    int* target = GENERATE(false, true) ? value : new_int(r.heap, 0);
    check_store_waits(r.main, target, 2, held);
    r.main.finish().value();
    CHECK(*target == 2);
}

TEST_CASE("Out of order: a freed block's late store does not reach a new block", "[field]") {
    const rig r(either_order());
    int* old = new_int(r.heap, 0);
    watched_gate held(r);
    store_after(r.main, old, 1, held);
    r.heap.deallocate(old).value();
    const int* fresh = new_int(r.heap, 2);
    CHECK(fresh != old);
    held.open();
    r.main.finish().value();
    CHECK(*fresh == 2);
}

TEST_CASE("Out of order: device memory reused on its queue is used after its last user",
          "[field]") {
    const rig r(either_order());
    const device_heap on_device = r.make_device_heap();
    int* old = new_ints(on_device);
    watched_gate held(r);
    if (GENERATE(false, true)) {
        store_after(r.main, old, 1, held);
    } else {
        must_succeed(platform::store_after(held, r.main.native(), old, 1));
    }
    on_device.deallocate_on(r.main, old).value();
    auto* reused = static_cast<int*>(on_device.allocate_on(r.main, sizeof(int)).value());
    CHECK(reused == old);
    check_store_waits(r.main, reused, 2, held);
    CHECK(read_back(r.main, reused) == 2);
}

} // namespace
} // namespace suite::ordering
