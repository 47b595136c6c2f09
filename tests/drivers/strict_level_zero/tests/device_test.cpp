#include "rig.hpp"

namespace self_test {
namespace {

auto list_of(const char* call, auto blank, auto query, auto key) {
    const auto read = [&](auto* count, auto* items) { return query(key, count, items); };
    return umem::detail::ze_list(call, blank, read).value();
}

TEST_CASE("a device reports its profile") {
    const std::string name = GENERATE("discrete", "minimal", "integrated", "paging");
    const simulator::device_profile profile = simulator::profile_named(name);
    const rig r(profile);
    const device_info& device = r.on.info();
    const auto concurrent = [](ze_memory_access_cap_flags_t flags) {
        return (flags & ZE_MEMORY_ACCESS_CAP_FLAG_CONCURRENT) != 0;
    };

    CHECK(list_devices().size() == 2);
    CHECK(device.name == profile.name);
    CHECK(device.has(ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) == (name == "integrated"));
    CHECK(device.has(ZE_DEVICE_PROPERTY_FLAG_ONDEMANDPAGING) == (name == "paging"));
    CHECK(concurrent(device.access.hostAllocCapabilities) == (name != "minimal"));
    CHECK(concurrent(device.access.sharedSingleDeviceAllocCapabilities) ==
          profile.shared.concurrent);
    CHECK((device.access.sharedSystemAllocCapabilities != 0) == (name == "paging"));
    CHECK(device.api_minor_version ==
          (name == "minimal" ? 4 : ZE_MINOR_VERSION(ZE_API_VERSION_CURRENT)));
    CHECK(device.first_group(false) == 1U);
    CHECK(
        list_of("zeDeviceGetSubDevices", ze_device_handle_t{}, zeDeviceGetSubDevices, device.handle)
            .empty());
    CHECK(list_of("zeDriverGetExtensionProperties", ze_driver_extension_properties_t{},
                  zeDriverGetExtensionProperties, device.driver)
              .empty() == (name == "minimal"));
}

/// A template, so that older headers need not declare these calls.
template <class List>
void check_newer_queries(const rig& r, List list, bool too_new) {
    ze_bool_t immediate = 0;
    if constexpr (requires { zeCommandListIsImmediate(list, &immediate); }) {
        ze_context_handle_t context = nullptr;
        ze_device_handle_t device = nullptr;
        zeCommandListIsImmediate(list, &immediate);
        zeCommandListGetContextHandle(list, &context);
        zeCommandListGetDeviceHandle(list, &device);
        CHECK((immediate != 0 && context == r.on.context() && device == r.on.device()) == !too_new);
        expect_breach(breach_kind::unsupported, too_new);
        CHECK((zeCommandListHostSynchronize(list, forever) == ZE_RESULT_SUCCESS) == !too_new);
        expect_breach(breach_kind::unsupported, too_new);
    } else {
        CHECK(r.on.info().api_minor_version < 9);
    }
    ze_command_queue_mode_t mode{};
    if constexpr (requires { zeCommandListImmediateGetMode(list, &mode); }) {
        ze_command_queue_flags_t flags = in_order_flag;
        zeCommandListImmediateGetMode(list, &mode);
        zeCommandListImmediateGetFlags(list, &flags);
        CHECK((mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS && flags == 0) == !too_new);
        expect_breach(breach_kind::unsupported, too_new);
    }
}

TEST_CASE("a call that is newer than the driver's version is a breach") {
    const bool broken = either_way();
    const rig r(broken ? "minimal" : "discrete");
    check_newer_queries(r, r.list, broken);
}

TEST_CASE("a structure must say its type") {
    const bool broken = either_way();
    const rig r;
    auto properties = typed<ze_device_memory_access_properties_t>(
        broken ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES
               : ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
    const std::size_t before = strict::counts().calls;
    const ze_result_t status = zeDeviceGetMemoryAccessProperties(r.on.device(), &properties);
    CHECK((status != ZE_RESULT_SUCCESS) == broken);
    // A newer validation layer refuses it before the driver sees it.
    expect_breach(breach_kind::invalid_call, broken && strict::counts().calls != before);
}

TEST_CASE("handles of another context are breaches") {
    const bool broken = either_way();
    rig r;
    const session other(r.on.info());
    const session& source = broken ? other : r.on;
    event_store events(source);
    kernels programs(source);
    const owned_memory memory = source.allocate_host(64);

    barrier(r.list, events.make());
    expect_breach(breach_kind::wrong_context, broken);
    store(r.list, static_cast<int*>(memory.get()), 1);
    expect_breach(breach_kind::wrong_context, broken);
    CHECK((programs.launch(r.list, "add", 1, r.host_ints(), 1) != ZE_RESULT_SUCCESS) == broken);
    expect_breach(breach_kind::wrong_context, broken);
    r.drain();
}

TEST_CASE("a destroyed context cannot be used") {
    const rig r;
    ze_context_handle_t stale = session(r.on.info()).context();
    CHECK(zeContextGetStatus(stale) != ZE_RESULT_SUCCESS);
    expect_breach(breach_kind::released_handle);
}

TEST_CASE("a planned failure strikes once and has no effect") {
    rig r;
    int* value = r.host_ints();
    strict::fail_call("zeCommandListAppendMemoryFill", 2);
    ok(store(r.list, value, 1));
    CHECK(store(r.list, value + 1, 2) == ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    ok(store(r.list, value + 2, 3));
    r.drain();
    CHECK(std::vector(value, value + 3) == std::vector{1, 0, 3});
}

TEST_CASE("a lost device fails calls and ends waits, and its objects can be destroyed") {
    rig r;
    std::optional<stream> stuck(std::in_place, r.on, r.events, stream_sort::immediate, 0);
    gate closed(r.events);
    ok(closed.hold(stuck->list()));
    ze_event_handle_t end = stuck->mark();
    ze_result_t waited = ZE_RESULT_SUCCESS;
    const std::size_t before = strict::calls("zeEventHostSynchronize");
    std::thread waiter([&] { waited = zeEventHostSynchronize(end, forever); });
    while (strict::calls("zeEventHostSynchronize") == before) {
        std::this_thread::yield();
    }

    strict::lose_device();
    waiter.join();
    CHECK(waited == ZE_RESULT_ERROR_DEVICE_LOST);
    CHECK(barrier(r.list) == ZE_RESULT_ERROR_DEVICE_LOST);
    CHECK(zeContextGetStatus(r.on.context()) == ZE_RESULT_ERROR_DEVICE_LOST);
    CHECK(zeDeviceGetStatus(r.on.device()) == ZE_RESULT_ERROR_DEVICE_LOST);
    stuck.reset();
    strict::restore_device();
    ok(zeContextGetStatus(r.on.context()));
}

} // namespace
} // namespace self_test
