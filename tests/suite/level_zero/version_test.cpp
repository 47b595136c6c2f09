// Calls newer than API 1.4 are made only where both the headers and the driver have them.
#include "machine.hpp"

namespace suite::level_zero_cases {
namespace {

std::uint32_t any_version() {
    return GENERATE(4U, 6U, 7U, 8U, 9U, 16U, 17U);
}

TEST_CASE("Level Zero: adopting asks only what the API version can answer",
          "[level-zero][strict]") {
    const std::uint32_t offered = any_version();
    const std::uint32_t version = std::min(offered, headers_minor_version);
    CAPTURE(offered);
    machine m({.api_minor_version = offered});
    const auto asks = [&](const char* query, stream_sort sort) {
        return calls_during(query, [&] { m.make_queue(sort).finish().value(); }) != 0;
    };
    CHECK(asks("zeCommandListIsImmediate", stream_sort::immediate) == (version >= 9));
    CHECK(asks("zeCommandListGetContextHandle", stream_sort::immediate) == (version >= 9));
    CHECK(asks("zeCommandQueueGetOrdinal", stream_sort::regular) == (version >= 9));
    CHECK(asks("zeCommandListImmediateGetFlags", stream_sort::immediate) == (version >= 17));
}

TEST_CASE("Level Zero: from API 1.17 an in-order list is known without being declared",
          "[level-zero][strict]") {
    machine m({.api_minor_version = GENERATE(16U, 17U)});
    if (m.info().api_minor_version < ze::in_order_since) {
        return skip("in-order lists need API 1.7");
    }
    const queue on = m.gpu.adopt(m.make_native(stream_sort::in_order).list).value();
    const std::size_t barriers = calls_during("zeCommandListAppendBarrier", [&] {
        on.submit({}, no_work).value();
        on.submit({}, no_work).value();
    });
    CHECK((barriers == 0) == (m.info().api_minor_version >= 17));
}

TEST_CASE("Level Zero: from API 1.17 a synchronous list refuses a host task", "[level-zero]") {
    const machine m;
    if (m.info().api_minor_version < 17) {
        return skip("a list cannot be asked for its mode before API 1.17");
    }
    const ze::owned_list blocking = m.session.driver.make_immediate_list(ze::queue_description(
        m.session.driver.compute_group(), 0, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS));
    const queue on = m.gpu.adopt(blocking.get()).value();
    check_error(on.host_task({}, [] {}), umem::errc::unsupported);
    CHECK(on.finish());
}

TEST_CASE("Level Zero: a fill is one call where the list's group is known",
          "[level-zero][strict]") {
    machine m({.api_minor_version = any_version()});
    const stream_sort sort = GENERATE(stream_sort::immediate, stream_sort::regular);
    const queue on = m.make_queue(sort);
    const auto heap = m.make_heap<umem::DeviceOnly>();
    int* values = new_ints(heap, 100);
    const std::size_t fills =
        calls_during("zeCommandListAppendMemoryFill", [&] { on.fill(values, 258, 100).value(); });
    CHECK((fills == 1) == (sort == stream_sort::regular || m.info().api_minor_version >= 9));
    CHECK(read_back(on, values + 99) == 258);
}

} // namespace
} // namespace suite::level_zero_cases
