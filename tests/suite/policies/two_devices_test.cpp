// Several devices of one context, adopted as one.
#include "helpers.hpp"

namespace suite::policies {
namespace {

void check_two_devices(heap_maker make) {
    const strict_audit audit;
    std::deque<platform::session> sessions = platform::open_two_devices(the_session());
    if (sessions.empty()) {
        return skip("the platform has one device");
    }
    std::array natives{queue_keeper(sessions[0]), queue_keeper(sessions[1])};
    const device both =
        adopt_device(platform::arguments_for_both(sessions[0], sessions[1])).value();
    CHECK(both.capabilities().name == sessions[0].name() + " and " + sessions[1].name());
    if (facts::tells_device_of_queue) {
        check_error(adopt_device(sessions[0].arguments()).value().adopt(natives[1].make()),
                    errc::invalid_argument, "another device");
    }
    const umem::result<some_heap> heap = make(both);
    if (!heap) {
        return skip(heap.error().message());
    }

    if (facts::under_test == facts::driver::opencl) {
        // Coarse-grained SVM may be in use on one device at a time.
        const memory_kind kind = heap.value().plan().kind;
        CHECK((heap.value().plan().solitary ||
               (kind != memory_kind::coarse_grain && kind != memory_kind::device)));
    }

    int* value = new_ints(heap.value());
    const std::array queues{natives[0].adopt_new(both), natives[1].adopt_new(both)};
    const auto add_on = [&](std::size_t index, int amount) {
        const auto launch = [&] {
            return sessions[index].launch(queues[index].native(), "add", 1, {}, value, amount);
        };
        queues[index].submit({read_write(value)}, launch).value();
    };
    for (const std::size_t first : {0U, 1U}) {
        const std::size_t second = 1 - first;
        queues[first].fill(value, 2, 1).value();
        add_on(first, 10);
        queues[second].wait_for(queues[first].record().value()).value();
        add_on(second, 100);
        CHECK(read_back(queues[second], value) == 112);
        CHECK((is_device_only(heap.value().plan().kind) || *value == 112));
    }
}

TEMPLATE_TEST_CASE("One heap serves the queues of two devices", "[policies][two-devices]",
                   KERNEL_VARIANTS) {
    check_two_devices(TestType::make);
}

// It runs anywhere: Catch2 3 fails a run of this tag in which every case is skipped.
TEST_CASE("Several devices offer what they all do", "[policies][two-devices]") {
    umem::capabilities common = device_with("A", {memory_kind::fine_grain, memory_kind::system});
    common[memory_kind::fine_grain].atomics = true;
    common.integrated = true;
    common.total_bytes = 2;
    umem::capabilities other = device_with("B", {memory_kind::fine_grain, memory_kind::usm_host});
    other[memory_kind::fine_grain].concurrent = false;
    other.total_bytes = 1;
    umem::detail::narrow(common, other);
    CHECK(common.name == "A and B");
    CHECK(common.total_bytes == 1);
    CHECK_FALSE(common.integrated);
    CHECK(common[memory_kind::fine_grain].available);
    CHECK_FALSE(common[memory_kind::fine_grain].concurrent);
    CHECK_FALSE(common[memory_kind::fine_grain].atomics);
    CHECK_FALSE(common[memory_kind::system].available);
    CHECK_FALSE(common[memory_kind::usm_host].available);
}

} // namespace
} // namespace suite::policies
