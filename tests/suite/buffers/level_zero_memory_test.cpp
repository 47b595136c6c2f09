// Which of Level Zero's kinds of memory a buffer gets.
#include "../level_zero/machine.hpp"
#include "helpers.hpp"

namespace suite::buffers {
namespace {

using level_zero_cases::calls_during;
using level_zero_cases::machine;
using level_zero_cases::type_of;

TEST_CASE("A buffer is host memory on an integrated device, else device memory", "[strict]") {
    const bool integrated = GENERATE(false, true);
    const bool usm = GENERATE(false, true);
    const machine m(integrated ? "integrated" : "discrete");
    const some_heap heap = usm ? m.make_heap<umem::USM>() : m.make_heap();
    const std::size_t allocations = strict::counts().allocations;
    std::optional<ints> values;
    CHECK(calls_during(integrated ? "zeMemAllocHost" : "zeMemAllocDevice",
                       [&] { values = heap.make_buffer<int>(1).value(); }) == 1);
    CHECK(type_of(m, values->host(access::write).value().data()) == ZE_MEMORY_TYPE_HOST);
    CHECK(has_two_sides(*values) == !integrated);
    CHECK(strict::counts().allocations == allocations + (integrated ? 1 : 2));
}

TEST_CASE("Without concurrent access, buffers used in place share no allocation", "[strict]") {
    const machine m("minimal");
    const some_heap heap = m.make_heap<umem::PinnedHost>();
    const std::array made{new_buffer(heap, {1}), new_buffer(heap, {2}), new_buffer(heap, {3})};
    CHECK(heap.stats().slabs == made.size());
}

} // namespace
} // namespace suite::buffers
