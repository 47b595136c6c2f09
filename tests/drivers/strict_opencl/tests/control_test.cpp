// Counters, injected failures and device settings.
#include "rig.hpp"

#include <array>
#include <cstdio>
#include <filesystem>

namespace strict::test {

TEST_CASE("Without the layer the controls are inert", "[.without-layer]") {
    CHECK_FALSE(active());
    lose_device();
    CHECK(support::opencl_session{}.make_queue() != nullptr);
    CHECK(counts().calls == 0);
}

TEST_CASE_METHOD(rig, "Calls and bytes are counted") {
    const counters before = counts();
    const std::size_t finishes = calls("clFinish");
    const auto grew = [&](std::size_t counters::* field) {
        return counts().*field - before.*field;
    };

    std::array<char, 8> host{};
    int* const extra = allocate(100);
    map(first, extra, 64);
    unmap(first, extra);
    map(first, extra, 32, CL_MAP_READ);
    unmap(first, extra);
    copy(first, extra, host.data(), 8);
    copy(first, host.data(), extra, 4);
    copy(first, block, extra, 100);
    barrier(first);
    const auto kept = marker(first);
    flush(first);
    finish(first);
    second.reset();

    CHECK(grew(&counters::calls) == 13 + 8); // Eight of the events were released.
    CHECK(calls("clFinish") == finishes + 1);
    CHECK(grew(&counters::blocking_calls) == 1);
    CHECK(grew(&counters::maps) == 2);
    CHECK(grew(&counters::unmaps) == 2);
    CHECK(grew(&counters::markers) == 1);
    CHECK(grew(&counters::barriers) == 1);
    CHECK(grew(&counters::flushes) == 1);
    CHECK(grew(&counters::bytes_to_host) == 64 + 32 + 4);
    CHECK(grew(&counters::bytes_to_device) == 64 + 8);
    CHECK(grew(&counters::allocations) == 1);
    CHECK(grew(&counters::live_allocations) == 1);
    CHECK(grew(&counters::live_bytes) == 100);
    CHECK(grew(&counters::live_events) == 1);
    CHECK(counts().live_queues == before.live_queues - 1);

    clSVMFree(context, extra);
    CHECK(grew(&counters::frees) == 1);
    CHECK(grew(&counters::live_bytes) == 0);
}

TEST_CASE_METHOD(rig, "The nth fallible call fails once, without effect") {
    const auto map_block = [&] {
        return clEnqueueSVMMap(first.get(), CL_TRUE, read_write, block, 1, 0, nullptr, nullptr);
    };
    SECTION("of any function") {
        fail_call(2, CL_OUT_OF_RESOURCES);
        marker(first); // Its release does not count.
    }
    SECTION("of one function") {
        fail_call("clEnqueueSVMMap", 1, CL_OUT_OF_RESOURCES);
        finish(first);
    }
    CHECK(failure_pending());
    CHECK(map_block() == CL_OUT_OF_RESOURCES);
    CHECK_FALSE(failure_pending());
    CHECK(map_block() == CL_SUCCESS);
    CHECK(take_breaches().empty());
}

TEST_CASE_METHOD(rig, "Calls that create something fail with null") {
    fail_call(1);
    CHECK(allocate() == nullptr);
    fail_call(1);
    cl_int status = CL_SUCCESS;
    CHECK(clCreateUserEvent(context, &status) == nullptr);
    CHECK(status == CL_OUT_OF_HOST_MEMORY);
    fail_call(1);
    clear_failure();
    CHECK(allocate() != nullptr);
}

TEST_CASE_METHOD(rig, "A lost device fails everything but frees and releases") {
    const auto mapped = map(first, block);
    const std::size_t live = counts().live_allocations;
    lose_device();
    CHECK(clFlush(first.get()) == CL_OUT_OF_RESOURCES);
    CHECK(wait(mapped) == CL_OUT_OF_RESOURCES);
    CHECK_THROWS(status_of(mapped));
    CHECK_THROWS(marker(first));
    clSVMFree(context, block);
    CHECK(counts().live_allocations == live - 1);
    CHECK(clReleaseCommandQueue(second.release()) == CL_SUCCESS);
    restore_device();
    CHECK(wait(mapped) == CL_SUCCESS);
    CHECK(take_breaches().empty());
}

TEST_CASE_METHOD(rig, "Limits hold until reset") {
    SECTION("total memory") {
        set_memory_limit(counts().live_bytes + 1000);
    }
    SECTION("one allocation") {
        set_max_alloc_size(1000);
        cl_ulong shown = 0;
        clGetDeviceInfo(session().device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof shown, &shown,
                        nullptr);
        CHECK(shown == 1000);
    }
    CHECK(allocate(1001) == nullptr);
    CHECK(allocate(1000) != nullptr);
    reset();
    CHECK(allocate(1001) != nullptr);
}

TEST_CASE_METHOD(rig, "SVM can be hidden") {
    const bool hidden = GENERATE(false, true);
    hide_svm(hidden);
    CHECK(support::list_devices().at(0).has_svm() == !hidden);
    CHECK((allocate() == nullptr) == hidden);
    CHECK(clEnqueueSVMMap(first.get(), CL_TRUE, read_write, block, 1, 0, nullptr, nullptr) ==
          (hidden ? CL_INVALID_OPERATION : CL_SUCCESS));
}

TEST_CASE_METHOD(rig, "Child: leave a breach", "[.leave]") {
    unmap(first, block);
}

TEST_CASE_METHOD(rig, "Child: take a breach", "[.take]") {
    unmap(first, block);
    expect_breach_if(true, breach_kind::surplus_unmap);
}

TEST_CASE("A breach that nobody took fails the process") {
    const bool left = GENERATE(false, true);
    const std::string child = "'" + std::filesystem::read_symlink("/proc/self/exe").string() +
                              (left ? "' '[leave]' 2>&1" : "' '[take]' 2>&1");
    FILE* const pipe = popen(child.c_str(), "r");
    REQUIRE(pipe != nullptr);
    std::string output(4096, '\0');
    output.resize(std::fread(output.data(), 1, output.size(), pipe));
    CHECK((pclose(pipe) != 0) == left);
    CHECK_THAT(output, contains_text("All tests passed"));
    CHECK((output.find("clEnqueueSVMUnmap finds no map") != std::string::npos) == left);
}

} // namespace strict::test
