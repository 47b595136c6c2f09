// Several devices of one context, adopted as one.
#include "helpers.hpp"

namespace suite::policies {
namespace {

/// Two devices of the chosen platform in one context, or none.
std::vector<support::opencl_session> open_two_devices() {
    std::vector<support::device_info> found = support::list_devices();
    std::erase_if(found, [](const support::device_info& next) {
        return next.platform != workshop::get().session.platform() || !next.has_svm();
    });
    std::vector<support::opencl_session> sessions;
    if (found.size() >= 2) {
        const std::array ids{found[0].id, found[1].id};
        cl_int status = CL_SUCCESS;
        const support::owned_context context{
            clCreateContext(nullptr, 2, ids.data(), nullptr, nullptr, &status)};
        support::check(status, "clCreateContext");
        sessions.emplace_back(found[0], context.get());
        sessions.emplace_back(found[1], context.get());
    }
    return sessions;
}

void check_two_devices(heap_maker make) {
    const std::vector<support::opencl_session> sessions = open_two_devices();
    if (sessions.empty()) {
        return skip("the platform has one device");
    }
    const std::array ids{sessions[0].device(), sessions[1].device()};
    cl_context context = sessions[0].context();
    const device both = device::adopt(context, ids).value();
    CHECK(both.capabilities().name == sessions[0].name() + " and " + sessions[1].name());
    check_error(device::adopt(context, ids[0]).value().adopt(sessions[1].make_queue().get()),
                errc::invalid_argument, "another device");
    const umem::result<some_heap> heap = make(both);
    if (!heap) {
        return skip(heap.error().message());
    }

    int* value = new_ints(heap.value());
    std::vector<queue> queues;
    queues.reserve(sessions.size());
    for (const support::opencl_session& session : sessions) {
        queues.push_back(both.adopt(session.make_queue().get()).value());
    }
    const auto triple_on = [&](std::size_t index) {
        const support::owned_kernel kernel = sessions[index].build_kernel(
            "kernel void triple(global int* value) { *value *= 3; }", "triple");
        const auto argument = support::pointer_calls(sessions[index]).argument(value);
        const auto launch = [&] {
            return support::launch(queues[index].native(), kernel.get(), 1, argument);
        };
        queues[index].submit({read_write(value)}, launch).value();
    };
    for (const std::size_t first : {0U, 1U}) {
        const std::size_t second = 1 - first;
        queues[first].fill(value, 2, 1).value();
        triple_on(first);
        queues[second].wait_for(queues[first].record().value()).value();
        triple_on(second);
        CHECK(read_back(queues[second], value) == 18);
        CHECK((is_device_only(heap.value().plan().kind) || *value == 18));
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
    common.narrow_to(other);
    CHECK(common.name == "A and B");
    CHECK(common.total_bytes == 1);
    CHECK_FALSE(common.integrated);
    CHECK(common[memory_kind::fine_grain].available);
    CHECK_FALSE(common[memory_kind::fine_grain].concurrent);
    CHECK_FALSE(common[memory_kind::fine_grain].atomics);
    CHECK_FALSE(common[memory_kind::system].available);
    CHECK_FALSE(common[memory_kind::usm_host].available);
}

TEST_CASE("A list of devices that is empty or holds null is refused", "[policies]") {
    const rig r;
    const std::array<cl_device_id, 2> ids{r.session.device(), nullptr};
    check_error(device::adopt(r.session.context(), ids), errc::invalid_argument, "null");
    const std::array twice{ids[0], ids[0]};
    check_error(device::adopt(r.session.context(), twice), errc::invalid_argument, "twice");
    check_error(device::adopt(r.session.context(), std::span(ids).first(0)), errc::invalid_argument,
                "empty");
}

} // namespace
} // namespace suite::policies
