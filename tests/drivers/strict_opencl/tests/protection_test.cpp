// Standing in for NVIDIA's driver, which moves memory whose host pages are closed.
#include "rig.hpp"

#include <strict_opencl/page_probe.hpp>

#include <sys/mman.h>

namespace strict::test {
namespace {

constexpr std::size_t page = 4096;

std::string vendor() {
    return support::info_text(clGetPlatformInfo, rig::session().platform(),
                              cl_platform_info{CL_PLATFORM_VENDOR});
}

/// The first whole page at or after `pointer`.
int* page_from(int* pointer) {
    const std::size_t into = reinterpret_cast<std::uintptr_t>(pointer) % page;
    return pointer + (page - into) % page / sizeof(int);
}

} // namespace

TEST_CASE_METHOD(rig, "The layer names NVIDIA only when it is told to") {
    pose_as_nvidia(false);
    CHECK_FALSE(vendor().starts_with("NVIDIA"));
    pose_as_nvidia(true);
    CHECK(vendor().starts_with("NVIDIA"));
}

TEST_CASE_METHOD(rig, "Closed pages stay closed through kernels, fills and maps") {
    pose_as_nvidia(true);
    int* const before = page_from(allocate(4 * page));
    int* const closed = before + page / sizeof(int);
    int* const after = closed + page / sizeof(int);
    REQUIRE(mprotect(closed, page, PROT_NONE) == 0);

    fill(first, closed, 1, page);
    launch(first, "add", closed, 10);
    launch(first, "add", closed, 100);
    map(first, closed, page);
    finish(first);
    CHECK(is_readable(before));
    CHECK_FALSE(is_readable(closed));
    CHECK(is_readable(after));

    REQUIRE(mprotect(closed, page, PROT_READ | PROT_WRITE) == 0);
    CHECK(*closed == 111);
    unmap(first, closed);
    launch(first, "add", closed, 1000);
    finish(first);
    CHECK(is_readable(closed));
}

TEST_CASE_METHOD(rig, "Pages may be opened and closed while kernels run") {
    pose_as_nvidia(true);
    int* const value = page_from(allocate(2 * page));
    fill(first, value, 0, page);
    for (int round = 0; round < 200; ++round) {
        const bool opens = round % 2 == 1;
        launch(first, "add", value, 1);
        flush(first);
        std::this_thread::sleep_for(std::chrono::microseconds(5 * round));
        REQUIRE(mprotect(value, page, opens ? PROT_READ | PROT_WRITE : PROT_NONE) == 0);
        finish(first);
        REQUIRE(is_readable(value) == opens);
    }
    CHECK(read_device(first, value) == 200);
}

TEST_CASE_METHOD(rig, "Freeing closed pages is a breach") {
    pose_as_nvidia(true);
    const bool closed = GENERATE(false, true);
    auto* const base = static_cast<int*>(clSVMAlloc(context, CL_MEM_READ_WRITE, 2 * page, 0));
    REQUIRE(mprotect(page_from(base), page, closed ? PROT_NONE : PROT_READ | PROT_WRITE) == 0);
    clSVMFree(context, base);
    expect_breach_if(closed, breach_kind::invalid_call);
}

TEST_CASE_METHOD(rig, "A held map moves nothing until it is let go") {
    fill(first, block, 7);
    hold_maps(true);
    const owned_event mapped = map(first, block);
    flush(first);
    while (held_maps() == 0) {
        std::this_thread::yield();
    }
    CHECK(status_of(mapped) != CL_COMPLETE);
    CHECK(*block != 7);

    hold_maps(false);
    REQUIRE(wait(mapped) == CL_SUCCESS);
    CHECK(held_maps() == 0);
    CHECK(*block == 7);
}

} // namespace strict::test
