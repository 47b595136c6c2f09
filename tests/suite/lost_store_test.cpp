#include "lost_store.hpp"

namespace suite {
namespace {

TEST_CASE("A store between launches is never lost", "[field]") {
    const auto order = either_order();
    CAPTURE(order);
    const rig r(order);
    int* value = new_ints(r.heap);
    check_no_store_is_lost(r, value, value);
}

} // namespace
} // namespace suite
