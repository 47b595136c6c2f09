// Two devices adopted as one.
#include "machine.hpp"

namespace suite::level_zero_cases {
namespace {

struct device_pair {
    explicit device_pair(simulator::capabilities across)
        : first({.host = across, .cross_device_shared = across}) {}

    machine first;
    std::deque<platform::session> sessions = platform::open_two_devices(first.session);
    platform::native_queue on_second{sessions[1], stream_sort::immediate};
    device both = adopt_device(platform::arguments_for_both(sessions[0], sessions[1])).value();

    [[nodiscard]] const void* allocation_of(const void* block) const {
        void* base = nullptr;
        must_succeed(zeMemGetAddressRange(sessions[0].driver.context(), block, &base, nullptr));
        return base;
    }
};

TEST_CASE("Level Zero: blocks share an allocation only if two devices may use it at once",
          "[level-zero][strict]") {
    const bool concurrent = GENERATE(false, true);
    const device_pair pair(concurrent ? simulator::full_access : simulator::exclusive_access);
    const auto check = [&](const umem::basic_heap<backend>& heap) {
        INFO(heap.plan().reason);
        CHECK((pair.allocation_of(new_ints(heap)) == pair.allocation_of(new_ints(heap))) ==
              concurrent);
        const auto one = heap.make_buffer<int>(1).value();
        const auto other = heap.make_buffer<int>(1).value();
        CHECK((pair.allocation_of(one.device_data()) == pair.allocation_of(other.device_data())) ==
              concurrent);
    };
    check(umem::make_heap<umem::CoarseGrainMapped>(pair.both).value());
    check(umem::make_heap<umem::USM>(pair.both).value());
    check(umem::make_heap<umem::PinnedHost>(pair.both).value());
    check(umem::make_heap<umem::DeviceOnly>(pair.both).value());
}

TEST_CASE("Level Zero: advice names the device of its list", "[level-zero][strict]") {
    const device_pair pair(simulator::full_access);
    if (pair.first.info().api_minor_version < 9) {
        return skip("a list cannot be asked about itself before API 1.9");
    }
    const auto heap = umem::make_heap<umem::USM>(pair.both).value();
    const queue on = pair.both.adopt(pair.on_second.handle()).value();
    CHECK(on.advise(new_ints(heap), sizeof(int), facts::some_advice)); // The audit sees which.
    on.finish().value();
}

} // namespace
} // namespace suite::level_zero_cases
