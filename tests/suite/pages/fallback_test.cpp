// Where pages cannot be protected, first touch is eager and checks are refused. For every backend.
#include "../rig.hpp"
#include "touch.hpp"

namespace suite::pages {
namespace {

using umem::page_protection;

TEST_CASE_METHOD(rig, "First touch falls back to eager, and says why", "[fallback]") {
    const umem::capabilities offered = gpu.capabilities();
    if (offered.protection == page_protection::always) {
        return skip("first touch is in force");
    }
    void* const handler = current_handler();
    const coarse_heap asked = make_heap({.remap = umem::remap::on_touch});
    CHECK(current_handler() == handler);
    CHECK(asked.remap().mode == umem::remap::eager);
    const char* const cause = offered.protection == page_protection::never
                                  ? "is not known to map protected pages"
                                  : "would fault on protected pages";
    CHECK_THAT(asked.remap().reason, contains_text(has_coarse_memory() ? cause : "never mapped"));

    int* const value = new_ints(asked);
    *value = 1;
    add(main, value, 1).value();
    main.finish().value();
    CHECK(is_readable(value));
    CHECK(*value == 2);
}

TEST_CASE_METHOD(rig, "Heaps that map nothing, or did not ask, are eager", "[fallback]") {
    CHECK(heap.remap().mode == umem::remap::eager);
    CHECK_THAT(heap.remap().reason, contains_text("asked for"));
    const umem::remap_decision unmapped =
        make_device_heap({.remap = umem::remap::on_touch}).remap();
    CHECK(unmapped.mode == umem::remap::eager);
    CHECK_THAT(unmapped.reason, contains_text("never mapped"));
}

TEST_CASE_METHOD(rig, "Memory that is never closed needs no prefault", "[fallback]") {
    int* const value = new_ints(heap);
    const int own = 0;
    const std::size_t calls = strict::counts().calls;
    CHECK(gpu.prefault(value, sizeof(int)));
    CHECK(gpu.prefault(&own, sizeof own));
    CHECK(gpu.prefault(nullptr, 0));
    check_error(gpu.prefault(value, mib), umem::errc::invalid_argument, "past their block");
    CHECK(strict::counts().calls == calls);
}

TEST_CASE_METHOD(rig, "Checks are refused where they cannot work", "[fallback]") {
    const bool protects = gpu.capabilities().protection != page_protection::never;
    const char* const unknown = "is not known to allow";
    void* const handler = current_handler();
    check_error(umem::make_heap<umem::DeviceOnly>(gpu, {.checked = true}), umem::errc::unsupported,
                protects ? "device-only memory cannot be checked" : unknown);
    if (!protects) {
        check_error(coarse_heap::make(gpu, {.checked = true}), umem::errc::unsupported, unknown);
    }
    CHECK(current_handler() == handler);
}

} // namespace
} // namespace suite::pages
