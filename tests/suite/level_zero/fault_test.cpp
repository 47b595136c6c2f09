// Bad handles, and drivers and devices that are missing or lost.
#include "machine.hpp"

namespace suite::level_zero_cases {
namespace {

using umem::errc;

/// A handle that no driver gave out, for calls that must not look behind it.
template <class Handle>
Handle made_up() {
    static std::max_align_t nothing;
    return reinterpret_cast<Handle>(&nothing);
}

TEST_CASE("Level Zero: null handles are refused", "[level-zero]") {
    const machine m;
    const auto [context, id] = m.session.arguments();
    check_error(device::adopt(nullptr, id), errc::invalid_argument, "context is null");
    check_error(device::adopt(context, ze_device_handle_t{}), errc::invalid_argument,
                "device is null");
    check_error(device::adopt(context, std::span<const ze_device_handle_t>()),
                errc::invalid_argument, "empty");
    check_error(m.gpu.adopt(queue_handle{}), errc::invalid_argument, "null");
    check_error(m.gpu.adopt(queue_handle::regular(nullptr, 0)), errc::invalid_argument, "null");
}

TEST_CASE("Level Zero: a device must be one of the driver's", "[level-zero]") {
    const machine m;
    const auto [context, id] = m.session.arguments();
    CHECK(device::adopt({m.info().driver, context}, id));
    check_driver_error(device::adopt(context, made_up<ze_device_handle_t>()),
                       errc::invalid_argument, ZE_RESULT_ERROR_INVALID_ARGUMENT, "device");
}

TEST_CASE("Level Zero: a queue's group must exist", "[level-zero]") {
    machine m;
    queue_handle native = m.make_native(stream_sort::regular);
    native.ordinal = static_cast<std::uint32_t>(m.info().groups.size());
    check_error(m.gpu.adopt(native), errc::invalid_argument, "ordinal");
}

TEST_CASE("Level Zero: from API 1.9 a list that umem cannot use is refused", "[level-zero]") {
    const machine m;
    if (m.info().api_minor_version < 9) {
        return skip("a list cannot be asked about itself before API 1.9");
    }
    const auto check_refused = [&](const ze::owned_list& list, const char* why) {
        check_driver_error(m.gpu.adopt(list.get()), errc::invalid_argument,
                           ZE_RESULT_ERROR_INVALID_ARGUMENT, why);
    };
    const ze_command_queue_desc_t wanted = ze::queue_description(m.session.driver.compute_group());
    check_refused(m.session.driver.make_regular_list(wanted.ordinal), "not immediate");
    const ze::session other_context(m.info());
    check_refused(other_context.make_immediate_list(wanted), "another context");
    for (const ze::device_info& next : ze::list_devices()) {
        if (next.driver == m.info().driver && next.handle != m.info().handle) {
            check_refused(ze::session(next, m.session.driver).make_immediate_list(wanted),
                          "another device");
        }
    }
}

TEST_CASE("Level Zero: a queue of another context fails with the driver's code",
          "[level-zero][strict]") {
    const machine m({.api_minor_version = 4});
    const stream_sort sort = GENERATE(stream_sort::immediate, stream_sort::regular);
    platform::session other{ze::session(m.info())};
    const platform::native_queue foreign(other, sort);
    // API 1.4 cannot tell, so the first command that names one of umem's objects does.
    check_driver_error(m.gpu.adopt(foreign.handle()).value().record(), errc::driver_failure,
                       ZE_RESULT_ERROR_INVALID_ARGUMENT, "ZE_RESULT_ERROR_INVALID_ARGUMENT");
    for (const strict::breach& found : strict::take_breaches()) {
        CHECK(found.kind == strict::breach_kind::wrong_context);
    }
    CHECK(m.gpu.finish());
}

TEST_CASE("Level Zero: a driver with no device gives an error", "[level-zero][strict]") {
    const strict_audit audit;
    simulator::set_devices({});
    check_driver_error(adopt_device(the_session().arguments()), errc::invalid_argument,
                       ZE_RESULT_ERROR_INVALID_ARGUMENT, "device");
}

TEST_CASE("Level Zero: a device that is already lost is not adopted", "[level-zero][strict]") {
    const strict_audit audit;
    strict::lose_device();
    check_driver_error(adopt_device(the_session().arguments()), errc::device_lost,
                       ZE_RESULT_ERROR_DEVICE_LOST, "ZE_RESULT_ERROR_DEVICE_LOST");
}

TEST_CASE("Level Zero: losing the device ends a wait, and fails every later call",
          "[level-zero][strict]") {
    machine m("discrete");
    const queue on = m.make_queue(any_sort(m));
    const auto heap = m.make_heap();
    const gate closed(m.session);
    stall(on, closed);
    auto waiting = elsewhere([&] { return on.finish(); });
    CHECK(is_blocked(waiting));
    strict::lose_device();

    const auto check_lost = [](const auto& outcome) {
        check_driver_error(outcome, errc::device_lost, ZE_RESULT_ERROR_DEVICE_LOST,
                           "ZE_RESULT_ERROR_DEVICE_LOST");
    };
    check_lost(waiting.get());
    check_lost(on.submit(no_work));
    check_lost(on.record());
    check_lost(heap.allocate(mib));
    check_lost(m.gpu.finish());
}

TEST_CASE("Level Zero: a hand-over that fails half-way leaves no prefetch behind",
          "[level-zero][strict]") {
    machine m("discrete");
    const queue on = m.make_queue(any_sort(m));
    const auto heap = m.make_heap();
    int* value = new_ints(heap);
    const bool busy = GENERATE(false, true);
    if (busy) {
        on.submit({}, no_work).value();
    }
    fail_call(GENERATE(range(1U, 8U)));
    const umem::result<void> added = add(on, value, 1);
    CHECK((added || added.error().driver_code() == facts::passing_failure));
    strict::clear_failure();
    heap.deallocate(value).value();
    heap.trim().value(); // The audit sees a free of memory that a prefetch still names.
}

TEST_CASE("Level Zero: with no driver, adopting gives the loader's code", "[no-driver]") {
    const auto adopt = [] {
        return device::adopt(made_up<ze_context_handle_t>(), made_up<ze_device_handle_t>());
    };
    const umem::result<device> before_start = adopt();
    if (zeInit(0) == success) {
        return skip("the loader has a driver");
    }
    for (const umem::result<device>& adopted : {before_start, adopt()}) {
        REQUIRE_FALSE(adopted);
        CHECK(adopted.error().driver_code() == ZE_RESULT_ERROR_UNINITIALIZED);
        CHECK_THAT(adopted.error().message(), contains_text("ZE_RESULT_ERROR_UNINITIALIZED"));
    }
}

// check-leaks runs it alone, to see that the loader's leak checker notices what umem leaves.
TEST_CASE("Level Zero: an abandoned device leaks its slab", "[level-zero][leaks][planted-leak]") {
    machine m;
    m.audit.leaks_expected = true;
    const auto heap = m.make_heap();
    const int* block = new_ints(heap);
    m.gpu.abandon();
    CHECK(type_of(m, block) == ZE_MEMORY_TYPE_SHARED);
}

} // namespace
} // namespace suite::level_zero_cases
