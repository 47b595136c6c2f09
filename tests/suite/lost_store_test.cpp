#include "lost_store.hpp"

namespace suite {
namespace {

TEST_CASE("A store between launches is never lost") {
    const auto order = GENERATE(queue_order::in_order, queue_order::out_of_order);
    CAPTURE(order);
    const rig r(order);
    int* value = new_ints(r.heap);
    check_no_store_is_lost(r, value, value);
}

} // namespace
} // namespace suite
