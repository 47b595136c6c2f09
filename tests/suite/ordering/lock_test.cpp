// Calls wait for the lock that guards what they change. Threads that race seldom show a missing
// one, so these cases reach inside and hold it.
#include "../lock_probe.hpp"
#include "helpers.hpp"

#include <umem/map_table.hpp>

namespace suite::ordering {
namespace {

using umem::detail::internals;

/// For `waits_for_lock`: holds the lock of this thread's part of the heap's pool.
auto holding_own_shard(const auto& heap) {
    const auto& inside = internals::handle_of(static_cast<const umem::basic_heap<backend>&>(heap));
    return [pool = inside.get(), slot = inside.device()->slabs.slots.mine()](const auto& body) {
        pool->inspect(slot, [&](const auto& /*arena*/) { body(); });
    };
}

TEST_CASE("Taking a cached block waits for its shard's lock") {
    const rig r;
    r.heap.deallocate(new_ints(r.heap)).value(); // Mapping the first slab shuts the cache once.
    void* cached = new_ints(r.heap);
    r.heap.deallocate(cached).value();
    CHECK(waits_for_lock(holding_own_shard(r.heap), [&] { CHECK(new_ints(r.heap) == cached); }));
}

TEST_CASE("A deferred free waits for its shard's lock") {
    const rig r;
    const device_heap on_device = r.make_device_heap();
    int* value = new_ints(on_device);
    r.main.fill(value, 1, 1).value();
    CHECK(
        waits_for_lock(holding_own_shard(on_device), [&] { on_device.deallocate(value).value(); }));
}

TEST_CASE("Reusing a block on its queue waits for the device's lock") {
    const rig r;
    const device_heap on_device = r.make_device_heap();
    void* freed = new_ints(on_device);
    on_device.deallocate_on(r.main, freed).value();
    CHECK(waits_for_lock(holding(internals::handle_of(r.gpu)->mutex), [&] {
        CHECK(on_device.allocate_on(r.main, sizeof(int)).value() == freed);
    }));
}

TEST_CASE("Counting a use of a mapped range waits for its entry's lock") {
    using umem::detail::entry_set;
    using umem::detail::map_entry;
    constexpr umem::detail::host_range range{4096, 8192};
    entry_set entries;
    map_entry& entry = **entries.try_find(range, entry_set::if_absent::add);
    entry.state = map_entry::phase::present;
    CHECK(waits_for_lock(holding(entry.lock),
                         [&] { CHECK(entries.try_use(range, [](map_entry&) { return true; })); }));
}

} // namespace
} // namespace suite::ordering
