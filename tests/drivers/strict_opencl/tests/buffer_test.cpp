// Buffers made over SVM, and the 2D and 3D copies on them.
#include "rig.hpp"

#include <array>

namespace strict::test {
namespace {

using owned_buffer = support::owned<cl_mem, clReleaseMemObject>;
using triple = std::array<std::size_t, 3>;

constexpr triple corner{};
constexpr triple column{sizeof(int), 4, 1};
constexpr std::size_t pitch = 8 * sizeof(int);

owned_buffer buffer_over(void* memory, std::size_t bytes = block_bytes,
                         cl_context context = rig::session().context()) {
    return owned_buffer{clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes, memory, nullptr)};
}

struct buffer_rig : rig {
    cl_int read(const owned_queue& queue, const triple& origin = corner,
                const triple& size = column, std::size_t row_pitch = pitch,
                std::size_t slice_pitch = 0) {
        return clEnqueueReadBufferRect(queue.get(), buffer.get(), CL_TRUE, origin.data(),
                                       corner.data(), size.data(), row_pitch, slice_pitch, 0, 0,
                                       host.data(), 0, nullptr, nullptr);
    }

    owned_event write(const owned_queue& queue, const triple& origin = corner) {
        return enqueue({}, clEnqueueWriteBufferRect, queue.get(), buffer.get(), cl_bool{CL_FALSE},
                       origin.data(), corner.data(), column.data(), pitch, 0U, 0U, 0U, host.data());
    }

    /// Copies the first column.
    cl_int copy_to(const triple& origin, std::size_t to_pitch = pitch) {
        return clEnqueueCopyBufferRect(first.get(), buffer.get(), buffer.get(), corner.data(),
                                       origin.data(), column.data(), pitch, 0, to_pitch, 0, 0,
                                       nullptr, nullptr);
    }

    owned_buffer buffer = buffer_over(block);
    std::array<int, 4> host{1, 2, 3, 4};
};

} // namespace

TEST_CASE_METHOD(buffer_rig, "Rect commands work on the device's copy, in queue order") {
    const counters before = counts();
    support::gate gate{context};
    check(gate.hold(first.get()), "hold");
    fill(first, block, 0);
    write(first);
    check(copy_to({sizeof(int), 1, 1}), "copy");
    host[3] = 5;
    gate.open();
    check(read(first, {sizeof(int), 5, 0}, {sizeof(int), 2, 2}, pitch, 3 * pitch), "read");
    CHECK(host == std::array{1, 2, 5, 0});
    CHECK(counts().bytes_to_device - before.bytes_to_device == sizeof host);
    CHECK(counts().bytes_to_host - before.bytes_to_host == sizeof host);
    CHECK(block[8] != 2);
    CHECK(read_device(first, block + 8) == 2);
    CHECK(take_breaches().empty());
}

TEST_CASE_METHOD(buffer_rig, "Rect commands obey the map rules") {
    const bool broken = GENERATE(false, true);
    SECTION("a read while write-mapped") {
        wait(map(first, block, sizeof(int), broken ? read_write : CL_MAP_READ));
        read(first);
        expect_breach_if(broken, breach_kind::use_while_mapped);
    }
    SECTION("a write while read-mapped") {
        wait(map(first, broken ? block : allocate(), sizeof(int), CL_MAP_READ));
        wait(write(first));
        expect_breach_if(broken, breach_kind::use_while_mapped);
    }
    SECTION("a copy before the unmap") {
        wait(map(first, block));
        unmap(broken ? second : first, block);
        copy_to({sizeof(int), 0, 0});
        expect_breach_if(broken, breach_kind::use_before_unmap);
    }
    SECTION("a map before the write") {
        write(first);
        map(broken ? second : first, block);
        expect_breach_if(broken, breach_kind::unordered_map);
    }
    finish(first);
    finish(second);
}

TEST_CASE_METHOD(buffer_rig, "Rect commands check bounds, pitches and overlap") {
    const bool broken = GENERATE(false, true);
    const std::size_t slip = broken ? 1 : 0;
    const auto expect = [&](cl_int status, breach_kind kind) {
        CHECK((status != CL_SUCCESS) == broken);
        expect_breach_if(broken, kind);
    };
    const std::size_t last_start = block_bytes - (3 * pitch) - sizeof(int);
    expect(read(first, {last_start + slip, 0, 0}), breach_kind::out_of_range);
    expect(copy_to({last_start + slip, 0, 0}), breach_kind::out_of_range);
    expect(read(first, corner, {1, 1 - slip, 1}), breach_kind::out_of_range);
    expect(read(first, corner, column, sizeof(int) - slip), breach_kind::bad_pitch);
    expect(read(first, corner, column, pitch, (4 - slip) * pitch), breach_kind::bad_pitch);
    expect(read(first, corner, column, pitch, (4 * pitch) + slip), breach_kind::bad_pitch);
    expect(copy_to({0, 8, 0}, pitch + slip), breach_kind::bad_pitch);
    expect(copy_to({sizeof(int) - slip, 0, 0}), breach_kind::overlapping_copy);
    expect(copy_to({pitch - sizeof(int) + slip, 0, 0}), breach_kind::overlapping_copy);
    finish(first);
}

TEST_CASE_METHOD(buffer_rig, "SVM may not be freed while it has a buffer") {
    const bool broken = GENERATE(false, true);
    if (!broken) {
        buffer.reset();
    }
    SECTION("at once") {
        clSVMFree(context, block);
    }
    SECTION("in a queue") {
        void* base = block;
        wait(enqueue({}, clEnqueueSVMFree, first.get(), 1U, &base, nullptr, nullptr));
    }
    expect_breach_if(broken, breach_kind::free_with_buffer);
}

TEST_CASE_METHOD(rig, "A buffer has its memory to itself, within one allocation and context") {
    const bool broken = GENERATE(false, true);
    const std::size_t slip = broken ? 1 : 0;
    std::array<int, 4> plain{};
    for (int* memory : {block, plain.data(), block}) {
        const owned_buffer low = buffer_over(memory, (2 * sizeof(int)) + slip);
        const owned_buffer high = buffer_over(memory + 2, 2 * sizeof(int));
        expect_breach_if(broken, breach_kind::overlapping_buffers);
    }
    buffer_over(block, block_bytes + slip);
    expect_breach_if(broken, breach_kind::out_of_range);
    const support::opencl_session stranger;
    buffer_over(block, block_bytes, broken ? stranger.context() : context);
    expect_breach_if(broken, breach_kind::wrong_context);
}

TEST_CASE_METHOD(buffer_rig, "Buffers are counted until their last release") {
    const std::size_t live = counts().live_buffers;
    cl_mem plain = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 1, nullptr, nullptr);
    clRetainMemObject(plain);
    clReleaseMemObject(plain);
    CHECK(counts().live_buffers == live + 1);
    clReleaseMemObject(plain);
    CHECK(counts().live_buffers == live);
    clReleaseMemObject(plain);
    expect_breach_if(true, breach_kind::released_handle);
}

TEST_CASE_METHOD(buffer_rig, "Other commands on a buffer over SVM are refused") {
    CHECK(clEnqueueReadBuffer(first.get(), buffer.get(), CL_TRUE, 0, 1, host.data(), 0, nullptr,
                              nullptr) == CL_INVALID_OPERATION);
}

} // namespace strict::test
