// What a map table's calls wait for.
#include "helpers.hpp"

namespace suite::transfers {
namespace {

TEST_CASE("An exit with map::from finishes its queue, even with nothing to copy", "[map_table]") {
    with_and_without_zero_copy([](table_rig& r) {
        r.enter(map::to);
        gate shut = r.make_gate();
        stall(r.main, shut);
        check_waits_for(shut, [&] { r.exit(map::from); });
    });
}

TEST_CASE("The last exit waits for a copy of its entry on another thread", "[map_table][strict]") {
    table_rig r;
    const queue other = r.make_queue();
    r.enter(map::to);
    gate shut = r.make_gate();
    stall(other, shut);
    auto updating = ordering::pending_wait(
        [&] { return r.table.update(other, r.host.data(), sizeof r.host, map::from); });
    check_waits_for(shut, [&] { r.exit(map::alloc); });
    updating.get().value();
    CHECK(r.table.size() == 0);
}

} // namespace
} // namespace suite::transfers
