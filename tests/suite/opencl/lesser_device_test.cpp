// Devices that offer the least that the specification allows.
#include "../rig.hpp"

#include <strict_opencl/control.hpp>

#include <cstring>
#include <numeric>

namespace suite::lesser_device {
namespace {

TEST_CASE("An older device gets no call that it lacks", "[strict]") {
    const rig r;
    const unsigned version = GENERATE(12U, 20U, 21U);
    strict::set_opencl_version(version);
    const device old = adopt_device(r.session.arguments()).value();
    const queue on = old.adopt(r.main.native()).value();
    const auto heap = coarse_heap::make(old, {}).value();
    int* value = new_ints(heap);
    *value = 1;
    const std::size_t before = strict::calls("clEnqueueSVMMigrateMem");
    on.migrate(value, sizeof(int), umem::location::device).value();
    CHECK(strict::calls("clEnqueueSVMMigrateMem") - before == (version >= 21 ? 1 : 0));
    CHECK(read_back(on, value) == 1);
}

TEST_CASE("A device with neither SVM nor USM refuses a copy", "[strict]") {
    const rig r;
    strict::set_opencl_version(12);
    strict::hide_svm(true);
    const queue on = adopt_device(r.session.arguments()).value().adopt(r.main.native()).value();
    const int from = 1;
    int to = 0;
    check_error(on.copy(&to, &from, sizeof to), umem::errc::driver_failure, "neither SVM nor USM");
}

TEST_CASE("A device without 64-bit integers allocates, and fills with a long pattern", "[strict]") {
    const rig r;
    strict::hide_long_integers(true);
    const device embedded = adopt_device(r.session.arguments()).value();
    const queue on = embedded.adopt(r.main.native()).value();
    const auto heap = coarse_heap::make(embedded, {}).value();
    using pattern = std::array<int, 32>;
    pattern counting{};
    std::iota(counting.begin(), counting.end(), 0);
    auto* filled = static_cast<pattern*>(heap.allocate(2 * sizeof(pattern), 128).value());
    on.fill(filled, counting, 2).value();
    on.finish().value();
    CHECK(filled[0] == counting);
    CHECK(filled[1] == counting);
}

TEST_CASE("Pinned memory is unmapped before its release, even if that fails once", "[strict]") {
    const rig r;
    const auto heap = umem::make_heap<umem::PinnedHost>(r.gpu, {.copies_only = true}).value();
    heap.deallocate(new_ints(heap)).value();
    const std::size_t before = strict::calls("clEnqueueUnmapMemObject");
    fail_call("clEnqueueUnmapMemObject", 1);
    heap.trim().value();
    CHECK(strict::calls("clEnqueueUnmapMemObject") - before == 2);
}

// No test driver has USM without SVM, so these two give the backend functions of their own.

TEST_CASE("Without SVM, host memory is copied by USM's call", "[policies]") {
    umem::detail::opencl_facts known;
    known.usm.copy = [](cl_command_queue, cl_bool, void* to, const void* from, std::size_t bytes,
                        cl_uint, const cl_event*, cl_event*) {
        std::memcpy(to, from, bytes);
        return CL_SUCCESS;
    };
    const umem::detail::opencl_memory calls(nullptr, nullptr, known);
    int from = 1;
    int to = 0;
    const umem::operand staged{&to, umem::memory_kind::staging};
    CHECK(calls.copy(nullptr, staged, {&from}, sizeof to, {}, nullptr).code == CL_SUCCESS);
    CHECK(to == 1);
}

TEST_CASE("An allocation that is aligned to only 64 bytes is given back", "[policies]") {
    alignas(128) static std::array<std::byte, 128> memory;
    static const void* freed = nullptr;
    umem::detail::opencl_facts known{.largest_type = 64};
    known.usm.allocate_host = [](cl_context, const cl_mem_properties_intel*, std::size_t, cl_uint,
                                 cl_int*) -> void* { return &memory[64]; };
    known.usm.free = [](cl_context, void* pointer) {
        freed = pointer;
        return CL_SUCCESS;
    };
    const umem::detail::opencl_memory calls(nullptr, nullptr, known);
    umem::allocation wanted{.kind = umem::memory_kind::usm_host, .bytes = 64};
    CHECK(calls.allocate(wanted, nullptr).code == CL_MEM_OBJECT_ALLOCATION_FAILURE);
    CHECK(freed == &memory[64]);
}

} // namespace
} // namespace suite::lesser_device
