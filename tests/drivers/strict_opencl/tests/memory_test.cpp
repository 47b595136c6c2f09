// The host and the device each have their own copy.
#include "rig.hpp"

#include <array>
#include <bit>
#include <cstdint>

namespace strict::test {

TEST_CASE_METHOD(rig, "The device is a discrete GPU with coarse SVM only") {
    CHECK(session().is_gpu());
    CHECK(session().coarse_only());
    CHECK_THAT(session().name(), contains_text("strict"));
    cl_bool unified = CL_TRUE;
    clGetDeviceInfo(session().device(), CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified,
                    nullptr);
    CHECK(unified == CL_FALSE);
    cl_uint count = 0;
    CHECK(clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_CPU, 0, nullptr, &count) == CL_DEVICE_NOT_FOUND);
    CHECK(clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0) == nullptr);
    CHECK(clSVMAlloc(context, CL_MEM_READ_WRITE, 4, 256) == nullptr);
}

TEST_CASE_METHOD(rig, "Fresh memory is junk, and some is only 128-byte aligned") {
    CHECK(*block != 0);
    CHECK(read_device(first, block) != 0);
    std::uintptr_t bits = 0;
    for (int i = 0; i < 4; ++i) {
        bits |= std::bit_cast<std::uintptr_t>(allocate());
    }
    CHECK(std::countr_zero(bits) == 7);
}

TEST_CASE_METHOD(rig, "An unmapped store vanishes and an unmapped read is stale") {
    wait(map(first, block));
    *block = 1;
    wait(unmap(first, block));
    *block = 2;
    launch(first, "add", block, 100);
    finish(first);
    CHECK(*block == 2);
    wait(map(first, block));
    CHECK(*block == 101);
}

TEST_CASE_METHOD(rig, "Map and unmap move exactly their range") {
    fill(first, block, 7);
    wait(map(first, block + 1, 2 * sizeof(int)));
    CHECK((block[0] != 7 && block[1] == 7 && block[2] == 7 && block[3] != 7));
    std::fill_n(block, 4, 9);
    unmap(first, block + 1);
    std::array<int, 4> seen{};
    wait(copy(first, seen.data(), block, sizeof seen));
    CHECK(seen == std::array{7, 9, 9, 7});
}

TEST_CASE_METHOD(rig, "Map flags decide what moves") {
    const cl_map_flags flags =
        GENERATE(as<cl_map_flags>{}, CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION);
    fill(first, block, 7);
    wait(map(first, block, block_bytes, flags));
    CHECK((*block == 7) == (flags != CL_MAP_WRITE_INVALIDATE_REGION));
    *block = 9;
    unmap(first, block);
    CHECK(read_device(first, block) == (flags == CL_MAP_READ ? 7 : 9));
}

TEST_CASE_METHOD(rig, "Bytes move when the command runs, not when it is enqueued") {
    wait(map(first, block));
    support::gate gate{context};
    unmap(first, block, {gate.event()});
    launch(first, "add", block, 1);
    map(first, block);
    *block = 5;
    gate.open();
    finish(first);
    CHECK(*block == 6);
}

TEST_CASE_METHOD(rig, "A kernel sees through a stored pointer only if it is declared") {
    const bool broken = GENERATE(false, true);
    int* const link = allocate();
    int* const result = allocate();
    wait(map(first, block));
    *block = 42; // Both copies hold it, so a stale one would pass for right.
    unmap(first, block);
    copy(first, link, static_cast<const void*>(&block), sizeof(void*));

    const auto follow = kernel("follow");
    if (!broken) {
        check(support::declare_pointers(follow.get(), std::array<void*, 1>{block + 5}), "declare");
    }
    check(support::launch(first.get(), follow.get(), 1, link, result), "follow");
    CHECK(read_device(first, result) == (broken ? 0 : 42));
    CHECK(*block == 42);
    expect_breach_if(broken, breach_kind::undeclared_pointer);
}

TEST_CASE_METHOD(rig, "A stored pointer that no kernel follows needs no declaring") {
    int* const link = allocate();
    copy(first, link, static_cast<const void*>(&block), sizeof(void*));
    launch(first, "add", link + 2, 1);
    finish(first);
    CHECK(take_breaches().empty());
}

TEST_CASE_METHOD(rig, "Commands behind a failed user event fail without effect") {
    wait(fill(first, block, 1));
    const int host_before = *block;
    support::gate gate{context};
    const auto filled = fill(first, block, 2, block_bytes, {gate.event()});
    launch(first, "add", block, 100);
    const auto mapped = map(first, block);
    gate.fail();
    CHECK(wait(mapped) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    CHECK(status_of(filled) < 0);
    CHECK(*block == host_before);

    cl_event failed = gate.event();
    CHECK(clEnqueueSVMMap(second.get(), CL_TRUE, read_write, block, block_bytes, 1, &failed,
                          nullptr) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    launch(first, "add", block, 10); // The queue still works.
    CHECK(read_device(first, block) == 11);
    CHECK(take_breaches().empty());
}

TEST_CASE_METHOD(rig, "A bad launch is refused at once") {
    const auto add = kernel("add");
    CHECK(support::launch(first.get(), add.get(), 1, block) == CL_INVALID_KERNEL_ARGS);
    CHECK(support::launch(first.get(), add.get(), 1, block, 1) == CL_SUCCESS);
    finish(first);
}

TEST_CASE_METHOD(rig, "Commands on cl_mem buffers keep their queue's order") {
    const support::owned<cl_mem, clReleaseMemObject> buffer{
        clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(int), nullptr, nullptr)};
    int value = 1;
    support::gate gate{context};
    check(gate.hold(first.get()), "hold");
    const auto written = enqueue({}, clEnqueueWriteBuffer, first.get(), buffer.get(),
                                 cl_bool{CL_FALSE}, 0U, sizeof value, &value);
    flush(first);
    CHECK(status_of(written) > CL_COMPLETE);
    value = 2;
    gate.open();
    cl_int status = CL_INVALID_VALUE;
    void* const mapped = clEnqueueMapBuffer(first.get(), buffer.get(), CL_TRUE, CL_MAP_READ, 0,
                                            sizeof value, 0, nullptr, nullptr, &status);
    REQUIRE(status == CL_SUCCESS);
    CHECK(*static_cast<int*>(mapped) == 2);
    CHECK(wait(enqueue({}, clEnqueueUnmapMemObject, first.get(), buffer.get(), mapped)) == 0);
}

} // namespace strict::test
